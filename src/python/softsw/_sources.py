"""What can stand in place of score matrices, and the matrices that it stands for."""

import math
from typing import NamedTuple

from softsw._framework import Array, Framework, sum_to


class Embeddings(NamedTuple):
    """A match scores the dot product of a query's vector and a target's.

    They are (..., n, d) and (..., m, d). The batch axes broadcast, so
    `Embeddings(queries[:, None], targets)` is all pairs of two sets.
    """

    queries: Array
    targets: Array


class Sequences(NamedTuple):
    """A match scores `table[query's code, target's code]`.

    The codes are integers of (..., n) and (..., m), whose batch axes broadcast.
    """

    queries: Array
    targets: Array
    table: Array


def cleared(xp: Framework, vectors: Array, lengths: Array, side: int) -> Array:
    """With zeros in the padding, where NaN would spread through a product."""
    if lengths is None:
        return vectors
    ends = xp.beside(lengths, vectors)[..., side : side + 1]
    is_inside = xp.arange(vectors.shape[-2], vectors)[:, None] < ends
    return xp.lib.where(sum_to(is_inside, vectors.shape) != 0, vectors, 0)


def within(xp: Framework, codes: Array, letters: int) -> Array:
    """Any code that the table lacks becomes `letters`."""
    return xp.lib.where((codes >= 0) & (codes < letters), codes, letters)


def bordered(xp: Framework, table: Array) -> Array:
    """With a last row and column of NaN, for the codes that it lacks."""
    wide = xp.lib.concatenate([table, xp.lib.full_like(table[..., :1], math.nan)], -1)
    return xp.lib.concatenate([wide, xp.lib.full_like(wide[..., :1, :], math.nan)], -2)


def looked_up(xp: Framework, table: Array, queries: Array, targets: Array) -> Array:
    """The matrices, for codes of (..., n, 1) and (..., m, 1)."""
    rows = xp.take(bordered(xp, table), within(xp, queries, table.shape[-2]), -2)
    return xp.take(rows, within(xp, targets, table.shape[-1]).swapaxes(-1, -2), -1)
