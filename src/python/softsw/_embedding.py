"""From protein sequences to embeddings that are ready to align."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from softsw._core import Error
from softsw._embedded import Embedded, Files, check_apart, load, save, staged
from softsw._language_model import LanguageModel, Vectors, optional_module
from softsw._records import AMINO_ACIDS
from softsw._sequence_sets import Given, SequenceSet, read_sequences
from softsw._whitening import QUERY_CONSTANT, TARGET_CONSTANT, Whitening

DEFAULT_MODEL = "facebook/esm2_t6_8M_UR50D"
# The letters that a whitening is fitted to, and that are embedded at a time.
SAMPLE_LETTERS, GROUP_LETTERS = 100_000, 20_000
# Far fewer would span too few axes, along which unrelated vectors would often agree.
LEAST_LETTERS = 1000


def embed(
    sequences: Given,
    model: str | os.PathLike[str] | None = None,
    *,
    database: Embedded | str | os.PathLike[str] | None = None,
    output: str | os.PathLike[str] | None = None,
    device: str = "cpu",
    progress: bool = False,
) -> Embedded:
    """Embeds proteins with a language model, for `align` and `search`.

    `sequences` is anything that `align` takes. `model` is a name on the Hugging Face Hub or a
    folder: by default the database's, or else facebook/esm2_t6_8M_UR50D. With a `database`, which
    is an earlier result or the prefix of its files, the sequences are queries and get its
    whitening. With `output`, a prefix, the result is written to files and its vectors stay there.
    """
    targets = None if database is None else _as_embedded(database)
    if output is not None:
        inputs = [Path(sequences)] if isinstance(sequences, os.PathLike) else []
        if isinstance(sequences, str) and os.path.exists(sequences):  # noqa: PTH110
            inputs.append(Path(sequences))
        if targets is not None and (vectors := targets.file()):
            inputs += Files.of(vectors)
        check_apart(Files.of(output), inputs)
    return embed_set(
        read_sequences(sequences, "sequences"),
        model,
        whitening=None if targets is None else targets.whitening,
        output=output,
        device=device,
        progress=progress,
    )


def embed_set(
    sequences: SequenceSet,
    model: str | os.PathLike[str] | None,
    *,
    whitening: Whitening | None,
    output: str | os.PathLike[str] | None = None,
    device: str,
    progress: bool,
) -> Embedded:
    """They are queries if a whitening is given, and else a database."""
    letters = sequences.letters
    _check_letters(letters)
    with contextlib.ExitStack() as stack:
        files = None if output is None else stack.enter_context(staged(output))
        if model is None:
            model = whitening.model if whitening else DEFAULT_MODEL
        network = LanguageModel(model, device, progress)
        [probe] = network([AMINO_ACIDS])
        if whitening:
            _check_model(network.name, probe, whitening)
        advance = stack.enter_context(_progress_bar(sum(map(len, letters)), progress))

        def raw(chosen: Sequence[int]) -> Iterator[Vectors]:
            for group in _groups([letters[nth] for nth in chosen]):
                vectors = network(group)
                advance(sum(map(len, group)))
                yield from vectors

        constant = QUERY_CONSTANT if whitening else TARGET_CONSTANT
        sample: dict[int, Vectors] = {}
        if whitening is None:
            chosen = _sample(letters)
            sample = dict(zip(chosen, raw(chosen), strict=True))
            filler = network(_random_proteins(LEAST_LETTERS - sum(map(len, sample.values()))))
            whitening = Whitening.fit(network.name, probe, [*sample.values(), *filler])
        rest = raw([nth for nth in range(len(letters)) if nth not in sample])
        parts = (
            whitening(sample.pop(nth) if nth in sample else next(rest), constant)
            for nth in range(len(letters))
        )
        if files is None:
            return Embedded(sequences.names, letters, np.concatenate(list(parts)), whitening)
        save(files, sequences, whitening, parts)
    assert output is not None
    return dataclasses.replace(load(output, "output"), names=sequences.names)


def _as_embedded(database: Embedded | str | os.PathLike[str]) -> Embedded:
    return database if isinstance(database, Embedded) else load(database, "database")


def _check_letters(letters: Sequence[str]) -> None:
    total = sum(map(len, letters))
    if total == 0:
        raise Error("the sequences to embed have no letters, but must have at least one")
    a, c, g, t, u, n = (sum(each.count(base) for each in letters) for base in "ACGTUN")
    if a + c + g + t + u + n > 0.9 * total > 20 and min(a, c, g, t + u) > 0.05 * total:
        raise Error("the sequences are DNA or RNA, but must be proteins: translate them")


def _check_model(name: str, probe: Vectors, whitening: Whitening) -> None:
    # Devices round differently, but by far less than this.
    if probe.shape != whitening.probe.shape or (
        np.linalg.norm(probe - whitening.probe) > 0.02 * np.linalg.norm(probe)
    ):
        raise Error(
            f"model is {name!r}, but must have the weights that {whitening.model!r} had when it "
            "embedded the database"
        )


def _sample(letters: Sequence[str]) -> list[int]:
    """Drawn from the whole database, since files are often sorted by family or by length."""
    order = np.random.default_rng(0).permutation(len(letters))
    totals = np.cumsum([len(letters[nth]) for nth in order])
    return [int(nth) for nth in order[: np.searchsorted(totals, SAMPLE_LETTERS) + 1]]


def _random_proteins(letters: int) -> list[str]:
    rng = np.random.default_rng(0)
    return ["".join(rng.choice(list(AMINO_ACIDS), 100)) for _ in range(0, letters, 100)]


def _groups(sequences: Sequence[str]) -> Iterator[Sequence[str]]:
    first = held = 0
    for end, letters in enumerate(sequences, 1):
        held += len(letters)
        if held >= GROUP_LETTERS or end == len(sequences):
            yield sequences[first:end]
            first, held = end, 0


@contextlib.contextmanager
def _progress_bar(letters: int, is_shown: bool) -> Iterator[Callable[[int], object]]:
    if not is_shown:
        yield lambda _: None
        return
    tqdm = optional_module("tqdm").tqdm
    with tqdm(desc="softsw: embedding", total=letters, unit=" letters", unit_scale=True) as bar:
        yield bar.update
