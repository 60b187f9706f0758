"""With a tiny ESM model of random weights, so that nothing is downloaded."""

import csv
import io
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import softsw
import torch
import transformers
from softsw import _embedding, _program
from softsw.__main__ import main
from softsw._language_model import LanguageModel

LETTERS = "LAGVSERTIDPKQNFYMHWC"
WINDOW = 60
DATA = Path(__file__).parents[1] / "data"
# A search of embedded proteins keeps 10 hits.
pytestmark = pytest.mark.filterwarnings("ignore:.*more hits than were kept")


def save_model(folder, seed, letters=LETTERS + "XBUZO"):
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *letters, "<mask>"]
    (folder / "vocab.txt").write_text("\n".join(tokens))
    transformers.EsmTokenizer(str(folder / "vocab.txt")).save_pretrained(folder)
    config = transformers.EsmConfig(
        vocab_size=len(tokens),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=WINDOW + 4,
        position_embedding_type="rotary",
        initializer_range=0.2,
        token_dropout=True,
        pad_token_id=1,
        mask_token_id=len(tokens) - 1,
    )
    torch.manual_seed(seed)
    transformers.EsmForMaskedLM(config).save_pretrained(folder)
    return folder


def protein(length, seed):
    return "".join(np.random.default_rng(seed).choice(list(LETTERS), length))


PROTEINS = {f"p{nth}": protein(30 + 3 * nth, nth) for nth in range(24)}
# One letter is changed, and three are left out.
RELATIVE = PROTEINS["p7"][:10] + "X" + PROTEINS["p7"][11:25] + PROTEINS["p7"][28:]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("model"), 0)


@pytest.fixture(scope="module")
def database(model):
    return softsw.embed(PROTEINS, model)


@pytest.fixture
def files(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    Path("db.fa").write_text("".join(f">{k} text\n{v}\n" for k, v in PROTEINS.items()))
    Path("q.fa").write_text(f'>00"7\n{RELATIVE.lower()}\n>empty\n')
    assert main(["embed", "db.fa", "--output", "db", "--model", str(model), "--quiet"]) == 0
    return tmp_path


def rows_of(table):
    return list(csv.DictReader(io.StringIO(table), delimiter="\t"))


def assert_same(table, hits):
    rows = rows_of(table)
    assert len(rows) == len(hits) > 0
    for row, hit in zip(rows, hits, strict=True):
        typed = [(name, type(getattr(hit, name))(text)) for name, text in row.items()]
        assert typed == list(hit.columns().items())


def search_command(*arguments):
    line = [sys.executable, "-m", "softsw", "search", *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=False)


def test_vectors_are_the_models_own_in_batches_and_in_windows(model):
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModel.from_pretrained(model)

    def states(letters):
        output = network(**tokenizer(letters, return_tensors="pt"))
        return output.last_hidden_state[0, 1:-1].detach().numpy()

    short, long = protein(9, 0), protein(100, 1)
    got = LanguageModel(model, "cpu", False)([short, "", long, "AJ*"])
    np.testing.assert_allclose(got[0], states(short), atol=1e-5)
    assert got[1].shape == (0, 32)
    np.testing.assert_allclose(got[3], states("AXX"), atol=1e-5)
    first, middle, last = (states(long[start : start + WINDOW]) for start in (0, 30, 40))
    np.testing.assert_allclose(got[2][:30], first[:30], atol=1e-5)
    np.testing.assert_allclose(got[2][90:], last[50:], atol=1e-5)
    blend = (15 * first[45] + 16 * middle[15] + 6 * last[5]) / 37
    np.testing.assert_allclose(got[2][45], blend, atol=1e-5)


def test_a_match_scores_its_cosine_after_whitening(model, database):
    raw = LanguageModel(model, "cpu", False)(list(PROTEINS.values()))
    projected = [(each - each.mean(0)) @ database.whitening.projection for each in raw]
    covariance = np.cov(np.concatenate(projected).T, bias=True)
    np.testing.assert_allclose(covariance, np.eye(31), atol=1e-3)
    a, b = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in projected[:2])
    queries = softsw.embed(PROTEINS["p0"], database=database)
    np.testing.assert_allclose(queries[0] @ database[1].T, 4 * a @ b.T - 0.4, atol=1e-3)


