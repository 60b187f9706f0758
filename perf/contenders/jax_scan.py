"""JAX: a jitted vmap of a scan over the matrix, rotated so that its anti-diagonals are rows."""

import jax
import jax.numpy as jnp
import numpy as np

from contenders import GAP, NOTHING, TEMPERATURE, Contender, Workload

Pair = tuple[jax.Array, jax.Array]


def row_above(diagonal: jax.Array) -> jax.Array:
    return jnp.pad(diagonal[:-1], (1, 0), constant_values=NOTHING)


def step(earlier: Pair, inputs: Pair) -> tuple[Pair, jax.Array]:
    (two_back, one_back), (match, inside) = earlier, inputs
    gap = GAP / TEMPERATURE
    ways = jnp.stack(
        [row_above(two_back) + match, one_back + gap, row_above(one_back) + gap, match]
    )
    diagonal = jnp.where(inside, jax.nn.logsumexp(ways, axis=0), NOTHING)
    return (one_back, diagonal), diagonal


def rotate(scores: jax.Array, lengths: jax.Array) -> Pair:
    """Each anti-diagonal's scores over T, and which of them are not padding."""
    n, m = scores.shape
    i = jnp.arange(n)
    j = jnp.arange(n + m - 1)[:, None] - i
    inside = (i < lengths[0]) & (j >= 0) & (j < lengths[1])
    return scores[i, jnp.clip(j, 0, m - 1)] / TEMPERATURE, inside


def score_pair(scores: jax.Array, lengths: jax.Array) -> jax.Array:
    outside = jnp.full(len(scores), NOTHING, scores.dtype)
    _, table = jax.lax.scan(step, (outside, outside), rotate(scores, lengths), unroll=2)
    return TEMPERATURE * jax.nn.logsumexp(table)


def prepare(workload: Workload, device: str) -> Contender:
    scores, lengths = jax.device_put((workload.scores, workload.lengths), jax.devices(device)[0])
    score_batch = jax.jit(jax.vmap(score_pair))
    return lambda: np.asarray(score_batch(scores, lengths))
