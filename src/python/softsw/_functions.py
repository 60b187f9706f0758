"""The public functions, which are the same in NumPy, PyTorch and JAX."""

from collections.abc import Iterator
from typing import Generic, Literal, TypeVar, Unpack

import numpy as np

from softsw import _core, _likelihood, _problem
from softsw._arguments import read
from softsw._framework import Array, EagerFramework, Framework, by_name
from softsw._operation import names_of
from softsw._options import Keywords, Options
from softsw._problem import Problem, packed, packing_order, requests, shape_of
from softsw._results import Alignment, Hit, Matches, Solution
from softsw._sources import Transitions

Result = TypeVar("Result")
_MATCH = np.dtype({"names": Matches._fields, "formats": ["i8", "i8", "i8", "f8"]})


class Functions(Generic[Result]):
    def __init__(self, xp: Framework, decoding: EagerFramework) -> None:
        self.xp = xp
        self.decoding = decoding

    def score(
        self,
        scores: Array,
        lengths: Array = None,
        *,
        gap: Array = None,
        gap_open: Array = None,
        gap_extend: Array = None,
        temperature: Array = 1.0,
        mask: tuple[Array, Array] | None = None,
        transitions: Transitions | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """The smooth score of each pair: T * log of the sum of exp(score / T) over its alignments.

        Args:
            scores: (..., n, m), or `Embeddings`, `Sequences` or `Profiles`. float64 stays, and all
                else becomes float32.
            lengths: (..., 2): each pair's n and m. What lies beyond them may hold anything.
            gap: added for each gap step, so negative ones penalise. It broadcasts to the scores, so
                one for each pair is (..., 1, 1).
            gap_open: in place of `gap`, for a gap's first step.
            gap_extend: with `gap_open`, for each later step.
            temperature: one number, or one for each pair. At 0, only the best alignment counts.
            mask: in place of `lengths`, the queries' mask of (..., n) and the targets' of (..., m).
                Positions where they are 0 are left out.
            transitions: scores for pairs of successive steps, which override the gap scores.
            **options: the model, such as `preset="smurf"` or `mode="global"`.

        Raises:
            Error: for a shape or a value that cannot be used.
        """
        gaps = {"gap": gap, "gap_open": gap_open, "gap_extend": gap_extend}
        keywords = {**gaps, "temperature": temperature, "mask": mask, **options}
        keywords["transitions"] = transitions
        arguments = read(self.xp, scores, lengths, keywords)
        result: Result = self.xp.compiled(_problem.score)(self.xp, *arguments)
        return result

    def posterior(
        self, scores: Array, lengths: Array = None, **keywords: Unpack[Keywords]
    ) -> Result:
        """The probability of each match, as (..., n, m). The arguments are `score`'s."""
        arguments = read(self.xp, scores, lengths, keywords)
        result: Result = self.xp.compiled(_problem.posterior)(self.xp, *arguments)
        return result

    def solve(self, scores: Array, lengths: Array = None, **keywords: Unpack[Keywords]) -> Solution:
        """The score, the posterior and the entropy, from one pass. The arguments are `score`'s."""
        arguments = read(self.xp, scores, lengths, keywords)
        result: Solution = self.xp.compiled(_problem.solve)(self.xp, *arguments)
        return result

    def log_prob(
        self, scores: Array, alignments: Array, lengths: Array = None, **keywords: Unpack[Keywords]
    ) -> Result:
        """The logarithm of each given alignment's probability: (its score - the smooth score) / T.

        It is -inf for an alignment that the model does not count.

        Args:
            alignments: an `Alignment` for each pair, or integers of (..., n): the column that each
                row matches, or a negative number for none.

        The other arguments are `score`'s.
        """
        options, problem = read(self.xp, scores, lengths, keywords)
        problem, _ = _likelihood.with_alignments(self.xp, problem, alignments)
        result: Result
        result, excess = self.xp.compiled(_likelihood.log_prob)(self.xp, options, problem)
        _likelihood.check_fit(self.xp, excess)
        return result

    def posterior_loss(
        self, scores: Array, alignments: Array, lengths: Array = None, **keywords: Unpack[Keywords]
    ) -> Result:
        """For each pair, the sum of -log(posterior) over the matches of a given alignment.

        Where a posterior is under 1e-30, the alignment's own probability stands in for it. That is
        a lower bound which does not underflow. The arguments are `log_prob`'s. It is always in the
        exact precision, since the fast one's small posteriors have no logarithm to speak of.
        """
        if keywords.get("precision", "fast") == "fast":
            keywords["precision"] = "exact"
        options, problem = read(self.xp, scores, lengths, keywords)
        given = _likelihood.with_alignments(self.xp, problem, alignments)
        result: Result
        result, excess = self.xp.compiled(_likelihood.posterior_loss)(self.xp, options, *given)
        _likelihood.check_fit(self.xp, excess)
        return result

    def soft_dtw(
        self,
        cost: Array,
        lengths: Array = None,
        *,
        temperature: Array = 1.0,
        band: int | None = None,
        mask: tuple[Array, Array] | None = None,
        precision: Literal["exact", "fast"] = "fast",
    ) -> Result:
        """Soft dynamic time warping: the soft minimum, over paths, of their cells' costs.

        A path goes from the first cell to the last, by steps down, across and along the diagonal.
        The gradient by a cell's cost is the probability that it is visited. A cost of +inf forbids
        its cell. The arguments are `score`'s, and the temperature is also known as gamma.
        """
        keywords = {"temperature": temperature, "mask": mask, "precision": precision, "band": band}
        return self._warp("dtw", cost, lengths, keywords)

    def monotonic(
        self,
        scores: Array,
        lengths: Array = None,
        *,
        temperature: Array = 1.0,
        mask: tuple[Array, Array] | None = None,
        precision: Literal["exact", "fast"] = "fast",
    ) -> Result:
        """The smooth score of giving each row one column, in order, with no column skipped.

        It is -inf if there are more columns than rows. The gradient by a cell is the probability
        that its row takes its column. The arguments are `score`'s.
        """
        keywords = {"temperature": temperature, "mask": mask, "precision": precision}
        return self._warp("monotonic", scores, lengths, keywords)

    def matches(
        self,
        scores: Array,
        lengths: Array = None,
        *,
        least: float = _core.usual_least_probability,
        **keywords: Unpack[Keywords],
    ) -> Matches:
        """The cells whose posterior is at least `least`, as NumPy's arrays, with no matrix made.

        The other arguments are `score`'s.
        """
        options, problem = read(self.decoding, scores, lengths, keywords)
        parts = [np.empty(0, _MATCH)]
        for first, arrays, stream in self._lent(problem):
            parts.append(
                np.frombuffer(_core.matches(arrays, options, stream, least), _MATCH).copy()
            )
            parts[-1]["pair"] += first
        found = np.concatenate(parts)
        for name, mask in ("row", problem.query_mask), ("column", problem.target_mask):
            if mask is not None:
                order = np.array(packing_order(self.decoding, mask).tolist())
                order = np.broadcast_to(order, (*shape_of(problem)[:-2], order.shape[-1]))
                found[name] = order.reshape(-1, order.shape[-1])[found["pair"], found[name]]
        return Matches(*[found[name].copy() for name in Matches._fields])

    def decode(
        self,
        scores: Array,
        lengths: Array = None,
        *,
        decoder: Literal["best", "accurate", "sample"] = "best",
        samples: int = 1,
        seed: int | None = None,
        span_cost: float = _core.recommended_span_cost,
        scales_span_cost: bool = True,
        **keywords: Unpack[Keywords],
    ) -> list[Alignment]:
        """`samples` alignments of each pair, with those of the first pair first.

        Args:
            decoder: the highest score, the greatest expected accuracy, or draws by their weights.
            seed: for the draws. By default each call has a new one, in PyTorch from its generator.
            span_cost: what an accurate path pays for each row and column that it spans.
            scales_span_cost: lowers that where no posterior of a pair reaches 0.7, as in repeats.

        The other arguments are `score`'s.
        """
        options, problem = read(self.decoding, scores, lengths, keywords)
        starts = self._starts(problem)
        if seed is None:
            seed = self.decoding.fresh_seed() if decoder == "sample" else 0
        found = [
            Alignment(*each)
            for first, arrays, stream in self._lent(problem)
            for each in _core.decode(
                arrays, options, stream, decoder, samples, seed, first, span_cost, scales_span_cost
            )
        ]
        return [_shifted(each, *starts[nth // samples]) for nth, each in enumerate(found)]

    def hits(
        self,
        scores: Array,
        lengths: Array = None,
        *,
        most: int = 10,
        least_score: float | None = None,
        **keywords: Unpack[Keywords],
    ) -> list[Hit]:
        """Each pair's best alignments that share no matched cell, by pair and then best first.

        Args:
            most: for each pair. The first is always given.
            least_score: what a later one must exceed. By default, a score that chance seldom
                reaches.

        The other arguments are `score`'s.
        """
        options, problem = read(self.decoding, scores, lengths, keywords)
        starts = self._starts(problem)
        return [
            _shifted(Hit(first + each[0], *each[1:]), *starts[first + each[0]])
            for first, arrays, stream in self._lent(problem)
            for each in _core.hits(arrays, options, stream, most, least_score)
        ]

    def keep_negative(self, raw: Array) -> Result:
        """-softplus(-raw): a gap score that stays below 0, and is near `raw` below -2."""
        lib, value = self.xp.lib, self.xp.array(raw) * 1.0
        result: Result = -lib.logaddexp(-value, lib.zeros_like(value))
        return result

    def _warp(self, kind: str, scores: Array, lengths: Array, keywords: dict[str, Array]) -> Result:
        options, problem = read(self.xp, scores, lengths, {**keywords, "mode": "global"})
        result: Result = self.xp.compiled(_problem.warp)(
            self.xp, f"{options}warping={kind},", problem
        )
        return result

    def _lent(self, problem: Problem) -> Iterator[tuple[int, dict[str, object], int]]:
        for first, operands in requests(self.decoding, packed(self.decoding, problem)):
            yield (
                first,
                *self.decoding.lend(by_name(names_of(self.decoding, operands), operands.flat())),
            )

    def _starts(self, problem: Problem) -> list[list[int]]:
        """Each pair's first row and column that the masks leave."""
        starts = np.zeros((*shape_of(problem)[:-2], 2), np.int64)
        for side, mask in enumerate((problem.query_mask, problem.target_mask)):
            if mask is None:
                continue
            flags = np.array(mask[..., 0].tolist(), np.int8)
            if ((np.diff(flags, prepend=0) > 0).sum(-1) > 1).any():
                raise _core.Error(
                    f"mask[{side}] leaves out positions inside a sequence, which a CIGAR cannot "
                    "express: to decode, it may leave out only the two ends"
                )
            starts[..., side] = flags.argmax(-1) if flags.size else 0
        listed: list[list[int]] = starts.reshape(-1, 2).tolist()
        return listed


Found = TypeVar("Found", Alignment, Hit)


def _shifted(found: Found, rows: int, columns: int) -> Found:
    if rows == columns == 0:
        return found
    return found._replace(
        row_begin=found.row_begin + rows,
        row_end=found.row_end + rows,
        column_begin=found.column_begin + columns,
        column_end=found.column_end + columns,
    )