def test_sequences_outside_the_whitenings_sample_keep_their_places(model, monkeypatch):
    monkeypatch.setattr(_embedding, "SAMPLE_LETTERS", 500)
    monkeypatch.setattr(_embedding, "GROUP_LETTERS", 200)
    database = softsw.embed(PROTEINS, model)
    again = softsw.embed(PROTEINS, database=database)
    assert database.lengths.tolist() == [len(letters) for letters in PROTEINS.values()]
    np.testing.assert_allclose(database.vectors[:, :-1], again.vectors[:, :-1], atol=1e-3)


def test_a_tiny_database_has_every_feature(model, database):
    assert softsw.embed("ACD", model).vectors.shape == (3, database.vectors.shape[1])


def test_hits_carry_the_letters(database):
    hits = softsw.search({"mine": RELATIVE}, database)
    best = hits[0]
    assert (len(hits), best.query, best.target, best.cigar) == (10, "mine", "p7", "25M3D23M")
    assert best.query_aligned == RELATIVE[:25] + "---" + RELATIVE[25:]
    assert (best.target_aligned, best.identity) == (PROTEINS["p7"], 47 / 51)
    for hit in hits:
        span = PROTEINS[hit.target][max(hit.target_start - 1, 0) : hit.target_end]
        assert hit.target_aligned.replace("-", "") == span


def test_queries_always_get_the_databases_whitening(model, database):
    wanted = softsw.search(RELATIVE, database)
    assert softsw.search(softsw.embed(RELATIVE, database=database), database) == wanted
    assert softsw.search(softsw.embed(RELATIVE, model), database) == wanted


def test_align_gives_every_pair_in_order(model, database):
    records = softsw.align(database, database, score_only=True)
    assert [(r.query, r.target) for r in records] == [(q, t) for q in PROTEINS for t in PROTEINS]
    few = softsw.embed([PROTEINS["p7"], "W", PROTEINS["p2"]], model)
    records = softsw.align([RELATIVE, "W", PROTEINS["p2"]], few, paired=True, temperature=0, gap=-2)
    assert [(r.query, r.target, r.cigar) for r in records] == [
        (0, 0, "25M3D23M"),
        (1, 1, "1M"),
        (2, 2, "36M"),
    ]
    assert records[2].score == pytest.approx(36 * 3.6, rel=1e-5)


def test_exclude_self_drops_only_that_hit(database):
    with_self = softsw.search(database, database, top=11)
    others = [hit for hit in with_self if hit.query != hit.target]
    assert softsw.search(database, database, exclude_self=True) == others
    assert len(others) == 10 * len(PROTEINS)


def test_two_commands_from_fasta_to_hits(files, database, capfd):
    assert capfd.readouterr() == ("", "")
    assert main(["search", "q.fa", "db", "--output", "hits.tsv", "--gap-open", "-3"]) == 0
    assert "embedding: 100%" in capfd.readouterr().err
    wanted = softsw.search({'00"7': RELATIVE}, database, gap_open=-3)
    assert_same(Path("hits.tsv").read_text(), wanted)
    assert softsw.search("q.fa", "db.npy", gap_open=-3) == wanted


def test_the_command_takes_prefixes(files, database):
    assert main(["embed", "q.fa", "--database", "db", "--output", "q", "--quiet"]) == 0
    assert_same(
        search_command("--top", "3", "q", "db.npy").stdout, softsw.search("q.fa", database, top=3)
    )
    wanted = softsw.search(database, database, exclude_self=True, score_only=True)
    assert_same(search_command("db", "--score-only", "db", "--exclude-self").stdout, wanted)
    assert "named twice" in search_command("q", "db", "--output", "db.letters.txt").stderr
    assert "both be files of embed" in search_command("q", "db.fa").stderr
    Path("db.names.txt").write_text("one\n")
    assert "1 names for 24 sequences" in search_command("q", "db").stderr


