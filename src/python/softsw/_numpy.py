"""The functions on any array that lies on the CPU."""

from typing import Any, Literal, NamedTuple, TypeAlias, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from softsw import _core
from softsw._options import Options, check_shapes, gap_scores, options_text

Floats: TypeAlias = NDArray[np.floating[Any]]
HOST_DEVICES = (1, 3)  # In DLPack: ordinary and pinned memory.


class Alignment(NamedTuple):
    """Rows [row_begin, row_end) against columns [column_begin, column_end), counted from 0."""

    row_begin: int
    row_end: int
    column_begin: int
    column_end: int
    score: float
    cigar: str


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


def borrow(given: Any) -> NDArray[Any]:  # noqa: ANN401
    if isinstance(given, np.ndarray) or not hasattr(given, "__dlpack__"):
        return np.asarray(given)
    if given.__dlpack_device__()[0] not in HOST_DEVICES:
        raise _core.Error(
            "an array is on a GPU: move it to the CPU, or use softsw.torch or softsw.jax"
        )
    return np.from_dlpack(given)


def as_floats(given: ArrayLike, dtype: type[np.floating[Any]]) -> Floats:
    """It copies only what has another type, is not aligned, or runs backwards."""
    array = borrow(given).astype(dtype, casting="same_kind", copy=False)
    is_plain = array.flags.aligned and min(array.strides, default=0) >= 0
    return array if is_plain else array.copy()


class Call:
    """The arguments as the C++ side takes them."""

    def __init__(
        self,
        scores: ArrayLike,
        lengths: ArrayLike | None,
        gaps: tuple[ArrayLike, ArrayLike | None],
        temperature: ArrayLike,
        options: Options,
    ) -> None:
        matrices = borrow(scores)
        counts = None if lengths is None else borrow(lengths)
        check_shapes(
            matrices.shape,
            None if counts is None else counts.shape,
            counts is None or counts.dtype.kind in "iu",
        )
        self.shape = matrices.shape
        self.dtype = np.float64 if matrices.dtype.type is np.float64 else np.float32
        inputs = tuple(
            None if each is None else as_floats(each, self.dtype)
            for each in (matrices, *gaps, temperature)
        )
        pairs = None if counts is None else np.ascontiguousarray(counts.reshape(-1, 2), np.int64)
        self.arguments = (inputs, pairs, options_text(options))


def score(
    scores: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    gap: ArrayLike | None = None,
    gap_open: ArrayLike | None = None,
    gap_extend: ArrayLike | None = None,
    temperature: ArrayLike = 1.0,
    **options: Unpack[Options],
) -> Floats:
    """The smooth score of each pair: T * log of the sum of exp(score / T) over its alignments.

    Args:
        scores: pairs x n x m, or n x m. float64 stays, and all else becomes float32.
        lengths: each pair's n and m. Cells beyond them are padding, and may hold anything.
        gap: added for each gap step, so negative ones penalise. It broadcasts to the scores.
        gap_open: in place of `gap`, for a gap's first step.
        gap_extend: with `gap_open`, for each later step.
        temperature: one number. At 0, only the best alignment counts.
        **options: the model, such as `preset="smurf"` or `mode="global"`.

    Raises:
        Error: for a shape or a value that cannot be used.
    """
    call = Call(scores, lengths, gap_scores(gap, gap_open, gap_extend), temperature, options)
    result = np.empty(call.shape[:-2], call.dtype)
    _core.run(*call.arguments, result)
    return result


def posterior(
    scores: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    gap: ArrayLike | None = None,
    gap_open: ArrayLike | None = None,
    gap_extend: ArrayLike | None = None,
    temperature: ArrayLike = 1.0,
    **options: Unpack[Options],
) -> Floats:
    """The probability of each match, in the shape of the scores. The arguments are `score`'s."""
    call = Call(scores, lengths, gap_scores(gap, gap_open, gap_extend), temperature, options)
    result = np.empty(call.shape, call.dtype)
    skipped = np.empty(0, call.dtype)
    _core.run(*call.arguments, skipped, (result, skipped, None, skipped))
    return result


def decode(
    scores: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    decoder: Literal["best", "accurate", "sample"] = "best",
    samples: int = 1,
    seed: int = 0,
    span_cost: float = 0.0,
    gap: ArrayLike | None = None,
    gap_open: ArrayLike | None = None,
    gap_extend: ArrayLike | None = None,
    temperature: ArrayLike = 1.0,
    **options: Unpack[Options],
) -> list[Alignment]:
    """`samples` alignments of each pair, with those of the first pair first.

    Args:
        decoder: the highest score, the greatest expected accuracy, or draws by their weights.
        seed: for the draws.
        span_cost: what an accurate path pays for each row and column that it spans.

    The other arguments are `score`'s.
    """
    call = Call(scores, lengths, gap_scores(gap, gap_open, gap_extend), temperature, options)
    return [
        Alignment(*each)
        for each in _core.decode(*call.arguments, decoder, samples, seed, span_cost)
    ]


def hits(
    scores: ArrayLike,
    lengths: ArrayLike | None = None,
    *,
    most: int = 10,
    least_score: float | None = None,
    gap: ArrayLike | None = None,
    gap_open: ArrayLike | None = None,
    gap_extend: ArrayLike | None = None,
    temperature: ArrayLike = 1.0,
    **options: Unpack[Options],
) -> list[Hit]:
    """Each pair's best alignments that share no matched cell, by pair and then best first.

    Args:
        most: for each pair. The first is always given.
        least_score: what a later one must exceed. By default, a score that chance seldom reaches.

    The other arguments are `score`'s.
    """
    call = Call(scores, lengths, gap_scores(gap, gap_open, gap_extend), temperature, options)
    return [Hit(*each) for each in _core.hits(*call.arguments, most, least_score)]
