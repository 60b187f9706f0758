"""JAX as a framework: the operation as a primitive, with its rules."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching
from numpy.typing import NDArray

from softsw import _core, _rules
from softsw._framework import Array, Framework, Shape, Slots, by_name
from softsw._jax_sharding import register_sharded_lowering
from softsw._numpy import NumPy
from softsw._operation import Operands, compute, count_pairs, result_shapes

jax.ffi.register_ffi_target("softsw", _core.xla_cpu_handler, platform="cpu")
if _core.has_cuda:
    _stages = {"initialize": _core.xla_starting_handler, "execute": _core.xla_cuda_handler}
    jax.ffi.register_ffi_target("softsw", _stages, platform="CUDA")

_evaluate = Primitive("softsw")
_evaluate.multiple_results = True


class _Call(NamedTuple):
    """A primitive takes and gives arrays only, so this says which slots they fill."""

    options: str
    wanted: tuple[bool, ...]
    given: tuple[bool, ...]

    def operands(self, arrays: Sequence[Array]) -> Operands:
        return Operands.of(_spread(self.given, arrays))


def _present(slots: Slots) -> list[Array]:
    return [each for each in slots if each is not None]


def _spread(flags: Sequence[bool], values: Sequence[Array]) -> Slots:
    rest = iter(values)
    return [next(rest) if flag else None for flag in flags]


def _varying_alike(arrays: list[Array]) -> list[Array]:
    """Under shard_map. The transpose of this cast sums a shared input's gradient over devices."""
    types = [jax.typeof(each) for each in arrays]
    axes = [each.mat.varying if hasattr(each, "mat") else each.vma for each in types]
    every = frozenset().union(*axes)

    def vary(array: Array, missing: tuple[object, ...]) -> Array:
        if hasattr(jax.lax, "pcast"):
            return jax.lax.pcast(array, missing, to="varying")
        return getattr(jax.lax, "pvary")(array, missing)  # noqa: B009

    return [
        each if own == every else vary(each, tuple(sorted(every - own, key=str)))
        for each, own in zip(arrays, axes, strict=True)
    ]


class Jax(Framework):
    @property
    def lib(self) -> Array:
        return jnp

    def array(self, given: object) -> Array:
        return jnp.asarray(given)

    def integers(self, array: Array) -> Array:
        return array.astype(int)

    def argsort(self, keys: Array) -> Array:
        return jnp.argsort(keys, stable=True)

    def products(self, left: Array, right: Array) -> Array:
        return jnp.einsum("...nd,...md->...nm", left, right, precision="highest")

    def map(
        self, function: Callable[[list[Array]], list[Array]], arrays: list[Array]
    ) -> list[Array]:
        return list(jax.lax.map(function, arrays))

    def compiled(self, function: Callable[..., Any]) -> Callable[..., Any]:
        return _jitted(function)

    def known(self, array: Array) -> NDArray[Any] | None:
        if isinstance(array, jax.core.Tracer) or not array.is_fully_addressable:
            return None
        return (
            np.asarray(array) if all(each.platform == "cpu" for each in array.devices()) else None
        )

    def apply(self, options: str, wanted: Sequence[bool], operands: Operands) -> Slots:
        flat = operands.flat()
        call = _Call(options, tuple(wanted), tuple(each is not None for each in flat))
        return _spread(wanted, _evaluate.bind(*_varying_alike(_present(flat)), call=call))

    def native(
        self,
        options: str,
        names: Sequence[str],
        operands: Slots,
        shapes: Sequence[Shape | None],
        like: Array,
    ) -> Slots:
        types = [jax.ShapeDtypeStruct(each, like.dtype) for each in _present(shapes)]
        given = " ".join(by_name(names, [*operands, *shapes]))
        # An unused result keeps the call from being a program's root, on which JAX 0.6 can abort.
        call = jax.ffi.ffi_call("softsw", [*types, jax.ShapeDtypeStruct((0,), np.uint8)])
        results = call(*_present(operands), options=options, names=given)
        return _spread([each is not None for each in shapes], results)


class OnHost(NumPy):
    """For decoding, whose results are not arrays."""

    def array(self, given: object) -> Array:
        value = jax.lax.stop_gradient(given) if isinstance(given, jax.Array) else given
        if isinstance(value, jax.core.Tracer):
            raise _core.Error(
                "an array is being traced, but decode and hits need values: "
                "call them outside jit and vmap"
            )
        return np.asarray(value)


JAX = Jax()


@cache
def _jitted(function: Callable[..., Any]) -> Callable[..., Any]:
    return jax.jit(function, static_argnums=(0, 1))


def _compute(*arrays: Array, call: _Call) -> list[Array]:
    return _present(compute(JAX, call.options, call.wanted, call.operands(arrays)))


def _count_pairs(*arrays: Array, call: _Call) -> int:
    return count_pairs(call.operands(arrays))


def _types(*types: Array, call: _Call) -> list[Array]:
    """A gradient is sharded as its input is, and the scores as the pairs are."""
    operands = call.operands(types)
    shapes, pairs = result_shapes(call.wanted, operands), count_pairs(operands)
    by_pair = next(each for each in types if each.shape[0] == pairs).sharding
    of_scores = by_pair.update(spec=jax.sharding.PartitionSpec(*by_pair.spec[:1]))
    shardings = [of_scores, *(each and each.sharding for each in operands.inputs)]
    return [
        operands.inputs[0].update(shape=shape, weak_type=False, sharding=sharding)
        for shape, sharding in zip(shapes, shardings, strict=True)
        if shape is not None
    ]


def _nonzero(values: Sequence[Array]) -> list[Array]:
    return [None if type(each) is ad.Zero else each for each in values]


def _jvp(arrays: Slots, tangents: Slots, *, call: _Call) -> tuple[Slots, Slots]:
    results = _evaluate.bind(*arrays, call=call)
    operands, moves = call.operands(arrays), call.operands(_nonzero(tangents))
    slopes = _rules.jvp(JAX, call.options, call.wanted, operands, moves)
    chosen = [each for each, wants in zip(slopes, call.wanted, strict=True) if wants]
    return results, [
        ad.Zero(jax.typeof(result).to_tangent_aval()) if each is None else each
        for each, result in zip(chosen, results, strict=True)
    ]


def _transpose(cotangents: Slots, *arrays: Array, call: _Call) -> Slots:
    """It is linear in the weights and in the direction, and `vjp` does not read what it needs."""
    needed = Operands.of([ad.is_undefined_primal(each) for each in _spread(call.given, arrays)])
    given = _spread(call.wanted, _nonzero(cotangents))
    results = _rules.vjp(JAX, call.options, needed, call.operands(arrays), given).flat()
    return [each for each, is_given in zip(results, call.given, strict=True) if is_given]


def _batched(arrays: Slots, axes: Sequence[int | None], *, call: _Call) -> tuple[Slots, list[int]]:
    operands, mapped = _spread(call.given, arrays), _spread(call.given, axes)
    results = _present(_rules.batched(JAX, call.options, call.wanted, operands, mapped))
    return results, [0] * len(results)


_evaluate.def_impl(_compute)
_evaluate.def_abstract_eval(_types)
register_sharded_lowering(_evaluate, _compute, _count_pairs)
ad.primitive_jvps[_evaluate] = _jvp
ad.primitive_transposes[_evaluate] = _transpose
batching.primitive_batchers[_evaluate] = _batched