def test_the_script_finds_the_files_among_the_flags(files, database, capfd):
    assert (
        main(["search", "--gap", "-2", "--quiet", "q.fa", "--top=2", "--device", "cpu", "db"]) == 0
    )
    assert_same(capfd.readouterr().out, softsw.search("q.fa", database, gap=-2, top=2))


def test_resumes_a_checkpoint_that_holds_the_self_hits(tmp_path, capsys):
    folder = shutil.copytree(DATA / "checkpoint-2-embeddings", tmp_path / "saved")
    sides = [DATA / "embeddings-1" / "database.npy"] * 2
    options = {"exclude_self": True, "top": 2, "rank": "score", "backend": "serial"}
    resumed = softsw.search(*sides, checkpoint=folder, progress=True, **options)
    assert "resuming" in capsys.readouterr().err
    wanted = softsw.search(*sides, **options)
    assert len(wanted) == 8
    assert [(r.query, r.target, r.cigar) for r in resumed] == [
        (r.query, r.target, r.cigar) for r in wanted
    ]


def test_the_command_reads_the_arrays(files, database):
    assert main(["embed", "q.fa", "--database", "db", "--output", "q", "--quiet"]) == 0
    arguments = (
        "search q.npy db.npy --query-lengths q.lengths.npy --target-lengths db.lengths.npy "
        "--query-names q.names.txt --target-names db.names.txt --gap-open -4 --gap-extend -0.4 "
        "--output -"
    )
    done = subprocess.run(
        [_program.find_program(), *arguments.split()], capture_output=True, text=True, check=True
    )
    assert [(row["query"], row["target"], float(row["score"])) for row in rows_of(done.stdout)] == [
        (hit.query, hit.target, hit.score) for hit in softsw.search("q.fa", database)
    ]


def test_the_command_refuses_queries_that_were_not_embedded_for_the_database(files, model):
    assert main(["embed", "q.fa", "--output", "own", "--model", str(model), "--quiet"]) == 0
    for queries, cause in ("own", "has another whitening"), ("db", "not embedded as queries"):
        arguments = (
            f"search {queries}.npy db.npy --query-lengths {queries}.lengths.npy "
            "--target-lengths db.lengths.npy --gap -1"
        )
        done = subprocess.run([_program.find_program(), *arguments.split()], capture_output=True)
        assert (done.returncode, cause.encode() in done.stderr) == (1, True)
    assert "has another whitening" in search_command("own", "db").stderr


def test_opens_a_database_of_format_2():
    folder = DATA / "embeddings-2"
    hits = softsw.search(folder / "queries.npy", folder / "database.npy", top=1)
    assert [(hit.target, hit.cigar) for hit in hits] == [("p2", "30M")]
    assert hits[0].score == pytest.approx(81.04427, rel=1e-5)


MANY = {f"p{nth}": protein(40 + nth % 50, nth) for nth in range(80)}


@pytest.fixture(scope="module")
def known_model(model, tmp_path_factory):
    """It has only the name of the model whose E-values are known."""
    return shutil.copytree(model, tmp_path_factory.mktemp("known") / "esm2_t6_8M")


def test_a_compact_database_scores_as_its_decoded_vectors(model, tmp_path):
    compact, whole = (
        softsw.embed(MANY, model, output=tmp_path / "db"),
        softsw.embed(MANY, model, whole=True),
    )
    assert np.load(tmp_path / "db.npy").nbytes == 8 * len(whole.vectors)
    assert np.linalg.norm(compact.vectors - whole.vectors) < 0.2 * np.linalg.norm(whole.vectors)
    np.testing.assert_array_equal(np.concatenate(list(compact)), compact.vectors)
    queries = softsw.embed(
        {"q": MANY["p7"][3:], "none": ""}, database=compact, output=tmp_path / "q"
    )
    hits = softsw.search(queries, compact)
    assert (hits[0].target, hits[0].cigar) == ("p7", "44M")
    keywords = {"gap_open": -4, "gap_extend": -0.4, "preset": "dedal"}
    for hit in hits:
        matrix = queries[0] @ compact[int(hit.target[1:])].T
        assert hit.score == pytest.approx(softsw.score(matrix, **keywords), rel=1e-5)
    assert_same(search_command(tmp_path / "q", tmp_path / "db").stdout, hits)
    assert softsw.search(compact, compact, top=1)[5].target == "p5"
    assert softsw.align(queries, compact)[7].cigar == "44M"

    lengths = [
        f"--{side}-lengths={tmp_path / each}.lengths.npy"
        for side, each in [("query", "q"), ("target", "db")]
    ]
    assert (
        "is compact"
        in search_command(tmp_path / "q.npy", tmp_path / "db.npy", "--gap=-1", *lengths).stderr
    )
    softsw.embed(MANY, model, output=tmp_path / "db", whole=True)
    assert not (tmp_path / "db.codebooks.npy").exists()


