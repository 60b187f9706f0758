"""The probability of given alignments. Their scores are gathered along them, with no matrix."""

import math
from typing import NamedTuple

import numpy as np

from softsw._core import Error
from softsw._framework import Array, Framework
from softsw._options import model_of
from softsw._problem import Problem, packed, packing_order, score, shape_of, solve
from softsw._results import DELETION, INSERTION, MATCH, Alignment, steps_of
from softsw._sources import bordered, within

# Near the end of a float's range, with room for its reciprocal in a sum.
SMALLEST_POSTERIOR = 1e-30
_FREE_ENDS = {
    "fit": "target-start+target-end",
    "overlap": "query-start+query-end+target-start+target-end",
}


class Given(NamedTuple):
    """Either each row's column, or steps of (..., k) and where they begin, of (..., 2)."""

    columns: Array
    steps: Array = None
    begins: Array = None


class _Path(NamedTuple):
    """Each step, and how many rows and columns are used up after it."""

    steps: Array
    rows: Array
    columns: Array
    # Whether it lies within its pair.
    fits: Array


def _uncollated(given: Array) -> list[Array]:
    """A DataLoader makes one Alignment of a batch's, with a list or a tensor in each field."""
    if isinstance(given.cigar, str):
        return [given]
    fields = [getattr(given, name) for name in Alignment._fields]
    columns = [each.tolist() if hasattr(each, "tolist") else each for each in fields]
    return [Alignment(*each) for each in zip(*columns, strict=True)]


def read_alignments(xp: Framework, alignments: Array, problem: Problem) -> Given:
    *batch, rows, columns = shape_of(problem)
    like = problem.temperature
    if rows == 0 or columns == 0:
        raise Error(f"the scores are {rows} x {columns}, but must have a row and a column")
    temperatures = xp.known(like)
    if temperatures is not None and (temperatures == 0).any():
        raise Error("temperature is 0, but must be positive for alignments to have probabilities")
    listed = _uncollated(alignments) if hasattr(alignments, "cigar") else alignments
    if not isinstance(listed, (list, tuple)) or not all([hasattr(a, "cigar") for a in listed]):
        matched = xp.array(alignments)
        if tuple(matched.shape) != (*batch, rows) or not xp.holds_integers(matched):
            raise Error(
                f"alignments is {matched.dtype} of the shape {tuple(matched.shape)}, but must be "
                f"a list of Alignment, or integers of {(*batch, rows)}: each row's column, or -1"
            )
        return Given(xp.beside(xp.integers(matched), like))
    if len(listed) != math.prod(batch):
        raise Error(
            f"alignments has {len(listed)} entries, "
            f"but must have one for each of the {math.prod(batch)} pairs"
        )
    # One more than can fit, so that a path which is too long still shows.
    steps = np.zeros((len(listed), rows + columns + 1), np.int64)
    for row, alignment in zip(steps, listed, strict=True):
        own = steps_of(alignment.cigar)[: len(row)]
        row[: len(own)] = own
    begins = np.array([(each.row_begin, each.column_begin) for each in listed], np.int64)
    arrays = steps.reshape(*batch, rows + columns + 1), begins.reshape(*batch, 2)
    return Given(None, *[xp.beside(xp.array(each), like) for each in arrays])


def check_fit(xp: Framework, fits: Array) -> None:
    """Where this cannot be read, the pair's result is NaN."""
    values = xp.known(fits)
    if values is not None and not values.all():
        raise Error(
            f"the alignment of pair {values.argmin()} goes backwards or leaves the pair, but "
            "alignments must ascend, and stay within the lengths or the mask"
        )


def _ends(xp: Framework, problem: Problem) -> tuple[Array, Array]:
    if problem.lengths is None:
        rows, columns = shape_of(problem)[-2:]
        return rows, columns
    lengths = xp.beside(problem.lengths, problem.temperature)
    return lengths[..., 0], lengths[..., 1]


def _before(xp: Framework, steps: Array) -> Array:
    return xp.lib.concatenate([xp.lib.zeros_like(steps[..., :1]), steps[..., :-1]], -1)


def _count(flags: Array) -> Array:
    return flags.sum(-1)[..., None]


