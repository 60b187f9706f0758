import numpy as np
import pytest
import softsw
import softsw.torch
import torch
from torch._subclasses.fake_tensor import FakeTensorMode

FUNCTIONS = [softsw.torch.score, softsw.torch.posterior]


def leaves(*values):
    return [torch.tensor(each, dtype=torch.float64, requires_grad=True) for each in values]


def affine(function, lengths, **options):
    return lambda s, o, e, t: function(
        s, lengths, gap_open=o, gap_extend=e, temperature=t, **options
    )


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    "options",
    [
        {"preset": "dedal"},
        {"mode": "fit"},
        {"mode": "global", "free_ends": ["query-end"], "band": 1},
    ],
)
def test_gives_numpys_values_and_passes_gradcheck(scores, lengths, function, options):
    values = (scores, -np.arange(5.0), -0.5, 0.7)
    layer = affine(function, torch.tensor(lengths), **options)
    expected = affine(getattr(softsw, function.__name__), lengths, **options)(*values)
    np.testing.assert_array_equal(layer(*leaves(*values)).detach(), expected)
    assert torch.autograd.gradcheck(layer, leaves(*values))


def test_differentiates_the_score_twice(scores, lengths):
    assert torch.autograd.gradgradcheck(
        affine(softsw.torch.score, lengths),
        leaves(scores, -2.0, [[[-1.0]], [[0.0]], [[0.5]]], [0.7]),
    )
    assert torch.autograd.gradgradcheck(
        lambda s, gap: softsw.torch.score(s.mT, gap=gap), leaves(scores[0], -1.0)
    )


def test_the_module_learns_only_what_it_is_told_to(scores, lengths):
    given = torch.tensor(scores)
    target = softsw.torch.posterior(given, lengths, gap_open=-2.0, gap_extend=-0.5, temperature=0.6)
    layer = softsw.torch.SmithWaterman(gap_open=-1.0, gap_extend=-1.0).double()
    optimiser = torch.optim.LBFGS(layer.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss():
        optimiser.zero_grad()
        error = (layer(given, lengths) - target).square().sum()
        error.backward()
        return error

    optimiser.step(loss)
    found = [each.item() for each in (layer.gap_open, layer.gap_extend, layer.temperature)]
    assert found == pytest.approx([-2, -0.5, 0.6], abs=0.01)

    hard = softsw.torch.SmithWaterman(gap=-1.0, temperature=0, learn_temperature=False)
    assert [name for name, each in hard.named_parameters() if each.requires_grad] == ["gap"]
    np.testing.assert_array_equal(
        hard.score(given).detach(), softsw.score(scores, gap=-1, temperature=0)
    )


def test_compiles_into_one_graph(scores, lengths):
    layer = softsw.torch.SmithWaterman(gap_open=-2.0, gap_extend=-1.0, preset="smurf-affine")

    def loss(s, counts):
        return (layer(2 * s, counts) * s).sum() + softsw.torch.score(s, counts, gap=-1.0).sum()

    compiled = torch.compile(loss, fullgraph=True)
    for pairs in 3, 2:
        s = torch.tensor(scores[:pairs], dtype=torch.float32, requires_grad=True)
        counts, inputs = torch.tensor(lengths[:pairs]), [s, *layer.parameters()]
        got, expected = (torch.autograd.grad(each(s, counts), inputs) for each in (compiled, loss))
        torch.testing.assert_close(got, expected)


def test_computes_in_float32_under_autocast(scores):
    vectors = torch.tensor(scores, dtype=torch.float32, requires_grad=True)
    with torch.autocast("cpu"):
        products = vectors @ vectors.mT
        posterior = softsw.torch.posterior(products, gap=-1.0)
    assert (products.dtype, posterior.dtype) == (torch.bfloat16, torch.float32)
    torch.testing.assert_close(posterior, softsw.torch.posterior(products.float(), gap=-1.0))
    posterior.square().sum().backward()
    assert vectors.grad.abs().sum() > 0


@pytest.mark.skipif(softsw._core.has_cuda, reason="this build has CUDA")
def test_a_cpu_build_refuses_a_gpu_tensor():
    with FakeTensorMode(), pytest.raises(softsw.Error, match=r"on cuda.*build it with CUDA"):
        softsw.torch.score(torch.empty(2, 3, 3, device="cuda"))
