"""Smooth Smith-Waterman as a JAX layer, under jit, vmap, shard_map, grad and jvp.

The functions are those of `softsw`, on JAX's arrays. Derivatives, in either mode, go twice through
the score and once through the posterior. `decode` and `hits` need values, and run on the CPU.
"""

from jax import Array

from softsw._functions import Functions
from softsw._jax_primitive import JAX, OnHost
from softsw._sources import Embeddings, Sequences

__all__ = [
    "Embeddings",
    "Sequences",
    "decode",
    "hits",
    "keep_negative",
    "log_prob",
    "posterior",
    "posterior_loss",
    "score",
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
keep_negative = _api.keep_negative
