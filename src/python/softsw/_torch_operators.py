"""The library's three calls as PyTorch operators. Each is the backward of the one before."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.utils.dlpack import to_dlpack  # type: ignore[attr-defined]

from softsw import _core

# By the scores, the gap or its opening, its extension, and the temperature.
Derivatives: TypeAlias = tuple[Tensor, Tensor, Tensor, Tensor]
Context: TypeAlias = Any


def capsules(tensors: Sequence[Tensor | None]) -> tuple[object, ...]:
    return tuple(None if each is None else to_dlpack(each.detach()) for each in tensors)


def new_derivatives(inputs: Sequence[Tensor | None], wanted: Sequence[bool]) -> Derivatives:
    """One that is not wanted is empty."""
    scores = inputs[0]
    assert scores is not None
    first, second, third, fourth = (
        scores.new_empty(each.shape if each is not None and wants else 0)
        for each, wants in zip(inputs, wanted, strict=True)
    )
    return first, second, third, fourth


def run(
    inputs: Sequence[Tensor | None],
    lengths: Tensor | None,
    options: str,
    score: Tensor,
    outputs: Sequence[Tensor] | None = None,
    weights: Tensor | None = None,
    direction: Sequence[Tensor | None] | None = None,
) -> None:
    stream = torch.cuda.current_stream(score.device).cuda_stream if score.is_cuda else 0
    counts, result, factors = capsules(
        [None if lengths is None else lengths.contiguous(), score, weights]
    )
    _core.run(
        capsules(inputs),
        counts,
        options,
        result,
        None if outputs is None else capsules(outputs),
        factors,
        None if direction is None else capsules(direction),
        stream,
    )


@torch.library.custom_op("softsw::score", mutates_args=())
def score(
    scores: Tensor,
    opening: Tensor,
    extension: Tensor | None,
    temperature: Tensor,
    lengths: Tensor | None,
    options: str,
) -> Tensor:
    result = scores.new_empty(len(scores))
    run((scores, opening, extension, temperature), lengths, options, result)
    return result


@torch.library.custom_op("softsw::gradients", mutates_args=())
def gradients(
    scores: Tensor,
    opening: Tensor,
    extension: Tensor | None,
    temperature: Tensor,
    lengths: Tensor | None,
    options: str,
    weights: Tensor | None,
    wanted: list[bool],
) -> Derivatives:
    inputs = (scores, opening, extension, temperature)
    outputs = new_derivatives(inputs, wanted)
    run(inputs, lengths, options, scores.new_empty(0), outputs, weights)
    return outputs


@torch.library.custom_op("softsw::hessian_product", mutates_args=())
def hessian_product(
    scores: Tensor,
    opening: Tensor,
    extension: Tensor | None,
    temperature: Tensor,
    lengths: Tensor | None,
    options: str,
    weights: Tensor | None,
    wanted: list[bool],
    direction: list[Tensor],
) -> tuple[Tensor, Tensor, Tensor, Tensor, Tensor]:
    """The last result is the scores' own derivative along the direction."""
    inputs = (scores, opening, extension, temperature)
    outputs, slope = new_derivatives(inputs, wanted), scores.new_empty(len(scores))
    along = [None if each is None else step for each, step in zip(inputs, direction, strict=True)]
    run(inputs, lengths, options, slope, outputs, weights, along)
    return *outputs, slope


score.register_fake(lambda scores, *_: scores.new_empty(scores.shape[0]))
gradients.register_fake(lambda *given: new_derivatives(given[:4], given[7]))
hessian_product.register_fake(
    lambda *given: (*new_derivatives(given[:4], given[7]), given[0].new_empty(given[0].shape[0]))
)


def remember(ctx: Context, inputs: Sequence[Any], output: object) -> None:
    ctx.options = inputs[5]
    ctx.save_for_backward(*inputs[:5], *inputs[6:7])
    ctx.given = inputs[7] if len(inputs) > 7 else None


def if_wanted(derivatives: Sequence[Tensor], wanted: Sequence[bool]) -> list[Tensor | None]:
    return [each if wants else None for each, wants in zip(derivatives, wanted, strict=True)]


def score_backward(ctx: Context, weights: Tensor) -> tuple[Tensor | None, ...]:
    wanted = list(ctx.needs_input_grad[:4])
    derivatives = gradients(*ctx.saved_tensors, ctx.options, weights, wanted)
    return *if_wanted(derivatives, wanted), None, None


def gradients_backward(ctx: Context, *cotangents: Tensor) -> tuple[Tensor | None, ...]:
    """The Hessian is symmetric, so the cotangents are a direction."""
    *inputs, weights = ctx.saved_tensors
    wanted = list(ctx.needs_input_grad[:4])
    direction = [
        each if is_given else each.new_zeros(())
        for each, is_given in zip(cotangents, ctx.given, strict=True)
    ]
    *derivatives, slope = hessian_product(*inputs, ctx.options, weights, wanted, direction)
    return (
        *if_wanted(derivatives, wanted),
        None,
        None,
        slope if ctx.needs_input_grad[6] else None,
        None,
    )


score.register_autograd(score_backward, setup_context=remember)
gradients.register_autograd(gradients_backward, setup_context=remember)
