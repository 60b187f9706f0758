"""The sources, batch axes and masks, which NumPy, PyTorch and JAX must read alike."""

import numpy as np
import pytest
import softsw
from numpy.testing import assert_allclose, assert_array_equal

GAPS = {"gap_open": -2.0, "gap_extend": -0.5}


def sources(kind):
    """All pairs of 2 queries of 4 and 3 targets of 5, and the matrices that they stand for."""
    rng = np.random.default_rng(3)
    if kind == "embeddings":
        a, b = rng.normal(size=(2, 1, 4, 3)), rng.normal(size=(3, 5, 3))
        return softsw.Embeddings(a, b), a @ b.swapaxes(1, 2)
    a, b = rng.integers(0, 4, (2, 1, 4)), rng.integers(0, 4, (3, 5))
    table = rng.normal(size=(4, 6) if kind == "wide table" else (4, 4))
    matrices = table[a[..., None], b[:, None]]
    return matrices if kind == "matrices" else softsw.Sequences(a, b, table), matrices


@pytest.mark.parametrize("kind", ["matrices", "embeddings", "sequences", "wide table"])
def test_a_source_with_two_batch_axes_gives_what_its_matrices_do(module, kind, lengths):
    source, matrices = sources(kind)
    counts = np.stack([lengths, lengths[::-1]])
    flat = matrices.reshape(6, 4, 5), counts.reshape(6, 2)
    assert_allclose(module.score(source, counts, **GAPS), softsw.score(*flat, **GAPS).reshape(2, 3))
    expected = softsw.posterior(*flat, **GAPS).reshape(2, 3, 4, 5)
    assert_allclose(module.posterior(source, counts, **GAPS), expected, atol=1e-14)
    draws = {"decoder": "sample", "seed": 0, "samples": 2, **GAPS}
    got, expected = module.decode(source, counts, **draws), softsw.decode(*flat, **draws)
    assert [(*each[:4], each.cigar) for each in got] == [
        (*each[:4], each.cigar) for each in expected
    ]
    got, expected = module.hits(source, counts, **GAPS), softsw.hits(*flat, **GAPS)
    assert [each[:5] for each in got] == [each[:5] for each in expected]


@pytest.mark.parametrize("kind", ["matrices", "embeddings", "sequences"])
def test_a_mask_leaves_positions_out(module, kind):
    source, matrices = sources(kind)
    rows = np.array([[[0, 1, 1, 1]], [[1, 0, 1, 0]]])
    columns = np.array([[1, 1, 1, 0, 0], [0, 1, 1, 1, 0], [1, 0, 0, 1, 1]], bool)
    gap = -np.arange(1.0, 6.0)
    solution = module.solve(source, mask=(rows, columns), gap=gap)
    score = module.score(source, mask=(rows, columns), gap=gap)
    for i, j in np.ndindex(2, 3):
        kept, expected = np.ix_(rows[i, 0] > 0, columns[j]), np.zeros((4, 5))
        expected[kept] = softsw.posterior(matrices[i, j][kept], gap=gap[columns[j]])
        assert_allclose(solution.posterior[i, j], expected, atol=1e-14)
        assert_allclose(score[i, j], softsw.score(matrices[i, j][kept], gap=gap[columns[j]]))


def test_a_tokenizers_mask_is_the_lengths_and_decodes_in_place(module, scores, lengths):
    mask = np.arange(4) < lengths[:, :1], np.arange(5) < lengths[:, 1:]
    assert_array_equal(module.score(scores, mask=mask), softsw.score(scores, lengths))
    inner = np.array([0, 1, 1, 1]), np.array([0, 0, 1, 1, 0])
    got, expected = module.decode(scores, mask=inner), softsw.decode(scores[:, 1:, 2:4])
    for found, wanted in zip(got, expected, strict=True):
        assert_array_equal(found.pairs, wanted.pairs + np.array([1, 2]))
    assert_allclose(
        module.log_prob(scores, got, mask=inner), softsw.log_prob(scores[:, 1:, 2:4], expected)
    )
    with pytest.raises(softsw.Error, match=r"mask\[0\] leaves out positions inside"):
        module.decode(scores, mask=([1, 0, 1, 1], None))


def test_padding_may_hold_anything(module, lengths):
    rng = np.random.default_rng(0)
    a, b, table = rng.normal(size=(3, 4, 2)), rng.normal(size=(3, 5, 2)), rng.normal(size=(2, 2))
    rows, columns = np.arange(4) < lengths[:, :1], np.arange(5) < lengths[:, 1:]
    for clean, dirty in (
        (
            softsw.Embeddings(a, b),
            softsw.Embeddings(
                np.where(rows[..., None], a, np.nan), np.where(columns[..., None], b, np.nan)
            ),
        ),
        (
            softsw.Sequences(1 * rows, 1 * columns, table),
            softsw.Sequences(np.where(rows, 1, -100), np.where(columns, 1, 257), table),
        ),
    ):
        assert_allclose(module.score(dirty, lengths), softsw.score(clean, lengths))
        assert_allclose(module.posterior(dirty, lengths), softsw.posterior(clean, lengths))


def test_solve_gives_the_score_the_posterior_and_the_entropy(module, scores, lengths):
    solution = module.solve(scores, lengths, **GAPS)
    assert_array_equal(solution.score, softsw.score(scores, lengths, **GAPS))
    assert_array_equal(solution.posterior, softsw.posterior(scores, lengths, **GAPS))
    up, down = (softsw.score(scores, lengths, temperature=1 + h, **GAPS) for h in (1e-5, -1e-5))
    assert_allclose(solution.entropy, (up - down) / 2e-5, atol=1e-8)
    assert_allclose(module.solve(np.zeros((3, 3))).entropy, np.log(72))


