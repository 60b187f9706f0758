"""NumPy calls on plain matrices, whose other arguments were read before.

To read them takes as long as to score a pair of 256 x 256.
"""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from softsw import _core
from softsw._arguments import read
from softsw._framework import Array, by_name
from softsw._numpy import NumPy
from softsw._operation import names_of
from softsw._problem import requests

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_NUMPY = NumPy()
_REALS = (np.dtype(np.float32), np.dtype(np.float64))


@functools.lru_cache(maxsize=64, typed=True)
def _read(dtype: np.dtype[Any], /, **keywords: Array) -> tuple[str, dict[str, Array]]:
    options, problem = read(_NUMPY, np.zeros((1, 1, 1), dtype), None, keywords)
    _, operands = next(requests(_NUMPY, problem))
    return options, by_name(names_of(_NUMPY, operands), operands.flat())


def _is_plain(scores: object, keywords: dict[str, Any]) -> bool:
    """A positive gap score is not, since each call warns of it."""
    return (
        type(scores) is np.ndarray
        and scores.dtype in _REALS
        and 2 <= scores.ndim <= 3
        and scores.size > 0
        and scores.flags.c_contiguous
        and scores.flags.aligned
        and all(
            type(value) in (float, int) and value <= 0
            if name.startswith("gap")
            else type(value) in (float, int, str) and name not in ("lengths", "mask")
            for name, value in keywords.items()
        )
    )


def remembering(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For `score` and `posterior`, which the library's results are named after."""
    name = function.__name__

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if len(arguments) != 1 or not _is_plain(arguments[0], keywords):
            return function(*arguments, **keywords)
        scores: Array = arguments[0]
        numbers: dict[str, Array] = keywords
        options, arrays = _read(scores.dtype, **numbers)
        batch = scores.reshape(-1, *scores.shape[-2:])
        result = _NUMPY.empty((len(batch), 1, 1) if name == "score" else batch.shape, scores)
        _core.evaluate({**arrays, "scores": batch, name: result}, options, 0)
        return cast(
            "Result", result.reshape(scores.shape[:-2] if name == "score" else scores.shape)
        )

    return call
