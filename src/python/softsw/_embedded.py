"""Embedded sequences, and the files that hold them."""

import os
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsw._codebooks import BOOKS, ENTRIES, decode
from softsw._core import Error
from softsw._language_model import Vectors
from softsw._sequence_sets import Name
from softsw._whitening import Whitening

WHOLE_FORMAT, COMPACT_FORMAT = 1, 2


class Files(NamedTuple):
    vectors: Path
    lengths: Path
    names: Path
    letters: Path
    codebooks: Path
    whitening: Path

    @classmethod
    def of(cls, prefix: str | os.PathLike[str]) -> "Files":
        stem = os.fspath(prefix).removesuffix(".npy")
        ends = (
            ".npy",
            ".lengths.npy",
            ".names.txt",
            ".letters.txt",
            ".codebooks.npy",
            ".whitening.npz",
        )
        return cls(*(Path(stem + end) for end in ends))


@dataclass(frozen=True, eq=False, repr=False)
class Embedded:
    """What `embed` gives. `vectors` is positions x features, with the sequences end to end, and
    `embedded[k]` is the part that belongs to sequence k. A compact database has `codebooks`, and
    makes both from the codes that it has `stored`."""

    names: list[Name]
    letters: list[str]
    stored: NDArray[Any]
    whitening: Whitening
    codebooks: Vectors | None = None
    _origin: tuple[Path, os.stat_result] | None = None
    _starts: NDArray[np.int64] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_starts", np.cumsum([0, *map(len, self.letters)]))

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self._starts)

    @property
    def vectors(self) -> Vectors:
        return self.stored if self.codebooks is None else decode(self.stored, self.codebooks)

    def __len__(self) -> int:
        return len(self.letters)

    def __getitem__(self, nth: int) -> Vectors:
        nth = range(len(self))[nth]
        part = self.stored[self._starts[nth] : self._starts[nth + 1]]
        return part if self.codebooks is None else decode(part, self.codebooks)

    def __repr__(self) -> str:
        shape = len(self.stored), self.whitening.features
        return f"<{len(self)} sequences, embedded by {self.whitening.model}: {shape}>"

    def file(self) -> Path | None:
        """The file that the vectors were loaded from, unless another has taken its place."""
        if self._origin is None:
            return None
        path, status = self._origin
        return path if path.exists() and os.path.samestat(path.stat(), status) else None


def check_apart(outputs: Iterable[Path], inputs: Sequence[Path]) -> None:
    for output in outputs:
        if any(output.is_file() and path.exists() and output.samefile(path) for path in inputs):
            raise Error(f"output would replace {output}, which is an input. Give another name")


def load(prefix: str | os.PathLike[str], argument: str) -> Embedded:
    """The vectors stay on the disk."""
    files = Files.of(prefix)
    try:
        with np.load(files.whitening) as saved:
            version = int(saved["format"])
            if version not in (WHOLE_FORMAT, COMPACT_FORMAT):
                raise ValueError(f"its format is {version}, from a later release of softsw")
            whitening = Whitening(str(saved["model"]), saved["probe"], saved["projection"])
        books = np.load(files.codebooks).astype(np.float32) if version == COMPACT_FORMAT else None
        if books is not None and books.shape != (BOOKS, ENTRIES, whitening.features):
            raise ValueError(f"the codebooks have the shape {books.shape}")
        vectors = np.load(files.vectors, mmap_mode="r")
        names: list[Name] = [*files.names.read_text("utf-8").splitlines()]
        letters = files.letters.read_text("ascii").splitlines()
        shape = (sum(map(len, letters)), whitening.features if books is None else BOOKS)
        if len(names) != len(letters) or vectors.shape != shape:
            raise ValueError(
                f"there are {len(names)} names for {len(letters)} sequences, and vectors of the "
                f"shape {vectors.shape} for {shape}"
            )
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile) as error:
        raise Error(
            f"{argument} is {os.fspath(prefix)!r}, but must be the prefix of the files that embed "
            f"wrote: {error}"
        ) from error
    origin = files.vectors.absolute(), files.vectors.stat()
    return Embedded(names, letters, vectors, whitening, books, origin)
