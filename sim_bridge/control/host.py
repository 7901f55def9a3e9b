"""The stock controller manager, loaded into this process through sim_bridge_control's C interface."""

import ctypes
import functools
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_int, c_int64, c_void_p

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.packages import ament_prefix
from sim_bridge.control.wiring import Wiring, hosted_urdf
from sim_bridge.engine.instance import Instance
from sim_bridge.physics.native import address

_PACKAGES = ("controller_manager", "sim_bridge_control")
_CONTROLLER_FAILED = 1
_NAMES = (c_int, POINTER(c_char_p))
_SIGNATURES = {
    "create": (c_void_p, (c_char_p, c_char_p, *_NAMES, *_NAMES, c_void_p, *_NAMES, c_void_p, c_void_p, c_int64)),
    "error": (c_char_p, ()),
    "idle": (c_int, (c_void_p,)),
    "restart": (c_int, (c_void_p, c_int64)),
    "divert": (c_int, (c_void_p, c_char_p)),
    "deliver": (c_int, (c_void_p, c_char_p, c_char_p, c_int64)),
    "destroy": (None, (c_void_p,)),
}


def missing_packages() -> list[str]:
    """Those of the packages that a host needs which are not installed."""
    return [name for name in _PACKAGES if ament_prefix(name) is None]


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(f"{ament_prefix('sim_bridge_control')}/lib/libsim_bridge_control.so")
    except OSError as error:
        raise SimBridgeError(f"sim_bridge_control cannot be loaded: {error}. Build it again with colcon.") from None
    for name, signature in _SIGNATURES.items():
        if function := getattr(library, f"sim_bridge_host_{name}", None):
            function.restype, function.argtypes = signature
    return library


def check_delivery() -> None:
    """Raises SimBridgeError for a build that has no `divert` and `deliver`."""
    if not hasattr(_library(), "sim_bridge_host_deliver"):
        raise SimBridgeError("This build of sim_bridge_control is too old for lockstep. Build it again with colcon.")


def _strings(texts: Sequence[str]) -> tuple[int, ctypes.Array[c_char_p]]:
    return len(texts), (c_char_p * len(texts))(*(text.encode() for text in texts))


class Host(Wiring):
    """One robot's controller manager, and its part in the loop. `close` it before the process ends."""

    def __init__(self, instance: Instance, arguments: Sequence[str], period_ns: int, time_ns: int) -> None:
        super().__init__(instance)
        self._library = _library()
        self.bind(instance.scene)
        self.gather()
        self._host = self._library.sim_bridge_host_create(
            hosted_urdf(instance).encode(),
            f"/{instance.manager_namespace}".encode(),
            *_strings(arguments),
            *_strings(self.state_names),
            address(self.states),
            *_strings(self.command_names),
            address(self.commands),
            address(self.claimed),
            time_ns,
        )
        if not self._host:
            raise self._failure()
        self.record["update"] = ctypes.cast(self._library.sim_bridge_host_update, c_void_p).value
        self.record["host"], self.record["period_ns"] = self._host, period_ns

    def idle(self) -> None:
        """Lets controllers be switched while time stands still."""
        self.gather()
        if self._library.sim_bridge_host_idle(self._host):
            raise self._failure()
        self.scatter()

    def restart(self, time_ns: int) -> None:
        """After a jump in state or time: the controllers drop their goals, and start from what they now find."""
        self.reset()
        self.gather()
        if self._library.sim_bridge_host_restart(self._host, time_ns):
            raise self._failure()
        self.scatter()

    def divert(self, topic: str) -> None:
        """From now on, the controllers get this topic's messages through `deliver` alone."""
        if self._library.sim_bridge_host_divert(self._host, topic.encode()):
            raise self._failure()

    def deliver(self, topic: str, serialized: bytes) -> None:
        """Returns once each controller that subscribes to the topic has taken the message."""
        if self._library.sim_bridge_host_deliver(self._host, topic.encode(), serialized, len(serialized)):
            raise SimBridgeError(
                f"A controller of '{self._instance.name}' cannot take a message on {topic}. "
                f"Is its type the controller's? {self._cause()}"
            )

    def check(self) -> None:
        """Reports a cycle that failed. Raises SimBridgeError if the manager itself did."""
        result, self.record["result"] = int(self.record["result"]), 0
        if result == _CONTROLLER_FAILED:
            log.error("%s: %s. Its joints are idle.", self._instance.name, self._cause().rstrip("."))
        elif result:
            raise self._failure()

    def close(self) -> None:
        self._library.sim_bridge_host_destroy(self._host)
        self._host = None

    def _cause(self) -> str:
        return self._library.sim_bridge_host_error().decode(errors="replace")

    def _failure(self) -> SimBridgeError:
        instance = self._instance
        return instance.description.place.error(f"the controller manager of '{instance.name}' failed: {self._cause()}")