def _through_matches(
    xp: Framework, problem: Problem, columns: Array, is_local: bool
) -> tuple[Array, Array, Array, Array]:
    """The steps, the row and the column where they begin, and whether the matches are in order.

    Between two matches, the columns are skipped first, as `turns="one"` needs.
    """
    where, (n, m) = xp.lib.where, _ends(xp, problem)
    i, j = (xp.arange(extent, columns) for extent in shape_of(problem)[-2:])
    is_match = (columns >= 0) & (i < n)
    count, rows = _count(is_match), xp.argsort(where(is_match, 0, 1))
    matches = xp.take(columns, rows, -1)
    is_astray = (i < count) & ((matches >= m) | ((i > 0) & (matches <= _before(xp, matches))))

    # Each row goes just before the column of the next match, which that match then uses up.
    earlier = is_match.cumsum(-1) - where(is_match, 1, 0)
    places = where(earlier < count, xp.take(matches, earlier, -1), m)
    zero = xp.lib.zeros_like(count)
    keys = xp.lib.concatenate([2 * places, zero + 2 * j + 1], -1)
    kinds = [where(is_match, MATCH, where(i < n, INSERTION, 0)), zero + where(j < m, DELETION, 0)]
    steps = xp.take(xp.lib.concatenate(kinds, -1), xp.argsort(keys), -1)
    is_dropped = _before(xp, steps) == MATCH
    begins = zero, zero
    if is_local:
        seen = (steps == MATCH).cumsum(-1)
        is_dropped = is_dropped | (seen == 0) | ((seen == count) & (steps != MATCH))
        begins = where(count > 0, rows[..., :1], 0), where(count > 0, matches[..., :1], 0)
    steps = where(is_dropped, 0, steps)
    return xp.take(steps, xp.argsort(where(steps == 0, 1, 0)), -1), *begins, ~is_astray.any(-1)


def _path(xp: Framework, problem: Problem, given: Given, is_local: bool) -> _Path:
    """In the positions of the packed problem."""
    masks = problem.query_mask, problem.target_mask
    if given.columns is None:
        steps, fits = given.steps, (given.begins >= 0).all(-1)
        begins = [given.begins[..., :1], given.begins[..., 1:]]
        for side, mask in enumerate(masks):
            if mask is not None:
                is_skipped = ~mask[..., 0] & (xp.arange(mask.shape[-2], mask) < begins[side])
                begins[side] = begins[side] - _count(is_skipped)
    else:
        columns = given.columns
        if masks[0] is not None:
            columns = xp.take(columns, packing_order(xp, masks[0]), -1)
        if masks[1] is not None:
            ranks, last = xp.argsort(packing_order(xp, masks[1])), masks[1].shape[-2] - 1
            moved = xp.take(ranks, xp.lib.clip(columns, 0, last), -1)
            columns = xp.lib.where((columns < 0) | (columns > last), columns, moved)
        steps, row, column, fits = _through_matches(xp, problem, columns, is_local)
        begins = [row, column]
    rows = begins[0] + ((steps == MATCH) | (steps == INSERTION)).cumsum(-1)
    columns = begins[1] + ((steps == MATCH) | (steps == DELETION)).cumsum(-1)
    n, m = _ends(xp, problem)
    return _Path(steps, rows, columns, fits & ((rows <= n) & (columns <= m)).all(-1))


def _index(xp: Framework, nodes: Array, extent: int) -> Array:
    """A step reads the cell that it arrives in, or the nearest."""
    return xp.lib.clip(nodes - 1, 0, extent - 1)


def _at(xp: Framework, cells: Array, rows: Array, columns: Array) -> Array:
    *batch, n, m = cells.shape
    places = _index(xp, rows, n) * m + _index(xp, columns, m)
    return xp.take(cells.reshape(*batch, n * m), places, -1)


def _match_scores(xp: Framework, problem: Problem, path: _Path) -> Array:
    is_match = path.steps == MATCH
    if problem.queries is None:
        return xp.lib.where(is_match, _at(xp, problem.scores, path.rows, path.columns), 0)
    queries, targets = (
        xp.lib.where(
            is_match[..., None], xp.take(side, _index(xp, nodes, side.shape[-2])[..., None], -2), 0
        )
        for side, nodes in ((problem.queries, path.rows), (problem.targets, path.columns))
    )
    if problem.scores is None:
        return (queries * targets).sum(-1)
    rows = within(xp, queries[..., 0], problem.scores.shape[-2]) + 1
    columns = within(xp, targets[..., 0], problem.scores.shape[-1]) + 1
    return xp.lib.where(is_match, _at(xp, bordered(xp, problem.scores), rows, columns), 0)


