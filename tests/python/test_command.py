import csv
import functools
import gzip
import io
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas
import pytest
import softsw
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from softsw import _command, _program
from softsw.__main__ import SWITCHES

DATA = Path(__file__).parents[2] / "docs" / "data"
QUERY, TARGET = "WWWWCCCC", "WWWWAACCCC"
HARD = {"matrix": "BLOSUM62", "gap_open": -11, "gap_extend": -1, "temperature": 0}


def command(*arguments):
    program = [_program.find_program(), *arguments]
    return subprocess.run(program, capture_output=True, text=True, check=True).stdout


def assert_same(records, table):
    rows = list(csv.DictReader(io.StringIO(table), delimiter="\t"))
    assert len(records) == len(rows) > 0
    for record, row in zip(records, rows, strict=True):
        assert list(record.columns()) == list(row)
        assert record.columns() == {k: type(getattr(record, k))(v) for k, v in row.items()}


@pytest.fixture
def database(tmp_path):
    rng = np.random.default_rng(0)
    decoys = ["".join(rng.choice(list("ACDEFGHIKLMNPQRSTVWY"), 120)) for _ in range(30)]
    text = "".join(f">decoy{nth}\n{letters}\n" for nth, letters in enumerate(decoys))
    path = tmp_path / "database.fa.gz"
    path.write_bytes(gzip.compress((text + (DATA / "myoglobin.fa").read_text()).encode()))
    return path


def test_aligns_two_strings():
    [record] = softsw.align(QUERY, TARGET, **HARD)
    assert (record.score, record.cigar) == (4 * 11 + 4 * 9 - 12, "4M2D4M")
    assert (record.query_start, record.query_end, record.target_end) == (1, 8, 10)
    assert record.evalue is None
    assert pickle.loads(pickle.dumps(record)) == record


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, []),
        ({"score_only": True, "band": None, "paired": False}, ["--score-only"]),
        ({"memory_limit": "4M", "threads": 1}, ["--memory-limit", "4M", "--threads", "1"]),
        ({"hits": 2, "gap_open": np.float32(-9)}, ["--hits", "2", "--gap-open", "-9"]),
        (
            {"mode": "global", "free_ends": ["query-start", "target-end"]},
            ["--mode", "global", "--free-ends", "query-start,target-end"],
        ),
    ],
)
def test_align_has_the_commands_defaults_and_columns(options, flags):
    files = DATA / "hemoglobin.fa", DATA / "myoglobin.fa"
    assert_same(softsw.align(*files, **options), command("align", *files, *flags))


@pytest.mark.filterwarnings("ignore:1 query has more hits")
@pytest.mark.parametrize(
    "options", [{}, {"top": 3}, {"evalue": 0.01}, {"rank": "score"}, {"mode": "local"}]
)
def test_search_has_the_commands_defaults_and_columns(database, options):
    queries = DATA / "hemoglobin.fa"
    flags = [f"--{name}={value}" for name, value in options.items()]
    hits = softsw.search(str(queries), str(database), **options)
    assert_same(hits, command("search", queries, database, *flags))
    assert hits[0].target == "MYG_HORSE"


@pytest.mark.parametrize(
    ("name", "options", "left_out"),
    [
        ("align", _command.AlignOptions, "format plot"),
        (
            "search",
            _command.SearchOptions,
            "format output quiet round_cells query_lengths target_lengths query_names target_names",
        ),
    ],
)
def test_every_flag_is_an_option(name, options, left_out):
    flags = re.findall(r"^  --([a-z-]+)", command(name, "--help"), re.MULTILINE)
    names = {flag.replace("-", "_") for flag in flags}
    assert names - {"verbose", *left_out.split()} == options.__optional_keys__


def test_names_are_the_callers_own():
    queries = {'a "b"\tc\n>d': QUERY, "007": "wwww cccc\n", 5: "WW-WWCCCC*"}
    records = softsw.align(queries, (letters for letters in [TARGET, ""]), **HARD)
    assert [(r.query, r.target) for r in records] == [(q, t) for q in queries for t in (0, 1)]
    assert [r.cigar for r in records] == ["4M2D4M", "*"] * 3
    records = softsw.align([("x", QUERY), ("x", TARGET)], [TARGET] * 2, paired=True, **HARD)
    assert [(r.query, r.cigar) for r in records] == [("x", "4M2D4M"), ("x", "10M")]


def test_names_in_files_stay_text():
    names = ["007", "nan", '"a"b', "é", "=1+1", "#a", "'#a", "'a", '="a"']
    text = "".join(f">{name} more\n{QUERY}\n" for name in names)
    assert [r.query for r in softsw.align(text, TARGET)] == names


