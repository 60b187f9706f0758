"""Under jit, each device aligns its own pairs of a batch that is sharded."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
from jax._src.dispatch import prim_requires_devices_during_lowering
from jax.experimental.custom_partitioning import custom_partitioning
from jax.extend.core import Primitive
from jax.interpreters import mlir
from jax.sharding import NamedSharding, PartitionSpec

from softsw._framework import Array

Compute = Callable[..., list[Array]]


def _partitioned(compute: Compute, pairs: int, types: Sequence[Array], inputs: int) -> Compute:
    """`types` are the inputs' and then the results'. One that is not by pair is shared by all."""
    by_pair = [each.shape[0] == pairs for each in types]

    def partition(mesh: Any, given: Sequence[Array], _: object) -> tuple[Any, ...]:  # noqa: ANN401
        specs = [getattr(each.sharding, "spec", []) for each in given if each.shape[0] == pairs]
        axes = next((axis for spec in specs for axis in spec[:1] if axis), None)
        shardings = [NamedSharding(mesh, PartitionSpec(axes if own else None)) for own in by_pair]

        def on_device(*arrays: Array) -> list[Array]:
            return [
                each if own or axes is None else jax.lax.psum(each, axes)
                for each, own in zip(compute(*arrays), by_pair[inputs:], strict=True)
            ]

        return mesh, on_device, shardings[inputs:], tuple(shardings[:inputs])

    def results_like(mesh: Any, given: Sequence[Array], results: object) -> object:  # noqa: ANN401
        return partition(mesh, given, results)[2]

    axes = [f"{'pairs' if own else f'p{n}'} r{n} c{n}" for n, own in enumerate(by_pair)]
    function: Any = custom_partitioning(lambda *arrays: compute(*arrays))
    rule = f"{', '.join(axes[:inputs])} -> {', '.join(axes[inputs:])}"
    function.def_partition(partition, results_like, sharding_rule=rule)
    return lambda *arrays: list(function(*arrays))


def register_sharded_lowering(
    primitive: Primitive, compute: Compute, count_pairs: Callable[..., int]
) -> None:
    """Both functions take the primitive's arrays and its parameters."""

    def lower(context: Any, *values: Any, **parameters: Any) -> Any:  # noqa: ANN401
        whole, module = partial(compute, **parameters), context.module_context
        pairs = count_pairs(*context.avals_in, **parameters)
        # There is no mesh on one device, or inside shard_map. An export cannot hold a callback.
        mesh = getattr(module.axis_context, "abstract_mesh", None)
        if mesh and mesh.size > 1 and not module.lowering_parameters.for_export and pairs > 1:
            types = [*context.avals_in, *context.avals_out]
            function = _partitioned(whole, pairs, types, len(values))
            return mlir.lower_fun(function, multiple_results=True)(context, *values)
        return mlir.lower_fun(whole, multiple_results=True)(context, *values)

    mlir.register_lowering(primitive, lower)
    # custom_partitioning needs them, and JAX has no public way to ask.
    prim_requires_devices_during_lowering.add(primitive)