def _paid(xp: Framework, model: dict[str, str], problem: Problem, path: _Path) -> Array:
    """The steps, with 0 for a free one. That may follow any step, and any may follow it."""
    (steps, rows, columns, _), (n, m) = path, _ends(xp, problem)
    ends = model["free_ends"] + _FREE_ENDS.get(model["mode"], "")
    for name, step, is_on_edge in (
        ("query-start", INSERTION, columns == 0),
        ("query-end", INSERTION, columns == m),
        ("target-start", DELETION, rows == 0),
        ("target-end", DELETION, rows == n),
    ):
        if name in ends:
            steps = xp.lib.where((steps == step) & is_on_edge, 0, steps)
    return steps


def _gap_scores(xp: Framework, model: dict[str, str], problem: Problem, path: _Path) -> Array:
    steps, rows, columns = _paid(xp, model, problem, path), path.rows, path.columns
    scores, before = _at(xp, problem.gap_open, rows, columns), _before(xp, steps)
    if problem.gap_extend is not None:
        extends = before > MATCH if model["turn_cost"] == "extend" else before == steps
        scores = xp.lib.where(extends, _at(xp, problem.gap_extend, rows, columns), scores)
    return xp.lib.where(steps > MATCH, scores, 0)


def _is_counted(xp: Framework, model: dict[str, str], problem: Problem, path: _Path) -> Array:
    """Whether the path is one of the model's alignments."""
    (steps, rows, columns, _), (n, m) = path, _ends(xp, problem)
    before = _before(xp, steps)
    if model["mode"] == "local":
        is_wrong = _count(steps == MATCH) < int(model["min_matches"])
        is_wrong = is_wrong | ((before == 0) & (steps > MATCH))
        if model["end"] == "match":
            is_wrong = is_wrong | ((before > MATCH) & (steps == 0))
    else:
        used = _count(steps > 0) + _count(steps == MATCH)
        is_wrong = used != n + m
    paid = _paid(xp, model, problem, path)
    if model["turns"] != "both":
        is_wrong = is_wrong | ((_before(xp, paid) == INSERTION) & (paid == DELETION))
    if model["turns"] == "none":
        is_wrong = is_wrong | ((_before(xp, paid) == DELETION) & (paid == INSERTION))
    if model["band"] != "none":
        offsets, width = columns - rows, int(model["band"])
        is_below = (offsets < -width) & (offsets < m - n - width)
        is_above = (offsets > width) & (offsets > m - n + width)
        is_wrong = is_wrong | ((steps > 0) & (is_below | is_above))
    return ~is_wrong.any(-1)


def _log_prob(
    xp: Framework, model: dict[str, str], problem: Problem, path: _Path, total: Array
) -> Array:
    own = (_match_scores(xp, problem, path) + _gap_scores(xp, model, problem, path)).sum(-1)
    is_possible = _is_counted(xp, model, problem, path) & (own != -math.inf)
    # Inside too, or the temperature's gradient would be 0 times infinity.
    excess = xp.lib.where(is_possible, own, 0) - xp.lib.where(is_possible, total, 0)
    # The two sums round apart, so a path that has all the weight could seem to have more.
    excess = excess - xp.constant(xp.lib.where(excess > 0, excess, 0))
    return xp.lib.where(is_possible, excess / problem.temperature[..., 0, 0], -math.inf)


def log_prob(xp: Framework, options: str, problem: Problem, given: Given) -> tuple[Array, Array]:
    """With whether each alignment fits its pair."""
    plain = packed(xp, problem)
    total, model = score(xp, options, plain), model_of(options)
    path = _path(xp, problem, given, model["mode"] == "local")
    return xp.lib.where(path.fits, _log_prob(xp, model, plain, path, total), math.nan), path.fits


def posterior_loss(
    xp: Framework, options: str, problem: Problem, given: Given
) -> tuple[Array, Array]:
    """With whether each alignment fits its pair."""
    where, plain = xp.lib.where, packed(xp, problem)
    solution, model = solve(xp, options, plain, True, False), model_of(options)
    path = _path(xp, problem, given, model["mode"] == "local")
    found = where(path.steps == MATCH, _at(xp, solution.posterior, path.rows, path.columns), 1)
    is_lost = found < SMALLEST_POSTERIOR
    # A match is at least as likely as any one alignment that has it.
    bound = _log_prob(xp, model, plain, path, solution.score)[..., None]
    logarithms = where(is_lost, bound, xp.lib.log(where(is_lost, 1, found)))
    return where(path.fits, -logarithms.sum(-1), math.nan), path.fits
