"""The probability of given alignments. The library scores them in the call for their pairs."""

import math

import numpy as np

from softsw._core import Error
from softsw._framework import Array, Framework
from softsw._problem import Problem, packed, packing_order, score, shape_of, solve
from softsw._results import DELETION, MATCH, Alignment, steps_of

# Near the end of a float's range, with room for its reciprocal in a sum.
SMALLEST_POSTERIOR = 1e-30
_LETTERS = np.array([0, *map(ord, "MID")])


def _uncollated(given: Array) -> list[Array]:
    """A DataLoader makes one Alignment of a batch's, with a list or a tensor in each field."""
    if isinstance(given.cigar, str):
        return [given]
    fields = [getattr(given, name) for name in Alignment._fields]
    columns = [each.tolist() if hasattr(each, "tolist") else each for each in fields]
    return [Alignment(*each) for each in zip(*columns, strict=True)]


def with_alignments(xp: Framework, problem: Problem, alignments: Array) -> tuple[Problem, Array]:
    """With each row's column too, in the positions that the masks leave, as (..., n, 1)."""
    *batch, rows, columns = shape_of(problem)
    like = problem.temperature
    if rows == 0 or columns == 0:
        raise Error(f"the scores are {rows} x {columns}, but must have a row and a column")
    temperatures = xp.known(like)
    if temperatures is not None and not temperatures.all():
        raise Error("temperature is 0, but must be positive for alignments to have probabilities")
    listed = _uncollated(alignments) if hasattr(alignments, "cigar") else alignments
    if isinstance(listed, (list, tuple)) and all([hasattr(each, "cigar") for each in listed]):
        return _with_steps(xp, problem, listed)
    matched = xp.array(alignments)
    if tuple(matched.shape) != (*batch, rows) or not xp.holds_integers(matched):
        raise Error(
            f"alignments is {matched.dtype} of the shape {tuple(matched.shape)}, but must be "
            f"a list of Alignment, or integers of {(*batch, rows)}: each row's column, or -1"
        )
    matched = xp.beside(xp.integers(matched), like)
    if problem.query_mask is not None:
        matched = xp.take(matched, packing_order(xp, problem.query_mask), -1)
    if problem.target_mask is not None:
        ranks = xp.argsort(packing_order(xp, problem.target_mask))
        moved = xp.take(ranks, xp.lib.clip(matched, 0, columns - 1), -1)
        matched = xp.lib.where((matched < 0) | (matched >= columns), matched, moved)
    path = matched[..., None]
    return problem._replace(path=path), path


def _with_steps(xp: Framework, problem: Problem, listed: Array) -> tuple[Problem, Array]:
    *batch, rows, columns = shape_of(problem)
    if len(listed) != math.prod(batch):
        raise Error(
            f"alignments has {len(listed)} entries, "
            f"but must have one for each of the {math.prod(batch)} pairs"
        )
    # One more than can fit, so that a path which is too long still shows.
    room = rows + columns + 1
    # With the column of each row, both counted from the path's first.
    paths, offsets = np.zeros((len(listed), 3 + room), np.int64), np.full((len(listed), rows), -1)
    for path, own, alignment in zip(paths, offsets, listed, strict=True):
        steps = steps_of(alignment.cigar)[:room]
        path[: 3 + len(steps)] = (
            alignment.row_begin,
            alignment.column_begin,
            len(steps),
            *_LETTERS[steps],
        )
        used = np.cumsum((steps == MATCH) | (steps == DELETION))
        found = np.where(steps == MATCH, used - 1, -1)[steps != DELETION][:rows]
        own[: len(found)] = found
    path, relative = (
        xp.beside(xp.array(each.reshape(*batch, each.shape[1])), problem.temperature)
        for each in (paths, offsets)
    )
    begins = [path[..., :1], path[..., 1:2]]
    for side, mask in enumerate((problem.query_mask, problem.target_mask)):
        if mask is not None:
            is_skipped = ~mask[..., 0] & (xp.arange(mask.shape[-2], mask) < begins[side])
            begins[side] = begins[side] - is_skipped.sum(-1)[..., None]
    places = xp.arange(rows, path) - begins[0]
    relative = xp.take(relative, xp.lib.clip(places, 0, rows - 1), -1)
    matched = xp.lib.where((places < 0) | (relative < 0), -1, relative + begins[1])
    path = xp.lib.concatenate([*begins, path[..., 2:]], -1)
    return problem._replace(path=path[..., None, :]), matched[..., None]


def check_fit(xp: Framework, excess: Array) -> None:
    """Where this cannot be read, the pair's result is NaN."""
    values = xp.known(excess)
    if values is not None and (values < 0).any():
        raise Error(
            f"the alignment of pair {(values < 0).argmax()} goes backwards or leaves the pair, but "
            "alignments must ascend, and stay within the lengths or the mask"
        )


def log_prob(xp: Framework, options: str, problem: Problem) -> tuple[Array, Array]:
    """With the smooth score less the alignment's, which is -inf if that does not fit."""
    excess = score(xp, options, problem)
    temperature = problem.temperature.reshape(problem.temperature.shape[:-2])
    values = xp.known(excess)
    if values is not None and np.isfinite(values).all():
        return excess / -temperature, excess
    # Inside too, or the temperature's gradient would be 0 times infinity.
    where, is_infinite = xp.lib.where, xp.lib.isinf(excess)
    result = where(is_infinite, -math.inf, where(is_infinite, 0, excess) / -temperature)
    return where(excess < 0, math.nan, result), excess


def posterior_loss(
    xp: Framework, options: str, problem: Problem, matched: Array
) -> tuple[Array, Array]:
    """With the excess, as above."""
    where, plain = xp.lib.where, packed(xp, problem)
    posterior = solve(xp, options, plain._replace(path=None), False, False).posterior
    rows, columns = posterior.shape[-2:]
    counts = matched >= 0
    if problem.lengths is not None:
        ends = xp.beside(problem.lengths, matched)[..., :1]
        counts = counts & (xp.arange(rows, matched)[:, None] < ends)
    found = where(counts, xp.take(posterior, xp.lib.clip(matched, 0, columns - 1), -1), 1)[..., 0]
    is_lost = found < SMALLEST_POSTERIOR
    # A match is at least as likely as any one alignment that has it.
    bound, excess = log_prob(xp, options, plain)
    logarithms = where(is_lost, bound[..., None], xp.lib.log(where(is_lost, 1, found)))
    return where(excess < 0, math.nan, -logarithms.sum(-1)), excess
