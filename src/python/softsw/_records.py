"""The rows of the command's tables."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

from softsw._sequence_sets import Name

TEXTS = ("cigar", "strand", "query_aligned", "target_aligned")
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


def _name(text: str, names: Sequence[Name] | None) -> Name:
    if names is not None:
        return names[int(text)]
    name = text[1:-1].replace('""', '"') if text.startswith('"') else text
    return name.removeprefix("'") if MISREAD.match(name) else name


def read_table(
    table: bytes, queries: Sequence[Name] | None, targets: Sequence[Name] | None
) -> Iterator[Record]:
    """The names are for a side whose sequences the table has by number."""
    # The csv module would refuse a long CIGAR, unless its limit were raised for the whole process.
    rows = (line.decode().removesuffix("\n").split("\t") for line in io.BytesIO(table))
    header = next(rows)[2:]
    types: list[Any] = [
        str if column in TEXTS else int if column in COUNTS else float for column in header
    ]
    for query, target, *row in rows:
        values = {name: kind(text) for name, kind, text in zip(header, types, row, strict=True)}
        yield Record(_name(query, queries), _name(target, targets), **values)


def named_a3m(text: bytes, queries: Sequence[Name] | None, targets: Sequence[Name] | None) -> str:
    """As above. Only a hit's header has more than its name."""

    def named(header: re.Match[str]) -> str:
        names = targets if header[2] else queries
        name = header[1] if names is None else re.sub(r"\s", "_", str(names[int(header[1])]))
        return f">{name}{header[2]}"

    return re.sub(r"^>([^ \n]*)( ?)", named, text.decode(), flags=re.MULTILINE)
