"""A vacuum pad."""

from typing import Any

import mujoco
import numpy as np

from sim_bridge.devices.gripper import grip
from sim_bridge.devices.gripper.holder import Holder, is_free
from sim_bridge.plugin import (
    Direction,
    Fields,
    Mount,
    NonNegative,
    Number,
    Positive,
    Settings,
    TopicName,
)

_REPORT_NS = 100_000_000
"""Between two messages while it holds something."""
_GIVE_M = 0.002
"""The search starts this far behind the pad, to find a surface that the pad already presses into."""


class GripperSettings(Settings):
    """Listens for a `std_msgs/Bool` on `toggle`, and publishes `sim_bridge_msgs/GripperState` on `gripper_state`."""

    topic: TopicName | None = None
    """A further topic to listen on."""
    offset_x: Number = 0.0
    """Where the pad is in the link's frame, in metres."""
    offset_y: Number = 0.0
    """As `offset_x`."""
    offset_z: Number = 0.0
    """As `offset_x`."""
    axis: Direction = (1.0, 0.0, 0.0)
    """The gripping direction, in the link's frame."""
    grip_threshold: NonNegative = 0.1
    """How far along the axis it reaches, in metres."""
    force_limit: Positive = 100.0
    """It drops a load that pulls along the axis with more than this many newtons for 20 ms. A push never counts."""
    torque_limit: Positive = 1000.0
    """It drops a load that passes this many N·m about the pad for 20 ms."""
    retry_close: bool = False
    """Whether a closed gripper that found nothing keeps trying."""
    bend_angle: Number = 0.0
    """No effect."""
    stiffness: Number = 0.0
    """No effect."""
    damping: Number = 0.0
    """No effect."""


class SurfaceGripper(Holder):
    """It takes what lies along its axis, and drops a load that is too great."""

    kind = "surface_gripper"
    Settings = GripperSettings

    def __init__(self, mount: Mount) -> None:
        settings, rotation = mount.settings, np.empty(4)
        mujoco.mju_quatZ2Vec(rotation, np.array(settings.axis))
        offset = settings.offset_x, settings.offset_y, settings.offset_z
        super().__init__(mount, retries=settings.retry_close, pos=offset, quat=rotation)
        self.record["force_limit"], self.record["torque_limit"] = settings.force_limit, settings.torque_limit
        self.listen("toggle", "std_msgs/Bool", self._toggle, also=settings.topic)
        timing: dict[str, Any] = {"rate_hz": 1e9 / _REPORT_NS, "version": self._version, "latched": True}
        self.publish_state("gripper_state", "sim_bridge_msgs/GripperState", self._fields, **timing)

    def _version(self) -> tuple[int, int]:
        state = self._state.item()
        return state, self.scene.time_ns // _REPORT_NS if state == grip.HOLDING else 0

    def _fields(self) -> Fields:
        """The message's states have the same numbers as ours."""
        loads = {name: self.record[name] for name in ("force", "torque")}
        return {"state": self._state, "held_body": self.holding or "", **loads}

    def _find_load(self) -> int | None:
        """The body of the nearest collision shape along the axis, if it is free and of another robot or none."""
        model, data = self.scene.model, self.scene.data
        axis = data.xmat[self._pad].reshape(3, 3)[:, 2].copy()
        start, reach = data.xpos[self._pad] - _GIVE_M * axis, self.settings.grip_threshold + _GIVE_M
        roots = model.body_rootid[model.geom_bodyid]
        is_near = np.linalg.norm(data.geom_xpos - start, axis=1) <= model.geom_rbound + reach
        is_near |= model.geom_rbound == 0
        is_solid = (model.geom_contype | model.geom_conaffinity) != 0
        candidates = np.flatnonzero(is_near & is_solid & (roots != model.body_rootid[self._pad]))
        hits = [(_distance(model, data, geom, start, axis), geom) for geom in candidates.tolist()]
        _, nearest = min((hit for hit in hits if 0 <= hit[0] <= reach), default=(0, None))
        if nearest is None or not is_free(model, model.geom_bodyid[nearest]):
            return None
        return int(model.geom_bodyid[nearest])


def _distance(model: mujoco.MjModel, data: mujoco.MjData, geom: int, start: np.ndarray, axis: np.ndarray) -> float:
    """Along the ray to the geom: 0 from inside it, and negative for a miss."""

    def cast(direction: np.ndarray) -> float:
        kind = mujoco.mjtGeom(model.geom_type[geom])
        if kind in (mujoco.mjtGeom.mjGEOM_MESH, mujoco.mjtGeom.mjGEOM_SDF):
            return float(mujoco.mj_rayMesh(model, data, geom, start, direction))
        if kind == mujoco.mjtGeom.mjGEOM_HFIELD:
            return float(mujoco.mj_rayHfield(model, data, geom, start, direction))
        shape = data.geom_xpos[geom], data.geom_xmat[geom], model.geom_size[geom]
        return float(mujoco.mju_rayGeom(*shape, start, direction, kind))

    ahead = cast(axis)
    return 0.0 if ahead >= 0 and cast(-axis) >= 0 else ahead
