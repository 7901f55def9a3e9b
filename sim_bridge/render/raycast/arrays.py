"""The aligned arrays that the kernels work on."""

import functools
import math
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
_CACHE_LINE = 64
_Made = TypeVar("_Made")


def aligned(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> Array:
    """Return an uninitialised array that starts on a cache line, so that no row of lanes straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, raw.data, -raw.ctypes.data % _CACHE_LINE)


def padded_range(count: int, multiple: int) -> Array:
    """Count up to `count` - 1, and repeat that until the length is a multiple."""
    return np.minimum(np.arange(count + -count % multiple, dtype=np.int32), count - 1)


def per_thread(make: Callable[[], _Made]) -> Callable[[], _Made]:
    """For working memory, which each thread makes once."""
    own = threading.local()

    @functools.wraps(make)
    def kept() -> _Made:
        if not hasattr(own, "made"):
            own.made = make()
        made: _Made = own.made
        return made

    return kept
