"""The forms in which sequences are given: strings, lists, mappings and files."""

import os
import re
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from softsw._core import Error
from softsw._program import run, scratch_folder, warn

Name: TypeAlias = str | int
Given: TypeAlias = str | os.PathLike[str] | Iterable[str | tuple[Name, str]] | Mapping[Any, str]

NO_LETTER = re.compile(r"[^A-Za-z*?~\-\s]")


@dataclass(frozen=True)
class SequenceSet:
    """Sequences in memory, with their letters as the command reads them."""

    names: list[Name]
    letters: list[str]


def _letters_of(text: object, place: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"{place} is {reprlib.repr(text)}, but must be a string of letters")
    if stray := NO_LETTER.search(text):
        raise Error(
            f"{place} has {stray[0]!r} at character {stray.start() + 1}, but must have only "
            "letters, spaces and the signs * ? - ~"
        )
    return re.sub(r"[-~\s]", "", text).upper().replace("?", "X").rstrip("*")


def _in_memory(given: object, argument: str) -> SequenceSet:
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise TypeError(
            f"{argument} is {reprlib.repr(given)}, but must be a string, a list of strings, "
            "a mapping from names to strings, or a file's path"
        )
    found = SequenceSet([], [])
    for nth, item in enumerate(given.items() if isinstance(given, Mapping) else given):
        name, text = item if isinstance(item, tuple) and len(item) == 2 else (nth, item)
        found.names.append(name)
        found.letters.append(_letters_of(text, f"{argument}[{name!r}]"))
    if not found.names:
        raise Error(f"{argument} is empty, but must hold at least one sequence")
    return found


def _resolve(given: Given, argument: str, folder: Path) -> SequenceSet | Path:
    if isinstance(given, os.PathLike):
        return Path(given).absolute()
    if not isinstance(given, str):
        return _in_memory(given, argument)
    if given.lstrip().startswith((">", "@")) and "\n" in given:
        (folder / argument).write_text(given, encoding="utf-8")
        return folder / argument
    # Path.exists raises for a name that is too long, as a sequence's may be.
    is_file = os.path.exists(given)  # noqa: PTH110
    if stray := NO_LETTER.search(given):
        if is_file:
            return Path(given).absolute()
        raise Error(
            f"{argument} is {reprlib.repr(given)}, which names no file, and is no sequence since "
            f"it has {stray[0]!r} at character {stray.start() + 1}"
        )
    if is_file:
        warn(f"{argument} is taken as letters. For the file, give pathlib.Path({given!r})")
    return _in_memory([given], argument)


def as_file(given: Given, argument: str, folder: Path) -> tuple[Path, list[Name] | None]:
    """A file for the command. Where names come with it, its records are numbered from 0 instead,
    so that a name may hold anything."""
    source = _resolve(given, argument, folder)
    if isinstance(source, Path):
        return source, None
    with (folder / argument).open("w", encoding="ascii") as file:
        file.writelines(f">{nth}\n{letters}\n" for nth, letters in enumerate(source.letters))
    return folder / argument, source.names


def read_sequences(given: Given, argument: str) -> SequenceSet:
    with scratch_folder() as folder:
        source = _resolve(given, argument, folder)
        if isinstance(source, SequenceSet):
            return source
        lines = run(["fasta", source], folder).read_text("utf-8", "replace").split("\n")
    return SequenceSet([header[1:] for header in lines[:-1:2]], lines[1::2])
