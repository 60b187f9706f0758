import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from threading import Thread

import numpy as np
import pytest
import softsw
from matplotlib.figure import Figure


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({}, 72),
        ({"preset": "smurf"}, 11),
        ({"preset": "dedal"}, 19),
        ({"mode": "global"}, 63),
        ({"turns": "none", "preset": "orihime"}, 43),
        ({"end": "match", "min_matches": 2}, 11),
        ({"mode": "global", "band": 0}, 1),
        ({"mode": "global", "band": None, "free_ends": []}, 63),
    ],
)
def test_counts_the_alignments_of_each_model(options, count):
    assert np.exp(softsw.score(np.zeros((3, 3)), **options)) == pytest.approx(count)


def test_the_posterior_is_the_scores_derivative(scores, lengths):
    keywords = {"gap_open": -np.arange(5.0), "gap_extend": -0.5, "temperature": 0.7}
    step = 1e-6 * np.flip(scores)
    up, down = (softsw.score(scores + each, lengths, **keywords) for each in (step, -step))
    posterior = softsw.posterior(scores, lengths, **keywords)
    np.testing.assert_allclose((posterior * step).sum((1, 2)), (up - down) / 2, atol=1e-13)
    assert not posterior[1, 2:].any()


def test_any_layout_and_type_gives_the_same(scores):
    whole = np.round(3 * scores).astype(np.float32)
    expected = softsw.posterior(whole, gap=-1)
    unaligned = np.frombuffer(b"x" + whole.tobytes(), np.float32, offset=1).reshape(whole.shape)
    for same in (
        np.asfortranarray(whole),
        whole[:, ::-1].copy()[:, ::-1],
        whole.repeat(2, 2)[..., ::2],
        unaligned,
        whole.astype(">f4"),
        whole.astype(np.int8),
        whole.astype(np.float16),
    ):
        result = softsw.posterior(same, gap=-1)
        assert result.dtype == np.float32
        np.testing.assert_array_equal(result, expected)
    assert softsw.score(scores).dtype == np.float64
    assert softsw.score(np.zeros((0, 3, 3))).shape == (0,)
    assert softsw.score(np.zeros((2, 0, 3))).tolist() == [-np.inf] * 2


@pytest.mark.parametrize("function", [softsw.score, softsw.posterior])
def test_arguments_that_were_read_before_give_what_fresh_ones_do(function):
    random = np.random.default_rng(0)
    choices = [{}, {"gap": -1}, {"gap": -2.0, "mode": "global"}, {"gap": -1, "temperature": 0}]
    for shape in (3, 4), (2, 5, 3), (1, 4, 4):
        for dtype in np.float32, np.float64:
            for keywords in choices:
                scores = random.normal(size=shape).astype(dtype)
                np.testing.assert_array_equal(
                    function(scores, **keywords), function(scores, None, **keywords), strict=True
                )
    for _ in range(2):
        with pytest.warns(UserWarning, match="positive"):
            function(scores, gap=1)


def test_borrows_through_dlpack_without_a_copy():
    class Foreign:
        array = np.zeros((4, 500, 1000), np.float32)[:, :, ::2]
        __dlpack__ = array.__dlpack__
        __dlpack_device__ = array.__dlpack_device__

    tracemalloc.start()
    softsw.score(Foreign(), gap=-5)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < Foreign.array.nbytes / 10


def test_decodes():
    scores = np.full((3, 4), -9.0)
    scores[0, 1], scores[1, 3] = 4, 5
    assert softsw.decode(scores, gap=-1) == [softsw.Alignment(0, 2, 1, 4, 8.0, "1M1D1M")]
    assert softsw.decode(scores, gap=-1, decoder="accurate", span_cost=0.1)[0].cigar == "1M1D1M"
    draws = [
        softsw.decode(scores / 9, decoder="sample", samples=20, seed=seed) for seed in (1, 1, 2)
    ]
    assert draws[0] == draws[1] != draws[2]


@pytest.mark.parametrize("ends", ["target-start,target-end", ["target-end", "target-start"]])
def test_free_ends_spell_out_a_mode(scores, ends):
    fit = softsw.score(scores, gap=-1, mode="fit")
    np.testing.assert_array_equal(softsw.score(scores, gap=-1, mode="global", free_ends=ends), fit)
    assert (softsw.score(scores, gap=-1, mode="global") < fit).all()


