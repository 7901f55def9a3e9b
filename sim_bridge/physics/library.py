"""MuJoCo's C functions, and the trap for its fatal errors, which would otherwise end the process."""

import ctypes
import functools
import weakref
from ctypes import c_char_p, c_int, c_void_p
from pathlib import Path

import mujoco

from sim_bridge.common.errors import PhysicsError

_LIBRARY = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco.so*"))))
_LIBRARY.mjb_makeBatch.restype = c_void_p
_LIBRARY.mjb_error.restype = c_char_p


class _BatchConfig(ctypes.Structure):
    _fields_ = (("nthread", c_int), ("persistent", ctypes.c_bool))


def function_address(name: str) -> int:
    """Of a function of MuJoCo's."""
    return ctypes.cast(_LIBRARY[name], c_void_p).value or 0


@functools.cache
def _empty_model() -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_string('<mujoco><size memory="16K"/></mujoco>')


class ErrorTrap:
    """A batch of one empty world. `mjb_apply` on it is MuJoCo's public way to run a function and survive an error."""

    def __init__(self) -> None:
        cause = ctypes.create_string_buffer(256)
        config = ctypes.byref(_BatchConfig(nthread=1))
        self.address = _LIBRARY.mjb_makeBatch(c_void_p(_empty_model()._address), 1, config, cause, len(cause))
        if not self.address:
            raise PhysicsError(f"MuJoCo cannot start: {cause.value.decode(errors='replace')}.")
        weakref.finalize(self, _LIBRARY.mjb_deleteBatch, c_void_p(self.address)).atexit = False

    @property
    def message(self) -> str:
        """Of the error that ended the last call."""
        return " ".join(_LIBRARY.mjb_error(c_void_p(self.address), 0).decode(errors="replace").split()).rstrip(".")
