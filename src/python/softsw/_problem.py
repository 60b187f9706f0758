"""A batch with any number of axes, and the way from it to the operation."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from softsw._framework import Array, Framework, Shape, Slots, broadcast_shapes
from softsw._operation import TEMPERATURE, Operands
from softsw._results import Solution
from softsw._sources import Transitions, as_profile, cleared, in_profile, within

# A byte must be left for the codes that a table lacks.
MOST_LETTERS = 255
# In one call that shares its sequences. Each takes about 200 bytes while it runs.
MOST_PAIRS = 1 << 21


class Problem(NamedTuple):
    """Each array has the batch's axes, some of extent 1, and then two of its own."""

    # The matrices, or the table of sequences or profiles, or None for embeddings.
    scores: Array
    # (..., n, d) and (..., m, d), or codes with d = 1, or None for matrices. Profiles have
    # only the second.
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
    # As the operation takes it, in the positions that the masks leave.
    path: Array = None
    mm: Array = None
    mi: Array = None
    md: Array = None
    im: Array = None
    ii: Array = None
    id: Array = None
    dm: Array = None
    di: Array = None
    dd: Array = None
    start: Array = None
    end: Array = None


# The places of the transitions, and of all that broadcasts to the scores.
_TRANSITIONS = len(Problem._fields) - len(Transitions._fields)
_BY_CELL = (3, 4, *range(_TRANSITIONS, len(Problem._fields)))


def _sides(problem: Problem) -> list[Array]:
    """The arrays with an entry for each row, and for each column. Matrices have none."""
    if problem.targets is None:
        return []
    return [problem.scores if problem.queries is None else problem.queries, problem.targets]


def shape_of(problem: Problem) -> Shape:
    """That of the score matrices."""
    if problem.targets is None:
        return tuple(problem.scores.shape)
    queries, targets = (each.shape for each in _sides(problem))
    return (*broadcast_shapes(queries[:-2], targets[:-2]), queries[-2], targets[-2])


def packing_order(xp: Framework, mask: Array) -> Array:
    """The positions that count, and then the others, as (..., n)."""
    return xp.argsort(xp.lib.where(mask[..., 0], 0, 1))


def packed(xp: Framework, problem: Problem) -> Problem:
    """With the positions that count moved to the front, so that the lengths describe them."""
    if problem.query_mask is None and problem.target_mask is None:
        return problem
    arrays = list(problem._replace(query_mask=None, target_mask=None))
    for side, mask in enumerate((problem.query_mask, problem.target_mask)):
        if mask is None:
            continue
        order = packing_order(xp, mask)
        if problem.targets is not None:
            place = 0 if problem[1 + side] is None else 1 + side
            arrays[place] = xp.take(arrays[place], order[..., None], -2)
        along = order[..., None, :] if side else order[..., None]
        for place in (0, *_BY_CELL) if problem.targets is None else _BY_CELL:
            if arrays[place] is not None and arrays[place].shape[side - 2] != 1:
                arrays[place] = xp.take(arrays[place], along, side - 2)
    return Problem(*arrays)


def _unpacked(xp: Framework, problem: Problem, cells: Array) -> Array:
    if problem.query_mask is not None:
        cells = xp.take(cells, xp.argsort(packing_order(xp, problem.query_mask))[..., None], -2)
    if problem.target_mask is not None:
        cells = xp.take(cells, xp.argsort(packing_order(xp, problem.target_mask))[..., None, :], -1)
    return cells


def _as_profiles(xp: Framework, problem: Problem) -> Problem:
    if problem.queries is None:
        return problem
    return problem._replace(scores=as_profile(xp, problem.scores, problem.queries), queries=None)


def as_matrices(xp: Framework, problem: Problem) -> Problem:
    scores, queries, targets, *rest = problem
    if scores is None:
        scores = xp.products(
            cleared(xp, queries, problem.lengths, 0), cleared(xp, targets, problem.lengths, 1)
        )
    elif targets is not None:
        scores = in_profile(xp, _as_profiles(xp, problem).scores, targets)
    return Problem(scores, None, None, *rest)