def test_the_fast_precision_is_the_default_and_near_the_exact():
    scores = np.random.default_rng(0).normal(-0.5, 1, (2, 90, 150)).astype(np.float32)
    exact, fast = (softsw.posterior(scores, gap=-1, precision=each) for each in ("exact", "fast"))
    assert 0 < np.abs(fast - exact).max() < 2e-5
    assert np.array_equal(softsw.posterior(scores, gap=-1), fast)


def test_finds_each_copy_as_a_hit():
    scores = np.full((2, 6, 40), -9.0)
    for pair, column, score in (0, 3, 5), (0, 20, 6), (1, 11, 4):
        scores[pair, np.arange(6), column + np.arange(6)] = score
    found = softsw.hits(scores, gap=-9)
    assert [(hit.pair, hit.column_begin, hit.score, hit.cigar) for hit in found] == [
        (0, 20, 36, "6M"),
        (0, 3, 30, "6M"),
        (1, 11, 24, "6M"),
    ]
    assert all(0.9 < hit.confidence <= 1 for hit in found)
    assert len(softsw.hits(scores, gap=-9, most=1)) == 2
    assert len(softsw.hits(scores, gap=-9, least_score=31)) == 2


@pytest.mark.parametrize(
    ("keywords", "kind", "cause"),
    [
        ({"temperature": -1}, softsw.Error, "temperature"),
        ({"temperature": [1, 2]}, softsw.Error, "temperature has the shape"),
        ({"gap": np.nan}, softsw.Error, "gap score"),
        ({"gap": np.zeros(7)}, softsw.Error, "does not broadcast"),
        ({"gap": 1j}, TypeError, "complex"),
        ({"gap_open": -1}, TypeError, "gap_extend"),
        ({"lengths": [[9, 9]] * 3}, softsw.Error, "pair 0 has lengths 9 x 9"),
        ({"lengths": [[1.5, 1]] * 3}, ValueError, "integers of the shape"),
        ({"mode": "glocal"}, softsw.Error, "local, global, fit, overlap"),
        ({"preset": "blast"}, softsw.Error, "smurf"),
        ({"temp": 1}, TypeError, "no option 'temp'"),
        ({"memory_limit": 1}, softsw.Error, "would do"),
        ({"precision": "half"}, softsw.Error, "exact, fast"),
        ({"band": -1}, softsw.Error, "band"),
        ({"free_ends": ["query-start"]}, softsw.Error, "local"),
    ],
)
def test_refuses_with_the_cause(scores, keywords, kind, cause):
    with pytest.raises(kind, match=cause):
        softsw.score(scores, **keywords)


def test_an_alignment_gives_its_pairs_its_strings_and_a_plot():
    alignment = softsw.Alignment(1, 5, 2, 7, 0.0, "1M2D2M1I")
    assert alignment.pairs.tolist() == [[1, 2], [2, 5], [3, 6]]
    assert softsw.Alignment(0, 0, 0, 0, 0.0, "").pairs.shape == (0, 2)
    assert alignment.gapped("xABCDx", "xxAuvBC") == ("A--BCD", "AuvBC-")
    with pytest.raises(softsw.Error, match="target has 3 letters, but the alignment needs 7"):
        alignment.gapped("xABCDx", "xxA")
    axes = alignment.plot(np.eye(6, 7), Figure().subplots())
    assert axes.lines[0].get_xydata().tolist() == [[2, 1], [5, 2], [6, 3]]
    np.testing.assert_array_equal(axes.images[0].get_array(), np.eye(6, 7))


@pytest.mark.parametrize("kind", ["embeddings", "sequences"])
def test_all_pairs_of_two_sets_are_not_copied(kind):
    vectors = np.ones((30, 100, 16), np.float32)
    codes = np.zeros((30, 100), int)
    source = (
        softsw.Embeddings(vectors[:, None], vectors)
        if kind == "embeddings"
        else softsw.Sequences(codes[:, None], codes, np.eye(4))
    )
    tracemalloc.start()
    assert softsw.score(source, gap=-1).shape == (30, 30)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < vectors.nbytes


