"""From a caller's arguments to a Problem, refusing what does not fit."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from softsw._core import Error
from softsw._framework import Array, Framework, Shape, broadcast_shapes
from softsw._options import gap_scores, options_text
from softsw._problem import Problem, shape_of
from softsw._sources import Embeddings, Profiles, Sequences, Transitions
from softsw._warnings import warn

_NOT_OPTIONS = ("gap", "gap_open", "gap_extend", "temperature", "mask", "transitions")


def read(
    xp: Framework, scores: Array, lengths: Array, keywords: Mapping[str, Any]
) -> tuple[str, Problem]:
    """The text of the options, and the arrays."""
    options = options_text({name: keywords[name] for name in keywords if name not in _NOT_OPTIONS})
    opening, extension = gap_scores(*[keywords.get(name) for name in _NOT_OPTIONS[:3]])
    source = _source(xp, scores)
    like = source[1] if source[0] is None else source[0]
    shape = shape_of(Problem(*source, None, None, None, None))
    masks, doubt = _masks(xp, keywords.get("mask"), shape, like)
    has_mask = masks[0] is not None or masks[1] is not None
    if has_mask and lengths is not None:
        raise TypeError("give either lengths or mask, not both")
    if has_mask or (lengths is None and isinstance(scores, Sequences)):
        counts = _counted(xp, masks, shape, like)
    else:
        counts = None if lengths is None else _lengths(xp, lengths, shape)
    problem = Problem(
        *source,
        _gap(xp, "gap" if extension is None else "gap_open", opening, shape, like),
        None if extension is None else _gap(xp, "gap_extend", extension, shape, like),
        _temperature(xp.floats(keywords.get("temperature", 1.0), like), shape[:-2]),
        counts,
        *[None if each is None or _is_prefix(xp, each) else each for each in masks],
    )
    if doubt is not None:
        problem = problem._replace(gap_open=xp.lib.where(doubt, math.nan, problem.gap_open))
    if (transitions := keywords.get("transitions")) is not None:
        problem = problem._replace(**_transitions(xp, transitions, shape, like))
    if isinstance(scores, (Sequences, Profiles)):
        _check_codes(xp, problem)
    return options, problem


def _fits(shape: Sequence[int], whole: Sequence[int]) -> bool:
    """Whether it broadcasts. Axes of extent 1 may come before all of the whole's."""
    if len(shape) == 0:
        return True
    full = (*[1] * (len(shape) - len(whole)), *whole)
    ends = full[len(full) - len(shape) :]
    return all([a == 1 or a == b for a, b in zip(shape, ends, strict=True)])


def _with_axes(array: Array, count: int) -> Array:
    if array.ndim == count:
        return array
    return array.reshape((*[1] * count, *array.shape)[array.ndim :])


def _as_floats(xp: Framework, arrays: list[Array]) -> list[Array]:
    if all([each.dtype == xp.lib.float32 for each in arrays]):
        return arrays
    is_double = any([str(each.dtype).endswith(("float64", "f8")) for each in arrays])
    return [xp.cast(each, xp.lib.float64 if is_double else xp.lib.float32) for each in arrays]


def _codes(xp: Framework, name: str, codes: Array, table: Array) -> Array:
    if codes.ndim == 0 or not xp.holds_integers(codes):
        raise Error(
            f"{name} is {codes.dtype} of the shape {tuple(codes.shape)}, "
            "but must be integer codes of (..., length)"
        )
    return xp.beside(xp.integers(codes), table)[..., None]


def _profiles(xp: Framework, given: Profiles) -> tuple[Array, Array, Array]:
    table = _as_floats(xp, [xp.array(given.table)])[0]
    if table.ndim < 2 or table.shape[-1] == 0:
        raise Error(f"table has the shape {tuple(table.shape)}, but must be (..., n, letters)")
    codes = _codes(xp, "codes", xp.array(given.codes), table)
    shapes, axes = (tuple(table.shape), tuple(codes.shape[:-1])), max(table.ndim, codes.ndim)
    table, codes = _with_axes(table, axes), _with_axes(codes, axes)
    if not _fits(table.shape[:-2], broadcast_shapes(table.shape[:-2], codes.shape[:-2])):
        raise Error(
            f"table and codes have the shapes {shapes[0]} and {shapes[1]}, but their batch "
            "axes must broadcast. For all pairs of two sets, give table[:, None]"
        )
    return table, None, codes