def test_takes_biopythons_sequences_and_refuses_what_would_be_misread():
    record = SeqRecord(Seq(QUERY), id="mine")
    for given, name in (record.seq, 0), (record, "mine"), ([record], "mine"), ({"k": record}, "k"):
        assert [(r.query, r.cigar) for r in softsw.align(given, TARGET, **HARD)] == [
            (name, "4M2D4M")
        ]
    table = pandas.DataFrame({"name": ["a"], "seq": [QUERY]})
    assert softsw.align(table["seq"], TARGET, **HARD)[0].cigar == "4M2D4M"
    with pytest.raises(TypeError, match="queries is a table"):
        softsw.align(table, TARGET)
    with pytest.raises(ValueError, match="single letters"):
        softsw.align(list(QUERY), TARGET)


def test_a_search_of_a_list_against_itself():
    sequences = [QUERY, "HHHHHMMMM", TARGET, "HHHHMMMM"]
    with pytest.warns(UserWarning, match="more hits than were kept. A greater top"):
        hits = softsw.search(sequences, list(sequences), exclude_self=True, top=1)
    assert [(hit.query, hit.target) for hit in hits] == [(0, 2), (1, 3), (2, 0), (3, 1)]


def test_strands_and_a_saved_posterior(tmp_path):
    path = tmp_path / "p.npy"
    [record] = softsw.align("TTGCAGGTCATCGA", "AATCGATGACCTGCAACC", strand="both", posterior=path)
    assert (record.strand, record.cigar) == ("-", "14M")
    assert np.load(path).shape == (1, 14, 18)


@pytest.mark.parametrize(
    ("queries", "options", "message"),
    [
        ("lost.fa", {}, r"queries is 'lost\.fa', which names no file"),
        (Path("lost.fa"), {}, r"lost\.fa"),
        ([QUERY, "AC\n>b\nAC"], {}, r"queries\[1\] has '>' at character 4"),
        ([], {}, "queries is empty"),
        (">a\nAC:DE\n", {}, "^queries: line 2: ':'"),
        (QUERY, {"mode": "sideways"}, "^mode must be one of local.*not 'sideways'"),
        (QUERY, {"gap_open": "much"}, "^gap_open: 'much' is not a number"),
        (QUERY, {"gap": -1, "gap_open": -2}, "^gap excludes gap_open"),
        (QUERY, {"matrix": ""}, "matrix is an empty string"),
        (QUERY, {"temperature": -1}, "temperature"),
        (QUERY, {"score_only": True, "decode": "best"}, "^score_only excludes decode"),
        (QUERY, {"hits": 0}, "^hits must be a whole number from 1"),
        (QUERY, {"hits": 2, "decode": "accurate"}, "^hits gives .* go with decode accurate"),
        (QUERY, {"strand": "both"}, "^strand is for DNA"),
        (QUERY, {"backend": "abacus"}, "no back end named abacus"),
        (QUERY, {"memory_limit": "4 moles"}, "^memory_limit must be a count of bytes"),
    ],
)
def test_refusals_are_value_errors(queries, options, message):
    for function in (softsw.align, softsw.search):
        with pytest.raises(ValueError, match=message):
            function(queries, TARGET, **options)


def test_wrong_types_and_unknown_options():
    with pytest.raises(TypeError, match=r"no option 'top'.*gap_open"):
        softsw.align(QUERY, TARGET, top=1)
    with pytest.raises(TypeError, match="targets is b'AC', but must be a string"):
        softsw.align(QUERY, b"AC")
    with pytest.raises(TypeError, match=r"targets\[0\] is None"):
        softsw.align(QUERY, [None])


def test_warns_in_python_and_prints_only_when_asked(capfd, tmp_path, monkeypatch):
    with pytest.warns(UserWarning, match="are gap_open -12 gap_extend -1$") as caught:
        softsw.search(QUERY, TARGET, gap_open=1)
    assert caught[0].filename == __file__
    monkeypatch.chdir(tmp_path)
    Path("reads").touch()
    with pytest.raises(ValueError, match="both a sequence and a file's name"):
        softsw.align("reads", TARGET)
    assert capfd.readouterr() == ("", "")
    softsw.search(QUERY, TARGET, progress=True)
    assert "1 hit. " in capfd.readouterr().err


