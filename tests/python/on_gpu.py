"""Calls of a module that was built with CUDA. It needs no framework, so the interpreter can run it.

python on_gpu.py FOLDER_OF_THE_MODULE
"""

import ctypes
import sys

import numpy as np
import pytest

sys.path.insert(0, sys.argv[1])
import _core

cuda = ctypes.CDLL("libcudart.so.11.0")
contents = ctypes.pythonapi.PyCapsule_GetPointer
contents.argtypes, contents.restype = [ctypes.py_object, ctypes.c_char_p], ctypes.c_void_p
COPY_BY_ADDRESS, DLPACK_CUDA = 4, 2


class Tensor(ctypes.Structure):
    """How a DLPack tensor begins."""

    _fields_ = (("data", ctypes.c_void_p), ("type", ctypes.c_int32), ("id", ctypes.c_int32))


class OnGpu:
    def __init__(self, array, gpu=1):
        self.array, self.gpu, self.data = np.array(array), gpu, ctypes.c_void_p()
        assert cuda.cudaSetDevice(gpu) == 0
        assert cuda.cudaMalloc(ctypes.byref(self.data), self.array.nbytes) == 0
        self.copy(self.data, ctypes.c_void_p(self.array.ctypes.data))

    def copy(self, to, source):
        assert cuda.cudaMemcpy(to, source, self.array.nbytes, COPY_BY_ADDRESS) == 0

    def capsule(self):
        capsule = self.array.__dlpack__()
        tensor = Tensor.from_address(contents(capsule, b"dltensor"))
        tensor.data, tensor.type, tensor.id = self.data, DLPACK_CUDA, self.gpu
        return capsule

    def on_host(self):
        self.copy(ctypes.c_void_p(self.array.ctypes.data), self.data)
        return self.array


def evaluate(inputs, gpu=None):
    """The scores, and the gradient by the first input."""
    first = next(iter(inputs))
    gradient = "posterior" if first == "scores" else f"d_{first}"
    results = {"score": np.zeros((3, 1, 1)), gradient: np.zeros(inputs[first].shape)}
    arrays = inputs | {"gap_open": GAP, "lengths": LENGTHS} | results
    if gpu is None:
        _core.evaluate(arrays, "", 0)
        return list(results.values())
    moved = {name: OnGpu(each, gpu) for name, each in arrays.items()}
    _core.evaluate({name: each.capsule() for name, each in moved.items()}, "", 0)
    return [moved[name].on_host() for name in results]


rng = np.random.default_rng(0)
GAP, ONE, BY_PAIR = (np.reshape(each, (-1, 1, 1)) for each in (-1.0, 0.7, [0.7, 0.7, 2.0]))
LENGTHS = np.array([[[4, 5]], [[2, 3]], [[3, 1]]])
MATRICES = {"scores": rng.normal(size=(3, 4, 5)), "temperature": BY_PAIR}
EMBEDDINGS = {
    "queries": rng.normal(size=(1, 4, 2)),
    "targets": rng.normal(size=(3, 5, 2)),
    "temperature": ONE,
}
SEQUENCES = {
    "table": rng.normal(size=(1, 4, 4)),
    "query_codes": rng.integers(0, 4, (3, 2, 5), np.uint8),
    "temperature": ONE,
}

assert _core.has_cuda
for inputs in MATRICES, EMBEDDINGS, SEQUENCES:
    expected = evaluate(inputs)
    # Had that call begun on GPU 0, this one would be refused.
    for got, wanted in zip(evaluate(inputs, 1), expected, strict=True):
        np.testing.assert_allclose(got, wanted, rtol=1e-12, atol=1e-14)
with pytest.raises(_core.Error, match="has begun on GPU 1"):
    evaluate(MATRICES, 0)
_core.shut_down()
print("the module's calls on a GPU agree with the CPU's")
