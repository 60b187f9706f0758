"""Smooth Smith-Waterman as a JAX layer, under jit, vmap, shard_map, grad and jvp.

The functions are those of `softsw`, on JAX's arrays. Derivatives, in either mode, go twice through
the score and once through the posterior. `decode`, `hits` and `matches` need values, and run on
the CPU.
"""

from jax import Array

from softsw._functions import Functions
from softsw._jax_primitive import JAX, OnHost
from softsw._sources import Embeddings, Profiles, Sequences, Transitions

__all__ = [
    "Embeddings",
    "Profiles",
    "Sequences",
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

_api: Functions[Array] = Functions(JAX, OnHost())
score = _api.score
posterior = _api.posterior
solve = _api.solve
log_prob = _api.log_prob
posterior_loss = _api.posterior_loss
decode = _api.decode
hits = _api.hits
soft_dtw = _api.soft_dtw
monotonic = _api.monotonic
matches = _api.matches
keep_negative = _api.keep_negative