@pytest.mark.parametrize("whole", [False, True])
def test_an_interrupted_run_resumes(model, tmp_path, monkeypatch, whole):
    monkeypatch.setattr(_embedding, "SAMPLE_LETTERS", 1000)
    monkeypatch.setattr(_embedding, "GROUP_LETTERS", 500)
    expected, seen = softsw.embed(MANY, model, whole=whole), []

    def embed(sequences, most):
        def counting(network, group):
            seen.extend(group)
            if len(seen) > most:
                raise KeyboardInterrupt
            return embedding(network, group)

        seen.clear()
        monkeypatch.setattr(LanguageModel, "__call__", counting)
        return softsw.embed(sequences, model, output=tmp_path / "db", whole=whole)

    embedding = LanguageModel.__call__
    for sequences in list(MANY.values())[::-1], MANY:
        with pytest.raises(KeyboardInterrupt):
            embed(sequences, 70)
        assert [path.name for path in tmp_path.iterdir()] == ["db.partial"]
    with (tmp_path / "db.partial" / "draft.npy").open("ab") as file:
        file.write(b"half a group")
    resumed = embed(MANY, 35)
    assert np.isclose(resumed.vectors, expected.vectors, atol=1e-3).all(1).mean() > 0.99
    assert not (tmp_path / "db.partial").exists()


