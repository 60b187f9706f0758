"""A batch with any number of axes, and the way from it to the operation."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from softsw._framework import Array, Framework, Shape, Slots, broadcast_shapes
from softsw._operation import NOTHING, TEMPERATURE
from softsw._results import Solution
from softsw._sources import cleared, looked_up, within

# A byte must be left for the codes that a table lacks.
MOST_LETTERS = 255
# In one call that shares its sequences. Each takes about 200 bytes while it runs.
MOST_PAIRS = 1 << 21


class Problem(NamedTuple):
    """Each array has the batch's axes, some of extent 1, and then two of its own."""

    # The matrices, or the sequences' table, or None for embeddings.
    scores: Array
    # (..., n, d) and (..., m, d), or codes with d = 1, or None for matrices.
    queries: Array
    targets: Array
    gap_open: Array
    gap_extend: Array
    temperature: Array
    # (..., 1, 2), or None.
    lengths: Array
    # (..., n, 1) and (..., m, 1). None unless a position that counts may follow one that does not.
    query_mask: Array = None
    target_mask: Array = None


def shape_of(problem: Problem) -> Shape:
    """That of the score matrices."""
    if problem.queries is None:
        return tuple(problem.scores.shape)
    queries, targets = problem.queries.shape, problem.targets.shape
    return (*broadcast_shapes(queries[:-2], targets[:-2]), queries[-2], targets[-2])


def packing_order(xp: Framework, mask: Array) -> Array:
    """The positions that count, and then the others, as (..., n)."""
    return xp.argsort(xp.lib.where(mask[..., 0], 0, 1))


def packed(xp: Framework, problem: Problem) -> Problem:
    """With the positions that count moved to the front, so that the lengths describe them."""
    scores, queries, targets, opening, extension, *_ = problem
    cells, sides = [scores if queries is None else None, opening, extension], [queries, targets]
    for side, mask in enumerate((problem.query_mask, problem.target_mask)):
        if mask is None:
            continue
        order = packing_order(xp, mask)
        if sides[side] is not None:
            sides[side] = xp.take(sides[side], order[..., None], -2)
        along = order[..., None, :] if side else order[..., None]
        cells = [
            each if each is None or each.shape[side - 2] == 1 else xp.take(each, along, side - 2)
            for each in cells
        ]
    matches = cells[0] if queries is None else scores
    gaps = cells[1], cells[2]
    return Problem(matches, sides[0], sides[1], *gaps, problem.temperature, problem.lengths)


def _unpacked(xp: Framework, problem: Problem, cells: Array) -> Array:
    if problem.query_mask is not None:
        cells = xp.take(cells, xp.argsort(packing_order(xp, problem.query_mask))[..., None], -2)
    if problem.target_mask is not None:
        cells = xp.take(cells, xp.argsort(packing_order(xp, problem.target_mask))[..., None, :], -1)
    return cells


def _as_matrices(xp: Framework, problem: Problem) -> Problem:
    scores, queries, targets, *rest = problem
    if scores is None:
        scores = xp.products(
            cleared(xp, queries, problem.lengths, 0), cleared(xp, targets, problem.lengths, 1)
        )
    elif queries is not None:
        scores = looked_up(xp, scores, queries, targets)
    return Problem(scores, None, None, *rest)


def _as_library_takes(xp: Framework, problem: Problem) -> Problem:
    """It looks letters up itself if the table is small and square, and no gap goes by position."""
    if problem.scores is None or problem.queries is None:
        return problem
    rows, columns = problem.scores.shape[-2:]
    gaps = [each for each in (problem.gap_open, problem.gap_extend) if each is not None]
    is_plain = all([each.shape[-2] == each.shape[-1] == 1 for each in gaps])
    if is_plain and rows == columns <= MOST_LETTERS and min(shape_of(problem)[-2:]) > 0:
        return problem
    return _as_matrices(xp, problem)


def _is_shared(array: Array) -> bool:
    return all([extent == 1 for extent in array.shape[:-2]])


def _would_copy(problem: Problem) -> bool:
    """Whether one axis of pairs would repeat the queries or the targets."""
    batch = shape_of(problem)[:-2]
    sides = [] if problem.queries is None or 0 in batch else [problem.queries, problem.targets]
    return any([not _is_shared(each) and tuple(each.shape[:-2]) != batch for each in sides])


def _can_share_codes(problem: Problem) -> bool:
    return problem.scores is not None and _is_shared(problem.scores)


