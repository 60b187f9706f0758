"""NumPy as a framework, for any array that lies on the CPU."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from softsw._core import Error
from softsw._framework import Array, EagerFramework, Shape, Slots
from softsw._operation import Operands, compute
from softsw._recycling import recycled

HOST_DEVICES = (1, 3)  # In DLPack: ordinary and pinned memory.


def borrow(given: Array) -> NDArray[Any]:
    if isinstance(given, np.ndarray) or not hasattr(given, "__dlpack__"):
        return np.asarray(given)
    if given.__dlpack_device__()[0] not in HOST_DEVICES:
        raise Error("an array is on a GPU: move it to the CPU, or use softsw.torch or softsw.jax")
    if hasattr(given, "detach"):
        given = given.detach()
    dtype = str(getattr(given, "dtype", ""))
    if "bfloat16" in dtype or "float8" in dtype:  # NumPy has no such types.
        given = given.float() if hasattr(given, "float") else given.astype("float32")
    return np.from_dlpack(given)


class NumPy(EagerFramework):
    @property
    def lib(self) -> Array:
        return np

    def array(self, given: object) -> Array:
        return borrow(given)

    def cast(self, array: Array, dtype: Array) -> Array:
        casting = "unsafe" if np.dtype(dtype).kind in "iu" else "same_kind"
        return array.astype(dtype, casting=casting, copy=False)

    def argsort(self, keys: Array) -> Array:
        return np.argsort(keys, kind="stable")

    def products(self, left: Array, right: Array) -> Array:
        return left @ right.swapaxes(-1, -2)

    def known(self, array: Array) -> NDArray[Any] | None:
        return np.asarray(array)

    def apply(self, options: str, wanted: Sequence[bool], operands: Operands) -> Slots:
        return compute(self, options, wanted, operands)

    def empty(self, shape: Shape, like: Array) -> Array:
        array = recycled(shape, like.dtype)
        return np.empty(shape, like.dtype) if array is None else array

    def lend(self, arrays: dict[str, Array]) -> tuple[dict[str, object], int]:
        def plain(array: Array) -> Array:
            if self.holds_integers(array):
                return np.require(array, requirements=["C", "A"])
            return array if array.flags.aligned and min(array.strides) >= 0 else array.copy()

        return {name: plain(each) for name, each in arrays.items()}, 0


def __getattr__(name: str) -> type:
    """The pickles of earlier releases look for Alignment here."""
    if name != "Alignment":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from softsw._results import Alignment

    return Alignment
