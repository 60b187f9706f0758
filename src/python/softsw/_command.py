"""`align` and `search`. They share the `softsw` command's code, and so its defaults and columns."""

import os
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import wait
from typing import Literal, TypeGuard, Unpack

import numpy as np

from softsw import _core
from softsw._core import Error
from softsw._embedded import Embedded, load
from softsw._embedding import embed_set
from softsw._interruptible import start
from softsw._options import Options
from softsw._records import Record, named_a3m, read_table
from softsw._sequence_sets import (
    Given,
    Name,
    SequenceSet,
    check_built,
    open_sequences,
    read_sequences,
)
from softsw._warnings import warn

# After Ctrl-C, how long to wait for the step under way and for the checkpoint.
STOP_SECONDS = 2


class SequenceOptions(Options, total=False):
    """The flags that `softsw align` and `softsw search` share."""

    alphabet: Literal["protein", "nucleotide", "dna", "rna"]
    matrix: str | os.PathLike[str]
    match: float
    mismatch: float
    gap: float
    gap_open: float
    gap_extend: float
    temperature: float
    decode: Literal["accurate", "best"]
    span_cost: float
    strand: Literal["forward", "reverse", "both"]
    hits: int
    score_only: bool
    backend: Literal["cuda", "hip", "openmp", "serial"]
    threads: int


class AlignOptions(SequenceOptions, total=False):
    paired: bool
    posterior: str | os.PathLike[str]
    matches: str | os.PathLike[str]
    least_probability: float


class SearchOptions(SequenceOptions, total=False):
    top: int
    evalue: float
    rank: Literal["evalue", "score"]
    database_size: int
    exclude_self: bool
    profile: bool
    iterations: int
    save_profile: str | os.PathLike[str]
    checkpoint: str | os.PathLike[str]
    checkpoint_every: float
    progress_every: float


def align(
    queries: Given | Embedded, targets: Given | Embedded, **options: Unpack[AlignOptions]
) -> list[Record]:
    """Aligns each query with each target, in the order given, as `softsw align` does.

    Each side is a string of letters, a list of them, a mapping from names to them, a file's path,
    or what `embed` gave. The options are the command's flags, with `_` for `-`.
    """
    check_built()
    words = _words(options, AlignOptions.__optional_keys__)
    for name in words.keys() & {"posterior", "matches"}:
        if not (_is_letters(queries) and _is_letters(targets)):
            raise Error(f"{name} is given, but needs sequences of letters, and these are embedded")
    return list(read_table(*_run(_core.align, queries, targets, words, False)))


def search(
    queries: Given | Embedded,
    targets: Given | Embedded,
    *,
    progress: bool = False,
    **options: Unpack[SearchOptions],
) -> list[Record]:
    """Finds each query's hits, best first, as `softsw search` does.

    It takes the sides and options as `align` does, and the queries may be profiles too. If the
    targets are embedded, the queries are embedded like them.
    With `progress`, it says on standard error how far it is.
    """
    check_built()
    words = _words(options, SearchOptions.__optional_keys__)
    return list(read_table(*_run(_core.search, queries, targets, words, progress)))


def search_a3m(
    queries: Given | Embedded,
    targets: Given | Embedded,
    *,
    progress: bool = False,
    **options: Unpack[SearchOptions],
) -> str:
    """As `search`, but gives the text of `--format a3m`: each query, and its hits aligned to it."""
    check_built()
    words = {**_words(options, SearchOptions.__optional_keys__), "a3m": b"1"}
    return named_a3m(*_run(_core.search, queries, targets, words, progress))


def _words(options: Mapping[str, object], known: frozenset[str]) -> dict[str, bytes]:
    """None and False leave the default."""
    words = {}
    for name, value in options.items():
        if name not in known:
            raise TypeError(f"there is no option '{name}'. There are: {', '.join(sorted(known))}")
        if isinstance(value, (list, tuple, set, frozenset)):
            value = ",".join(sorted(map(str, value))) or None
        if value is not None and value is not False:
            words[name] = os.fsencode(value if isinstance(value, os.PathLike) else str(value))
    return words


def _run(
    begin: Callable[["_core.RecordSet", "_core.RecordSet", dict[str, bytes]], "_core.SteppedRun"],
    queries: Given | Embedded,
    targets: Given | Embedded,
    words: dict[str, bytes],
    progress: bool,
) -> tuple[bytes, list[Name] | None, list[Name] | None]:
    """The output, and the names of each side that it has by number."""
    if _is_letters(queries) and _is_letters(targets):
        first = open_sequences(queries, "queries", begin is _core.search and targets is not queries)
        # An iterator can be read only once.
        second = first if targets is queries else open_sequences(targets, "targets")
    else:
        queries, targets = _embedded_alike(queries, targets, progress)
        first = _proteins(queries, "queries"), queries.names
        second = _proteins(targets, "targets"), targets.names
    return _table(begin(first[0], second[0], words), progress), first[1], second[1]


def _table(run: "_core.SteppedRun", progress: bool) -> bytes:
    parts, is_done = [], False
    try:
        while not is_done:
            is_done, part, warnings, said = start(run.step).result()
            parts.append(part)
            for warning in warnings:
                warn(warning)
            if progress:
                print(said, end="", file=sys.stderr)
    except BaseException:
        wait([start(run.stop)], STOP_SECONDS)
        raise
    return b"".join(parts)


def _proteins(embedded: Embedded, argument: str) -> "_core.RecordSet":
    books, kind = embedded.codebooks, np.uint8
    if books is None:
        books, kind = np.empty((0, 0, embedded.whitening.features), np.float32), np.float32  # type: ignore[assignment]
    stored = np.ascontiguousarray(embedded.stored, kind)
    return _core.RecordSet.of_proteins(
        argument, argument == "queries", embedded.letters, stored, books, embedded.whitening.model
    )


def _is_letters(side: Given | Embedded) -> TypeGuard[Given]:
    """A file of embedded sequences is told by its name."""
    if isinstance(side, (str, os.PathLike)):
        return not os.fspath(side).endswith(".npy")
    return not isinstance(side, Embedded)


def _loaded(side: Given | Embedded, argument: str) -> Embedded:
    if isinstance(side, Embedded):
        return side
    assert isinstance(side, (str, os.PathLike))
    return load(side, argument)


def _embedded_alike(
    queries: Given | Embedded, targets: Given | Embedded, progress: bool
) -> tuple[Embedded, Embedded]:
    """Both sides, with the targets' model and whitening."""
    if _is_letters(targets):
        raise Error("the queries are embedded, so targets must be too: give softsw.embed(targets)")
    targets = _loaded(targets, "targets")
    whitening = targets.whitening
    if _is_letters(queries):
        sequences = read_sequences(queries, "queries")
    else:
        queries = _loaded(queries, "queries")
        if queries.whitening.is_same(whitening):
            return queries, targets
        sequences = SequenceSet(queries.names, queries.letters)
    return embed_set(sequences, None, whitening=whitening, device="cpu", progress=progress), targets
