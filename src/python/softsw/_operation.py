"""The library as one operation on arrays of three axes, the first of which counts the pairs.

Its operands are five inputs, the lengths, the weights, and a direction for each input. The inputs:

                first           second
    matrices    pairs x n x m   None
    embeddings  pairs x n x d   pairs x m x d
    sequences   1 x k x k       pairs x 2 x longest: the two sequences' codes, as uint8
    or          1 x k x k       1 x sequences x longest: codes that the pairs share

and then the gap score or its opening, its extension or None, and the temperature. An input other
than matrices may have one entry for all pairs. A direction has its input's shape. The weights are
pairs x 1 x 1. The lengths are pairs x 1 x 2, or with shared codes pairs x 1 x 4: the last two are
the numbers of the pair's sequences.

Its results are each pair's score, and the gradient by each input of the scores' weighted sum. If
there is a direction, they are the derivatives of these along it.
"""

from collections.abc import Sequence

from softsw._framework import Array, Framework, Shape, Slots, sum_to
from softsw._sources import cleared, looked_up

FIRST, SECOND, OPEN, EXTEND, TEMPERATURE, LENGTHS, WEIGHTS, DIRECTION = range(8)
INPUTS = 5
NOTHING: Slots = (None,) * INPUTS


def has_codes(xp: Framework, operands: Slots) -> bool:
    return operands[SECOND] is not None and operands[SECOND].dtype == xp.lib.uint8


def names_of(xp: Framework, operands: Slots) -> list[str]:
    """The library's name for each operand, and then for each result."""
    source = ["scores", ""] if operands[SECOND] is None else ["queries", "targets"]
    inputs = ["table", "query_codes"] if has_codes(xp, operands) else source
    inputs += ["gap_open", "gap_extend", "temperature"]
    directions = [f"{each}_direction" for each in inputs]
    gradients = ["posterior" if each == "scores" else f"d_{each}" for each in inputs]
    return [*inputs, "lengths", "weights", *directions, "score", *gradients]


def has_any(slots: Slots) -> bool:
    return any(each is not None for each in slots)


def shares_codes(operands: Slots) -> bool:
    return operands[LENGTHS] is not None and operands[LENGTHS].shape[-1] == 4


def gains_by_reading(operands: Slots, shapes: Sequence[Shape | None]) -> bool:
    """Whether a GPU is much quicker if the host may read the temperatures or the lengths."""
    temperatures = operands[TEMPERATURE], operands[DIRECTION + TEMPERATURE]
    if any(each is not None and each.shape[0] != 1 for each in temperatures):
        return True
    return shares_codes(operands) and not has_any(shapes[1:])


def count_pairs(operands: Slots) -> int:
    first, second = (operands[LENGTHS], None) if shares_codes(operands) else operands[:2]
    pairs: int = (first if second is None or second.shape[0] == 1 else second).shape[0]
    return pairs


def result_shapes(wanted: Sequence[bool], operands: Slots) -> list[Shape | None]:
    shapes = [None if each is None else tuple(each.shape) for each in operands[:INPUTS]]
    every = [(count_pairs(operands), 1, 1), *shapes]
    return [shape if wants else None for shape, wants in zip(every, wanted, strict=True)]


def compute(xp: Framework, options: str, wanted: Sequence[bool], operands: Slots) -> Slots:
    """The results that are wanted. Nothing differentiates through this."""
    shapes, pairs = result_shapes(wanted, operands), count_pairs(operands)
    if pairs == 0:
        return [None if each is None else xp.zeros(each, operands[FIRST]) for each in shapes]
    if not has_any(operands[DIRECTION:]):
        results = _in_runs(xp, options, operands, shapes)
    elif operands[SECOND] is not None:
        through = _along_table if has_codes(xp, operands) else _along_embeddings
        results = through(xp, options, wanted, operands)
    else:
        zero = xp.zeros((1, 1, 1), operands[FIRST])
        direction = [
            zero if step is None and each is not None else step
            for each, step in zip(operands[:INPUTS], operands[DIRECTION:], strict=True)
        ]
        results = _in_runs(xp, options, [*operands[:DIRECTION], *direction], shapes)
    return [
        None if shape is None else sum_to(each, shape)
        for each, shape in zip(results, shapes, strict=True)
    ]


def _in_runs(xp: Framework, options: str, operands: Slots, shapes: list[Shape | None]) -> Slots:
    """Pairs of different temperatures or tables run apart, so the library cannot sum them."""
    dividers = [operands[TEMPERATURE], operands[DIRECTION + TEMPERATURE]]
    if has_codes(xp, operands):
        dividers.append(operands[FIRST])
    if any(each is not None and each.shape[0] != 1 for each in dividers):
        shapes = [None if each is None else (count_pairs(operands), *each[1:]) for each in shapes]
    return xp.native(options, names_of(xp, operands), operands, shapes)


def _on_matrices(
    xp: Framework, options: str, wanted: Sequence[bool], operands: Slots, scores: Array, step: Array
) -> list[Array]:
    changed = [scores, None, *operands[OPEN:DIRECTION], step, None, *operands[DIRECTION + OPEN :]]
    by_matrices = [wanted[0], wanted[1] or wanted[2], False, *wanted[3:]]
    return list(compute(xp, options, by_matrices, changed))


def _along_embeddings(
    xp: Framework, options: str, wanted: Sequence[bool], operands: Slots
) -> Slots:
    """The library takes a direction for matrices only."""
    vectors: list[Array]
    steps: list[Array]
    vectors, steps = (
        [
            None if each is None else cleared(xp, each, operands[LENGTHS], side)
            for side, each in enumerate(operands[base : base + 2])
        ]
        for base in (FIRST, DIRECTION)
    )
    (queries, targets), step = vectors, None
    for left, right in (steps[0], targets), (queries, steps[1]):
        if left is not None and right is not None:
            step = xp.products(left, right) if step is None else step + xp.products(left, right)
    scores = xp.products(*vectors)
    results = _on_matrices(xp, options, wanted, operands, scores, step)
    terms = [(results[1], vectors)]
    if results[1] is not None and step is not None:
        still = [*operands[:DIRECTION], *NOTHING]
        terms.append((_on_matrices(xp, options, wanted, still, scores, None)[1], steps))
    for side in 0, 1:
        if wanted[1 + side]:
            results[1 + side] = sum(
                xp.products(cells.swapaxes(1, 2) if side else cells, by[1 - side].swapaxes(1, 2))
                for cells, by in terms
                if by[1 - side] is not None
            )
    return results


def _along_table(xp: Framework, options: str, wanted: Sequence[bool], operands: Slots) -> Slots:
    table, step = operands[FIRST], operands[DIRECTION]
    sides = operands[SECOND]
    if shares_codes(operands):
        lengths = operands[LENGTHS]
        sides = xp.take(sides, xp.beside(xp.integers(lengths[:, 0, 2:, None]), sides), 1)
        operands = [*operands[:LENGTHS], lengths[..., :2], *operands[WEIGHTS:]]
    codes = [xp.integers(sides[:, side, :, None]) for side in (0, 1)]
    step = None if step is None else looked_up(xp, step, *codes)
    results = _on_matrices(xp, options, wanted, operands, looked_up(xp, table, *codes), step)
    if wanted[1]:
        letters = xp.arange(table.shape[1], table)
        rows, columns = (xp.cast(each == letters, table.dtype).swapaxes(1, 2) for each in codes)
        results[1] = xp.products(rows, xp.products(columns, results[1]))
    return results
