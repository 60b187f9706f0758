"""Residual codebooks, by which a letter of a database takes 8 bytes.

Each byte picks one of a book's vectors, and the letter's vector is their sum. The books are
books x entries x features, and leave the last feature aside.
"""

import warnings
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from softsw._language_model import Vectors, optional_module
from softsw._whitening import TARGET_CONSTANT

Codes: TypeAlias = NDArray[np.uint8]

BOOKS, ENTRIES = 8, 256
# The vectors of fewer letters take little more room than the codebooks would.
LEAST_CODED_LETTERS = 4096
ITERATIONS = 10


def fit(sample: Vectors) -> Vectors:
    """Each book is fitted to what those before it have left. They are exact in float16."""
    vq = optional_module("scipy.cluster.vq")
    left, books = sample[:, :-1].copy(), np.zeros((BOOKS, ENTRIES, sample.shape[1]), np.float32)
    for nth, book in enumerate(books[..., :-1]):
        with warnings.catch_warnings(action="ignore"):  # An entry may go unused.
            book[:] = vq.kmeans2(left, ENTRIES, ITERATIONS, minit="points", seed=nth)[0].astype(
                "f2"
            )
        left -= book[vq.vq(left, book)[0]]
    return books


def encode(vectors: Vectors, books: Vectors) -> Codes:
    vq = optional_module("scipy.cluster.vq")
    left, codes = vectors[:, :-1].copy(), np.zeros((len(vectors), BOOKS), np.uint8)
    for own, book in zip(codes.T, books[..., :-1], strict=True):
        if len(left):
            own[:] = vq.vq(left, book)[0]
            left -= book[own]
    return codes


def decode(codes: Codes, books: Vectors) -> Vectors:
    vectors = np.zeros((len(codes), books.shape[2]), np.float32)
    for own, book in zip(codes.T, books, strict=True):
        vectors += book[own]
    vectors[:, -1] = TARGET_CONSTANT
    return vectors
