"""How the ray caster's functions are compiled, and the aligned arrays that they work on.

Compiled code allocates nothing and counts no references: Python hands it every array. Infinities and NaN keep their
IEEE meaning, since no fast-math flag is set.
"""

import math
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_CACHE_LINE = 64
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_SOURCE_CHECKSUM = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk.

    numba names a cache entry after the function and watches only that function's file. A checksum of the package in
    the name makes it notice edits to callees too.
    """
    function.__qualname__ += f"_{_SOURCE_CHECKSUM:08x}"
    return cast(_Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))


def inline(function: _Function) -> _Function:
    """Compile a function that only compiled code calls, into each of its callers."""
    return cast(_Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """Return an uninitialised array that starts on a cache line, so that no row of lanes straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw.data, -raw.ctypes.data % _CACHE_LINE)


def padded_range(count: int, multiple: int) -> Array:
    """Count up to `count` - 1, and repeat that until the length is a multiple."""
    return np.minimum(np.arange(count + -count % multiple, dtype=np.int32), count - 1)
