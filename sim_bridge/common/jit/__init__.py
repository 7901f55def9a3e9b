"""How numba compiles this project's functions.

Compiled code allocates nothing and counts no references: Python hands it every array. Infinities and NaN keep their
IEEE meaning, since no fast-math flag is set.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.types import unliteral

from sim_bridge.common.jit.caching import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])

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
