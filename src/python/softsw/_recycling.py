"""Large results on the CPU, in the memory of earlier ones that nothing refers to any more.

The allocator gives large blocks back to the system, which clears them before the next use. That
would add up to a third to the time of a posterior.
"""

import contextlib
import math
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_SMALLEST, _LARGEST = 4 << 20, 256 << 20
# A training step's posterior and its gradient.
_spares: deque[NDArray[np.uint8]] = deque(maxlen=2)


class _Loan:
    """The base of an array and of all its views, so it outlives them."""

    def __init__(self, block: NDArray[np.uint8]) -> None:
        self.block, self.spares = block, _spares
        self.__array_interface__ = block.__array_interface__

    def __del__(self) -> None:
        self.spares.append(self.block)


def recycled(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any] | None:
    """An array that holds anything, or None if its size is not worth the trouble."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if not _SMALLEST <= size <= _LARGEST:
        return None
    block = None
    # Only popping is safe against other threads. A spare of the wrong size is dropped.
    with contextlib.suppress(IndexError):
        block = _spares.pop()
    if block is None or not size <= block.size <= size + size // 4:
        block = np.empty(size, np.uint8)
    return np.asarray(_Loan(block))[:size].view(dtype).reshape(shape)
