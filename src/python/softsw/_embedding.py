"""From protein sequences to embeddings that are ready to align."""

import contextlib
import dataclasses
import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from softsw._codebooks import LEAST_CODED_LETTERS, encode, fit
from softsw._core import Error
from softsw._draft import Fitted, drafting
from softsw._embedded import Embedded, Files, check_apart, load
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
    whole: bool = False,
    device: str = "cpu",
    progress: bool = False,
) -> Embedded:
    """Embeds proteins with a language model, for `align` and `search`.

    `sequences` is anything that `align` takes. `model` is a name on the Hugging Face Hub or a
    folder: by default the database's, or else facebook/esm2_t6_8M_UR50D. With a `database`, which
    is an earlier result or the prefix of its files, the sequences are queries and get its
    whitening. With `output`, a prefix, the result is written to files and stays there, and a
    call that was interrupted resumes. A database has 8 bytes of codes for each letter, unless it is
    tiny or `whole` asks for its vectors as they are.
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
        whole=whole,
        device=device,
        progress=progress,
    )


def embed_set(
    sequences: SequenceSet,
    model: str | os.PathLike[str] | None,
    *,
    whitening: Whitening | None,
    output: str | os.PathLike[str] | None = None,
    whole: bool = False,
    device: str,
    progress: bool,
) -> Embedded:
    """They are queries if a whitening is given, and else a database."""
    letters = sequences.letters
    _check_letters(letters)
    with contextlib.ExitStack() as stack:
        draft = None if output is None else stack.enter_context(drafting(output))
        if model is None:
            model = whitening.model if whitening else DEFAULT_MODEL
        network = LanguageModel(model, device, progress)
        [probe] = network([AMINO_ACIDS])
        if whitening and not _is_same_model(probe, whitening):
            raise Error(
                f"model is {network.name!r}, but must have the weights that {whitening.model!r} "
                "had when it embedded the database"
            )
        total = sum(map(len, letters))
        is_compact = not (whole or whitening or total < LEAST_CODED_LETTERS)
        fitted = draft.resume(_identity(letters, whitening, is_compact)) if draft else None
        if fitted and not _is_same_model(probe, fitted.whitening):
            fitted = None
        done = draft.done if draft and fitted else 0
        advance = stack.enter_context(_progress_bar(total, sum(map(len, letters[:done])), progress))

        def raw(chosen: Sequence[int]) -> Iterator[Vectors]:
            for group in _groups([letters[nth] for nth in chosen]):
                vectors = network(group)
                advance(sum(map(len, group)))
                yield from vectors

        sample: dict[int, Vectors] = {}
        if fitted is None:
            if whitening is None:
                chosen = _sample(letters)
                sample = dict(zip(chosen, raw(chosen), strict=True))
            fitted = (
                Fitted(whitening, None) if whitening else _fit(network, probe, sample, is_compact)
            )
            if draft:
                draft.begin(fitted, total)
        constant, parts = QUERY_CONSTANT if whitening else TARGET_CONSTANT, []
        for group in _groups(letters[done:]):
            numbers = range(done, done := done + len(group))
            rest = raw([nth for nth in numbers if nth not in sample])
            own = [sample.pop(nth) if nth in sample else next(rest) for nth in numbers]
            vectors = np.concatenate([fitted.whitening(each, constant) for each in own])
            values = vectors if fitted.codebooks is None else encode(vectors, fitted.codebooks)
            draft.add(len(group), values) if draft else parts.append(values)
        if draft is None:
            return Embedded(sequences.names, letters, np.concatenate(parts), *fitted)
        draft.finish(sequences)
    assert output is not None
    return dataclasses.replace(load(output, "output"), names=sequences.names)


def _fit(
    network: LanguageModel, probe: Vectors, sample: dict[int, Vectors], is_compact: bool
) -> Fitted:
    filler = network(_random_proteins(LEAST_LETTERS - sum(map(len, sample.values()))))
    whitening = Whitening.fit(network.name, probe, [*sample.values(), *filler])
    if not is_compact:
        return Fitted(whitening, None)
    vectors = np.concatenate([whitening(each, TARGET_CONSTANT) for each in sample.values()])
    return Fitted(whitening, fit(vectors))


def _identity(letters: Sequence[str], whitening: Whitening | None, is_compact: bool) -> str:
    digest = hashlib.sha256(whitening.projection.tobytes() if whitening else bytes([is_compact]))
    for each in letters:
        digest.update(f"{each}\n".encode())
    return digest.hexdigest()


def _as_embedded(database: Embedded | str | os.PathLike[str]) -> Embedded:
    return database if isinstance(database, Embedded) else load(database, "database")


def _check_letters(letters: Sequence[str]) -> None:
    total = sum(map(len, letters))
    if total == 0:
        raise Error("the sequences to embed have no letters, but must have at least one")
    a, c, g, t, u, n = (sum(each.count(base) for each in letters) for base in "ACGTUN")
    if a + c + g + t + u + n > 0.9 * total > 20 and min(a, c, g, t + u) > 0.05 * total:
        raise Error("the sequences are DNA or RNA, but must be proteins: translate them")


def _is_same_model(probe: Vectors, whitening: Whitening) -> bool:
    # Devices round differently, but by far less than this.
    return probe.shape == whitening.probe.shape and bool(
        np.linalg.norm(probe - whitening.probe) <= 0.02 * np.linalg.norm(probe)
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
def _progress_bar(letters: int, done: int, is_shown: bool) -> Iterator[Callable[[int], object]]:
    if not is_shown:
        yield lambda _: None
        return
    tqdm = optional_module("tqdm").tqdm
    with tqdm(
        desc="softsw: embedding", total=letters, initial=done, unit=" letters", unit_scale=True
    ) as bar:
        yield bar.update
