import itertools

import numpy as np
import pytest
import softsw
from numpy.testing import assert_allclose


def every_path(rows, columns):
    """Whether or not any model counts it."""
    for i, j, count in np.ndindex(rows, columns, rows + columns + 1):
        for steps in map("".join, itertools.product("MID", repeat=count)):
            ends = i + count - steps.count("D"), j + count - steps.count("I")
            if ends[0] <= rows and ends[1] <= columns and (count > 0 or i == j == 0):
                yield softsw.Alignment(i, ends[0], j, ends[1], 0, "".join(f"1{s}" for s in steps))


@pytest.mark.parametrize(
    "options",
    [
        *(
            {"preset": each}
            for each in (
                "default",
                "smurf",
                "smurf-affine",
                "dedal",
                "saigo-vert",
                "orihime",
                "needleman-wunsch",
            )
        ),
        {"turns": "none", "band": 0},
        {"turn_cost": "extend", "mode": "fit"},
        {"mode": "overlap", "band": 1},
        {"mode": "overlap", "turns": "none"},
        {"mode": "fit", "turns": "one"},
        {"mode": "global", "free_ends": ["query-start", "target-end"]},
    ],
)
def test_the_probabilities_of_all_paths_add_up_to_one(options):
    rng, paths = np.random.default_rng(0), list(every_path(3, 4))
    scores, opening, extension = rng.normal(size=(3, 1, 4, 6))
    keywords = {"gap_open": opening, "gap_extend": extension, "temperature": 0.7, **options}
    batch = scores.repeat(len(paths), 0)
    shares = np.exp(softsw.log_prob(batch, paths, [[3, 4]] * len(paths), **keywords))
    assert shares.sum() == pytest.approx(1, abs=1e-12)
    posterior = np.zeros((4, 6))
    for path, share in zip(paths, shares, strict=True):
        posterior[tuple(path.pairs.T)] += share
    assert_allclose(posterior, softsw.posterior(scores, [[3, 4]], **keywords)[0], atol=1e-12)


@pytest.mark.parametrize("mode", ["local", "global"])
@pytest.mark.parametrize("kind", ["matrices", "embeddings", "sequences"])
def test_a_path_and_its_columns_have_the_decoders_score(module, kind, mode):
    rng = np.random.default_rng(1)
    source = {
        "matrices": rng.normal(size=(40, 6, 7)),
        "embeddings": softsw.Embeddings(rng.normal(size=(6, 2)), rng.normal(size=(40, 7, 2))),
        "sequences": softsw.Sequences(*rng.integers(0, 3, (2, 40, 6)), rng.normal(size=(3, 3))),
    }[kind]
    lengths = rng.integers(2, 7, (40, 2))
    keywords = {
        "gap_open": -1.0,
        "gap_extend": -0.3,
        "temperature": 2.0,
        "preset": "dedal",
        "mode": mode,
    }
    paths = module.decode(source, lengths, decoder="sample", seed=0, **keywords)
    expected = ([each.score for each in paths] - softsw.score(source, lengths, **keywords)) / 2
    assert_allclose(module.log_prob(source, paths, lengths, **keywords), expected, atol=1e-12)
    columns = np.full((40, 6), -1)
    for row, path in zip(columns, paths, strict=True):
        row[path.pairs[:, 0]] = path.pairs[:, 1]
    assert_allclose(module.log_prob(source, columns, lengths, **keywords), expected, atol=1e-12)


def test_columns_count_the_positions_that_a_mask_leaves_out(module, scores):
    mask = np.array([1, 0, 1, 1]), np.array([0, 1, 0, 1, 1])
    got = module.log_prob(scores[0], np.array([1, -1, -1, 4]), mask=mask, gap=-1.0)
    assert_allclose(
        got, softsw.log_prob(scores[0][np.ix_([0, 2, 3], [1, 3, 4])], [0, -1, 2], gap=-1)
    )


def test_the_posterior_loss_is_exact_or_a_finite_bound(module):
    scores, columns = np.zeros((2, 3, 3), np.float32), np.array([[0, 1, -1]] * 2)
    scores[1, 1, 1] = -500
    posterior = softsw.posterior(scores, gap=-1)
    assert posterior[1, 1, 1] == 0
    second = [np.log(posterior[0, 1, 1]), softsw.log_prob(scores, columns, gap=-1)[1]]
    got = module.posterior_loss(scores, columns, gap=-1.0)
    assert_allclose(got, -np.log(posterior[:, 0, 0]) - second, rtol=1e-6)


@pytest.mark.parametrize(
    ("alignments", "keywords", "cause"),
    [
        ([], {}, "alignments has 0 entries, but must have one for each of the 3 pairs"),
        (np.zeros((3, 5), int), {}, r"shape \(3, 5\), but must be .* integers of \(3, 4\)"),
        ([[0, 1, 2, 3], [0, 2, 2, 3], [0, 1, 2, 3]], {}, "pair 1 goes backwards"),
        ([[0, 1, 2, 3], [0, 1, 2, 3], [0, 1, 2, 5]], {}, "pair 2 .* leaves the pair"),
        ([softsw.Alignment(0, 5, 0, 5, 0, "5M")] * 3, {}, "pair 0 .* leaves the pair"),
        ([softsw.Alignment(0, 1, 0, 1, 0, "1X")] * 3, {}, "the CIGAR is '1X'"),
        ([[0, 1, 2, 3]] * 3, {"temperature": 0}, "temperature is 0, but must be positive"),
    ],
)
def test_refuses_with_the_cause(module, scores, alignments, keywords, cause):
    with pytest.raises(softsw.Error, match=cause):
        module.log_prob(scores, alignments, **keywords)


def test_the_posterior_loss_of_unlikely_matches_is_the_same_in_both_precisions(module):
    s = np.random.default_rng(0).normal(-1, 2, (20, 100, 110)).astype(np.float32)
    columns = np.where(np.arange(100) < 60, np.arange(100) + 2 * np.arange(20)[:, None], -1)
    keywords = {"gap_open": -3.0, "gap_extend": -1.0, "temperature": 0.5, "mode": "global"}
    fast = module.posterior_loss(s, columns, precision="fast", **keywords)
    assert_allclose(fast, softsw.posterior_loss(s, columns, **keywords), rtol=1e-5)


def test_a_sure_path_is_no_more_than_sure(module):
    s = np.random.default_rng(0).normal(0, 0.1, (50, 40, 40)).astype(np.float32)
    s += 30 * np.eye(40, dtype=np.float32)
    got = np.asarray(module.log_prob(s, [list(range(40))] * 50, gap=-30, temperature=0.1))
    assert got.max() == 0
    assert got.min() > -0.01
