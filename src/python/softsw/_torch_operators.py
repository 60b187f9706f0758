"""PyTorch as a framework: the operation as an operator, and its rules as an autograd function."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack  # type: ignore[attr-defined]

from softsw import _core, _rules
from softsw._framework import Array, EagerFramework, Shape, Slots, broadcast_shapes
from softsw._operation import MOST_INPUTS, TRANSITIONS, Operands, compute, result_shapes
from softsw._recycling import recycled

Context: TypeAlias = Any
_DEVICES = ("cpu", "cuda") if _core.has_cuda else ("cpu",)


class Torch(EagerFramework):
    @property
    def lib(self) -> Array:
        return torch

    def array(self, given: object) -> Array:
        tensor = given if isinstance(given, Tensor) else torch.as_tensor(given)
        if tensor.device.type not in _DEVICES and not tensor.is_meta:
            raise _core.Error(
                f"an array is on {tensor.device}, and this build of softsw runs on "
                f"{' and '.join(_DEVICES)}: move it, or build it with CUDA, as in "
                "`pip install . -Ccmake.define.SOFTSW_CUDA=ON -Ccmake.define.SOFTSW_CUDA_ARCH=90`"
            )
        return tensor

    def floats(self, given: object, like: Array) -> Array:
        if isinstance(given, Tensor):
            return given.to(like.device, like.dtype)
        if isinstance(given, (int, float)):
            # A copy from the host would wait for the GPU, and torch.full would make torch.compile
            # start again for each value.
            return (torch.ones((), dtype=torch.float64, device=like.device) * given).to(like.dtype)
        return torch.tensor(given, dtype=like.dtype, device=like.device)

    def holds_integers(self, array: Array) -> bool:
        return not (array.is_floating_point() or array.is_complex() or array.dtype == torch.bool)

    def holds_floats(self, array: Array) -> bool:
        return bool(array.is_floating_point())

    def cast(self, array: Array, dtype: object) -> Array:
        return array.to(dtype)

    def beside(self, array: Array, like: Array) -> Array:
        return array.to(like.device)

    def for_lengths(self, like: Array) -> Array:
        is_plain = like.is_cuda and not torch.compiler.is_compiling()
        return torch.empty(0, dtype=like.dtype, device="cpu") if is_plain else like

    def arange(self, count: int, like: Array) -> Array:
        return torch.arange(count, device=like.device)

    def zeros(self, shape: Shape, like: Array) -> Array:
        return torch.zeros(shape, dtype=like.dtype, device=like.device)

    def argsort(self, keys: Array) -> Array:
        return torch.sort(keys, dim=-1, stable=True)[1]

    def take(self, array: Array, indices: Array, axis: int) -> Array:
        own, shape = list(array.shape), list(indices.shape)
        own[axis] = shape[axis] = 1
        own, shape = list(broadcast_shapes(own, shape)), list(broadcast_shapes(own, shape))
        own[axis], shape[axis] = array.shape[axis], indices.shape[axis]
        return array.expand(own).gather(axis, indices.expand(shape))

    def products(self, left: Array, right: Array) -> Array:
        with torch.autocast("cuda" if left.is_cuda else "cpu", enabled=False):
            # Unlike matmul, this does not repeat a side that broadcasts.
            return torch.einsum("...nd,...md->...nm", left, right)

    def may_warn(self) -> bool:
        return not torch.compiler.is_compiling()

    def fresh_seed(self) -> int:
        """`torch.manual_seed` decides it, and each worker of a DataLoader has its own."""
        return int(torch.randint(2**63 - 1, (), device="cpu"))

    def known(self, array: Array) -> NDArray[Any] | None:
        if torch.compiler.is_compiling() or not array.is_cpu or torch._C._is_tracing():
            return None
        try:
            values: NDArray[Any] = array.detach().numpy()
        except RuntimeError:  # It is inside one of torch.func's transforms.
            return None
        return values

    def apply(self, options: str, wanted: Sequence[bool], operands: Operands) -> Slots:
        bits = sum([1 << nth for nth, wants in enumerate(wanted) if wants])
        return _spread(wanted, _apply(options, bits, *operands.flat()))

    def empty(self, shape: Shape, like: Array) -> Array:
        array = None if like.is_cuda else recycled(shape, f"f{like.element_size()}")
        return like.new_empty(shape) if array is None else torch.from_numpy(array)

    def lend(self, arrays: dict[str, Array]) -> tuple[dict[str, object], int]:
        def capsule(tensor: Tensor) -> object:
            try:
                return to_dlpack(
                    tensor.detach() if tensor.is_floating_point() else tensor.contiguous()
                )
            except RuntimeError as error:
                raise _core.Error(
                    "a tensor has no memory of its own, but decode and hits need values: "
                    "call them outside torch.func's transforms"
                ) from error

        first = next(iter(arrays.values()))
        if first.is_meta:
            raise _core.Error("a tensor is on the meta device, but decode and hits need values")
        stream = torch.cuda.current_stream(first.device).cuda_stream if first.is_cuda else 0
        return {name: capsule(each) for name, each in arrays.items()}, stream


TORCH = Torch()


def _flags(bits: int, operands: Operands) -> list[bool]:
    return [bits & (1 << nth) != 0 for nth in range(1 + len(operands.inputs))]


def _spread(wanted: Sequence[bool], results: Sequence[Tensor | None]) -> Slots:
    """From the results that are wanted to a slot for each."""
    return [results[sum(wanted[:nth])] if wants else None for nth, wants in enumerate(wanted)]


def _trimmed(flat: Slots) -> Operands:
    """An operator has room for every transition."""
    padded, count = Operands.of(flat), len(flat[3::2])
    while count > TRANSITIONS and padded.inputs[count - 1] is None:
        count -= 1
    return Operands.of(flat[: 3 + 2 * count])


_ROOM = 3 + 2 * MOST_INPUTS
_OPERANDS = ", ".join(f"Tensor? operand{nth}" for nth in range(_ROOM))


def _results(options: str, bits: int, *flat: Array) -> Array:
    operands = _trimmed(flat)
    results = compute(TORCH, options, _flags(bits, operands), operands)
    return _as_returned([each.contiguous() for each in results if each is not None])


def _fake_results(options: str, bits: int, *flat: Array) -> Array:
    operands = _trimmed(flat)
    shapes = result_shapes(_flags(bits, operands), operands)
    return _as_returned([operands.inputs[0].new_empty(each) for each in shapes if each is not None])


def _as_returned(results: list[Tensor]) -> Array:
    return results[0] if len(results) == 1 else tuple(results)


class _Evaluate(torch.autograd.Function):
    """An operator alone would give zeros in forward mode, and fail under torch.func.grad."""

    @staticmethod
    def forward(options: str, bits: int, *flat: Array) -> tuple[Tensor, ...]:
        results = _OPERATORS[bits.bit_count()](options, bits, *flat, *[None] * (_ROOM - len(flat)))
        return results if isinstance(results, tuple) else (results,)

    @staticmethod
    def setup_context(ctx: Context, inputs: Sequence[Any], output: object) -> None:
        ctx.options, ctx.bits = inputs[:2]
        ctx.set_materialize_grads(False)
        ctx.save_for_backward(*inputs[2:])
        ctx.save_for_forward(*inputs[2:])

    @staticmethod
    def backward(ctx: Context, *cotangents: Tensor | None) -> tuple[Tensor | None, ...]:
        saved = ctx.saved_tensors
        operands = _trimmed(saved)
        needed = Operands.of(ctx.needs_input_grad[2 : 5 + 2 * len(operands.inputs)])
        given = _spread(_flags(ctx.bits, operands), cotangents)
        results = _rules.vjp(TORCH, ctx.options, needed, operands, given).flat()
        return None, None, *results, *[None] * (len(saved) - len(results))

    @staticmethod
    def jvp(ctx: Context, *tangents: Tensor | None) -> tuple[Tensor, ...]:
        # PyTorch turns forward mode off here, so an enclosing jvp would see constants and give 0.
        with forward_ad._set_fwd_grad_enabled(True):
            flat = [
                None if each is None else forward_ad.unpack_dual(each, level=0).primal
                for each in ctx.saved_tensors
            ]
            operands = Operands.of(flat)
            wanted = _flags(ctx.bits, operands)
            results = _rules.jvp(TORCH, ctx.options, wanted, operands, Operands.of(tangents[2:]))
        return tuple(
            TORCH.zeros(shape, operands.inputs[0]) if each is None else each
            for each, shape in zip(results, result_shapes(wanted, operands), strict=True)
            if shape is not None
        )

    @staticmethod
    def vmap(
        info: object, axes: Sequence[int | None], options: str, bits: int, *flat: Array
    ) -> tuple[tuple[Tensor, ...], tuple[int, ...]]:
        wanted = _flags(bits, Operands.of(flat))
        every = _rules.batched(TORCH, options, wanted, flat, axes[2:])
        results = tuple(each for each in every if each is not None)
        return results, (0,) * len(results)


def _operator(count: int) -> Array:
    schema = f"(str options, int wanted, {_OPERANDS}) -> ({', '.join(['Tensor'] * count)})"
    name = f"softsw::evaluate{count}"
    operator = torch.library.custom_op(name, _results, mutates_args=(), schema=schema)
    operator.register_fake(_fake_results)
    # A program from torch.export holds the operator alone.
    operator.register_autograd(_Evaluate.backward, setup_context=_Evaluate.setup_context)
    return operator


# By their number of results. With a list of them, `is_grads_batched` would fail.
_OPERATORS = {count: _operator(count) for count in range(1, 2 + MOST_INPUTS)}


# Dynamo cannot trace a function that has a jvp, but the stage after it can.
@torch.compiler.allow_in_graph  # type: ignore[untyped-decorator]
def _apply(options: str, bits: int, *operands: Array) -> tuple[Tensor, ...]:
    results: tuple[Tensor, ...] = _Evaluate.apply(options, bits, *operands)  # type: ignore[no-untyped-call]
    return results
