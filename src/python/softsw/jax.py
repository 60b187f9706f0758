"""Smooth Smith-Waterman as a JAX layer, under jit, vmap and grad.

The functions take the arguments of `softsw.score`. Gradients flow, in reverse mode, to the scores,
the gap scores and the temperature: twice through the score, and once through the posterior.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias, Unpack

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from softsw import _core
from softsw._options import Options, check_shapes, gap_scores, options_text

__all__ = ["posterior", "score"]

jax.ffi.register_ffi_target("softsw", _core.xla_cpu_handler, platform="cpu")
if _core.has_cuda:
    jax.ffi.register_ffi_target("softsw", _core.xla_cuda_handler, platform="CUDA")

Lengths: TypeAlias = ArrayLike | Sequence[int] | Sequence[Sequence[int]] | None
# Scores, the gap or its opening, its extension, and the temperature, each for every pair. So what
# pairs share is summed by JAX, and vmap only makes the batch larger.
_Inputs: TypeAlias = tuple[Array, ...]


class _Settings(NamedTuple):
    options: str
    is_affine: bool
    # Only then must a call on a GPU wait, to read them.
    temperatures_vary: bool


def _foreign_call(settings: _Settings, derivatives: int) -> Callable[..., Sequence[Array]]:
    """Takes the lengths, four inputs and maybe four directions, all with the same batch axes."""

    @jax.custom_batching.custom_vmap
    def call(*arrays: Array) -> Sequence[Array]:
        like = (arrays[4], *arrays[1 : 1 + derivatives])
        shapes = [jax.ShapeDtypeStruct(each.shape, each.dtype) for each in like]
        return list(jax.ffi.ffi_call("softsw", shapes)(*arrays, **settings._asdict()))

    @call.def_vmap
    def batched(size: int, is_batched: Sequence[bool], *arrays: Array) -> tuple[object, object]:
        vary = settings.temperatures_vary or any(is_batched[4::4])
        whole = [
            each if has_axis else jnp.broadcast_to(each, (size, *each.shape))
            for each, has_axis in zip(arrays, is_batched, strict=True)
        ]
        results = _foreign_call(settings._replace(temperatures_vary=vary), derivatives)(*whole)
        return results, [True] * len(results)

    return call


def _call(
    settings: _Settings, lengths: Array, inputs: _Inputs, derivatives: int, direction: _Inputs = ()
) -> _Inputs:
    """The score, and its derivatives by so many of the inputs."""
    results = list(_foreign_call(settings, derivatives)(lengths, *inputs, *direction))
    if derivatives > 2 and not settings.is_affine:
        results[3] = jnp.zeros_like(inputs[2])
    return tuple(results)


def _differentiable(
    function: Callable[[_Settings, Array, _Inputs], _Inputs],
    backward: Callable[[_Settings, Array, _Inputs, _Inputs], _Inputs],
) -> Callable[[_Settings, Array, _Inputs], _Inputs]:
    result = jax.custom_vjp(function, nondiff_argnums=(0,))
    result.defvjp(
        lambda settings, *arrays: (result(settings, *arrays), arrays),
        lambda settings, arrays, cotangents: (
            None,
            backward(settings, arrays[0], arrays[1], cotangents),
        ),
    )
    return result


def _hessian_product(
    settings: _Settings, lengths: Array, inputs: _Inputs, cotangents: _Inputs
) -> _Inputs:
    """The Hessian is symmetric, so the cotangents are a direction."""
    direction = (*cotangents, *map(jnp.zeros_like, inputs[len(cotangents) :]))
    if len(cotangents) == len(inputs):
        settings = settings._replace(temperatures_vary=True)
    return _call(settings, lengths, inputs, 4, direction)[1:]


def _weighted_gradients(
    settings: _Settings, lengths: Array, inputs: _Inputs, weights: _Inputs
) -> _Inputs:
    *matrices, entropy = _gradients(settings, lengths, inputs)
    return *(weights[0][..., None, None] * each for each in matrices), weights[0] * entropy


_score = _differentiable(partial(_call, derivatives=0), _weighted_gradients)
_posterior = _differentiable(lambda how, n, x: _call(how, n, x, 1)[1:], _hessian_product)
_gradients = _differentiable(lambda how, n, x: _call(how, n, x, 4)[1:], _hessian_product)


@partial(jax.jit, static_argnums=(0, 1))
def _apply(
    function: Callable[[_Settings, Array, _Inputs], _Inputs],
    settings: _Settings,
    scores: Array,
    lengths: Array | None,
    gaps: tuple[ArrayLike, ArrayLike],
    temperature: ArrayLike,
) -> Array:
    dtype = jnp.float64 if scores.dtype == jnp.float64 else jnp.float32
    pairs = scores.shape[:-2]

    def for_each_pair(gap: ArrayLike) -> Array:
        matrix = jnp.atleast_2d(jnp.asarray(gap, dtype))
        return jnp.broadcast_to(matrix, (*pairs, *matrix.shape[-2:]))

    counts = jnp.asarray(scores.shape[-2:] if lengths is None else lengths, jnp.int32)
    temperatures = jnp.broadcast_to(jnp.asarray(temperature, dtype), pairs)
    inputs = (scores.astype(dtype), *map(for_each_pair, gaps), temperatures)
    return function(settings, jnp.broadcast_to(counts, (*pairs, 2)), inputs)[0]


def _run(
    function: Callable[[_Settings, Array, _Inputs], _Inputs],
    scores: ArrayLike,
    lengths: Lengths,
    gaps: tuple[ArrayLike, ArrayLike | None],
    temperature: ArrayLike,
    options: Options,
) -> Array:
    matrices = jnp.asarray(scores)
    counts = None if lengths is None else jnp.asarray(lengths)
    check_shapes(
        matrices.shape,
        None if counts is None else counts.shape,
        counts is None or counts.dtype.kind in "iu",
    )
    opening, extension = gaps
    settings = _Settings(options_text(options), extension is not None, jnp.size(temperature) > 1)
    both = (opening, 0.0 if extension is None else extension)
    result: Array = _apply(function, settings, matrices, counts, both, temperature)
    return result


def score(
    scores: ArrayLike,
    lengths: Lengths = None,
    *,
    gap: ArrayLike | None = None,
    gap_open: ArrayLike | None = None,
    gap_extend: ArrayLike | None = None,
    temperature: ArrayLike = 1.0,
    **options: Unpack[Options],
) -> Array:
    """The smooth score of each pair, in float32 unless the scores are float64."""
    return _run(
        _score, scores, lengths, gap_scores(gap, gap_open, gap_extend), temperature, options
    )


def posterior(
    scores: ArrayLike,
    lengths: Lengths = None,
    *,
    gap: ArrayLike | None = None,
    gap_open: ArrayLike | None = None,
    gap_extend: ArrayLike | None = None,
    temperature: ArrayLike = 1.0,
    **options: Unpack[Options],
) -> Array:
    """The probability of each match, in the shape of the scores."""
    return _run(
        _posterior, scores, lengths, gap_scores(gap, gap_open, gap_extend), temperature, options
    )
