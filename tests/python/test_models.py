"""Transitions, profiles, time warping and sparse posteriors."""

import runpy
from pathlib import Path

import numpy as np
import pytest
import softsw
import softsw.torch
import torch
from numpy.testing import assert_allclose, assert_array_equal

EXAMPLE = Path(__file__).parents[2] / "docs" / "read_likelihood.py"


def test_transitions_can_spell_out_affine_gaps(module, scores, lengths):
    transitions = softsw.Transitions(mi=-3.0, md=-3.0, ii=-1.0, dd=-1.0, di=-3.0, id=-np.inf)
    expected = softsw.solve(scores, lengths, gap_open=-3, gap_extend=-1, turns="one")
    for found, wanted in zip(
        module.solve(scores, lengths, transitions=transitions), expected, strict=True
    ):
        assert_allclose(found, wanted, atol=1e-12)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"transitions": softsw.Transitions(start=0.0), "mode": "global"}, "needs the mode local"),
        ({"transitions": softsw.Transitions(mi=np.zeros(4))}, "mi.*broadcast"),
    ],
)
def test_a_bad_transition_is_named(scores, keywords, cause):
    with pytest.raises(softsw.Error, match=cause):
        softsw.score(scores, **keywords)


@pytest.mark.parametrize("shape", [(4, 6), (3, 4, 6)])
def test_profiles_stand_for_their_matrices(module, lengths, shape):
    rng = np.random.default_rng(0)
    table, codes = rng.normal(size=shape), rng.integers(0, 6, (3, 5))
    matrices = np.take_along_axis(np.broadcast_to(table, (3, 4, 6)), codes[:, None], -1)
    keywords = {"gap": -1.0, "transitions": softsw.Transitions(mi=rng.normal(size=(4, 1)))}
    for name in "score", "posterior":
        found = getattr(module, name)(softsw.Profiles(table, codes), lengths, **keywords)
        assert_allclose(found, getattr(softsw, name)(matrices, lengths, **keywords), atol=1e-12)


def warped(scores, temperature, steps):
    total = np.full(np.add(scores.shape, 1), -np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(scores.shape):
        before = [total[i + 1 - down, j + 1 - across] for down, across in steps]
        total[i + 1, j + 1] = scores[i, j] / temperature + np.logaddexp.reduce(before)
    return temperature * total[-1, -1]


@pytest.mark.parametrize("scale", [1, 500])
def test_time_warping_follows_its_definition(module, scores, scale):
    lengths = np.array([[4, 3], [2, 3], [3, 1]])
    own = [scale * each[:n, :m] for each, (n, m) in zip(scores, lengths, strict=True)]
    expected = [-warped(-each, 0.5, [(1, 1), (1, 0), (0, 1)]) for each in own]
    assert_allclose(module.soft_dtw(scale * scores, lengths, temperature=0.5), expected, 1e-12)
    expected = [warped(each, 0.5, [(1, 1), (1, 0)]) for each in own]
    assert_allclose(module.monotonic(scale * scores, lengths, temperature=0.5), expected, 1e-12)


@pytest.mark.parametrize("function", [softsw.torch.soft_dtw, softsw.torch.monotonic])
def test_time_warping_has_two_derivatives(function, scores):
    given = (
        torch.tensor(scores[:2, :, :3], requires_grad=True),
        torch.tensor(0.7).double().requires_grad_(),
    )
    call = lambda cost, temperature: function(cost, temperature=temperature)  # noqa: E731
    assert torch.autograd.gradcheck(call, given, fast_mode=True, check_forward_ad=True)
    assert torch.autograd.gradgradcheck(call, given, fast_mode=True)


def test_a_band_keeps_warping_to_the_diagonal(scores):
    assert_allclose(softsw.soft_dtw(scores[..., :4], band=0), np.trace(scores, 0, 1, 2))


def test_matches_are_the_likely_cells(module, scores):
    mask = np.array([0, 1, 1, 1]), np.array([[1, 1, 0, 1, 1]] * 3)
    dense = softsw.posterior(scores, mask=mask, gap=-1)
    found = module.matches(scores, mask=mask, gap=-1, least=0.1)
    assert_array_equal(found[:3], np.nonzero(dense >= 0.1))
    assert_allclose(found.probability, dense[dense >= 0.1])


def test_the_read_likelihood_example_runs(python):
    assert python(EXAMPLE).split()[1::2] == ["-1.255", "-4.732"]


@pytest.mark.parametrize(
    ("length", "wrong", "below"), [(100, 0, 0), (150, 20, -50), (330, 330, -290)]
)
def test_a_read_likelihood_in_float_is_that_in_double(length, wrong, below):
    likelihood, rng = runpy.run_path(EXAMPLE)["log10_likelihood"], np.random.default_rng(0)
    haplotype = rng.choice(list("ACGT"), 400)
    read = haplotype[30 : 30 + length].copy()
    read[rng.permutation(length)[:wrong]] = "N"
    qualities = np.stack(
        [rng.integers(*each, length) for each in [(20, 41), (40, 46), (40, 46), (9, 10)]]
    )
    single, double = (
        likelihood("".join(read), "".join(haplotype), qualities.astype(each))
        for each in ("f4", "f8")
    )
    assert -320 < double < below
    assert single == pytest.approx(double, abs=1e-4)
