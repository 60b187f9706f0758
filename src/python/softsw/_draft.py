"""The files of `embed` while they are written. The same call takes an unfinished draft up again."""

import contextlib
import fcntl
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from softsw._codebooks import BOOKS
from softsw._core import Error
from softsw._embedded import COMPACT_FORMAT, WHOLE_FORMAT, Files
from softsw._language_model import Vectors
from softsw._sequence_sets import SequenceSet
from softsw._whitening import Whitening


class Fitted(NamedTuple):
    whitening: Whitening
    codebooks: Vectors | None


class Draft:
    """In the folder PREFIX.partial. Its files replace the prefix's own once all are whole."""

    def __init__(self, final: Files, folder: Path) -> None:
        self._final, self._files = final, Files.of(folder / "draft")
        # The work's identity, the sequences that are on the disk, and their bytes.
        self._state = folder / "state"
        self._identity, self.done, self._bytes = "", 0, 0

    def resume(self, identity: str) -> Fitted | None:
        """Nothing unless the draft is of the same work, and whole as far as its state says."""
        self._identity, files = identity, self._files
        words = self._state.read_text().split() if self._state.exists() else []
        if words[:1] != [identity] or not all(
            each.exists() for each in (files.vectors, files.whitening)
        ):
            return None
        if files.vectors.stat().st_size < int(words[2]):
            return None
        self.done, self._bytes = map(int, words[1:])
        with np.load(files.whitening) as saved:
            whitening = Whitening(str(saved["model"]), saved["probe"], saved["projection"])
            is_whole = saved["format"] == WHOLE_FORMAT
        return Fitted(whitening, None if is_whole else np.load(files.codebooks).astype("f4"))

    def begin(self, fitted: Fitted, letters: int) -> None:
        (whitening, books), files = fitted, self._files
        self._state.unlink(missing_ok=True)
        files.codebooks.unlink(missing_ok=True)
        if books is not None:
            np.save(files.codebooks, books.astype("<f2"))
        version = WHOLE_FORMAT if books is None else COMPACT_FORMAT
        np.savez(files.whitening, format=version, **vars(whitening))
        with files.vectors.open("wb") as file:
            kind, width = ("<f4", whitening.features) if books is None else ("|u1", BOOKS)
            header = {"descr": kind, "fortran_order": False, "shape": (letters, width)}
            np.lib.format.write_array_header_1_0(file, header)
            self.done, self._bytes = 0, file.tell()
        _sync(files)

    def add(self, sequences: int, values: NDArray[Any]) -> None:
        with self._files.vectors.open("r+b") as file:
            file.seek(self._bytes)
            file.write(values.astype(values.dtype.newbyteorder("<"), copy=False).tobytes())
            self.done, self._bytes = self.done + sequences, file.truncate()
        state = self._state.with_suffix(".new")
        state.write_text(f"{self._identity} {self.done} {self._bytes}")
        _sync([self._files.vectors, state])
        state.replace(self._state)

    def finish(self, sequences: SequenceSet) -> None:
        files = self._files
        np.save(files.lengths, np.array([len(letters) for letters in sequences.letters], np.int64))
        # The command takes a name to be the first word of a line, after any '>'.
        words = (re.sub(r"\s|^>|^$", "_", str(name)) for name in sequences.names)
        files.names.write_text("".join(f"{word}\n" for word in words), "utf-8")
        files.letters.write_text("".join(f"{letters}\n" for letters in sequences.letters), "ascii")
        _sync(files)
        for draft, path in zip(files, self._final, strict=True):
            if draft.exists() and (like := path if path.exists() else self._final.vectors).exists():
                shutil.copymode(like, draft)
        # It goes first and comes last, so that a mixture of two runs is never loaded.
        self._final.whitening.unlink(missing_ok=True)
        for draft, path in zip(files, self._final, strict=True):
            draft.replace(path) if draft.exists() else path.unlink(missing_ok=True)
        self._state.unlink()

    def close(self) -> None:
        """Removes a draft that holds no work, and nothing that is not the draft's."""
        if not self._state.exists():
            for path in *self._files, self._state.with_suffix(".new"):
                path.unlink(missing_ok=True)
            with contextlib.suppress(OSError):
                self._state.parent.rmdir()


def _sync(paths: Iterable[Path]) -> None:
    for path in filter(Path.exists, paths):
        with path.open("rb") as file:
            os.fsync(file.fileno())


@contextlib.contextmanager
def drafting(prefix: str | os.PathLike[str]) -> Iterator[Draft]:
    final = Files.of(prefix)
    if not final.vectors.parent.is_dir() or final.vectors.name == ".npy":
        raise Error(
            f"output is {os.fspath(prefix)!r}, but must be the start of a file's name, in a folder "
            "that exists"
        )
    folder = final.vectors.with_suffix(".partial")
    folder.mkdir(0o700, exist_ok=True)
    with contextlib.ExitStack() as stack:
        stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise Error(f"another embed is writing to {folder}") from error
        except OSError:  # Some cluster file systems have no locks.
            pass
        yield stack.enter_context(contextlib.closing(Draft(final, folder)))
