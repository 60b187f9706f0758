"""The library as one operation on arrays of three axes, the first of which counts the pairs.

Its inputs begin with two for the source:

                first           second
    matrices    pairs x n x m   None
    embeddings  pairs x n x d   pairs x m x d
    profiles    pairs x n x k   pairs x 1 x m: the targets' codes, as uint8
    sequences   1 x k x k       pairs x 2 x longest: the two sequences' codes
    or          1 x k x k       1 x sequences x longest: codes that the pairs share

Then come the gap score or its opening, its extension or None, the temperature, and the transitions
up to the last that is given. An input other than matrices may have one entry for all pairs.

Its results are each pair's score, and the gradient by each input of the scores' weighted sum. If
there is a direction, they are the derivatives of these along it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from softsw._framework import Array, Framework, Shape, Slots, sum_to
from softsw._sources import Transitions, cleared, in_profile, looked_up

FIRST, SECOND, OPEN, EXTEND, TEMPERATURE, TRANSITIONS = range(6)
MOST_INPUTS = TRANSITIONS + len(Transitions._fields)
_PARAMETERS = ("gap_open", "gap_extend", "temperature", *Transitions._fields)


class Operands(NamedTuple):
    inputs: Slots
    # For each input, in its shape.
    direction: Slots
    # Pairs x 1 x 2. With shared codes it has two more: the numbers of the pair's sequences.
    lengths: Array = None
    # Pairs x 1 x 1.
    weights: Array = None
    # An alignment, whose score is taken from the pair's. It is pairs x n x 1, for each row's
    # column. Or along its last axis, it has its first row and column, its length, and its letters.
    path: Array = None

    def flat(self) -> list[Array]:
        """Any number of None may follow these."""
        both = [each for two in zip(self.inputs, self.direction, strict=True) for each in two]
        return [self.lengths, self.weights, self.path, *both]

    @staticmethod
    def of(flat: Slots) -> "Operands":
        return Operands(flat[3::2], flat[4::2], flat[0], flat[1], flat[2])

    def still(self) -> "Operands":
        return self._replace(direction=[None] * len(self.inputs))


def has_codes(xp: Framework, operands: Operands) -> bool:
    second = operands.inputs[SECOND]
    return second is not None and second.dtype == xp.lib.uint8


def _has_table(xp: Framework, operands: Operands) -> bool:
    return has_codes(xp, operands) and operands.inputs[SECOND].shape[1] != 1


def names_of(xp: Framework, operands: Operands) -> list[str]:
    """The library's name for each of the flat operands, and then for each result."""
    source = ["scores", ""] if operands.inputs[SECOND] is None else ["queries", "targets"]
    if has_codes(xp, operands):
        is_table = _has_table(xp, operands)
        source = ["table", "query_codes"] if is_table else ["profile", "target_codes"]
    inputs = [*source, *_PARAMETERS[: len(operands.inputs) - OPEN]]
    has_steps = operands.path is not None and operands.path.shape[2] > 1
    path = "given_steps" if has_steps else "given_columns"
    given = Operands(inputs, [f"{each}_direction" for each in inputs], "lengths", "weights", path)
    gradients = ["posterior" if each == "scores" else f"d_{each}" for each in inputs]
    return [*given.flat(), "score", *gradients]


def has_any(slots: Slots) -> bool:
    return any(each is not None for each in slots)


def shares_codes(operands: Operands) -> bool:
    return operands.lengths is not None and operands.lengths.shape[-1] == 4


def count_pairs(operands: Operands) -> int:
    """Any axis before the last three is left aside."""
    first, second = (operands.lengths, None) if shares_codes(operands) else operands.inputs[:2]
    pairs: int = (first if second is None or second.shape[-3] == 1 else second).shape[-3]
    return pairs


def result_shapes(wanted: Sequence[bool], operands: Operands) -> list[Shape | None]:
    shapes = [None if each is None else tuple(each.shape) for each in operands.inputs]
    every = [(count_pairs(operands), 1, 1), *shapes]
    return [shape if wants else None for shape, wants in zip(every, wanted, strict=True)]


