"""The forms in which sequences are given: strings, lists, mappings and files."""

import os
import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from softsw import _core
from softsw._core import Error
from softsw._interruptible import start
from softsw._warnings import warn

Name: TypeAlias = str | int
# A sequence is a string, or Biopython's Seq or SeqRecord.
Given: TypeAlias = str | os.PathLike[str] | Iterable[Any] | Mapping[Any, Any]

NO_LETTER = re.compile(r"[^A-Za-z*?~\-\s]")


@dataclass(frozen=True)
class SequenceSet:
    """Sequences in memory, with their letters as the command reads them."""

    names: list[Name]
    letters: list[str]


def _is_record(given: object) -> bool:
    return hasattr(given, "seq") and hasattr(given, "id")


def _is_seq(given: object) -> bool:
    return hasattr(given, "reverse_complement")


def _letters_of(given: Any, place: str) -> str:  # noqa: ANN401
    text = given.seq if _is_record(given) else given
    text = str(text) if _is_seq(text) else text
    if not isinstance(text, str):
        raise TypeError(f"{place} is {reprlib.repr(text)}, but must be a string of letters")
    if stray := NO_LETTER.search(text):
        raise Error(
            f"{place} has {stray[0]!r} at character {stray.start() + 1}, but must have only "
            "letters, spaces and the signs * ? - ~"
        )
    return re.sub(r"[-~\s]", "", text).upper().replace("?", "X").rstrip("*")


def _in_memory(given: object, argument: str) -> SequenceSet:
    if hasattr(given, "columns"):
        raise TypeError(
            f"{argument} is a table, but must be sequences: give its column of letters, or "
            "zip(names, letters)"
        )
    if _is_record(given) or _is_seq(given):
        given = [given]
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise TypeError(
            f"{argument} is {reprlib.repr(given)}, but must be a string, a list of strings, "
            "a mapping from names to strings, or a file's path"
        )
    found = SequenceSet([], [])
    for nth, item in enumerate(given.items() if isinstance(given, Mapping) else given):
        name, text = item if isinstance(item, tuple) and len(item) == 2 else (nth, item)
        if text is item and _is_record(item) and item.id != "<unknown id>":
            name = item.id
        found.names.append(name)
        found.letters.append(_letters_of(text, f"{argument}[{name!r}]"))
    if not found.names:
        raise Error(f"{argument} is empty, but must hold at least one sequence")
    if len(found.names) > 1 and found.names[1] == 1 and set(map(len, found.letters)) == {1}:
        raise Error(f"{argument} is a list of single letters. For one sequence, join them")
    return found


def _resolve(given: Given, argument: str) -> SequenceSet | Path | str:
    """A string is a file's text."""
    if isinstance(given, os.PathLike):
        return Path(given).absolute()
    if not isinstance(given, str):
        return _in_memory(given, argument)
    if given.lstrip().startswith((">", "@", "# STOCKHOLM", "HMMER3/")) and "\n" in given:
        return given
    # Path.exists raises for a name that is too long, as a sequence's may be.
    is_file = os.path.exists(given) and not os.path.isdir(given)  # noqa: PTH110, PTH112
    if stray := NO_LETTER.search(given):
        if is_file:
            return Path(given).absolute()
        raise Error(
            f"{argument} is {reprlib.repr(given)}, which names no file, and is no sequence since "
            f"it has {stray[0]!r} at character {stray.start() + 1}"
        )
    if is_file:
        raise Error(
            f"{argument} is {reprlib.repr(given)}, which is both a sequence and a file's name: "
            "give it in a list, or as a pathlib.Path"
        )
    return _in_memory([given], argument)


def check_built() -> None:
    if not _core.has_search:
        raise RuntimeError(
            "this softsw was built without its search and its reader of files. Install zlib and "
            "libarchive (on Debian: zlib1g-dev libarchive-dev), and then install softsw again"
        )


def _opened(source: Path | str, argument: str, may_be_profiles: bool = False) -> "_core.RecordSet":
    check_built()
    kinds = _core.RecordSet
    if isinstance(source, Path):
        of_file = kinds.of_query_file if may_be_profiles else kinds.of_file
        return start(lambda: of_file(os.fsencode(source))).result()
    of_text = kinds.of_query_text if may_be_profiles else kinds.of_text
    return start(lambda: of_text(argument, source.encode())).result()


def open_sequences(
    given: Given, argument: str, may_be_profiles: bool = False
) -> tuple["_core.RecordSet", list[Name] | None]:
    """Where names come with them, the records are numbered from 0 instead, so that a name may hold
    anything."""
    source = _resolve(given, argument)
    if not isinstance(source, SequenceSet):
        return _opened(source, argument, may_be_profiles), None
    text = "".join(f">{nth}\n{letters}\n" for nth, letters in enumerate(source.letters))
    return _opened(text, argument), source.names


def read_sequences(given: Given, argument: str) -> SequenceSet:
    source = _resolve(given, argument)
    if isinstance(source, SequenceSet):
        return source
    names, letters, warnings = start(_opened(source, argument).read).result()
    for warning in warnings:
        warn(warning)
    return SequenceSet([*names], letters)
