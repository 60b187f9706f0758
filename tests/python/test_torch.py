import copy
from pathlib import Path

import numpy as np
import pytest
import softsw
import softsw.torch
import torch
from derivatives import KINDS, differences, point
from functorch.compile import make_boxed_func
from torch._dynamo.backends.common import aot_autograd
from torch._subclasses.fake_tensor import FakeTensorMode

FUNCTIONS = [softsw.torch.score, softsw.torch.posterior]

STATES = Path(__file__).parents[1] / "data" / "state-dicts-1"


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


@pytest.mark.parametrize("kind", KINDS)
def test_passes_gradcheck_in_both_modes(kind):
    solve, values = point(softsw.torch, kind)
    checks = {"fast_mode": True, "check_batched_grad": True}
    assert torch.autograd.gradcheck(
        solve("solve"), leaves(*values), check_forward_ad=True, **checks
    )
    assert torch.autograd.gradgradcheck(
        solve("score"), leaves(*values), check_fwd_over_rev=True, **checks
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("outer", [torch.func.jacfwd, torch.func.jacrev])
@pytest.mark.parametrize("inner", [torch.func.jacfwd, torch.func.jacrev])
def test_torch_func_gives_the_hessian_in_every_order(kind, outer, inner):
    line, slopes, curvatures = differences(softsw.torch, kind, torch.tensor)
    origin = torch.zeros(2, dtype=torch.float64)
    np.testing.assert_allclose(inner(line)(origin), slopes, atol=1e-6)
    np.testing.assert_allclose(outer(inner(line))(origin), curvatures, atol=1e-5)


@pytest.mark.parametrize("transform", [torch.func.jacfwd, torch.func.jacrev])
@pytest.mark.parametrize("inner", [torch.func.jacfwd, torch.func.jacrev])
def test_a_third_derivative_raises(scores, transform, inner):
    given = torch.tensor(scores[0, :2, :2])
    with pytest.raises(NotImplementedError, match="no third derivative"):
        transform(inner(softsw.torch.posterior))(given)
    with pytest.raises(NotImplementedError, match="no third derivative"):
        transform(inner(inner(softsw.torch.score)))(given)


def test_vmap_is_one_call(scores, lengths, monkeypatch):
    def loss(s, counts, gap):
        return softsw.torch.posterior(s, counts, gap=gap).square().sum()

    arguments = torch.tensor(scores), torch.tensor(lengths), torch.tensor(-1.0).double()
    batch = torch.func.grad(loss, (0, 2))(*arguments)
    calls, evaluate = [], softsw._core.evaluate
    monkeypatch.setattr(softsw._core, "evaluate", lambda *given: calls.append(evaluate(*given)))
    each_pair = torch.vmap(torch.func.grad(loss, (0, 2)), (0, 0, None))(*arguments)
    assert len(calls) == 2
    torch.testing.assert_close((each_pair[0], each_pair[1].sum()), batch)


def test_nested_vmaps_give_all_pairs(scores):
    def one(query, target):
        return softsw.torch.score(softsw.Embeddings(query, target), gap=-1.0)

    a, b = leaves(scores, scores[:2, 1:])
    got = torch.vmap(torch.vmap(one, (None, 0)), (0, None))(a, b)
    expected = softsw.torch.score(a[:, None] @ b.mT, gap=-1.0)
    torch.testing.assert_close(got, expected)
    torch.testing.assert_close(
        *(torch.autograd.grad(each.sum(), (a, b)) for each in (got, expected))
    )


def test_a_changing_temperature_does_not_recompile(scores):
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return make_boxed_func(graph)

    step = torch.compile(
        lambda s, t: softsw.torch.score(s, gap=-t, temperature=t),
        fullgraph=True,
        backend=aot_autograd(fw_compiler=backend),
    )
    for t in np.linspace(2, 0.5, 12).tolist():
        expected = softsw.score(scores, gap=-t, temperature=t)
        np.testing.assert_array_equal(step(torch.tensor(scores), t), expected)
    assert len(graphs) <= 2


def test_compiles_forward_mode_and_the_likelihood(scores):
    layer = softsw.torch.SmithWaterman(gap=-1.0)
    columns, mask = torch.tensor([[-1, 1, 3, -1]] * 3), torch.tensor([0, 1, 1, 1])

    def loss(s):
        source = softsw.Embeddings(s, s.flip(0))
        slope = torch.func.jvp(softsw.torch.score, (s.detach(),), (s.detach(),))[1]
        likelihood = layer.log_prob(source, columns, mask=(mask, mask))
        return (slope * likelihood + layer.solve(source).entropy).sum()

    [s] = leaves(scores)
    compiled = torch.compile(loss, fullgraph=True, backend="aot_eager")
    inputs = [s, *layer.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(each(s), inputs) for each in (compiled, loss)))


