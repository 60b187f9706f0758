"""What can stand in place of score matrices or gap scores, and the matrices that it stands for."""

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


class Profiles(NamedTuple):
    """A match scores `table[row, target's code]`.

    The table is (..., n, letters), and the codes are integers of (..., m). Their batch axes
    broadcast.
    """

    table: Array
    codes: Array


class Transitions(NamedTuple):
    """Scores for pairs of successive steps: `m` is a match, `i` skips a row and `d` a column.

    Each broadcasts to the scores, is read where its second step arrives, and takes the place of the
    gap score, or of 0, that the step would else earn. `start` and `end` are for local paths.
    """

    mm: Array = None
    mi: Array = None
    md: Array = None
    im: Array = None
    ii: Array = None
    id: Array = None
    dm: Array = None
    di: Array = None
    dd: Array = None
    start: Array = None
    end: Array = None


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


def as_profile(xp: Framework, table: Array, queries: Array) -> Array:
    """The table's row for each code of (..., n, 1), or NaN for one that it lacks."""
    tall = xp.lib.concatenate([table, xp.lib.full_like(table[..., :1, :], math.nan)], -2)
    return xp.take(tall, within(xp, queries, table.shape[-2]), -2)


def in_profile(xp: Framework, profile: Array, targets: Array) -> Array:
    """The matrices, for codes of (..., m, 1)."""
    wide = xp.lib.concatenate([profile, xp.lib.full_like(profile[..., :1], math.nan)], -1)
    return xp.take(wide, within(xp, targets, profile.shape[-1]).swapaxes(-1, -2), -1)


def looked_up(xp: Framework, table: Array, queries: Array, targets: Array) -> Array:
    return in_profile(xp, as_profile(xp, table, queries), targets)
