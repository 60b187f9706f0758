"""`python -m softsw`: from a FASTA file to remote relatives, with a protein language model."""

import argparse
import contextlib
import os
import sys
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TextIO

from softsw._core import Error
from softsw._embedded import Files, check_apart, keep_permissions, load
from softsw._embedded_search import DEFAULT_TOP, GAPS, search_embedded
from softsw._embedding import DEFAULT_MODEL, embed
from softsw._records import write_table

EXAMPLES = """examples:
  python -m softsw embed database.fa --output database
  python -m softsw search queries.fa database --output hits.tsv"""

# The flags of `softsw search` that apply to embeddings.
SEARCH_FLAGS: dict[str, dict[str, Any]] = {
    "top": {"type": int, "help": f"the hits to keep for each query; {DEFAULT_TOP} by default"},
    "exclude_self": {"action": "store_true", "help": "for a file against its own embeddings"},
    "score_only": {"action": "store_true", "help": "no alignments"},
    "gap": {"type": float, "help": "added for each gap step, in place of the next two"},
    "gap_open": {"type": float, "help": f"for a gap's first step; {GAPS['gap_open']} by default"},
    "gap_extend": {"type": float, "help": f"for each later step; {GAPS['gap_extend']} by default"},
    "temperature": {"type": float, "help": "0 for the best alignment alone; 1 by default"},
    "mode": {"help": "local, the default, or global, fit or overlap"},
    "decode": {"help": "accurate, the default, or best"},
    "hits": {"type": int, "help": "up to so many paths of each pair that share no match"},
    "threads": {"type": int, "help": "for the search; by default OMP_NUM_THREADS, or all cores"},
    "checkpoint": {"metavar": "FOLDER", "help": "keeps the work so far, for a second run"},
}


def _parser() -> argparse.ArgumentParser:
    layout: dict[str, Any] = {
        "epilog": EXAMPLES,
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,
    }
    parser = argparse.ArgumentParser(
        "python -m softsw", description="Finds proteins' remote relatives by embeddings.", **layout
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    embedding = commands.add_parser("embed", help="embed a file of proteins", **layout)
    searching = commands.add_parser("search", help="search embedded proteins", **layout)
    embedding.set_defaults(run=_embed)
    searching.set_defaults(run=_search)
    for command, name in ((embedding, "SEQUENCES"), (searching, "QUERIES")):
        command.add_argument("file", metavar=name, help="such as FASTA; - for standard input")
        command.add_argument(
            "--model", help=f"a name or a folder; by default the database's, or {DEFAULT_MODEL}"
        )
        command.add_argument("--device", default="cpu", help="PyTorch's, such as cuda; cpu if not")
        command.add_argument("--quiet", action="store_true", help="only warnings and errors")
    embedding.add_argument("--output", required=True, metavar="PREFIX", help="of the files' names")
    embedding.add_argument("--database", metavar="PREFIX", help="embed them as queries for this")
    searching.add_argument("database", metavar="DATABASE", help="the prefix that embed was given")
    searching.add_argument("--output", default="-", metavar="FILE", help="standard output if not")
    for name, details in SEARCH_FLAGS.items():
        searching.add_argument("--" + name.replace("_", "-"), **details)
    return parser


def _input(given: argparse.Namespace) -> Path:
    return Path("/dev/stdin" if given.file == "-" else given.file)


@contextlib.contextmanager
def _table_file(name: str) -> Iterator[TextIO]:
    """It appears whole or not at all. It is opened first, so that a bad name wastes no work."""
    path = Path(name)
    if name == "-":
        yield sys.stdout
        sys.stdout.flush()
    elif path.exists() and not path.is_file():
        with path.open("w", encoding="utf-8") as file:
            yield file
    elif not (path := path.resolve()).parent.is_dir():
        raise Error(f"--output is {name!r}, but must be in a folder that exists")
    else:
        with tempfile.TemporaryDirectory(prefix=f".{path.name}-", dir=path.parent) as staging:
            with (Path(staging) / "draft").open("w", encoding="utf-8") as file:
                yield file
            keep_permissions(Path(staging) / "draft", path)
            (Path(staging) / "draft").replace(path)


def _embed(given: argparse.Namespace) -> None:
    files = Files.of(given.output)
    embedded = embed(
        _input(given),
        given.model,
        database=given.database,
        output=given.output,
        device=given.device,
        progress=not given.quiet,
    )
    if not given.quiet:
        written = ", ".join(map(str, files))
        print(f"softsw: wrote {len(embedded)} sequences to {written}", file=sys.stderr)


def _search(given: argparse.Namespace) -> None:
    database, progress = load(given.database, "DATABASE"), not given.quiet
    check_apart([Path(given.output)], [_input(given), *Files.of(given.database)])
    with _table_file(given.output) as table:
        queries = embed(
            _input(given), given.model, database=database, device=given.device, progress=progress
        )
        options = {name: getattr(given, name) for name in SEARCH_FLAGS}
        write_table(search_embedded(queries, database, options, progress), table)


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"softsw: warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            given.run(given)
    except BrokenPipeError:
        # Or Python would fail to flush it again as it ends.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (Error, ImportError, OSError, RuntimeError) as error:
        print(f"softsw: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
