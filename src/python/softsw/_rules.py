"""The operation's derivatives and batches, each in terms of the operation itself."""

from collections.abc import Sequence
from typing import NamedTuple

from softsw._framework import Array, Framework, Shape, Slots, sum_to
from softsw._operation import FIRST, SECOND, Operands, count_pairs, has_any, has_codes

THIRD_ORDER = (
    "softsw has no third derivative: the score can be differentiated twice, and the posterior and "
    "the entropy once"
)


class _Point(NamedTuple):
    xp: Framework
    options: str
    operands: Operands

    def apply(self, wanted: Sequence[bool], weights: Array, direction: Slots) -> Slots:
        if not any(wanted):
            return [None] * len(wanted)
        factors = weights if any(wanted[1:]) else None
        inputs, _, lengths, _, path = self.operands
        operands = Operands(inputs, direction, lengths, factors, path)
        return self.xp.apply(self.options, wanted, operands)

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
        spread = self.operands._replace(inputs=by_pair(self.operands.inputs))
        products = self._replace(operands=spread).apply(wanted, None, by_pair(direction))[1:]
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
    xp: Framework, options: str, wanted: Sequence[bool], operands: Operands, tangents: Operands
) -> Slots:
    """The results' tangents, given the operands'."""
    point, direction, moves = _Point(xp, options, operands), operands.direction, tangents.inputs
    total: list[Array] = [None] * len(wanted)
    if has_any(direction) and has_any(moves):
        if any(wanted[1:]):
            raise NotImplementedError(THIRD_ORDER)
        total[0] = point.curvature(direction, moves)
    along = tangents.direction if has_any(direction) else moves
    if has_any(along):
        total = _add(total, point.apply(wanted, operands.weights, along))
    if tangents.weights is not None:
        total = _add(total, point.apply([False, *wanted[1:]], tangents.weights, direction))
    return total


def vjp(
    xp: Framework, options: str, needed: Operands, operands: Operands, cotangents: Slots
) -> Operands:
    """The cotangents of the operands that are needed, given the results'.

    The Hessian is symmetric, so the gradients' cotangents are a direction.
    """
    point, weights, direction = _Point(xp, options, operands), operands.weights, operands.direction
    factors, along = cotangents[0], cotangents[1:]
    inputs, steps = [False, *needed.inputs], [False, *needed.direction]
    nothing: Slots = [None] * len(direction)
    by_inputs, by_weights, by_direction = nothing, None, nothing
    if factors is not None:
        by_inputs = point.apply(inputs, factors, direction)[1:]
        by_direction = point.apply(steps, factors, nothing)[1:]
    if has_any(along) and not has_any(direction):
        by_weights, *products = point.apply([needed.weights, *inputs[1:]], weights, along)
        by_inputs = _add(by_inputs, products)
    elif has_any(along):
        if any(inputs):
            raise NotImplementedError(THIRD_ORDER)
        by_weights = point.curvature(direction, along) if needed.weights else None
        by_direction = _add(by_direction, point.apply(steps, weights, along)[1:])
    return Operands(by_inputs, by_direction, None, by_weights)


def batched(
    xp: Framework,
    options: str,
    wanted: Sequence[bool],
    flat: Slots,
    axes: Sequence[int | None],
) -> Slots:
    """The results under vmap, with its axis first. It joins the pairs, to run as one batch."""
    mapped = [place for place, axis in enumerate(axes) if axis is not None]
    arrays = [
        each if axis is None else xp.lib.moveaxis(each, axis, 0)
        for each, axis in zip(flat, axes, strict=True)
    ]
    operands, is_mapped = Operands.of(arrays), Operands.of([axis is not None for axis in axes])
    shapes: list[Shape] = [() if each is None else each.shape[-3:] for each in operands.inputs]
    size, pairs = arrays[mapped[0]].shape[0], count_pairs(operands)
    # The operation counts its pairs by one of the first two.
    counter = SECOND if has_codes(xp, operands) or is_mapped.inputs[SECOND] else FIRST
    varies = [a or b for a, b in zip(is_mapped.inputs, is_mapped.direction, strict=True)]
    by_pair = [
        shape != () and (nth == counter or varies[nth] or wanted[1 + nth] or shape[0] != 1)
        for nth, shape in enumerate(shapes)
    ]

    def one(parts: list[Array]) -> list[Array]:
        given = dict(zip(mapped, parts, strict=True))
        own = Operands.of([given.get(*each) for each in enumerate(arrays)])
        return [each for each in xp.apply(options, wanted, own) if each is not None]

    would_copy = shapes[SECOND] != () and any(
        by_pair[side] and not (is_mapped.inputs[side] and shapes[side][0] == pairs)
        for side in (FIRST, SECOND)
    )
    if would_copy and pairs > 1 and size > 0:
        looped = iter(xp.map(one, [arrays[place] for place in mapped]))
        return [next(looped) if wants else None for wants in wanted]

    def joined(array: Array, is_by_pair: bool) -> Array:
        if array is None or not is_by_pair:
            return array
        own = array.shape[-2:]
        return xp.lib.broadcast_to(array, (size, pairs, *own)).reshape(size * pairs, *own)

    flags = Operands(by_pair, by_pair, True, True, True).flat()
    whole = Operands.of([joined(*each) for each in zip(arrays, flags, strict=True)])
    return [
        None if each is None else sum_to(each.reshape(size, pairs, *shape[1:]), (size, *shape))
        for each, shape in zip(
            xp.apply(options, wanted, whole), [(pairs, 1, 1), *shapes], strict=True
        )
    ]
