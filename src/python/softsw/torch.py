"""Smooth Smith-Waterman as a PyTorch layer.

The functions take the arguments of `softsw.score`. Gradients flow to the scores, the gap scores and
the temperature: twice through the score, and once through the posterior.
"""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias, Unpack

import torch
from torch import Tensor

from softsw import _core
from softsw import _torch_operators as operators
from softsw._options import Options, check_shapes, gap_scores, options_text

__all__ = ["SmithWaterman", "posterior", "score"]

Value: TypeAlias = Tensor | float
Lengths: TypeAlias = Tensor | Sequence[int] | Sequence[Sequence[int]] | None
_DEVICES = ("cpu", "cuda") if _core.has_cuda else ("cpu",)


def _arguments(
    scores: Tensor,
    lengths: Lengths,
    gaps: tuple[Value, Value | None],
    temperature: Value,
    options: Options,
) -> tuple[Any, ...]:
    if scores.device.type not in _DEVICES:
        raise _core.Error(
            f"the scores are on {scores.device}, and this build of softsw runs on "
            f"{' and '.join(_DEVICES)}: move them, or build it with CUDA, as in "
            "`pip install . -Ccmake.define.SOFTSW_CUDA=ON -Ccmake.define.SOFTSW_CUDA_ARCH=90`"
        )
    counts = None if lengths is None else torch.as_tensor(lengths)
    check_shapes(
        scores.shape,
        None if counts is None else counts.shape,
        counts is None or not counts.is_floating_point(),
    )
    dtype = torch.float64 if scores.dtype == torch.float64 else torch.float32

    def tensor(value: Value) -> Tensor:
        if isinstance(value, Tensor):
            return value.to(scores.device, dtype)
        if isinstance(value, (int, float)):  # A copy from the host would wait for the GPU.
            return torch.full((), value, dtype=torch.float64, device=scores.device).to(dtype)
        return torch.tensor(value, dtype=dtype, device=scores.device)

    if counts is not None:
        place = scores.device if counts.is_cuda else "cpu"
        counts = counts.to(place, torch.int64).reshape(-1, 2)

    return (
        tensor(scores if scores.ndim == 3 else scores[None]),
        tensor(gaps[0]),
        None if gaps[1] is None else tensor(gaps[1]),
        tensor(temperature),
        counts,
        options_text(options),
    )


def score(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    gap: Value | None = None,
    gap_open: Value | None = None,
    gap_extend: Value | None = None,
    temperature: Value = 1.0,
    **options: Unpack[Options],
) -> Tensor:
    """The smooth score of each pair, in float32 unless the scores are float64."""
    gaps = gap_scores(gap, gap_open, gap_extend)
    result: Tensor = operators.score(*_arguments(scores, lengths, gaps, temperature, options))
    return result.reshape(scores.shape[:-2])


def posterior(
    scores: Tensor,
    lengths: Lengths = None,
    *,
    gap: Value | None = None,
    gap_open: Value | None = None,
    gap_extend: Value | None = None,
    temperature: Value = 1.0,
    **options: Unpack[Options],
) -> Tensor:
    """The probability of each match, in the shape of the scores."""
    arguments = _arguments(
        scores, lengths, gap_scores(gap, gap_open, gap_extend), temperature, options
    )
    result: Tensor = operators.gradients(*arguments, None, [True, False, False, False])[0]
    return result.reshape(scores.shape)


class SmithWaterman(torch.nn.Module):
    """Turns scores into the posterior, with gap scores and a temperature that it can learn.

    The temperature is learned as its logarithm, so it stays positive.
    """

    def __init__(
        self,
        *,
        gap: Value | None = None,
        gap_open: Value | None = None,
        gap_extend: Value | None = None,
        temperature: float = 1.0,
        learn_gaps: bool = True,
        learn_temperature: bool = True,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        if not (temperature > 0 or (temperature == 0 and not learn_temperature)):
            raise _core.Error("the temperature must be positive, or 0 if it is not learned")
        opening, extension = gap_scores(gap, gap_open, gap_extend)
        options_text(options)

        def parameter(value: Value, is_learned: bool) -> torch.nn.Parameter:
            start = torch.as_tensor(value, dtype=torch.get_default_dtype()).detach().clone()
            return torch.nn.Parameter(start, is_learned)

        self.options = options
        self.gap = parameter(opening, learn_gaps) if extension is None else None
        self.gap_open = None if extension is None else parameter(opening, learn_gaps)
        self.gap_extend = None if extension is None else parameter(extension, learn_gaps)
        logarithm = math.log(temperature) if temperature > 0 else -math.inf
        self.log_temperature = parameter(logarithm, learn_temperature)

    @property
    def temperature(self) -> Tensor:
        return self.log_temperature.exp()

    def forward(self, scores: Tensor, lengths: Lengths = None) -> Tensor:
        """The posterior."""
        return posterior(scores, lengths, **self._keywords())

    def score(self, scores: Tensor, lengths: Lengths = None) -> Tensor:
        """The smooth score of each pair."""
        return score(scores, lengths, **self._keywords())

    def _keywords(self) -> dict[str, Any]:
        gaps = {"gap": self.gap, "gap_open": self.gap_open, "gap_extend": self.gap_extend}
        return {**gaps, "temperature": self.temperature, **self.options}