def _source(xp: Framework, given: Array) -> tuple[Array, Array, Array]:
    if isinstance(given, Profiles):
        return _profiles(xp, given)
    if not isinstance(given, (Embeddings, Sequences)):
        scores = xp.array(given)
        if scores.ndim < 2:
            raise Error(f"scores has the shape {tuple(scores.shape)}, but must be (..., n, m)")
        return _as_floats(xp, [scores])[0], None, None
    sides = [xp.array(given.queries), xp.array(given.targets)]
    shapes = tuple(sides[0].shape), tuple(sides[1].shape)
    table = None
    if isinstance(given, Embeddings):
        if min(sides[0].ndim, sides[1].ndim) < 2 or not 0 < shapes[0][-1] == shapes[1][-1]:
            raise Error(
                f"queries and targets have the shapes {shapes[0]} and {shapes[1]}, "
                "but must be (..., n, d) and (..., m, d), with d at least 1"
            )
        sides = _as_floats(xp, [sides[0], xp.beside(sides[1], sides[0])])
    else:
        table = _as_floats(xp, [xp.array(given.table)])[0]
        if table.ndim != 2 or 0 in table.shape:
            raise Error(f"table has the shape {tuple(table.shape)}, but must be (letters, letters)")
        sides = [_codes(xp, "queries", sides[0], table), _codes(xp, "targets", sides[1], table)]
    axes = max(sides[0].ndim, sides[1].ndim)
    queries, targets = _with_axes(sides[0], axes), _with_axes(sides[1], axes)
    if not _fits(queries.shape[:-2], broadcast_shapes(queries.shape[:-2], targets.shape[:-2])):
        raise Error(
            f"queries and targets have the shapes {shapes[0]} and {shapes[1]}, but their batch "
            "axes must broadcast. For all pairs of two sets, give queries[:, None]"
        )
    return None if table is None else _with_axes(table, axes), queries, targets


def _lengths(xp: Framework, given: Array, shape: Shape) -> Array:
    lengths, wanted = xp.array(given), (*shape[:-2], 2)
    if tuple(lengths.shape) != wanted or not xp.holds_integers(lengths):
        raise Error(
            f"lengths is {lengths.dtype} of the shape {tuple(lengths.shape)}, "
            f"but must be integers of the shape {wanted}: each pair's n and m"
        )
    return xp.integers(lengths)[..., None, :]


def _masks(xp: Framework, given: Array, shape: Shape, like: Array) -> tuple[list[Array], Array]:
    """With whether one that cannot be read here may be additive, or None."""
    if given is None:
        return [None, None], None
    doubt = None
    wanted = [(*shape[:-2], shape[-2]), (*shape[:-2], shape[-1])]
    if not isinstance(given, (tuple, list)) or len(given) != 2:
        raise Error(
            f"mask is a {type(given).__name__}, but must be a tuple of two: "
            f"the queries' mask of {wanted[0]}, and the targets' of {wanted[1]}"
        )
    masks = [None if each is None else xp.beside(xp.array(each), like) for each in given]
    for side, mask in enumerate(masks):
        if mask is None:
            continue
        if (
            mask.ndim == 0
            or mask.shape[-1] != shape[side - 2]
            or not _fits(mask.shape, wanted[side])
        ):
            raise Error(
                f"mask[{side}] has the shape {tuple(mask.shape)}, but must be {wanted[side]}, "
                "or broadcast to that along the batch axes"
            )
        counts = mask != 0
        if (own := _may_be_additive(xp, f"mask[{side}]", mask)) is not None:
            counts, doubt = counts | own, own if doubt is None else doubt | own
        masks[side] = _with_axes(counts[..., None], len(shape))
    return masks, doubt


def _may_be_additive(xp: Framework, name: str, mask: Array) -> Array:
    """An additive mask has 0 where a position counts, and so is all 0 if there is no padding."""
    is_float = xp.holds_floats(mask)
    if 0 in mask.shape or not (is_float or xp.holds_integers(mask)):
        return None
    doubt = (mask < 0).any() | (mask == 0).all() if is_float else (mask < 0).any()
    known = xp.known(doubt)
    if known is None:
        return doubt if is_float else None
    if known:
        raise Error(
            f"{name} has negative values or only zeros, as an additive mask has, but must be true "
            "or 1 where a position counts. For an additive mask, give mask == 0"
        )
    return None


