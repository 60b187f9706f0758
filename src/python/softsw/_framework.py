"""What the shared code asks of NumPy, PyTorch or JAX. By custom, an instance is named `xp`."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from numpy.typing import NDArray

from softsw import _core

if TYPE_CHECKING:
    from softsw._operation import Operands

Array: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]
# Each has a fixed meaning, and None stands for one that is absent or zero.
Slots: TypeAlias = Sequence[Array]


class Framework(ABC):
    @property
    @abstractmethod
    def lib(self) -> Array:
        """The module, for the functions that all three spell alike."""

    @abstractmethod
    def array(self, given: object) -> Array:
        """The framework's own array, with the type and the device that it came with."""

    def floats(self, given: object, like: Array) -> Array:
        return self.cast(self.array(given), like.dtype)

    def integers(self, array: Array) -> Array:
        return self.cast(array, self.lib.int64)

    def holds_integers(self, array: Array) -> bool:
        return array.dtype.kind in "iu"

    def holds_floats(self, array: Array) -> bool:
        return not self.holds_integers(array) and array.dtype != self.lib.bool_

    def cast(self, array: Array, dtype: object) -> Array:
        return array.astype(dtype, copy=False)

    def beside(self, array: Array, like: Array) -> Array:
        """On the device of `like`."""
        return array

    def for_lengths(self, like: Array) -> Array:
        """Like it, but on the host if a call can take lengths from there."""
        return like

    def arange(self, count: int, like: Array) -> Array:
        return self.lib.arange(count)

    def zeros(self, shape: Shape, like: Array) -> Array:
        return self.lib.zeros(shape, like.dtype)

    @abstractmethod
    def argsort(self, keys: Array) -> Array:
        """Along the last axis. Equal keys keep their order."""

    def take(self, array: Array, indices: Array, axis: int) -> Array:
        """NumPy's `take_along_axis`. The other axes broadcast."""
        return self.lib.take_along_axis(array, indices, axis)

    @abstractmethod
    def products(self, left: Array, right: Array) -> Array:
        """Each row of `left` with each of `right`, in their own precision."""

    def map(
        self, function: Callable[[list[Array]], list[Array]], arrays: list[Array]
    ) -> list[Array]:
        """Loops over the first axis, and stacks the results."""
        results = [function([each[nth] for each in arrays]) for nth in range(arrays[0].shape[0])]
        return [self.lib.stack(each) for each in zip(*results, strict=True)]

    def compiled(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """For a function of this framework, the options, and then arrays."""
        return function

    def may_warn(self) -> bool:
        return True

    def fresh_seed(self) -> int:
        return secrets.randbits(63)

    @abstractmethod
    def known(self, array: Array) -> NDArray[Any] | None:
        """Its values, unless it is being traced, or reading it would wait for a GPU."""

    @abstractmethod
    def apply(self, options: str, wanted: Sequence[bool], operands: "Operands") -> Slots:
        """`_operation.compute`, with the rules for its derivatives and batches."""

    @abstractmethod
    def native(
        self,
        options: str,
        names: Sequence[str],
        operands: Slots,
        shapes: Sequence[Shape | None],
        like: Array,
    ) -> Slots:
        """One call of the library, for new results of these shapes."""


class EagerFramework(Framework):
    """One whose arrays the module can borrow."""

    @abstractmethod
    def empty(self, shape: Shape, like: Array) -> Array: ...

    @abstractmethod
    def lend(self, arrays: dict[str, Array]) -> tuple[dict[str, object], int]:
        """A call's arrays as the module takes them, and the stream in which they are ready."""

    def native(
        self,
        options: str,
        names: Sequence[str],
        operands: Slots,
        shapes: Sequence[Shape | None],
        like: Array,
    ) -> Slots:
        results = [None if each is None else self.empty(each, like) for each in shapes]
        arrays, stream = self.lend(by_name(names, [*operands, *results]))
        _core.evaluate(arrays, options, stream)
        return results


def by_name(names: Sequence[str], slots: Slots) -> dict[str, Array]:
    """Those that are there. The slots may end before the names do."""
    return {name: each for name, each in zip(names, slots, strict=False) if each is not None}


def broadcast_shapes(first: Sequence[int], second: Sequence[int]) -> Shape:
    """For shapes of one length that are known to fit."""
    return tuple([a if b == 1 else b for a, b in zip(first, second, strict=True)])


def sum_to(array: Array, shape: Sequence[int]) -> Array:
    """Undoes a broadcast."""
    for axis, extent in enumerate(shape):
        if extent == 1 and array.shape[axis] != 1:
            array = array.sum(axis).reshape((*array.shape[:axis], 1, *array.shape[axis + 1 :]))
    return array
