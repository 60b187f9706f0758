"""NumPy, one cell at a time."""

import numpy as np

from contenders import GAP, TEMPERATURE, Contender, Scores, Workload


def score_pair(scores: Scores) -> float:
    n, m = scores.shape
    matches, gap = scores / TEMPERATURE, GAP / TEMPERATURE
    h = np.full((n + 1, m + 1), -np.inf)
    for i, j in np.ndindex(n, m):
        match = matches[i, j]
        h[i + 1, j + 1] = np.logaddexp.reduce(
            (h[i, j] + match, h[i + 1, j] + gap, h[i, j + 1] + gap, match)
        )
    return TEMPERATURE * float(np.logaddexp.reduce(h.ravel()))


def prepare(workload: Workload, device: str) -> Contender:
    pairs = [s[:n, :m] for s, (n, m) in zip(workload.scores, workload.lengths, strict=True)]
    return lambda: np.array([score_pair(pair) for pair in pairs], np.float32)
