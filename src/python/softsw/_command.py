"""`align` and `search`. They run the `softsw` command, so its defaults and columns are theirs."""

import os
from collections.abc import Mapping
from typing import Any, Literal, TypeGuard, Unpack

from softsw._core import Error
from softsw._embedded import Embedded, load
from softsw._embedded_search import align_embedded, search_embedded
from softsw._embedding import embed_set
from softsw._options import Options
from softsw._program import flags_of, run, scratch_folder
from softsw._records import Record, read_table, with_names
from softsw._sequence_sets import Given, SequenceSet, as_file, read_sequences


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


class SearchOptions(SequenceOptions, total=False):
    top: int
    evalue: float
    rank: Literal["evalue", "score"]
    database_size: int
    exclude_self: bool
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
    _check_names(options, AlignOptions.__optional_keys__)
    if _is_letters(queries) and _is_letters(targets):
        return _run_on_letters(["align"], queries, targets, options, False)
    if options.get("posterior") is not None:
        raise Error("posterior is given, but needs sequences of letters, and these are embedded")
    return align_embedded(*_embedded_alike(queries, targets, False), options)


def search(
    queries: Given | Embedded,
    targets: Given | Embedded,
    *,
    progress: bool = False,
    **options: Unpack[SearchOptions],
) -> list[Record]:
    """Finds each query's hits, best first, as `softsw search` does.

    It takes the sides and options as `align` does. If the targets are embedded, the queries are
    embedded like them. With `progress`, it says on standard error how far it is.
    """
    _check_names(options, SearchOptions.__optional_keys__)
    if _is_letters(queries) and _is_letters(targets):
        return _run_on_letters(["search"], queries, targets, options, progress)
    return search_embedded(*_embedded_alike(queries, targets, progress), options, progress)


def _check_names(options: Mapping[str, object], known: frozenset[str]) -> None:
    for name in options:
        if name not in known:
            raise TypeError(f"there is no option '{name}'. There are: {', '.join(sorted(known))}")


def _run_on_letters(
    command: list[str], queries: Given, targets: Given, options: Mapping[str, Any], progress: bool
) -> list[Record]:
    with scratch_folder() as folder:
        query_file, query_names = as_file(queries, "queries", folder)
        # An iterator can be read only once.
        target_file, target_names = (
            (query_file, query_names) if targets is queries else as_file(targets, "targets", folder)
        )
        table = run([*command, query_file, target_file, *flags_of(options)], folder, progress)
        return [with_names(record, query_names, target_names) for record in read_table(table)]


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
