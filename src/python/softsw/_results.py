"""What the functions return, besides arrays."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsw._core import Error
from softsw._framework import Array
from softsw._numpy import borrow

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A step's code. 0 is padding.
MATCH, INSERTION, DELETION = 1, 2, 3


class Solution(NamedTuple):
    """Each pair's smooth score, the probability of each match, and the entropy in nats."""

    score: Array
    posterior: Array
    entropy: Array


class Matches(NamedTuple):
    """Cells of the posterior, in order, with an entry in each array. Pairs are counted flat."""

    pair: NDArray[np.int64]
    row: NDArray[np.int64]
    column: NDArray[np.int64]
    probability: NDArray[np.float64]


class Alignment(NamedTuple):
    """Rows [row_begin, row_end) against columns [column_begin, column_end), counted from 0."""

    row_begin: int
    row_end: int
    column_begin: int
    column_end: int
    score: float
    cigar: str

    @property
    def pairs(self) -> NDArray[np.int64]:
        """The row and the column of each match, as k x 2."""
        steps = steps_of(self.cigar)
        used = np.stack([steps != DELETION, steps != INSERTION], 1).cumsum(0, np.int64)
        cells: NDArray[np.int64] = used[steps == MATCH] + (self.row_begin, self.column_begin) - 1
        return cells

    def gapped(self, query: Sequence[str], target: Sequence[str]) -> tuple[str, str]:
        """The aligned parts of the two whole sequences, with a dash for each gap step."""
        steps = steps_of(self.cigar)

        def line(name: str, letters: Sequence[str], begin: int, end: int, gap: int) -> str:
            if len(letters) < end:
                raise Error(f"{name} has {len(letters)} letters, but the alignment needs {end}")
            rest = iter(letters[begin:end])
            return "".join("-" if step == gap else next(rest) for step in steps)

        return (
            line("query", query, self.row_begin, self.row_end, DELETION),
            line("target", target, self.column_begin, self.column_end, INSERTION),
        )

    def plot(self, posterior: Array = None, axes: "Axes | None" = None) -> "Axes":
        """Draws the matches with Matplotlib, over the pair's n x m posterior if that is given."""
        if axes is None:
            from matplotlib import pyplot

            axes = pyplot.subplots()[1]
        if posterior is not None:
            cells = borrow(posterior.cpu() if hasattr(posterior, "cpu") else posterior)
            if cells.ndim != 2:
                raise Error(f"posterior has the shape {cells.shape}, but must be one pair's (n, m)")
            axes.figure.colorbar(axes.imshow(cells, "Blues", vmin=0, vmax=1), label="posterior")
        elif not axes.yaxis_inverted():
            axes.invert_yaxis()
        rows, columns = self.pairs.T
        axes.plot(columns, rows, ".", color="tab:red", markersize=3)
        axes.set(xlabel="target", ylabel="query")
        return axes


class Hit(NamedTuple):
    """An alignment, with the mean posterior of its matches among the alignments near it."""

    pair: int
    row_begin: int
    row_end: int
    column_begin: int
    column_end: int
    score: float
    cigar: str
    confidence: float

    @property
    def alignment(self) -> Alignment:
        return Alignment(*self[1:7])


def steps_of(cigar: str) -> NDArray[Any]:
    if not re.fullmatch(r"(\d+[MID])*", cigar):
        raise Error(f"the CIGAR is {cigar!r}, but must be counts of M, I and D, such as '4M2D4M'")
    runs = re.findall(r"(\d+)([MID])", cigar)
    codes = np.array([" MID".index(letter) for _, letter in runs], np.int64)
    return codes.repeat([int(count) for count, _ in runs])