def compute(xp: Framework, options: str, wanted: Sequence[bool], operands: Operands) -> Slots:
    """The results that are wanted. Nothing differentiates through this."""
    shapes, inputs = result_shapes(wanted, operands), operands.inputs
    if count_pairs(operands) == 0:
        return [None if each is None else xp.zeros(each, inputs[FIRST]) for each in shapes]
    if not has_any(operands.direction):
        results = _native(xp, options, operands, shapes)
    elif inputs[SECOND] is not None:
        through = _along_table if has_codes(xp, operands) else _along_embeddings
        results = through(xp, options, wanted, operands)
    else:
        # The library would move the extension with the opening.
        direction = list(operands.direction)
        if inputs[EXTEND] is not None and direction[EXTEND] is None:
            direction[EXTEND] = xp.zeros((1, 1, 1), inputs[FIRST])
        results = _native(xp, options, operands._replace(direction=direction), shapes)
    return [
        None if shape is None else sum_to(each, shape)
        for each, shape in zip(results, shapes, strict=True)
    ]


def _native(xp: Framework, options: str, operands: Operands, shapes: list[Shape | None]) -> Slots:
    """Pairs with tables of their own run apart, so the library cannot sum them."""
    if _has_table(xp, operands) and operands.inputs[FIRST].shape[0] != 1:
        shapes = [None if each is None else (count_pairs(operands), *each[1:]) for each in shapes]
    like = operands.inputs[FIRST]
    return xp.native(options, names_of(xp, operands), operands.flat(), shapes, like)


def _on_matrices(
    xp: Framework,
    options: str,
    wanted: Sequence[bool],
    operands: Operands,
    scores: Array,
    step: Array,
) -> list[Array]:
    changed = operands._replace(
        inputs=[scores, None, *operands.inputs[OPEN:]],
        direction=[step, None, *operands.direction[OPEN:]],
    )
    by_matrices = [wanted[0], wanted[1] or wanted[2], False, *wanted[3:]]
    return list(compute(xp, options, by_matrices, changed))


def _along_embeddings(
    xp: Framework, options: str, wanted: Sequence[bool], operands: Operands
) -> Slots:
    """The library takes a direction for matrices only."""
    vectors: list[Array]
    steps: list[Array]
    vectors, steps = (
        [
            None if each is None else cleared(xp, each, operands.lengths, side)
            for side, each in enumerate(arrays[:2])
        ]
        for arrays in (operands.inputs, operands.direction)
    )
    (queries, targets), step = vectors, None
    for left, right in (steps[0], targets), (queries, steps[1]):
        if left is not None and right is not None:
            step = xp.products(left, right) if step is None else step + xp.products(left, right)
    scores = xp.products(*vectors)
    results = _on_matrices(xp, options, wanted, operands, scores, step)
    terms = [(results[1], vectors)]
    if results[1] is not None and step is not None:
        terms.append((_on_matrices(xp, options, wanted, operands.still(), scores, None)[1], steps))
    for side in 0, 1:
        if wanted[1 + side]:
            results[1 + side] = sum(
                xp.products(cells.swapaxes(1, 2) if side else cells, by[1 - side].swapaxes(1, 2))
                for cells, by in terms
                if by[1 - side] is not None
            )
    return results


def _along_table(xp: Framework, options: str, wanted: Sequence[bool], operands: Operands) -> Slots:
    """For sequences, and for profiles, which have only the second side."""
    (table, sides), step = operands.inputs[:2], operands.direction[FIRST]
    if shares_codes(operands):
        lengths = operands.lengths
        sides = xp.take(sides, xp.beside(xp.integers(lengths[:, 0, 2:, None]), sides), 1)
        operands = operands._replace(lengths=lengths[..., :2])
    codes = [xp.integers(sides[:, side, :, None]) for side in range(sides.shape[1])]

    def matrices(of: Array) -> Array:
        return looked_up(xp, of, *codes) if len(codes) == 2 else in_profile(xp, of, *codes)

    step = None if step is None else matrices(step)
    results = _on_matrices(xp, options, wanted, operands, matrices(table), step)
    if wanted[1]:
        letters = xp.arange(table.shape[2], table)
        *rows, columns = (xp.cast(each == letters, table.dtype).swapaxes(1, 2) for each in codes)
        by_letter = xp.products(columns, results[1])
        results[1] = xp.products(rows[0], by_letter) if rows else by_letter.swapaxes(1, 2)
    return results
