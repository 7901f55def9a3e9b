"""How the ray caster's functions are compiled, and the aligned arrays that they work on.

Compiled code allocates nothing and counts no references: Python hands it every array. Infinities and NaN keep their
IEEE meaning, since no fast-math flag is set.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.types import unliteral
from numpy.typing import DTypeLike, NDArray

from .caching import KernelCache

Array = NDArray[Any]
_Function = TypeVar("_Function", bound=Callable[..., Any])

_CACHE_LINE = 64
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_INLINE_OPTIONS: dict[str, Any] = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk if its source is a file."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(OSError):
        compiled._cache = KernelCache(function)
    return cast(_Function, compiled)


def inline(function: _Function) -> _Function:
    """Compile a function that only compiled code calls, into each of its callers."""
    compiled: Any = numba.njit(**_INLINE_OPTIONS)(function)
    # numba would compile it again for each constant that it is called with.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda kinds, keywords: resolve(tuple(map(unliteral, kinds)), keywords)
    return cast(_Function, compiled)


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """Return an uninitialised array that starts on a cache line, so that no row of lanes straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw.data, -raw.ctypes.data % _CACHE_LINE)


def padded_range(count: int, multiple: int) -> Array:
    """Count up to `count` - 1, and repeat that until the length is a multiple."""
    return np.minimum(np.arange(count + -count % multiple, dtype=np.int32), count - 1)
