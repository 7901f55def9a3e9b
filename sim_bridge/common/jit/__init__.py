"""How numba compiles this project's functions.

Compiled code allocates nothing and counts no references: Python hands it every array. Infinities and NaN keep their
IEEE meaning, since no fast-math flag is set.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from sim_bridge.common.jit.internals import (
    CalleeCompiler,
    KernelCache,
    compile_once_for_all_constants,
    make_c_function,
    use_cache,
)

_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_CALLEE_OPTIONS: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True, "pipeline_class": CalleeCompiler}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk if its source is a file."""
    compiled: Any = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(OSError):
        use_cache(compiled, KernelCache(function))
    return cast(_Function, compiled)


def inline(function: _Function) -> _Function:
    """Compile a function that only compiled code calls, into each of its callers."""
    return _callee(function, forceinline=True)


def routine(function: _Function) -> _Function:
    """The same for a large one, of which a kernel has one copy however often it calls it."""
    return _callee(function, forceinline=False)


def _callee(function: _Function, *, forceinline: bool) -> _Function:
    compiled: Any = numba.njit(**_CALLEE_OPTIONS, forceinline=forceinline)(function)
    compile_once_for_all_constants(compiled)
    return cast(_Function, compiled)


def c_function(function: Callable[..., Any], signature: Any, *, source: Callable[..., Any] | None = None) -> Any:
    """Compile a function that is called by its `.address`. A wrapper is cached under the `source` that it calls."""
    cache = None
    with suppress(OSError):
        cache = KernelCache(source or function)
    return make_c_function(function, signature, {"error_model": "numpy", "_nrt": False}, cache)
