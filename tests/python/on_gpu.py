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


def score_on_gpu(gpu):
    inputs = [None if each is None else OnGpu(each, gpu).capsule() for each in INPUTS]
    result = OnGpu(np.zeros(3), gpu)
    _core.run(tuple(inputs), OnGpu(LENGTHS, gpu).capsule(), "", result.capsule())
    return result.on_host()


INPUTS = (np.random.default_rng(0).normal(size=(3, 4, 5)), np.array(-1.0), None, np.array(0.7))
LENGTHS = np.array([[4, 5], [2, 3], [3, 1]])

assert _core.has_cuda
expected = np.empty(3)
_core.run(INPUTS, LENGTHS, "", expected)
# Had that call begun on GPU 0, this one would be refused.
np.testing.assert_allclose(score_on_gpu(1), expected, rtol=1e-14)
with pytest.raises(_core.Error, match="has begun on GPU 1"):
    score_on_gpu(0)
_core.shut_down()
print("the module's call on a GPU agrees with the CPU's")
