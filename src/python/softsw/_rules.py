"""The operation's derivatives and batches, each in terms of the operation itself."""

from collections.abc import Sequence
from typing import NamedTuple

from softsw._framework import Array, Framework, Shape, Slots, sum_to
from softsw._operation import (
    DIRECTION,
    FIRST,
    INPUTS,
    LENGTHS,
    NOTHING,
    SECOND,
    WEIGHTS,
    count_pairs,
    has_any,
    has_codes,
    shares_codes,
)

THIRD_ORDER = (
    "softsw has no third derivative: the score can be differentiated twice, and the posterior and "
    "the entropy once"
)


class _Point(NamedTuple):
    xp: Framework
    options: str
    operands: Slots

    def apply(self, wanted: Sequence[bool], weights: Array, direction: Slots) -> Slots:
        if not any(wanted):
            return [None] * len(wanted)
        factors = weights if any(wanted[1:]) else None
        return self.xp.apply(self.options, wanted, [*self.operands[:WEIGHTS], factors, *direction])

    def curvature(self, direction: Slots, other: Slots) -> Array:
        """Each pair's second derivative along two directions. It is linear in `other`."""
        pairs = count_pairs(self.operands)

        def by_pair(arrays: Slots) -> Slots:
            return [
                each
                if each is None or step is None
                else self.xp.lib.broadcast_to(each, (pairs, *each.shape[1:]))
                for each, step in zip(arrays, other, strict=True)
            ]

        wanted = [False, *(each is not None for each in other)]
        point = self._replace(operands=[*by_pair(self.operands[:INPUTS]), self.operands[LENGTHS]])
        products = point.apply(wanted, None, by_pair(direction))[1:]
        terms = [
            (each * step).sum((1, 2)).reshape(pairs, 1, 1)
            for each, step in zip(products, other, strict=True)
            if step is not None
        ]
        return sum(terms[1:], terms[0])


def _add(first: Slots, second: Slots) -> list[Array]:
    return [
        b if a is None else a if b is None else a + b for a, b in zip(first, second, strict=True)
    ]


def jvp(
    xp: Framework, options: str, wanted: Sequence[bool], operands: Slots, tangents: Slots
) -> Slots:
    """The results' tangents, given the operands'."""
    point, weights, direction = (
        _Point(xp, options, operands),
        operands[WEIGHTS],
        operands[DIRECTION:],
    )
    moves = tangents[:INPUTS]
    total: list[Array] = [None] * len(wanted)
    if has_any(direction) and has_any(moves):
        if any(wanted[1:]):
            raise NotImplementedError(THIRD_ORDER)
        total[0] = point.curvature(direction, moves)
    along = tangents[DIRECTION:] if has_any(direction) else moves
    if has_any(along):
        total = _add(total, point.apply(wanted, weights, along))
    if tangents[WEIGHTS] is not None:
        total = _add(total, point.apply([False, *wanted[1:]], tangents[WEIGHTS], direction))
    return total


def vjp(
    xp: Framework, options: str, needed: Sequence[bool], operands: Slots, cotangents: Slots
) -> Slots:
    """The cotangents of the operands that are needed, given the results'.

    The Hessian is symmetric, so the gradients' cotangents are a direction.
    """
    point, weights, direction = (
        _Point(xp, options, operands),
        operands[WEIGHTS],
        operands[DIRECTION:],
    )
    factors, along = cotangents[0], cotangents[1:]
    inputs, steps = [False, *needed[:INPUTS]], [False, *needed[DIRECTION:]]
    by_inputs, by_weights, by_direction = NOTHING, None, NOTHING
    if factors is not None:
        by_inputs = point.apply(inputs, factors, direction)[1:]
        by_direction = point.apply(steps, factors, NOTHING)[1:]
    if has_any(along) and not has_any(direction):
        by_weights, *products = point.apply([needed[WEIGHTS], *inputs[1:]], weights, along)
        by_inputs = _add(by_inputs, products)
    elif has_any(along):
        if any(inputs):
            raise NotImplementedError(THIRD_ORDER)
        by_weights = point.curvature(direction, along) if needed[WEIGHTS] else None
        by_direction = _add(by_direction, point.apply(steps, weights, along)[1:])
    return [*by_inputs, None, by_weights, *by_direction]


def batched(
    xp: Framework,
    options: str,
    wanted: Sequence[bool],
    operands: Slots,
    axes: Sequence[int | None],
) -> Slots:
    """The results under vmap, with its axis first. It joins the pairs, to run as one batch."""
    mapped = [place for place, axis in enumerate(axes) if axis is not None]
    arrays = [
        each if axis is None else xp.lib.moveaxis(each, axis, 0)
        for each, axis in zip(operands, axes, strict=True)
    ]
    shapes: list[Shape] = [() if each is None else each.shape[-3:] for each in arrays]
    size = arrays[mapped[0]].shape[0]
    pairs = shapes[FIRST if arrays[SECOND] is None or shapes[SECOND][0] == 1 else SECOND][0]
    if shares_codes(arrays):
        pairs = shapes[LENGTHS][0]
    # The operation counts its pairs by one of the first two.
    counter = SECOND if has_codes(xp, arrays) or SECOND in mapped else FIRST

    def is_by_pair(place: int) -> bool:
        nth = place % DIRECTION
        if nth in (counter, LENGTHS, WEIGHTS) or nth in mapped or nth + DIRECTION in mapped:
            return True
        return wanted[1 + nth] or shapes[nth][0] != 1

    def one(parts: list[Array]) -> list[Array]:
        given = dict(zip(mapped, parts, strict=True))
        results = xp.apply(options, wanted, [given.get(*each) for each in enumerate(arrays)])
        return [each for each in results if each is not None]

    would_copy = arrays[SECOND] is not None and any(
        is_by_pair(side) and not (side in mapped and shapes[side][0] == pairs)
        for side in (FIRST, SECOND)
    )
    if would_copy and pairs > 1 and size > 0:
        looped = iter(xp.map(one, [arrays[place] for place in mapped]))
        return [next(looped) if wants else None for wants in wanted]

    def joined(place: int) -> Array:
        if arrays[place] is None or not is_by_pair(place):
            return arrays[place]
        whole = xp.lib.broadcast_to(arrays[place], (size, pairs, *shapes[place][1:]))
        return whole.reshape(size * pairs, *shapes[place][1:])

    results = xp.apply(options, wanted, [joined(place) for place in range(len(arrays))])
    return [
        None if each is None else sum_to(each.reshape(size, pairs, *shape[1:]), (size, *shape))
        for each, shape in zip(results, [(pairs, 1, 1), *shapes[:INPUTS]], strict=True)
    ]
