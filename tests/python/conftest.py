import importlib
import os
import subprocess
import sys

import numpy as np
import pytest

# For shard_map. JAX reads it when it starts.
os.environ["JAX_NUM_CPU_DEVICES"] = "2"


@pytest.fixture(params=["softsw", "softsw.torch", "softsw.jax"])
def module(request):
    if request.param == "softsw.jax":
        importlib.import_module("jax").config.update("jax_enable_x64", True)
    return importlib.import_module(request.param)


@pytest.fixture
def scores():
    return np.random.default_rng(0).normal(size=(3, 4, 5))


@pytest.fixture
def lengths():
    return np.array([[4, 5], [2, 3], [3, 1]])


@pytest.fixture
def python():
    """Runs a program in a new interpreter, which must end cleanly and print no warning."""

    def run(*arguments):
        done = subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, timeout=600
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
