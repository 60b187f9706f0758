"""`align` and `search` for embedded sequences."""

import itertools
import operator
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from softsw._core import Error
from softsw._embedded import Embedded, write_vectors
from softsw._language_model import Vectors
from softsw._program import flags_of, run, scratch_folder
from softsw._records import Record, read_table, with_letters, with_names
from softsw._whitening import QUERY_CONSTANT, TARGET_CONSTANT

# They suit the scale of the whitened vectors.
GAPS = {"gap_open": -4.0, "gap_extend": -0.4}
DEFAULT_TOP = 10
ROWS_AT_ONCE = 1 << 16


def _vectors_file(embedded: Embedded, constant: float, path: Path) -> Path:
    """A database's own file serves as it is. Anything else is written to `path`."""
    vectors, own = embedded.vectors, embedded.file()
    if own and vectors[0, -1] == np.float32(constant):
        return own

    def parts() -> Iterator[Vectors]:
        for first in range(0, len(vectors), ROWS_AT_ONCE):
            part = np.array(vectors[first : first + ROWS_AT_ONCE])
            part[:, -1] = constant
            yield part

    write_vectors(path, vectors.shape, parts())
    return path


def _hits(
    queries: Embedded, targets: Embedded, options: Mapping[str, Any], progress: bool
) -> list[Record]:
    """With the sequences' numbers for names."""
    given = {name: value for name, value in options.items() if value is not None}
    with scratch_folder() as folder:
        arguments: list[str | Path] = ["search"]
        for side, embedded, constant in (
            ("query", queries, QUERY_CONSTANT),
            ("target", targets, TARGET_CONSTANT),
        ):
            np.save(folder / f"{side}-lengths.npy", embedded.lengths)
            arguments.append(_vectors_file(embedded, constant, folder / f"{side}-vectors.npy"))
            arguments.append(f"--{side}-lengths={folder / side}-lengths.npy")
        arguments += flags_of(given if "gap" in given else GAPS | given)
        return read_table(run(arguments, folder, progress))


def _finished(hits: list[Record], queries: Embedded, targets: Embedded) -> list[Record]:
    return [
        with_names(
            with_letters(hit, queries.letters[int(hit.query)], targets.letters[int(hit.target)]),
            queries.names,
            targets.names,
        )
        for hit in hits
    ]


def search_embedded(
    queries: Embedded, targets: Embedded, options: Mapping[str, Any], progress: bool
) -> list[Record]:
    options = dict(options)
    if not options.pop("exclude_self", False):
        return _finished(_hits(queries, targets, options, progress), queries, targets)
    # The command would take the two sides for different sets, because of their constant feature.
    if queries.letters != targets.letters:
        raise Error("exclude_self is set, so the queries and the targets must be the same")
    top = DEFAULT_TOP if options.get("top") is None else options["top"]
    if not isinstance(top, (int, np.integer)) or top < 1:
        raise Error(f"top is {top!r}, but must be an integer of at least 1")
    hits = _hits(queries, targets, options | {"top": top + 1}, progress)
    kept = []
    for query, rows in itertools.groupby(hits, operator.attrgetter("query")):
        others = [row for row in rows if row.target != query]
        best = set(list(dict.fromkeys(row.target for row in others))[:top])
        kept += [row for row in others if row.target in best]
    return _finished(kept, queries, targets)


def align_embedded(
    queries: Embedded, targets: Embedded, options: Mapping[str, Any]
) -> list[Record]:
    """A search that keeps every target, since `softsw align` takes only letters."""
    options = dict(options)
    if not options.pop("paired", False):
        hits = _hits(queries, targets, options | {"top": len(targets)}, False)
        hits.sort(key=lambda hit: (int(hit.query), int(hit.target)))
        return _finished(hits, queries, targets)
    if len(queries) != len(targets):
        raise Error(
            f"paired is set, with {len(queries)} queries and {len(targets)} targets, but there "
            "must be as many of each"
        )
    pairs = ((queries.only(nth), targets.only(nth)) for nth in range(len(queries)))
    return [record for pair in pairs for record in align_embedded(*pair, options)]
