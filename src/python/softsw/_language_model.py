"""A protein language model from `transformers`, which gives a vector for each letter."""

import contextlib
import importlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from softsw._core import Error
from softsw._records import AMINO_ACIDS

Vectors: TypeAlias = NDArray[np.float32]

# ESM-2 was trained on 1,024 tokens, two of which mark the ends.
LONGEST_WINDOW = 1022
# A CPU is fastest while a batch stays in its cache.
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1024, 16384


def optional_module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"embedding needs {error.name}. Install softsw with its extra 'embed': in a checkout, "
            "pip install '.[embed]'",
            name=error.name,
        ) from error


@contextlib.contextmanager
def _quiet(transformers: ModuleType, progress: bool) -> Iterator[None]:
    """Loading would report the language-model head as unused, which it is meant to be."""
    logging = transformers.utils.logging
    verbosity, hides_bars = logging.get_verbosity(), logging.is_progress_bar_enabled() > progress
    logging.set_verbosity_error()
    if hides_bars:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if hides_bars:
            logging.enable_progress_bar()


def window_starts(length: int, window: int) -> list[int]:
    """Windows that cover a sequence, and overlap by at least half."""
    if length <= window:
        return [0] if length else []
    return [*range(0, length - window, max(window // 2, 1)), length - window]


class LanguageModel:
    """An encoder with a token for each amino acid, such as ESM-2."""

    def __init__(self, model: str | os.PathLike[str], device: str, progress: bool) -> None:
        self._torch = optional_module("torch")
        transformers = optional_module("transformers")
        self.name = str(Path(model).resolve()) if Path(model).is_dir() else os.fspath(model)
        try:
            with _quiet(transformers, progress):
                self._network, loading = transformers.AutoModel.from_pretrained(
                    self.name, output_loading_info=True, trust_remote_code=False
                )
                tokenizer = transformers.AutoTokenizer.from_pretrained(
                    self.name, trust_remote_code=False
                )
        except Exception as error:  # Each library under transformers has classes of its own.
            raise Error(
                f"model is {self.name!r}, which did not load. It must be a model's name on the "
                f"Hugging Face Hub, or a folder that holds one. The cause: {error}"
            ) from error
        tokens = tokenizer.get_vocab()
        self._first, self._last = tokenizer.cls_token_id, tokenizer.eos_token_id
        if self._last is None:
            self._last = tokenizer.sep_token_id
        if None in (self._first, self._last) or not set(AMINO_ACIDS + "X") <= set(tokens):
            raise Error(
                f"model is {self.name!r}, but must be a protein encoder such as ESM-2, with a "
                "token for each amino acid, for X and for each end"
            )
        if lacking := sorted(k for k in loading["missing_keys"] if "pooler." not in k):
            raise Error(f"model is {self.name!r}, whose weights lack {lacking[0]}")
        self._padding = tokenizer.pad_token_id or 0
        self._codes = np.array([tokens.get(chr(byte), tokens["X"]) for byte in range(128)])
        try:
            self._network.to(device=self._torch.device(device), dtype=self._torch.float32).eval()
        except (RuntimeError, AssertionError) as error:  # A build without CUDA asserts.
            raise Error(f"device is {device!r}, which PyTorch cannot use: {error}") from error
        config = self._network.config
        self.features: int = config.hidden_size
        self.window: int = min(LONGEST_WINDOW, config.max_position_embeddings - 4)

    def __call__(self, sequences: Sequence[str]) -> list[Vectors]:
        """Each sequence's last hidden states. Where windows overlap, it is their mean, weighted
        by the distance from each window's nearer end."""
        sums = [np.zeros((len(letters), self.features), np.float32) for letters in sequences]
        weights = [np.zeros((len(letters), 1), np.float32) for letters in sequences]
        windows = [
            (letters[start : start + self.window], nth, start)
            for nth, letters in enumerate(sequences)
            for start in window_starts(len(letters), self.window)
        ]
        windows.sort(key=lambda window: -len(window[0]))
        budget = CPU_BATCH_TOKENS if self._network.device.type == "cpu" else GPU_BATCH_TOKENS
        done = 0
        while done < len(windows):
            batch = windows[done : done + max(1, budget // len(windows[done][0]))]
            done += len(batch)
            states = self._states([letters for letters, _, _ in batch])
            for (letters, nth, start), state in zip(batch, states, strict=True):
                rising = np.arange(1, len(letters) + 1, dtype=np.float32)[:, None]
                weight = np.minimum(rising, rising[::-1])
                sums[nth][start : start + len(letters)] += weight * state[1 : len(letters) + 1]
                weights[nth][start : start + len(letters)] += weight
        return [total / weight for total, weight in zip(sums, weights, strict=True)]

    def _states(self, batch: Sequence[str]) -> Vectors:
        lengths = np.array([len(letters) + 2 for letters in batch])
        tokens = np.full((len(batch), lengths.max()), self._padding)
        for row, letters in zip(tokens, batch, strict=True):
            codes = self._codes[np.frombuffer(letters.encode("ascii"), np.uint8)]
            row[: len(letters) + 2] = [self._first, *codes, self._last]
        mask = (np.arange(lengths.max()) < lengths[:, None]).astype(np.int64)
        torch, device = self._torch, self._network.device
        with torch.inference_mode():
            output = self._network(
                input_ids=torch.as_tensor(tokens, device=device),
                attention_mask=torch.as_tensor(mask, device=device),
            )
        return np.asarray(output.last_hidden_state.float().cpu())
