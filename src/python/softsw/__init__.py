"""Smooth (differentiable) Smith-Waterman alignment.

These functions take any array on the CPU and give NumPy's. To train through them, use
`softsw.torch` or `softsw.jax`.
"""

import atexit

from softsw import _core
from softsw._core import Error
from softsw._numpy import Alignment, Hit, decode, hits, posterior, score
from softsw._options import Options

__all__ = ["Alignment", "Error", "Hit", "Options", "decode", "hits", "posterior", "score"]
__version__ = _core.version

atexit.register(_core.shut_down)
