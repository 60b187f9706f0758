"""Turns a model's vectors into ones whose dot products are match scores."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from softsw._language_model import Vectors

# With the constant feature, that makes 128.
MOST_FEATURES = 127
# A match scores SCALE * cosine + OFFSET.
SCALE, OFFSET = 4.0, -0.4
# The offset is negative, so no one feature gives it when multiplied by itself.
QUERY_CONSTANT, TARGET_CONSTANT = OFFSET, 1.0


def _centred(vectors: Vectors) -> Vectors:
    """What a whole sequence shares says nothing about which of its positions match."""
    return vectors - vectors.mean(axis=0) if len(vectors) else vectors


@dataclass(frozen=True, eq=False)
class Whitening:
    """A projection onto the principal axes of a database, each scaled to a variance of 1."""

    model: str
    # The model's vectors for a fixed peptide, by which other weights under its name are noticed.
    probe: Vectors
    projection: Vectors

    @classmethod
    def fit(cls, model: str, probe: Vectors, sample: Iterable[Vectors]) -> "Whitening":
        width = probe.shape[1]
        scatter, positions = np.zeros((width, width)), 0
        for vectors in sample:
            centred = _centred(vectors).astype(np.float64)
            scatter += centred.T @ centred
            positions += len(vectors)
        variances, axes = np.linalg.eigh(scatter / positions)
        # A layer norm leaves an axis with no variance, whose rounding errors must not be magnified.
        kept = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:MOST_FEATURES]
        return cls(model, probe, (axes[:, kept] / np.sqrt(variances[kept])).astype(np.float32))

    @property
    def features(self) -> int:
        return int(self.projection.shape[1]) + 1

    def is_same(self, other: "Whitening") -> bool:
        return np.array_equal(self.projection, other.projection)

    def __call__(self, vectors: Vectors, constant: float) -> Vectors:
        """Takes one whole sequence."""
        projected = _centred(vectors) @ self.projection
        norms = np.linalg.norm(projected, axis=1, keepdims=True)
        whitened = np.full((len(vectors), self.features), constant, np.float32)
        whitened[:, :-1] = projected * (SCALE**0.5 / np.maximum(norms, 1e-6))
        return whitened
