"""Smooth (differentiable) Smith-Waterman alignment.

These functions take any array on the CPU and give NumPy's. To train through them, use
`softsw.torch` or `softsw.jax`.
"""

import atexit
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softsw import _core, _interruptible
from softsw._command import align, search, search_a3m
from softsw._core import Error
from softsw._embedding import embed
from softsw._functions import Functions
from softsw._numpy import NumPy
from softsw._options import Options
from softsw._remembered import remembering
from softsw._results import Alignment, Hit, Matches, Solution
from softsw._sources import Embeddings, Profiles, Sequences, Transitions

__all__ = [
    "Alignment",
    "Embeddings",
    "Error",
    "Hit",
    "Matches",
    "Options",
    "Profiles",
    "Sequences",
    "Solution",
    "Transitions",
    "align",
    "decode",
    "embed",
    "hits",
    "keep_negative",
    "log_prob",
    "matches",
    "monotonic",
    "posterior",
    "posterior_loss",
    "score",
    "search",
    "search_a3m",
    "soft_dtw",
    "solve",
]
__version__ = _core.version

_api: Functions[NDArray[np.floating[Any]]] = Functions(NumPy(), NumPy())
score = remembering(_api.score)
posterior = remembering(_api.posterior)
solve = _api.solve
log_prob = _api.log_prob
posterior_loss = _api.posterior_loss
decode = _api.decode
hits = _api.hits
soft_dtw = _api.soft_dtw
monotonic = _api.monotonic
matches = _api.matches
keep_negative = _api.keep_negative

atexit.register(_interruptible.shut_down)
