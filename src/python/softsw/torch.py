"""Smooth Smith-Waterman as a PyTorch layer.

The functions are those of `softsw`, on tensors. Derivatives, in either mode, go twice through the
score and once through the posterior.
"""

import math
from typing import Any, TypeAlias, Unpack

import torch
from torch import Tensor

from softsw import _core
from softsw._framework import Array
from softsw._functions import Functions
from softsw._options import Options, gap_scores, options_text
from softsw._results import Alignment, Solution
from softsw._sources import Embeddings, Profiles, Sequences, Transitions
from softsw._torch_operators import TORCH

__all__ = [
    "Embeddings",
    "Profiles",
    "Sequences",
    "SmithWaterman",
    "Transitions",
    "decode",
    "hits",
    "keep_negative",
    "log_prob",
    "matches",
    "monotonic",
    "posterior",
    "posterior_loss",
    "score",
    "soft_dtw",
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
soft_dtw = _api.soft_dtw
monotonic = _api.monotonic
matches = torch.compiler.disable(_api.matches)
keep_negative = _api.keep_negative


_GAPS = ("gap", "gap_open", "gap_extend")


class SmithWaterman(torch.nn.Module):
    """Turns scores into the posterior, with gap scores and a temperature that it can learn.

    The temperature is learned as its logarithm, so it stays positive. A gap score that starts at or
    below 0 stays there, unless `negative_gaps` is false: it is learned as `raw_gap`, or the like,
    and is that with a negative sign. The methods are the functions of the same names, with the
    layer's parameters and options.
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
        negative_gaps: bool = True,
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
        values = (opening, None, None) if extension is None else (None, opening, extension)
        for name, value in zip(_GAPS, values, strict=True):
            raw = None if value is None else parameter(value, learn_gaps)
            self._add_gap(name, raw, negative_gaps)
        logarithm = math.log(temperature) if temperature > 0 else -math.inf
        self.log_temperature = parameter(logarithm, learn_temperature)

    def _add_gap(self, name: str, raw: torch.nn.Parameter | None, is_negative: bool) -> None:
        self.register_parameter(f"raw_{name}", raw)
        self.register_buffer(
            f"{name}_is_negative", None if raw is None else (raw <= 0) & is_negative
        )

    def _gap(self, name: str) -> Tensor | None:
        raw = getattr(self, f"raw_{name}")
        if raw is None:
            return None
        return torch.where(getattr(self, f"{name}_is_negative") & (raw > 0), -raw, raw)

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:  # noqa: ANN401
        """The first release stored each gap score itself, or what `keep_negative` makes it of."""
        for name in _GAPS:
            gap = state.pop(prefix + name, None)
            if (raw := state.pop(f"{prefix}parametrizations.{name}.original", None)) is not None:
                gap = keep_negative(raw)
            if gap is not None:
                own = getattr(self, f"{name}_is_negative")
                is_wanted = own is None or own.is_meta or bool(own.any())
                state[f"{prefix}raw_{name}"] = gap
                state[f"{prefix}{name}_is_negative"] = (gap <= 0) & is_wanted
        super()._load_from_state_dict(state, prefix, *rest)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Likewise, for a module that was pickled whole."""
        is_first_release = "raw_gap" not in state["_parameters"]
        super().__setstate__(state)  # type: ignore[no-untyped-call]
        for name in _GAPS if is_first_release else ():
            self._add_gap(name, self._parameters.pop(name, None), True)
        if is_first_release:  # An optimiser's state goes by the parameters' order.
            self._parameters["log_temperature"] = self._parameters.pop("log_temperature")

    @property
    def gap(self) -> Tensor | None:
        return self._gap("gap")

    @property
    def gap_open(self) -> Tensor | None:
        return self._gap("gap_open")

    @property
    def gap_extend(self) -> Tensor | None:
        return self._gap("gap_extend")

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
        gaps = {name: self._gap(name) for name in _GAPS}
        return {**gaps, "temperature": self.temperature, "mask": mask, **self.options}