def _counted(xp: Framework, masks: list[Array], shape: Shape, like: Array) -> Array:
    has_mask = masks[0] is not None or masks[1] is not None
    zero = xp.integers(xp.zeros((*shape[:-2], 1), like if has_mask else xp.for_lengths(like)))
    counts = [
        zero + (shape[side - 2] if mask is None else mask.sum(-2))
        for side, mask in enumerate(masks)
    ]
    return xp.integers(xp.lib.stack(counts, -1))


def _is_prefix(xp: Framework, mask: Array) -> bool:
    values = xp.known(mask)
    return values is not None and not (values[..., 1:, :] > values[..., :-1, :]).any()


def _transitions(xp: Framework, given: object, shape: Shape, like: Array) -> dict[str, Array]:
    if not isinstance(given, Transitions):
        raise TypeError(
            f"transitions is a {type(given).__name__}, but must be a softsw.Transitions"
        )
    return {
        name: _by_cell(name, xp.floats(each, like), shape)
        for name, each in zip(Transitions._fields, given, strict=True)
        if each is not None
    }


def _by_cell(name: str, scores: Array, shape: Shape) -> Array:
    own, batch = tuple(scores.shape), shape[:-2]
    # Broadcasting counts the axes from the last, and a caller may count them from the first.
    leads = own[0] in batch if 0 < len(own) <= 2 else own[: len(batch)] == batch
    looks_by_pair = leads and 0 < len(own) < len(shape) and math.prod(own[: len(batch)]) != 1
    hint = f" One for each pair has the shape {(*batch, 1, 1)}." if looks_by_pair else ""
    if not _fits(own, shape):
        raise Error(
            f"{name} has the shape {own}, which does not broadcast to the scores' {shape}.{hint}"
        )
    if looks_by_pair:
        raise Error(
            f"{name} has the shape {own}, which could go by pair or by position in the scores' "
            f"{shape}.{hint} By position, it is {(*[1] * (len(shape) - len(own)), *own)}"
        )
    return _with_axes(scores, len(shape))


def _gap(xp: Framework, name: str, given: Array, shape: Shape, like: Array) -> Array:
    gap = _by_cell(name, xp.floats(given, like), shape)
    if xp.may_warn() and _is_positive(xp, given, gap):
        warn(
            f"{name} is positive, which rewards gaps. Scores are added, so penalties are negative: "
            "negate those of DEDAL or BLAST"
        )
    return gap


def _is_positive(xp: Framework, given: Array, gap: Array) -> bool:
    if isinstance(given, (int, float)):
        return given > 0
    values = xp.known(gap)
    return values is not None and values.size > 0 and values.flat[0] > 0 and values.min() > 0


def _temperature(temperature: Array, batch: Shape) -> Array:
    own = tuple(temperature.shape)
    if len(own) > len(batch) and _fits(own, (*batch, 1, 1)):
        return _with_axes(temperature, len(batch) + 2)
    if not _fits(own, batch):
        raise Error(
            f"temperature has the shape {own}, but must be one number, "
            f"or one for each pair, of the shape {batch}"
        )
    return _with_axes(temperature[..., None, None], len(batch) + 2)


def _check_codes(xp: Framework, problem: Problem) -> None:
    """Codes that cannot be read here make their pair NaN."""
    sides = {1: "codes"} if problem.queries is None else {0: "queries", 1: "targets"}
    for side, name in sides.items():
        if (codes := xp.known(problem[1 + side])) is None:
            continue
        whole = np.array([shape_of(problem)[-2:]])
        if (lengths := whole if problem.lengths is None else xp.known(problem.lengths)) is None:
            continue
        letters, mask = problem.scores.shape[side - 2], problem[7 + side]
        is_bad = (codes < 0) | (codes >= letters)
        if not is_bad.any():
            continue
        inside = np.arange(codes.shape[-2])[:, None] < lengths[..., side : side + 1]
        counts = inside if mask is None else xp.known(mask)
        if counts is not None and (is_bad := is_bad & counts).any():
            raise Error(
                f"{name} has the code {np.broadcast_to(codes, is_bad.shape)[is_bad][0]}, but the "
                f"table's codes are 0 to {letters - 1}. If it is padding, give lengths or mask"
            )
