"""Where everything is at a past moment, worked out from a copy of the little that decides it.

A *configuration* is `qpos` and the mocap poses, end to end.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import mujoco
import numpy as np

from sim_bridge.common.frames import Array, Pose
from sim_bridge.render.raycast import Poses


class View(NamedTuple):
    """The world at one sample. The masks are by geom: those that the sensor sees, and those of its robot."""

    configuration: np.ndarray
    poses: Poses
    X_WS: Pose
    seen: np.ndarray
    carried: np.ndarray


def configuration_arrays(data: mujoco.MjData) -> list[Array]:
    """The parts of a configuration, in order."""
    return [data.qpos, data.mocap_pos, data.mocap_quat]


class Poser:
    """Any thread may use it. Its MjData is made at first use."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model = model
        self._lock = threading.RLock()
        self._scratch: mujoco.MjData | None = None

    @contextmanager
    def posed(self, configuration: Array | None) -> Iterator[mujoco.MjData]:
        """Lends an MjData with the poses of a configuration, or of the model's default one."""
        with self._lock:
            data = self._scratch = self._scratch or mujoco.MjData(self.model)
            if configuration is None:
                mujoco.mj_resetData(self.model, data)
            else:
                start = 0
                for part in configuration_arrays(data):
                    part.flat[:] = configuration[start : start + part.size]
                    start += part.size
            mujoco.mj_kinematics(self.model, data)
            mujoco.mj_comPos(self.model, data)
            mujoco.mj_camlight(self.model, data)
            yield data
