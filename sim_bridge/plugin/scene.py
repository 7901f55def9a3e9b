"""One compiled world: what devices bind to, and what sensors look at from any thread."""

import itertools
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import mujoco
import numpy as np

from sim_bridge.common.frames import Array
from sim_bridge.render.raycast import RayCaster

_SERIALS = itertools.count(1)


class Scene:
    """A spawn or a delete makes a new one. Only the stepping thread may touch `data`.

    A *configuration* is `qpos` and the mocap poses, end to end: all that decides where things are.
    """

    def __init__(self, model: mujoco.MjModel) -> None:
        self.serial = next(_SERIALS)
        self.model = model
        self.data = mujoco.MjData(model)
        self._lock = threading.RLock()
        self._caster: RayCaster | None = None
        self._scratch: mujoco.MjData | None = None

    @property
    def caster(self) -> RayCaster:
        """Built at first use, so that a world in which nobody looks pays nothing."""
        with self._lock:
            self._caster = self._caster or RayCaster(self.model)
            return self._caster

    def twist(self, body: int, *, local: bool) -> Array:
        """The angular velocity of a body's frame, then its origin's linear one, in the world's axes or its own."""
        twist = np.empty(6)
        mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_XBODY, body, twist, int(local))
        return twist

    @contextmanager
    def posed(self, configuration: Array | None) -> Iterator[mujoco.MjData]:
        """Lends an MjData with the poses of a configuration, or of the model's default one."""
        with self._lock:
            data = self._scratch = self._scratch or mujoco.MjData(self.model)
            if configuration is None:
                mujoco.mj_resetData(self.model, data)
            else:
                scatter(configuration, configuration_arrays(data))
            mujoco.mj_kinematics(self.model, data)
            mujoco.mj_comPos(self.model, data)
            mujoco.mj_camlight(self.model, data)
            yield data


def configuration_arrays(data: mujoco.MjData) -> list[Array]:
    """The parts of a configuration, in order."""
    return [data.qpos, data.mocap_pos, data.mocap_quat]


def scatter(joined: Array, parts: list[Array]) -> None:
    """Fills arrays from one that holds them end to end."""
    start = 0
    for part in parts:
        part.flat[:] = joined[start : start + part.size]
        start += part.size


def spans(parts: list[Array]) -> np.ndarray:
    """The address and size of each array, for a kernel to copy from."""
    return np.array([(part.ctypes.data, part.size) for part in parts], np.int64).reshape(-1, 2)