def _as_library_takes(xp: Framework, problem: Problem) -> Problem:
    """Sequences stay so if their table is square, and nothing else goes by position."""
    if problem.scores is None or problem.targets is None:
        return problem
    rows, columns = problem.scores.shape[-2:]
    if columns > MOST_LETTERS or min(shape_of(problem)[-2:]) == 0:
        return as_matrices(xp, problem)
    steps = [problem[place] for place in _BY_CELL if problem[place] is not None]
    is_plain = problem.path is None and all(
        [each.shape[-2] == each.shape[-1] == 1 for each in steps]
    )
    return problem if is_plain and rows == columns else _as_profiles(xp, problem)


def _is_shared(array: Array) -> bool:
    return all([extent == 1 for extent in array.shape[:-2]])


def _would_copy(problem: Problem) -> bool:
    """Whether one axis of pairs would repeat the queries or the targets."""
    batch = shape_of(problem)[:-2]
    sides = [] if 0 in batch else _sides(problem)
    return any([not _is_shared(each) and tuple(each.shape[:-2]) != batch for each in sides])


def _can_share_codes(problem: Problem) -> bool:
    return problem.scores is not None and problem.queries is not None and _is_shared(problem.scores)


def _operands(xp: Framework, problem: Problem) -> Operands:
    shape = shape_of(problem)
    batch, pairs = shape[:-2], math.prod(shape[:-2])

    def flat(array: Array, may_share: bool = True) -> Array:
        if array is None or (array.ndim == 3 and (may_share or array.shape[0] == pairs)):
            return array
        own = array.shape[-2:]
        if may_share and _is_shared(array):
            return array.reshape(1, *own)
        return xp.lib.broadcast_to(array, (*batch, *own)).reshape(pairs, *own)

    def row_of(codes: Array) -> Array:
        return xp.cast(within(xp, codes, problem.scores.shape[-1]), xp.lib.uint8).swapaxes(-1, -2)

    def letters(codes: Array) -> Array:
        row = row_of(codes)
        padding = xp.zeros((*row.shape[:-1], max(shape[-2:]) - row.shape[-1]), row) + MOST_LETTERS
        return xp.lib.concatenate([row, padding], -1)

    def numbers(codes: Array, first: int) -> Array:
        own = first + xp.arange(math.prod(codes.shape[:-2]), problem.lengths)
        return flat(xp.cast(own, problem.lengths.dtype).reshape(*codes.shape[:-2], 1, 1), False)

    lengths = flat(problem.lengths, False)
    if problem.queries is None:
        first = flat(problem.scores)
        second = None if problem.targets is None else flat(row_of(problem.targets))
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
    given = [problem.gap_open, problem.gap_extend, problem.temperature, *problem[_TRANSITIONS:]]
    while given[-1] is None:
        given.pop()
    inputs = [first, second, *[flat(each) for each in given]]
    return Operands(inputs, [None] * len(inputs), lengths, None, flat(problem.path, False))


def _wanted(operands: Operands, *places: int) -> list[bool]:
    """The score is at 0, and each input's gradient one place after the input."""
    return [place in places for place in range(1 + len(operands.inputs))]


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


def requests(xp: Framework, problem: Problem) -> Iterator[tuple[int, Operands]]:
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
        operands = _operands(xp, problem)
        return xp.apply(options, _wanted(operands, 0), operands)[0].reshape(batch)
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
    operands = _operands(xp, as_matrices(xp, packed(xp, problem)))
    if has_entropy:  # It is the gradient by a temperature of the pair's own.
        inputs = list(operands.inputs)
        inputs[TEMPERATURE] = xp.lib.broadcast_to(inputs[TEMPERATURE], (inputs[0].shape[0], 1, 1))
        operands = operands._replace(inputs=inputs)
    wanted = _wanted(operands, 0 if has_score else 1, 1, 1 + TEMPERATURE if has_entropy else 1)
    results = xp.apply(options, wanted, operands)
    return Solution(
        results[0].reshape(shape[:-2]) if has_score else None,
        _unpacked(xp, problem, results[1].reshape(shape)),
        results[1 + TEMPERATURE].reshape(shape[:-2]) if has_entropy else None,
    )


def warp(xp: Framework, options: str, problem: Problem) -> Array:
    """For time warping, which takes matrices alone."""
    return score(xp, options, as_matrices(xp, packed(xp, problem)))


def posterior(xp: Framework, options: str, problem: Problem) -> Array:
    return solve(xp, options, problem, False, False).posterior
