"""Smooth Smith-Waterman as a PyTorch layer.

The functions are those of `softsw`, on tensors. Derivatives, in either mode, go twice through the
score and once through the posterior.
"""

import math
from typing import Any, TypeAlias, Unpack

import torch
from torch import Tensor
from torch.nn.utils import parametrize

from softsw import _core
from softsw._framework import Array
from softsw._functions import Functions
from softsw._options import Options, gap_scores, options_text
from softsw._results import Alignment, Solution
from softsw._sources import Embeddings, Sequences
from softsw._torch_operators import TORCH

__all__ = [
    "Embeddings",
    "Sequences",
    "SmithWaterman",
    "decode",
    "hits",
    "keep_negative",
    "log_prob",
    "posterior",
    "posterior_loss",
    "score",
    "solve",
]

Value: TypeAlias = Tensor | float
Masks: TypeAlias = tuple[Array, Array] | None

_api: Functions[Tensor] = Functions(TORCH, TORCH)
score = _api.score
posterior = _api.posterior
solve = _api.solve
log_prob = _api.log_prob
posterior_loss = _api.posterior_loss
decode = torch.compiler.disable(_api.decode)
hits = torch.compiler.disable(_api.hits)
keep_negative = _api.keep_negative


class _Negative(torch.nn.Module):
    def forward(self, raw: Tensor) -> Tensor:
        return keep_negative(raw)

    def right_inverse(self, gap: Tensor) -> Tensor:
        return gap - torch.log(-torch.expm1(gap))


class SmithWaterman(torch.nn.Module):
    """Turns scores into the posterior, with gap scores and a temperature that it can learn.

    The temperature is learned as its logarithm, so it stays positive. With `negative_gaps`, the gap
    scores are learned through `keep_negative`, so they stay negative. The methods are the functions
    of the same names, with the layer's parameters and options.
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
        negative_gaps: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__()
        if not (temperature > 0 or (temperature == 0 and not learn_temperature)):
            raise _core.Error(
                f"temperature is {temperature}, but must be positive, or 0 if it is not learned"
            )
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
        names = ("gap",) if extension is None else ("gap_open", "gap_extend")
        for name in names if negative_gaps else ():
            if not (largest := getattr(self, name).max().item()) < 0:
                raise _core.Error(f"{name} is {largest:g}, but negative_gaps needs it below 0")
            parametrize.register_parametrization(self, name, _Negative())

    @property
    def temperature(self) -> Tensor:
        return self.log_temperature.exp()

    def forward(self, scores: Array, lengths: Array = None, *, mask: Masks = None) -> Tensor:
        """The posterior."""
        return posterior(scores, lengths, **self._keywords(mask))

    def score(self, scores: Array, lengths: Array = None, *, mask: Masks = None) -> Tensor:
        return score(scores, lengths, **self._keywords(mask))

    def solve(self, scores: Array, lengths: Array = None, *, mask: Masks = None) -> Solution:
        return solve(scores, lengths, **self._keywords(mask))

    def log_prob(
        self, scores: Array, alignments: Array, lengths: Array = None, *, mask: Masks = None
    ) -> Tensor:
        return log_prob(scores, alignments, lengths, **self._keywords(mask))

    def posterior_loss(
        self, scores: Array, alignments: Array, lengths: Array = None, *, mask: Masks = None
    ) -> Tensor:
        return posterior_loss(scores, alignments, lengths, **self._keywords(mask))

    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def decode(
        self, scores: Array, lengths: Array = None, *, mask: Masks = None, **decoding: Array
    ) -> list[Alignment]:
        return _api.decode(scores, lengths, **self._keywords(mask), **decoding)

    def _keywords(self, mask: Masks) -> dict[str, Any]:
        gaps = {"gap": self.gap, "gap_open": self.gap_open, "gap_extend": self.gap_extend}
        return {**gaps, "temperature": self.temperature, "mask": mask, **self.options}
