"""Calls of a module that was built with CUDA. It needs no framework, so the interpreter can run it.

python on_gpu.py FOLDER_OF_THE_MODULE
"""

import contextlib
import ctypes
import os
import sys

import numpy as np
import pytest

sys.path.insert(0, sys.argv[1])
import _core

cuda = ctypes.CDLL("libcudart.so.11.0")
contents = ctypes.pythonapi.PyCapsule_GetPointer
contents.argtypes, contents.restype = [ctypes.py_object, ctypes.c_char_p], ctypes.c_void_p
COPY_BY_ADDRESS, DLPACK_CUDA, NON_BLOCKING, PREFER_L1 = 4, 2, 1, 2


class Tensor(ctypes.Structure):
    """How a DLPack tensor begins."""

    _fields_ = (("data", ctypes.c_void_p), ("type", ctypes.c_int32), ("id", ctypes.c_int32))


class OnGpu:
    def __init__(self, array, gpu=1):
        self.array, self.gpu, self.data = np.array(array), gpu, ctypes.c_void_p()
        assert cuda.cudaSetDevice(gpu) == 0
        assert cuda.cudaMalloc(ctypes.byref(self.data), self.array.nbytes) == 0
        self.send(array)

    def send(self, array):
        self.array[...] = array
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


def arrays_of(inputs):
    """With room for the scores, and for the gradient by the first input."""
    first = next(iter(inputs))
    gradient = "posterior" if first == "scores" else f"d_{first}"
    results = {"score": np.zeros((3, 1, 1)), gradient: np.zeros(inputs[first].shape)}
    return {"gap_open": GAP, "lengths": LENGTHS} | inputs | results


def capsules(moved):
    return {name: each.capsule() for name, each in moved.items()}


def on_gpu(inputs, gpu=1):
    moved = {name: OnGpu(each, gpu) for name, each in arrays_of(inputs).items()}
    _core.evaluate(capsules(moved), "", 0)
    return moved


def assert_as_on_the_cpu(moved, inputs):
    expected = arrays_of(inputs)
    _core.evaluate(expected, "", 0)
    for name in list(expected)[-2:]:
        np.testing.assert_allclose(moved[name].on_host(), expected[name], rtol=1e-12, atol=1e-14)


def made_by(call, *arguments):
    handle = ctypes.c_void_p()
    assert call(ctypes.byref(handle), *arguments) == 0
    return handle


@contextlib.contextmanager
def capture(replays):
    """On a stream that softsw has not seen, as in torch.cuda.graph."""
    stream, graph = made_by(cuda.cudaStreamCreateWithFlags, NON_BLOCKING), ctypes.c_void_p()
    assert cuda.cudaStreamBeginCapture(stream, 0) == 0
    yield stream.value
    assert cuda.cudaStreamEndCapture(stream, ctypes.byref(graph)) == 0
    replays.append(made_by(cuda.cudaGraphInstantiate, graph, None, None, ctypes.c_size_t(0)))
    assert cuda.cudaGraphDestroy(graph) == 0


def free_bytes():
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    assert cuda.cudaMemGetInfo(ctypes.byref(free), ctypes.byref(total)) == 0
    return free.value


def changed(inputs):
    """Other values and lengths, and for shared sequences other pairs."""
    arrays = {"gap_open": GAP, "lengths": LENGTHS} | inputs
    return inputs | {
        name: each[::-1].copy() if name == "lengths" else each / 2
        for name, each in arrays.items()
        if name != "query_codes"
    }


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
SHARED = SEQUENCES | {
    "query_codes": rng.integers(0, 4, (1, 3, 5), np.uint8),
    "lengths": np.concatenate([LENGTHS, [[[0, 1]], [[0, 2]], [[2, 1]]]], 2),
}

assert _core.has_cuda
os.environ["SOFTSW_PTX_CARD"] = "120"
with pytest.raises(_core.Error, match="SOFTSW_CUDA_ARCH=120"):
    on_gpu(MATRICES)
del os.environ["SOFTSW_PTX_CARD"]

assert cuda.cudaDeviceSetCacheConfig(PREFER_L1) == 0
cases, graphs = [MATRICES, EMBEDDINGS, SEQUENCES, SHARED], []
lent = [on_gpu(inputs) for inputs in cases]
assert made_by(cuda.cudaDeviceGetCacheConfig).value == PREFER_L1
before = free_bytes()
for inputs, moved in zip(cases, lent, strict=True):
    assert_as_on_the_cpu(moved, inputs)
    with capture(graphs) as stream:
        _core.evaluate(capsules(moved), "", stream)
        with pytest.raises(_core.Error, match="cannot be captured"):
            _core.hits(capsules(moved), "", stream, 1, None)
for inputs, moved, graph in zip(map(changed, cases), lent, graphs, strict=True):
    for name, array in inputs.items():
        moved[name].send(array)
    assert cuda.cudaGraphLaunch(graph, None) == 0
    assert_as_on_the_cpu(moved, inputs)
assert free_bytes() < before
for graph in graphs:
    assert cuda.cudaGraphExecDestroy(graph) == 0
_core.evaluate(capsules(lent[0]), "", 0)
assert free_bytes() == before, "a destroyed graph's workspace was kept"

with pytest.raises(_core.Error, match="has begun on GPU 1"):
    on_gpu(MATRICES, 0)
_core.shut_down()
print("the module's calls on a GPU agree with the CPU's")
