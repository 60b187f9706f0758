"""JAX's derivatives of the scan, for linear and affine gaps."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np

from contenders import GAP_EXTEND, GAP_OPEN, NOTHING, TEMPERATURE, Contender, Workload
from contenders.jax_scan import Pair, rotate, row_above, score_pair

ScorePair = Callable[[jax.Array, jax.Array], jax.Array]


def softmax(*ways: jax.Array) -> jax.Array:
    return jax.nn.logsumexp(jnp.stack(ways), axis=0)


def affine_step(earlier: Pair, inputs: Pair) -> tuple[Pair, jax.Array]:
    """A diagonal has three rows: for a match, a step down and a step across."""
    (two_back, one_back), (match, inside) = earlier, inputs
    opening, extension = GAP_OPEN / TEMPERATURE, GAP_EXTEND / TEMPERATURE
    matched, down, across = one_back
    states = [
        match + softmax(jnp.zeros_like(match), *map(row_above, two_back)),
        row_above(softmax(matched + opening, down + extension, across + opening)),
        softmax(matched + opening, down + opening, across + extension),
    ]
    diagonal = jnp.where(inside, jnp.stack(states), NOTHING)
    return (one_back, diagonal), diagonal


def score_affine_pair(scores: jax.Array, lengths: jax.Array) -> jax.Array:
    outside = jnp.full((3, len(scores)), NOTHING, scores.dtype)
    _, table = jax.lax.scan(affine_step, (outside, outside), rotate(scores, lengths), unroll=2)
    return TEMPERATURE * jax.nn.logsumexp(table)


def vjp_of(score: ScorePair) -> Callable[[jax.Array, jax.Array, jax.Array], jax.Array]:
    def vjp(scores: jax.Array, lengths: jax.Array, cotangent: jax.Array) -> jax.Array:
        result: jax.Array = jax.grad(lambda s: jnp.vdot(jax.grad(score)(s, lengths), cotangent))(
            scores
        )
        return result

    return vjp


def prepare(name: str, workload: Workload, device: str) -> Contender:
    """`name` is an OPERATION/GAPS of softsw_bench."""
    operation, gaps = name.split("/")
    score = score_affine_pair if gaps == "affine" else score_pair
    functions: dict[str, Callable[..., jax.Array]] = {
        "score": score,
        "posterior": jax.grad(score),
        "vjp": vjp_of(score),
    }
    arrays = [
        workload.scores,
        workload.lengths,
        *([workload.cotangent] if operation == "vjp" else []),
    ]
    arguments = jax.device_put(arrays, jax.devices(device)[0])
    batched = jax.jit(jax.vmap(functions[operation]))
    return lambda: np.asarray(batched(*arguments))
