"""Embedded sequences, and the files that hold them."""

import contextlib
import os
import re
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsw._core import Error
from softsw._language_model import Vectors
from softsw._sequence_sets import Name, SequenceSet
from softsw._whitening import Whitening

FORMAT = 1


class Files(NamedTuple):
    vectors: Path
    lengths: Path
    names: Path
    letters: Path
    whitening: Path

    @classmethod
    def of(cls, prefix: str | os.PathLike[str]) -> "Files":
        stem = os.fspath(prefix).removesuffix(".npy")
        ends = (".npy", ".lengths.npy", ".names.txt", ".letters.txt", ".whitening.npz")
        return cls(*(Path(stem + end) for end in ends))


@dataclass(frozen=True, eq=False, repr=False)
class Embedded:
    """What `embed` gives. `vectors` is positions x features, with the sequences end to end, and
    `embedded[k]` is the part that belongs to sequence k."""

    names: list[Name]
    letters: list[str]
    vectors: Vectors
    whitening: Whitening
    _origin: tuple[Path, os.stat_result] | None = None
    _starts: NDArray[np.int64] = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_starts", np.cumsum([0, *map(len, self.letters)]))

    @property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self._starts)

    def __len__(self) -> int:
        return len(self.letters)

    def __getitem__(self, nth: int) -> Vectors:
        nth = range(len(self))[nth]
        return self.vectors[self._starts[nth] : self._starts[nth + 1]]

    def __repr__(self) -> str:
        return f"<{len(self)} sequences, embedded by {self.whitening.model}: {self.vectors.shape}>"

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


@contextlib.contextmanager
def staged(prefix: str | os.PathLike[str]) -> Iterator[Files]:
    """Files to write. They take the place of the prefix's own only once all are whole."""
    final = Files.of(prefix)
    folder = final.vectors.parent
    if not folder.is_dir() or final.vectors.name == ".npy":
        raise Error(
            f"output is {os.fspath(prefix)!r}, but must be the start of a file's name, in a folder "
            "that exists"
        )
    with tempfile.TemporaryDirectory(prefix=f".{final.vectors.name}-", dir=folder) as staging:
        drafts = Files.of(Path(staging) / "draft")
        yield drafts
        for draft, path in zip(drafts, final, strict=True):
            if path.exists():
                shutil.copymode(path, draft)
        # It goes first and comes last, so that a mixture of two runs is never loaded.
        final.whitening.unlink(missing_ok=True)
        for draft, path in zip(drafts, final, strict=True):
            draft.replace(path)


def save(
    files: Files, sequences: SequenceSet, whitening: Whitening, parts: Iterable[Vectors]
) -> None:
    lengths = np.array([len(letters) for letters in sequences.letters], np.int64)
    # Part by part, since the whole may not fit in memory.
    with files.vectors.open("wb") as file:
        shape = int(lengths.sum()), whitening.features
        header = {"descr": "<f4", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(file, header)
        for part in parts:
            file.write(part.astype("<f4", copy=False).tobytes())
    np.save(files.lengths, lengths)
    # The command takes a name to be the first word of a line, after any '>'.
    words = (re.sub(r"\s|^>|^$", "_", str(name)) for name in sequences.names)
    files.names.write_text("".join(f"{word}\n" for word in words), "utf-8")
    files.letters.write_text("".join(f"{letters}\n" for letters in sequences.letters), "ascii")
    np.savez(files.whitening, format=FORMAT, **vars(whitening))


def load(prefix: str | os.PathLike[str], argument: str) -> Embedded:
    """The vectors stay on the disk."""
    files = Files.of(prefix)
    try:
        with np.load(files.whitening) as saved:
            if saved["format"] != FORMAT:
                raise ValueError(f"its format is {saved['format']}, and this softsw reads {FORMAT}")
            whitening = Whitening(str(saved["model"]), saved["probe"], saved["projection"])
        vectors = np.load(files.vectors, mmap_mode="r")
        names: list[Name] = [*files.names.read_text("utf-8").splitlines()]
        letters = files.letters.read_text("ascii").splitlines()
        shape = (sum(map(len, letters)), whitening.features)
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
    return Embedded(names, letters, vectors, whitening, origin)