@pytest.mark.parametrize(("most_pairs", "calls"), [(None, 1), (100, 4)])
def test_all_against_all_is_one_call_with_the_bits_of_each_pair(monkeypatch, most_pairs, calls):
    rng = np.random.default_rng(0)
    table = rng.normal(-1, 1, (4, 4)).astype(np.float32)
    queries, targets = rng.integers(0, 4, (17, 1, 30)), rng.integers(0, 4, (20, 40))
    lengths = np.stack(np.broadcast_arrays(np.arange(13, 30)[:, None], np.arange(20, 40)), -1)
    lengths[3, 5] = 7, 0
    gaps = rng.uniform(-3, -2, (17, 20, 1, 1)).astype(np.float32)
    made, evaluate = [], softsw._core.evaluate
    monkeypatch.setattr(softsw._core, "evaluate", lambda *given: made.append(evaluate(*given)))
    if most_pairs:
        monkeypatch.setattr(softsw._problem, "MOST_PAIRS", most_pairs)
    for gap in -2, gaps:
        exact = {"gap": gap, "precision": "exact"}
        expected = softsw.score(table[queries[..., None], targets[:, None]], lengths, **exact)
        made.clear()
        scores = softsw.score(softsw.Sequences(queries, targets, table), lengths, **exact)
        np.testing.assert_array_equal(scores, expected)
        assert len(made) == calls


def test_refuses_an_array_on_a_gpu():
    class OnGpu:
        __dlpack__ = None

        def __dlpack_device__(self):
            return 2, 0

    with pytest.raises(softsw.Error, match="on a GPU"):
        softsw.score(OnGpu())


def test_serves_many_threads_and_shapes():
    batches = [np.random.default_rng(n).normal(size=(n % 5 + 1, n, 40 - n)) for n in range(1, 40)]
    expected = [softsw.posterior(each) for each in batches]
    with ThreadPoolExecutor(6) as pool:
        for got, wanted in zip(pool.map(softsw.posterior, batches * 5), expected * 5, strict=True):
            np.testing.assert_array_equal(got, wanted)


def test_other_threads_run_during_a_call():
    # With the GIL held, nothing could see the output half written.
    scores = np.broadcast_to(np.float32(-3), (256, 1000, 1000))
    result, one = np.zeros((256, 1, 1), np.float32), np.ones((1, 1, 1), np.float32)
    arrays = {"scores": scores, "gap_open": -3 * one, "temperature": one, "score": result}
    call = Thread(target=softsw._core.evaluate, args=(arrays, "memory_limit=2000000,", 0))
    call.start()
    seen = set()
    while call.is_alive():
        seen.add(tuple(result[[0, -1], 0, 0] != 0))
    assert (True, False) in seen


def test_the_options_type_lists_every_option():
    assert set(softsw.Options.__annotations__) == set(softsw._core.option_names)


def test_opens_an_alignment_that_the_first_release_pickled():
    saved = b"csoftsw._numpy\nAlignment\n(I0\nI2\nI1\nI3\nF4.0\nV2M\ntR."
    assert pickle.loads(saved) == softsw.Alignment(0, 2, 1, 3, 4.0, "2M")


@pytest.mark.parametrize("is_query_shared", [True, False])
def test_one_sequence_against_many_has_the_bits_of_the_tiles(is_query_shared):
    rng = np.random.default_rng(0)
    table = (rng.normal(-1, 1, (20, 20)) + 3 * np.eye(20)).astype(np.float32)
    one, many = rng.integers(0, 20, 150), rng.integers(0, 20, (40, 150))
    many[7] = one
    source = softsw.Sequences(*((one, many) if is_query_shared else (many, one)), table)
    lengths = np.stack(
        [np.full(40, 150), rng.integers(100, 151, 40)][:: 1 if is_query_shared else -1], 1
    )
    exact = {"gap": -4, "precision": "exact"}
    scores = softsw.score(source, lengths, **exact)
    np.testing.assert_array_equal(scores, softsw.score(source, lengths, schedule="tiled", **exact))
    assert scores.argmax() == 7


def test_batches_of_varying_shapes_seldom_need_a_new_plan():
    rng = np.random.default_rng(0)
    before = softsw._core.plans_made()
    for shape in zip(rng.integers(1, 9, 400), *rng.integers(20, 120, (2, 400)), strict=True):
        softsw.posterior(np.zeros(shape, "f4"), gap=-1, min_matches=0)
    assert 1 <= softsw._core.plans_made() - before <= 10
