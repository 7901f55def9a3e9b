"""All that reaches past numba's public interface, for which requirements.txt bounds numba's version.

Most is a cache of compiled kernels in place of numba's own, which has no public way to be replaced for one function.
numba's misses edits to callees in other files, fails where it finds a damaged file or no folder to write to, and can
mix up the entries that two processes write at once. Here each entry is one file, which appears whole and is checked
before use. Whatever goes wrong with it costs a compilation and nothing more.
"""

import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import mujoco
import numba

from sim_bridge.common.array_cache import cache_folder, make_key
from sim_bridge.common.atomic import replacing
from sim_bridge.common.errors import SimBridgeError

NUMBA_VERSIONS = (0, 60), (0, 69)
"""From the first, and below the second."""

if not NUMBA_VERSIONS[0] <= numba.version_info.short < NUMBA_VERSIONS[1]:
    raise SimBridgeError(
        "sim_bridge does not work with numba {}. Install one that it was made for: pip install "
        "'numba>={}.{},<{}.{}'".format(numba.__version__, *NUMBA_VERSIONS[0], *NUMBA_VERSIONS[1])
    )

from numba.core import caching, ccallback, codegen, compiler, runtime, serialize, types  # noqa: E402

_SHARED_FOLDERS = Path(__file__).parent, Path(__file__).parents[2] / "physics"
"""Of the code and the layouts that any kernel may have compiled into it."""
_SEAL_BYTES = hashlib.sha256().digest_size


@functools.cache
def _folder_key(folder: Path) -> str:
    return make_key(*(path.read_bytes() for path in sorted(folder.glob("*.py"))))


class KernelCache(caching.NullCache):
    """The entries of one function. They expire when numba or MuJoCo changes, or a module in its or a shared folder."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._source = function, Path(function.__code__.co_filename)
        self._version = make_key(
            self._source.read_bytes(),
            *map(_folder_key, (self._source.parent, *_SHARED_FOLDERS)),
            numba.__version__,
            mujoco.__version__,
        ).encode()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the compiled function, or None. This leaves out numba's slow preparations for compiling."""
        for path in self._paths(sig, target_context):
            with suppress(OSError):
                entry = path.read_bytes()
                seal, payload = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
                if seal == self._seal(payload):
                    runtime.rtsys.initialize(target_context)
                    return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        """Write the compiled function to the first folder that takes it."""
        if cres.library.has_dynamic_globals:  # addresses that hold in this process only
            return
        payload = serialize.dumps(cres._reduce())
        for path in self._paths(sig, cres.target_context):
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                with replacing(path) as file:
                    file.write(self._seal(payload) + payload)
                return

    def _seal(self, payload: bytes) -> bytes:
        return hashlib.sha256(self._version + payload).digest()

    def _paths(self, signature: Any, context: Any) -> list[Path]:
        function, processor = self._function, context.codegen().magic_tuple()
        captured = [serialize.dumps(cell.cell_contents) for cell in function.__closure__ or ()]
        key = make_key(str(self._source), function.__qualname__, str(signature), processor, *captured)
        name = f"{self._source.stem}.{function.__name__}.{sys.implementation.cache_tag}.{key[:16]}.kernel"
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            return [Path(chosen, name)]
        return [self._source.parent / "__pycache__" / name, cache_folder() / "kernels" / name]


class _CalleeLibrary(codegen.JITCodeLibrary):
    """Only its callers need machine code. numba would make some for it too, and optimise it anew at every depth."""

    @property
    def codegen(self) -> Any:
        """numba would tell the machine code where its Python environment is."""
        return SimpleNamespace(set_env=lambda _name, _environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class CalleeCompiler(compiler.Compiler):
    """For a function that only compiled code calls."""

    def compile_extra(self, func: Any) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


def use_cache(compiled: Any, cache: KernelCache) -> None:
    """Gives it to a function that numba has wrapped, and not yet compiled."""
    compiled._cache = cache


def compile_once_for_all_constants(compiled: Any) -> None:
    """numba would compile a function again for each constant that it is called with."""
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda kinds, keywords: resolve(tuple(map(types.unliteral, kinds)), keywords)


def make_c_function(
    function: Callable[..., Any], signature: Any, options: dict[str, Any], cache: KernelCache | None
) -> Any:
    """As `numba.cfunc`, which compiles before a cache can be set."""
    compiled = ccallback.CFunc(function, (signature.args, signature.return_type), {}, options)
    if cache:
        use_cache(compiled, cache)
    compiled.compile()
    return compiled
