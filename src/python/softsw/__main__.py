"""The package's `softsw`: the compiled command, and `embed`, which needs PyTorch."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from softsw._core import Error
from softsw._embedded import Files, check_apart
from softsw._embedding import DEFAULT_MODEL, embed
from softsw._program import find_program

EXAMPLES = """examples:
  softsw embed database.fa --output database
  softsw search queries.fa database --output hits.tsv"""
# The flags of `search` that take no value.
SWITCHES = ("--exclude-self", "--help", "--profile", "--quiet", "--score-only", "--verbose")
# Under mpirun or srun, each process that embeds its queries has a search of its own.
LAUNCHER_VARIABLES = ("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK", "SLURM_STEP_NUM_TASKS")


def _parser(name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"softsw {name}",
        description="Embeds proteins with a language model, to find their remote relatives.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "--model", help=f"a name or a folder; by default the database's, or {DEFAULT_MODEL}"
    )
    parser.add_argument("--device", default="cpu", help="PyTorch's, such as cuda; cpu if not")
    parser.add_argument("--quiet", action="store_true", help="only warnings and errors")
    return parser


def _input(name: str) -> Path:
    return Path("/dev/stdin" if name == "-" else name)


def _embed_file(name: str, database: str | None, output: str, given: argparse.Namespace) -> int:
    place = {"database": database, "output": output, "device": given.device}
    return len(
        embed(_input(name), given.model, whole=given.whole, progress=not given.quiet, **place)
    )


def _embed(arguments: list[str]) -> int:
    parser = _parser("embed")
    parser.add_argument("file", metavar="SEQUENCES", help="such as FASTA; - for standard input")
    parser.add_argument("--output", required=True, metavar="PREFIX", help="of the files' names")
    parser.add_argument("--database", metavar="PREFIX", help="embed them as queries for this")
    parser.add_argument("--whole", action="store_true", help="keep vectors, of 512 bytes a letter")
    given = parser.parse_args(arguments)
    count = _embed_file(given.file, given.database, given.output, given)
    if not given.quiet:
        written = ", ".join(str(each) for each in Files.of(given.output) if each.exists())
        print(f"softsw: wrote {count} sequences to {written}", file=sys.stderr)
    return 0


def _is_embedded(name: str) -> bool:
    """As the command tells it: a file that has the prefix's own name comes first."""
    is_other_file = not name.endswith(".npy") and os.path.isfile(name)  # noqa: PTH113
    return not is_other_file and os.path.exists(Files.of(name).whitening)  # noqa: PTH110


def _files_among(arguments: list[str]) -> list[int]:
    """The places of what is neither a flag nor a flag's value."""
    return [
        nth
        for nth, (before, word) in enumerate(zip(["", *arguments], arguments, strict=False))
        if (word == "-" or not word.startswith("-"))
        and (not before.startswith("--") or "=" in before or before in SWITCHES)
    ]


def _has_queries_to_embed(arguments: list[str]) -> bool:
    files = [arguments[nth] for nth in _files_among(arguments)]
    is_wanted = len(files) == 2 and {"-h", "--help"}.isdisjoint(arguments)
    return (
        is_wanted
        and _is_embedded(files[1])
        and not files[0].endswith(".npy")
        and not _is_embedded(files[0])
    )


def _embed_and_search(arguments: list[str]) -> int:
    program = find_program()
    parser = _parser("search")
    parser.add_argument("--output", default="-")
    parser.set_defaults(whole=True)
    given, rest = parser.parse_known_args(arguments)
    queries, targets = _files_among(rest)
    # The command would refuse the first only after the embedding, and never sees this input.
    if not Path(given.output).parent.is_dir():
        raise Error(f"--output is {given.output!r}, but must be in a folder that exists")
    check_apart([Path(given.output)], [_input(rest[queries])])
    with tempfile.TemporaryDirectory(prefix="softsw-") as folder:
        _embed_file(rest[queries], rest[targets], f"{folder}/queries", given)
        rest[queries] = f"{folder}/queries"
        rest += [f"--output={given.output}", *["--quiet"] * given.quiet]
        environment = {k: v for k, v in os.environ.items() if k not in LAUNCHER_VARIABLES}
        with subprocess.Popen([program, "search", *rest], env=environment) as search:
            return _wait_for(search)


def _wait_for(search: subprocess.Popen[bytes]) -> int:
    """The search saves its work on these signals. A second SIGINT would kill it, and a terminal has
    sent it one already."""
    numbers = signal.SIGINT, signal.SIGTERM, signal.SIGUSR1
    before = {each: signal.signal(each, lambda *_: search.terminate()) for each in numbers}
    try:
        status = search.wait()
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
    return status if status >= 0 else 128 - status


def _become_command(arguments: list[str]) -> NoReturn:
    program = find_program()
    # Python ignores these, and the command would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(program, ["softsw", *arguments])


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"softsw: warning: {message}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            if words[:1] == ["embed"]:
                return _embed(words[1:])
            if words[:1] == ["search"] and _has_queries_to_embed(words[1:]):
                return _embed_and_search(words[1:])
            _become_command(words)
    except (Error, ImportError, OSError, RuntimeError) as error:
        print(f"softsw: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
