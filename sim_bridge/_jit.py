"""How numba compiles this package's kernels.

Compiled code allocates nothing and counts no references. Infinities and NaN keep their IEEE meaning, since no fast-math
flag is set.
"""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class Compiler(Protocol):
    """A decorator that keeps a function's signature."""

    def __call__(self, function: _Function) -> _Function: ...


def compilers(*sources: Path) -> tuple[Compiler, Compiler]:
    """Two decorators for the functions of these files: for what Python calls, and for what only compiled code calls.

    The first kind releases the GIL and is cached on disk. numba names a cache entry after the function and watches only
    that function's file, so a checksum of them all goes into the name to make it notice edits to callees too.
    """
    checksum = zlib.crc32(b"".join(path.read_bytes() for path in sorted(sources)))

    def kernel(function: _Function) -> _Function:
        function.__qualname__ += f"_{checksum:08x}"
        return cast(_Function, numba.njit(nogil=True, cache=True, **_OPTIONS)(function))

    def inline(function: _Function) -> _Function:
        return cast(_Function, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))

    return kernel, inline