def test_the_known_model_has_evalues_and_every_format(known_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    database, letters = softsw.embed(MANY, known_model, output="db"), MANY["p47"][2:]
    queries = softsw.embed({"q": letters}, database=database, output="q")
    hits = softsw.search(queries, database)
    assert hits[0].target == "p47"
    assert [hit.evalue for hit in hits] == sorted(hit.evalue for hit in hits)
    assert hits[0].evalue < 1e-6 < hits[1].evalue <= hits[-1].evalue <= 10
    assert hits[0].evalue == pytest.approx(80 * 85 * 87 / 2 ** hits[0].bits, rel=0.05)
    assert_same(search_command("q", "db").stdout, hits)
    assert softsw.search(queries, database, top=2) == hits[:2]
    assert softsw.search(queries, database, rank="score")[0].evalue is None

    def strong(form):
        return search_command("q", "db", "--evalue=1e-6", "--format", form).stdout

    assert strong("blast6").startswith("q\tp47\t100.000\t85\t0\t0\t1\t85\t3\t87\t")
    assert strong("paf").startswith("q\t85\t0\t85\t+\tp47\t87\t2\t87\t85\t85\t")
    assert strong("a3m").splitlines()[1::2] == [letters, letters]
    assert softsw.search_a3m(queries, database, evalue=1e-6) == strong("a3m")
    with pytest.raises(ValueError, match="only for the default scoring"):
        softsw.search(queries, database, evalue=1, gap=-3)


def test_opens_a_database_of_format_1():
    folder = DATA / "embeddings-1"
    hits = softsw.search(folder / "queries.npy", folder / "database.npy")
    assert [hit.target for hit in hits] == ["p2", "p3", "p0", "p1"]
    assert (hits[0].score, hits[0].target_aligned) == (pytest.approx(51.53334), "EGEIMDARQMFCVHA")


def test_queries_never_replace_their_database(files):
    before = Path("db.npy").read_bytes()
    for database in "db", "db.npy", softsw._embedded.load("db", "database"):
        with pytest.raises(ValueError, match="which is an input"):
            softsw.embed(RELATIVE, database=database, output=files / "db")
    assert Path("db.npy").read_bytes() == before


def test_replaced_files_stay_private(files, model):
    Path("hits.tsv").touch(0o600)
    Path("db.letters.txt").chmod(0o600)
    assert main(["embed", "db.fa", "--output", "db", "--model", str(model), "--quiet"]) == 0
    assert main(["search", "q.fa", "db", "--output", "hits.tsv", "--quiet"]) == 0
    assert {Path(name).stat().st_mode & 0o777 for name in ("hits.tsv", "db.letters.txt")} == {0o600}


def test_a_result_outlives_its_files(model, database, tmp_path):
    first = softsw.embed(PROTEINS, model, output=tmp_path / "db")
    softsw.embed(dict(reversed(PROTEINS.items())), model, output=tmp_path / "db")
    assert softsw.search(RELATIVE, first) == softsw.search(RELATIVE, database)


def test_a_failed_run_leaves_the_old_files(files, model, monkeypatch, capfd):
    Path("hits.tsv").write_text("old")
    before = {path: path.read_bytes() for path in files.iterdir()}
    assert main(["search", "q.fa", "db", "--output", "hits.tsv", "--top", "0", "--quiet"]) == 2
    assert main(["search", "q.fa", "db", "--output", "q.fa"]) == 1
    assert main(["embed", "q.fa", "--database", "db", "--output", "db"]) == 1
    assert capfd.readouterr().err.count("which is an input") == 2

    def full_disk(*_, **__):
        raise OSError("No space left on device")

    monkeypatch.setattr(np, "savez", full_disk)
    assert main(["embed", "q.fa", "--output", "db", "--model", str(model), "--quiet"]) == 1
    assert capfd.readouterr().err == "softsw: No space left on device\n"
    assert {path: path.read_bytes() for path in files.iterdir()} == before


def test_a_model_may_move_but_not_change(model, database, tmp_path):
    moved = shutil.copytree(model, tmp_path / "moved")
    queries = softsw.embed(RELATIVE, moved, database=database)
    assert softsw.search(queries, database)[0].target == "p7"
    with pytest.raises(ValueError, match="must have the weights"):
        softsw.embed(RELATIVE, save_model(moved, 1), database=database)


def test_refusals(files, model, database):
    (files / "other").mkdir()
    for call, message in [
        (lambda: softsw.embed("ACD", files / "other"), "model is .*other', which did not load"),
        (lambda: softsw.embed("ACD", save_model(files / "other", 0, "ACGT")), "protein encoder"),
        (lambda: softsw.embed("ACD", model, device="abacus"), "device is 'abacus'"),
        (lambda: softsw.embed("ACD", model, output="no/db"), "output is 'no/db'"),
        (lambda: softsw.embed("ACD", database="lost"), "database is 'lost'"),
        (lambda: softsw.embed(["", "-"], model), "no letters"),
        (lambda: softsw.search(database, "ACD"), "targets must be too"),
        (lambda: softsw.search(database, database, evalue=1), "only for a model with esm2_t6_8M"),
        (lambda: softsw.search("ACD", database, exclude_self=True), "must be the same"),
        (lambda: softsw.align("ACD", database, paired=True), "queries has 1 and targets has 24"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    Path("db.names.txt").write_text("one\n")
    with pytest.raises(ValueError, match="1 names for 24 sequences"):
        softsw.search("q.fa", "db.npy")
    with pytest.raises(ValueError, match="DNA or RNA"):
        softsw.embed("ACGT" * 10, model)


def test_transformers_is_optional(python, model, monkeypatch):
    program = "import softsw.__main__, sys; print({'torch', 'transformers'} & set(sys.modules))"
    assert python("-c", program) == "set()\n"
    assert "--output PREFIX" in python("-m", "softsw", "embed", "--help")
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ImportError, match=r"needs transformers.*\[embed\]"):
        softsw.embed("ACD", model)
