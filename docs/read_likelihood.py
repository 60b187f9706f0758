"""A read's likelihood given a haplotype, as variant callers compute it."""

import math

import numpy as np
import softsw
from numpy.typing import NDArray


def log10_likelihood(read: str, haplotype: str, qualities: NDArray[np.floating]) -> float:
    """`qualities` has four rows of Phred scores: base, insertion, deletion and gap continuation.

    The work is done in their type.
    """
    error, insert, delete, stay = 10 ** (-qualities[:, :, None] / 10)
    is_equal = np.array(list(read))[:, None] == np.array(list(haplotype))
    row = np.arange(len(read))[:, None]
    is_last, close_gap = row == len(read) - 1, np.log1p(-stay)
    transitions = softsw.Transitions(
        mm=np.log1p(-insert - delete),
        mi=np.log(insert),
        md=np.where(is_last, -np.inf, np.log(delete)),
        im=close_gap,
        ii=np.log(stay),
        dm=close_gap,
        dd=np.log(stay),
        # The whole read is aligned, anywhere in the haplotype.
        start=np.where(row == 0, close_gap - math.log(len(haplotype)), -np.inf),
        end=np.where(is_last, 0, -np.inf),
    )
    scores = np.log(np.where(is_equal, 1 - error, error / 3))
    return float(softsw.score(scores, transitions=transitions, turns="none")) / math.log(10)


if __name__ == "__main__":
    phred = np.repeat(np.array([[30], [45], [45], [10]], np.float32), 12, 1)
    for allele in "TTGACCGTAGCATGCA", "TTGACCGTCGCATGCA":
        print(f"{allele} {log10_likelihood('GACCGTAGCATG', allele, phred):.3f}")