def test_an_exported_layer_still_trains(scores):
    layer, [s] = softsw.torch.SmithWaterman(gap=-1.0), leaves(scores)
    exported = torch.export.export(layer, (s,)).module()
    torch.testing.assert_close(
        *(torch.autograd.grad(each(s).square().sum(), s) for each in (exported, layer))
    )


def test_numpys_functions_take_learned_gaps_and_bfloat16(scores):
    layer, half = softsw.torch.SmithWaterman(gap=-1.0), torch.tensor(scores).bfloat16()
    expected = softsw.decode(half.float().numpy(), gap=-1)
    assert softsw.decode(half, gap=layer.gap, temperature=layer.temperature) == expected
    assert layer.decode(half.requires_grad_()) == expected
    with pytest.raises(softsw.Error, match=r"outside torch\.func"):
        torch.vmap(softsw.torch.decode)(half)


@pytest.mark.filterwarnings("ignore:gap_.* is positive")
def test_negative_gaps_stay_negative(scores):
    def trained(**keywords):
        layer = softsw.torch.SmithWaterman(gap_open=-2.0, gap_extend=-0.1, **keywords)
        assert (layer.gap_open.item(), layer.gap_extend.item()) == pytest.approx((-2, -0.1))
        optimiser = torch.optim.Adam(layer.parameters(), 0.2)
        for _ in range(30):
            optimiser.zero_grad()
            (-layer.score(torch.tensor(scores)).sum()).backward()
            optimiser.step()
        return layer.gap_open.item()

    assert -0.5 < trained() <= 0 < trained(negative_gaps=False)
    at_zero = softsw.torch.SmithWaterman()
    at_zero.score(torch.tensor(scores)).sum().backward()
    assert at_zero.raw_gap.grad > 0


@pytest.mark.filterwarnings("ignore:gap_extend is positive")
@pytest.mark.parametrize(
    ("name", "score"), [("affine", 3.071842), ("negative", 3.071842), ("drifted", 3.075311)]
)
def test_opens_a_state_of_the_first_release(name, score):
    s = torch.linspace(-2, 2, 12).reshape(3, 4)
    state = torch.load(STATES / f"{name}.pt")
    for _ in "as it was stored", "and as it is stored now":
        network = torch.nn.Sequential(softsw.torch.SmithWaterman(gap_open=-1.0, gap_extend=-1.0))
        network.load_state_dict({f"0.{key}": value for key, value in state.items()})
        assert network[0].score(s).item() == pytest.approx(score, abs=1e-6)
        state = network[0].state_dict()


def test_opens_a_module_that_the_first_release_pickled():
    layer = copy.deepcopy(torch.load(STATES / "whole-module.pt", weights_only=False))
    assert layer.score(torch.linspace(-2, 2, 12).reshape(3, 4)).item() == pytest.approx(3.071842)
    names = [name for name, _ in layer.named_parameters()]
    assert names == ["raw_gap_open", "raw_gap_extend", "log_temperature"]


def test_meta_tensors_give_shapes():
    vectors = torch.empty(3, 4, 2, device="meta", requires_grad=True)
    layer = softsw.torch.SmithWaterman(gap=-1.0).to("meta")
    posterior = layer(softsw.Embeddings(vectors, vectors), mask=(torch.ones(4), None))
    posterior.sum().backward()
    assert (posterior.is_meta, posterior.shape, vectors.grad.shape) == (True, (3, 4, 4), (3, 4, 2))
    with pytest.raises(softsw.Error, match="meta device"):
        layer.decode(vectors)


def test_takes_alignments_from_a_data_loader(scores):
    paths = softsw.decode(scores, gap=-1)
    [(s, collated)] = torch.utils.data.DataLoader(list(zip(scores, paths, strict=True)), 3)
    got = softsw.torch.log_prob(s, collated, gap=-1)
    np.testing.assert_allclose(got, softsw.log_prob(scores, paths, gap=-1))


def test_samples_follow_pytorchs_seed():
    def drawn():
        torch.manual_seed(0)
        return softsw.torch.decode(torch.zeros(20, 20), decoder="sample")

    assert drawn() == drawn()


def test_the_posterior_loss_still_pulls_where_the_posterior_underflows():
    def loss(s):
        return softsw.torch.posterior_loss(s, [0, 1, 2], gap=-1.0)

    for depth in 5, 60, 500:
        given = np.zeros((3, 3))
        given[1, 1] = -depth
        assert torch.autograd.gradcheck(loss, leaves(given))
        assert torch.func.grad(loss)(torch.tensor(given).float())[1, 1] < -0.9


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
    assert [name for name, each in hard.named_parameters() if each.requires_grad] == ["raw_gap"]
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
