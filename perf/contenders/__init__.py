"""The published ways to compute the default model. Each turns a Workload into a Contender."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

GAP = -1.0
GAP_OPEN = -3.0
GAP_EXTEND = -1.0
TEMPERATURE = 1.0
# Stands in for -inf, whose gradient would be NaN.
NOTHING = -1e30

Scores = NDArray[np.float32]
# Scores the whole batch and waits for the result. Its input is already on the device.
Contender = Callable[[], Scores]


@dataclass(frozen=True)
class Workload:
    scores: Scores  # pairs x n x m
    lengths: NDArray[np.int64]  # pairs x 2

    @property
    def cotangent(self) -> Scores:
        """The one that softsw_bench takes."""
        return np.ascontiguousarray(np.flip(self.scores))


def make_workload(pairs: int = 64, stretch: float = 1) -> Workload:
    """The reference workload, or one drawn in the same way with more or longer pairs."""
    random = np.random.RandomState(0)
    random.random((100, 150))  # The published notebook draws a single pair first.
    scores = random.random((pairs, int(100 * stretch), int(150 * stretch))).astype(np.float32)
    lengths = [(random.choice([80, 90, 100]), random.choice([95, 105, 120])) for _ in range(pairs)]
    return Workload(scores, (stretch * np.array(lengths)).astype(np.int64))
