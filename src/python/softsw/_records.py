"""The rows of the command's tables."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any, TextIO

from softsw._results import Alignment
from softsw._sequence_sets import Name

TEXTS = ("query", "target", "cigar", "strand")
COUNTS = ("query_start", "query_end", "target_start", "target_end", "hit")
# A name that could be read as a comment or a formula has an apostrophe before it.
MISREAD = re.compile("'*[#=+@-]")
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"


@dataclass(frozen=True, slots=True, repr=False)
class Record:
    """One row of `softsw align` or `softsw search`. A column that the row lacks is None.

    Positions count from 1, with both ends in. Hits of embeddings also have `query_aligned` and
    `target_aligned`: the aligned letters, with `-` for a gap.
    """

    query: Name
    target: Name
    score: float
    query_start: int | None = None
    query_end: int | None = None
    target_start: int | None = None
    target_end: int | None = None
    identity: float | None = None
    confidence: float | None = None
    cigar: str | None = None
    strand: str | None = None
    hit: int | None = None
    hit_score: float | None = None
    bits: float | None = None
    evalue: float | None = None
    query_aligned: str | None = None
    target_aligned: str | None = None

    def columns(self) -> dict[str, Any]:
        """The columns that the row has, in the command's order."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None}

    def __repr__(self) -> str:
        return f"Record({', '.join(f'{k}={v!r}' for k, v in self.columns().items())})"


def _value(column: str, text: str) -> object:
    if column not in TEXTS:
        return int(text) if column in COUNTS else float(text)
    name = text[1:-1].replace('""', '"') if text.startswith('"') else text
    return name.removeprefix("'") if MISREAD.match(name) else name


def read_table(path: Path) -> list[Record]:
    # The csv module would refuse a long CIGAR, unless its limit were raised for the whole process.
    with path.open(encoding="utf-8", errors="replace", newline="\n") as file:
        rows = (line.rstrip("\n").split("\t") for line in file)
        header = next(rows, [])
        values: Iterable[dict[str, Any]] = (
            {column: _value(column, text) for column, text in zip(header, row, strict=True)}
            for row in rows
        )
        return [Record(**row) for row in values]


def write_table(records: Sequence[Record], file: TextIO) -> None:
    header = records[0].columns() if records else ["query", "target", "score"]
    writer = csv.DictWriter(file, list(header), delimiter="\t", lineterminator="\n")
    writer.writeheader()
    for record in records:
        names = {side: str(getattr(record, side)) for side in ("query", "target")}
        guarded = {side: f"'{name}" for side, name in names.items() if MISREAD.match(name)}
        writer.writerow(record.columns() | guarded)


def with_names(
    record: Record, queries: Sequence[Name] | None, targets: Sequence[Name] | None
) -> Record:
    """Names a side whose sequences the command knew by number."""
    return replace(
        record,
        query=record.query if queries is None else queries[int(record.query)],
        target=record.target if targets is None else targets[int(record.target)],
    )


def with_letters(record: Record, query: str, target: str) -> Record:
    """Adds what the command cannot know of embeddings."""
    if record.cigar is None:
        return record
    # A side with no letters starts at 0.
    row, column = (record.query_start or 1) - 1, (record.target_start or 1) - 1
    ends = record.query_end or 0, record.target_end or 0
    path = Alignment(row, ends[0], column, ends[1], record.score, record.cigar.strip("*"))
    above, below = path.gapped(query, target)
    # As in the command, a code for several amino acids equals none.
    equal = sum(a == b and a in AMINO_ACIDS + "UO" for a, b in zip(above, below, strict=True))
    identity = equal / max(len(above), 1)
    return replace(record, identity=identity, query_aligned=above, target_aligned=below)