@pytest.mark.parametrize("shape", [(3,), (3, 1, 1)])
def test_each_pair_may_have_its_own_temperature(module, scores, shape):
    temperatures = np.array([0.5, 0, 2])
    expected = [softsw.score(s, temperature=t) for s, t in zip(scores, temperatures, strict=True)]
    assert_array_equal(module.score(scores, temperature=temperatures.reshape(shape)), expected)
    by_pair = module.decode(
        scores, decoder="sample", seed=0, temperature=temperatures.reshape(shape)
    )
    assert by_pair[2] == softsw.decode(scores, decoder="sample", seed=0, temperature=2)[2]


def test_refuses_a_gap_that_could_go_by_pair_or_by_position(module, scores):
    cube, gap = scores[:, :3, :3], -np.arange(3.0)
    for unclear in gap, gap[:, None], gap[:, None] + gap:
        with pytest.raises(softsw.Error, match=r"by pair or by position.*\(3, 1, 1\)"):
            module.score(cube, gap=unclear)
    assert_array_equal(module.score(cube, gap=gap[None]), softsw.score(cube, gap=gap[None, None]))
    assert_array_equal(module.score(cube[:2], gap=gap), softsw.score(cube, gap=gap[None])[:2])
    expected = [softsw.score(s, gap=each) for s, each in zip(cube, gap, strict=True)]
    assert_array_equal(module.score(cube, gap=gap[:, None, None]), expected)


@pytest.mark.filterwarnings("error::UserWarning")
def test_warns_of_positive_gaps(module, scores):
    for penalty in 1, np.ones(5):
        with pytest.warns(UserWarning, match="gap_extend is positive") as caught:
            module.score(scores, gap_open=-2.0, gap_extend=penalty)
        assert caught[0].filename == __file__
    module.score(scores, gap=np.array([1.0, -1, -1, -1, -1]))


def test_refuses_an_additive_mask(module, scores):
    for additive in [0, 0, 0, -np.inf], [0.0] * 4, [0, 0, 0, -10000]:
        with pytest.raises(softsw.Error, match=r"mask\[0\].*additive"):
            module.score(scores, mask=(np.array(additive), None))
    got = module.score(scores, mask=(np.array([1.0, 1, 1, 0]), None))
    assert_array_equal(got, softsw.score(scores[:, :3]))


def test_samples_differ_from_call_to_call_unless_they_have_a_seed(module):
    def draws(**seed):
        flat = np.zeros((20, 20))
        return {module.decode(flat, decoder="sample", **seed)[0].cigar for _ in range(10)}

    assert len(draws()) > 1 == len(draws(seed=0))


def test_an_accurate_path_stays_where_it_is_probable(module):
    s = np.full((30, 30), -2.0)
    s[range(10, 20), range(10, 20)] = 4
    [path] = module.decode(s, gap=-3, preset="dedal", decoder="accurate")
    [sprawling] = module.decode(s, gap=-3, preset="dedal", decoder="accurate", span_cost=0)
    assert (path.row_begin, path.cigar) == (10, "10M") != (sprawling.row_begin, sprawling.cigar)


def test_a_large_result_is_not_reused_while_a_view_of_it_lives(module):
    scores = np.zeros((16, 256, 256), np.float32)
    row = module.posterior(scores, gap=-1)[-1, 0]
    expected = np.asarray(row).copy()
    for gap in -2, -3, -4:
        short = np.asarray(module.posterior(scores, [[9, 9]] * 16, gap=gap))
        assert not short[:, 9:].any() and not short[:, :, 9:].any()
        module.posterior(scores, gap=gap)
    assert_array_equal(row, expected)


def test_keep_negative_is_negative_and_near_its_argument(module):
    got = np.asarray(module.keep_negative(np.array([-1000.0, -5, 0, 30])))
    assert_allclose(got, [-1000, -5.0067153, -np.log(2), -np.exp(-30)], rtol=1e-7)


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"scores": np.zeros(3)}, r"scores has the shape \(3,\), but must be \(..., n, m\)"),
        ({"gap": np.zeros(3)}, r"gap has the shape \(3,\).*each pair has the shape \(3, 1, 1\)"),
        ({"temperature": np.ones(5)}, r"temperature has the shape \(5,\).*of the shape \(3,\)"),
        ({"mask": np.ones((3, 4, 5))}, r"mask is a ndarray, but must be a tuple.*\(3, 4\)"),
        (
            {"mask": (None, np.ones((3, 4)))},
            r"mask\[1\] has the shape \(3, 4\), but must be \(3, 5\)",
        ),
        ({"scores": softsw.Embeddings(np.ones((4, 2)), np.ones((4, 3)))}, r"\(4, 2\) and \(4, 3\)"),
        ({"scores": softsw.Embeddings(np.ones((2, 1, 1)), np.ones((3, 1, 1)))}, "all pairs"),
        ({"scores": softsw.Sequences([0.5], [0], np.eye(2))}, "queries is .*float.*integer codes"),
        ({"scores": softsw.Sequences([0], [0, 2], np.eye(2))}, "targets has the code 2.*0 to 1"),
        ({"scores": softsw.Sequences([0], [0], np.ones(2))}, r"table has the shape \(2,\)"),
    ],
)
def test_a_refusal_names_the_argument_what_came_and_what_is_wanted(module, scores, keywords, cause):
    with pytest.raises(softsw.Error, match=cause):
        module.score(**{"scores": scores, **keywords})