def _operands(xp: Framework, problem: Problem) -> list[Array]:
    shape = shape_of(problem)
    batch, pairs = shape[:-2], math.prod(shape[:-2])

    def flat(array: Array, may_share: bool = True) -> Array:
        if array is None or (array.ndim == 3 and may_share):
            return array
        own = array.shape[-2:]
        if may_share and _is_shared(array):
            return array.reshape(1, *own)
        return xp.lib.broadcast_to(array, (*batch, *own)).reshape(pairs, *own)

    def letters(codes: Array) -> Array:
        row = xp.cast(within(xp, codes, problem.scores.shape[-1]), xp.lib.uint8).swapaxes(-1, -2)
        padding = xp.zeros((*row.shape[:-1], max(shape[-2:]) - row.shape[-1]), row) + MOST_LETTERS
        return xp.lib.concatenate([row, padding], -1)

    def numbers(codes: Array, first: int) -> Array:
        own = first + xp.arange(math.prod(codes.shape[:-2]), problem.lengths)
        return flat(xp.cast(own, problem.lengths.dtype).reshape(*codes.shape[:-2], 1, 1), False)

    lengths = flat(problem.lengths, False)
    if problem.queries is None:
        first, second = flat(problem.scores), None
    elif problem.scores is None:
        first, second = flat(problem.queries), flat(problem.targets)
    else:
        first = flat(problem.scores)
        sides = [letters(problem.queries), letters(problem.targets)]
        if _can_share_codes(problem) and any([tuple(each.shape[:-2]) != batch for each in sides]):
            second = xp.lib.concatenate([each.reshape(1, -1, each.shape[-1]) for each in sides], 1)
            places = numbers(sides[0], 0), numbers(sides[1], math.prod(sides[0].shape[:-2]))
            lengths = xp.lib.concatenate([lengths, *places], 2)
        else:
            second = xp.lib.concatenate([flat(each, False) for each in sides], 1)
    parameters = [
        flat(each) for each in (problem.gap_open, problem.gap_extend, problem.temperature)
    ]
    return [first, second, *parameters, lengths, None, *NOTHING]


def _along(xp: Framework, problem: Problem, axis: int) -> tuple[dict[int, Array], list[Array]]:
    """The arrays that vary along a batch axis, by place and with it first; and all without it."""
    moved = [None if each is None else xp.lib.moveaxis(each, axis, 0) for each in problem]
    varying = {nth: each for nth, each in enumerate(moved) if each is not None and len(each) > 1}
    return varying, [None if each is None else each[0] for each in moved]


def _with(fixed: Slots, places: Sequence[int], parts: Slots) -> Problem:
    arrays = list(fixed)
    for place, part in zip(places, parts, strict=True):
        arrays[place] = part
    return Problem(*arrays)


def requests(xp: Framework, problem: Problem) -> Iterator[tuple[int, Slots]]:
    """The operands for consecutive pairs, each with the number of their first."""
    problem = _as_library_takes(xp, problem)
    batch = shape_of(problem)[:-2]
    if _would_copy(problem):
        varying, fixed = _along(xp, problem, 0)
        for nth in range(batch[0]):
            part = _with(fixed, list(varying), [each[nth] for each in varying.values()])
            for first, operands in requests(xp, part):
                yield nth * math.prod(batch[1:]) + first, operands
    elif 0 not in batch:
        yield 0, _operands(xp, problem)


def score(xp: Framework, options: str, problem: Problem) -> Array:
    problem = _as_library_takes(xp, packed(xp, problem))
    batch = shape_of(problem)[:-2]
    shares = _would_copy(problem) and _can_share_codes(problem)
    if shares and math.prod(batch) > MOST_PAIRS:
        return _score_in_parts(xp, options, problem)
    if shares or not _would_copy(problem):
        wanted = [True, False, False, False, False, False]
        return xp.apply(options, wanted, _operands(xp, problem))[0].reshape(batch)
    axis = batch.index(min([extent for extent in batch if extent > 1]))
    varying, fixed = _along(xp, problem, axis)
    looped = xp.map(
        lambda parts: [score(xp, options, _with(fixed, list(varying), parts))],
        list(varying.values()),
    )
    return xp.lib.moveaxis(looped[0], 0, axis)


def _score_in_parts(xp: Framework, options: str, problem: Problem) -> Array:
    batch = shape_of(problem)[:-2]
    axis = batch.index(max(batch))
    step = max(MOST_PAIRS * batch[axis] // math.prod(batch), 1)

    def part(first: int) -> Problem:
        where = (*[slice(None)] * axis, slice(first, first + step))
        return Problem(*[e if e is None or e.shape[axis] == 1 else e[where] for e in problem])

    parts = [score(xp, options, part(first)) for first in range(0, batch[axis], step)]
    return xp.lib.concatenate(parts, axis)


def solve(
    xp: Framework, options: str, problem: Problem, has_score: bool = True, has_entropy: bool = True
) -> Solution:
    shape = shape_of(problem)
    operands = _operands(xp, _as_matrices(xp, packed(xp, problem)))
    if has_entropy:  # It is the gradient by a temperature of the pair's own.
        each_pair = (operands[0].shape[0], 1, 1)
        operands[TEMPERATURE] = xp.lib.broadcast_to(operands[TEMPERATURE], each_pair)
    results = xp.apply(options, [has_score, True, False, False, False, has_entropy], operands)
    return Solution(
        results[0].reshape(shape[:-2]) if has_score else None,
        _unpacked(xp, problem, results[1].reshape(shape)),
        results[1 + TEMPERATURE].reshape(shape[:-2]) if has_entropy else None,
    )


def posterior(xp: Framework, options: str, problem: Problem) -> Array:
    return solve(xp, options, problem, False, False).posterior