def test_each_process_of_a_job_searches_alone(monkeypatch):
    monkeypatch.setenv("SLURM_STEP_NUM_TASKS", "4")
    monkeypatch.setenv("SLURM_PROCID", "2")
    assert softsw.search(QUERY, TARGET, **HARD)[0].score == 68


def test_starts_no_process(python):
    program = f"""
import softsw, sys
started = []
sys.addaudithook(lambda event, _: event.startswith(("subprocess", "os.exec", "os.fork",
    "os.posix_spawn", "os.system", "tempfile")) and started.append(event))
folder = {str(DATA.parents[1] / "tests/data/embeddings-1")!r}
for sides in ({QUERY!r}, {TARGET!r}), (folder + "/database.npy",) * 2:
    assert softsw.align(*sides, paired=True) and softsw.search(*sides)
print(started)
"""
    assert python("-c", program) == "[]\n"


def test_warns_of_the_band_and_of_a_files_oddities():
    far = {"mode": "global", "band": 1, "gap": -1}
    for function in (softsw.align, softsw.search):
        with pytest.warns(UserWarning, match="edge of the band.*wider band$"):
            function("HWWWWCCCC", "WWWWCCCCM", **far)
        with pytest.warns(UserWarning, match="^queries: line 2: record a has '7'"):
            function(">a\nWWWW7CCCC\n", TARGET)


def test_progress_comes_while_it_searches(capsys):
    softsw.search(QUERY, [TARGET] * 3, top=3, progress=True, progress_every=0)
    assert re.match(r"softsw: 100.0% scored, .*\nsoftsw: 3 hits\. ", capsys.readouterr().err)


def test_says_what_to_install_if_the_search_was_not_built(monkeypatch):
    monkeypatch.setattr(softsw._core, "has_search", False)
    for function in (softsw.align, softsw.search):
        with pytest.raises(RuntimeError, match="libarchive"):
            function(QUERY, TARGET)


def test_pip_installs_the_command(tmp_path):
    script = Path(sys.executable).with_name("softsw")
    pair = [str(DATA / "hemoglobin.fa"), str(DATA / "myoglobin.fa")]
    run = functools.partial(subprocess.run, capture_output=True, text=True, cwd=tmp_path)
    assert run([script, "align", *pair]).stdout == command("align", *pair)
    assert run([script, "align", "absent.fa", "absent.fa"]).returncode == 1


def test_does_not_take_pips_script_for_the_command(monkeypatch, tmp_path):
    monkeypatch.setattr(_program, "PACKAGE", tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    with pytest.raises(RuntimeError, match="libarchive"):
        _program.find_program()


def test_the_script_knows_which_flags_of_search_take_no_value():
    flags = re.findall(
        r"^  (?:-h,)?(--[a-z-]+)(?: {2}| Excludes|$)", command("search", "--help"), re.MULTILINE
    )
    assert set(flags) == set(SWITCHES)


@pytest.mark.parametrize(
    "name", ["README.md", "docs/derivatives.md", "docs/models.md", "docs/python-sequences.md"]
)
def test_the_manuals_examples_run(python, monkeypatch, name):
    monkeypatch.chdir(DATA.parents[1])
    [example] = re.findall(r"```python\n(.*?)```", Path(name).read_text(), re.DOTALL)
    assert python("-c", example).splitlines() == re.findall(r"  # (.*)", example)


def test_searches_with_profiles_as_the_command_does(database, tmp_path):
    query, saved = DATA / "myoglobin.fa", tmp_path / "saved.hmm"
    flags = "--iterations", "2", "--evalue", "1", "--quiet"
    found = softsw.search(query, database, iterations=2, evalue=1, save_profile=saved)
    assert_same(found, command("search", query, database, *flags))
    assert_same(softsw.search(saved.read_text(), database), command("search", saved, database))
    text = softsw.search_a3m(query, database, iterations=2, evalue=1)
    assert text == command("search", query, database, *flags, "--format", "a3m")
    assert softsw.search(text, database, profile=True)[0].target == found[0].target
    text = softsw.search_a3m({"my query": "MCEHWDRFYC"}, {"t": "MCEHWPPDRFYC"})
    assert re.fullmatch(r">my_query\nMCEHWDRFYC\n>t 1-12 evalue=\S+\nMCEHWppDRFYC\n", text)


def test_align_writes_the_likely_matches(tmp_path):
    softsw.align("WCH", "WCH", matches=tmp_path / "m.tsv", least_probability=0.5)
    rows = [line.split()[:3] for line in (tmp_path / "m.tsv").read_text().splitlines()[1:]]
    assert rows == [["0", str(nth), str(nth)] for nth in range(3)]
