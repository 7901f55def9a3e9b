"""A vacuum pad, as a weld that is switched on and off."""

from typing import Annotated, Any

import mujoco
import numpy as np
from pydantic import AfterValidator

from sim_bridge.devices.gripper import grip
from sim_bridge.plugin import (
    Device,
    Fields,
    Mount,
    NonNegative,
    Number,
    Pose,
    Positive,
    Settings,
    TopicName,
    Vector,
    add_wrench_sensors,
    make_rigid,
)

_RETRY_NS = 10_000_000
_REPORT_NS = 100_000_000
"""Between two messages while it holds something."""
_GIVE_M = 0.002
"""The search starts this far behind the pad, to find a surface that the pad already presses into."""
_HARMLESS_OVERLAP_M = 1e-6
"""Enough for a contact sensor on the pad to go on feeling the load."""


def _check_direction(axis: tuple[float, float, float]) -> tuple[float, float, float]:
    if np.linalg.norm(axis) < 1e-9:
        raise ValueError("it should be a direction, such as 1 0 0")
    return axis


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
    axis: Annotated[Vector, AfterValidator(_check_direction)] = (1.0, 0.0, 0.0)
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


class SurfaceGripper(Device):
    """The weld joins the load to a massless pad body, so the force sensor under the pad reads the load alone."""

    kind = "surface_gripper"
    Settings = GripperSettings
    saved_bodies = ("body",)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings, spec, label = self.settings, self.robot.spec, self.label
        self.record = self.add_kernel(grip.KERNEL)
        self.record["force_limit"], self.record["torque_limit"] = settings.force_limit, settings.torque_limit
        self._state, self._held = self.record["state"], self.record["body"]
        self._held_name = ""
        self._hold = np.zeros(mujoco.mjNEQDATA)
        self.listen("toggle", "std_msgs/Bool", self._toggle, also=settings.topic)
        timing: dict[str, Any] = {"rate_hz": 1e9 / _REPORT_NS, "version": self._version, "latched": True}
        self.publish_state("gripper_state", "sim_bridge_msgs/GripperState", self._fields, **timing)

        rotation = np.empty(4)
        mujoco.mju_quatZ2Vec(rotation, np.array(settings.axis) / np.linalg.norm(settings.axis))
        offset = settings.offset_x, settings.offset_y, settings.offset_z
        self.add_site(Pose(), self.body_spec.add_body(name=label, pos=offset, quat=rotation))
        add_wrench_sensors(spec, label)
        weld = spec.add_equality(
            name=label, type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, name1=label, active=False
        )
        make_rigid(weld.solref, weld.solimp)

    @property
    def holding(self) -> str | None:
        """The name of the MuJoCo body that it holds."""
        return self._held_name if self._state == grip.HOLDING else None

    def close(self) -> None:
        self.scene.refresh()
        if self.holding is not None:
            return
        body = self._find_load()
        self.record["state"] = grip.CLOSED if body is None else grip.HOLDING
        self.record["retry_ns"] = self.scene.time_ns + _RETRY_NS if body is None and self.settings.retry_close else 0
        if body is not None:
            model, data = self.scene.model, self.scene.data
            X_PB = Pose.of_body(data, self._pad).inverse() @ Pose(self._way_out(body)) @ Pose.of_body(data, body)
            centre_B = model.body_ipos[body]
            self._hold[:11] = [*centre_B, *X_PB.apply(centre_B), *X_PB.wxyz, 1.0]
            self._held[...] = body
            self.restored()

    def open(self) -> None:
        for name in ("state", "retry_ns", "overloaded_ns", "force", "torque", "body"):
            self.record[name] = 0
        self.restored()

    def woken(self) -> None:
        if 0 < self.record["retry_ns"] <= self.scene.time_ns:
            self.close()

    def rewound(self, elapsed_ns: int) -> None:
        self.record["retry_ns"] = min(self.record["retry_ns"], 1)

    def held_bodies(self) -> list[int]:
        return [] if self.holding is None else [int(self._held)]

    def release(self, body: int) -> None:
        self.open()

    def bind(self) -> None:
        model, held = self.scene.model, self.holding
        self._held[...] = max(mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, held), 0) if held else 0
        if held and not self._held:
            self.record["state"], self.record["force"], self.record["torque"] = grip.CLOSED, 0.0, 0.0
        self._pad = model.body(self.scoped()).id
        self.record["weld"] = model.equality(self.scoped()).id
        self.record["sensors"] = model.sensor(self.scoped("/force")).adr[0]
        self.restored()

    def reset(self) -> None:
        self.restored()

    def saved_arrays(self) -> dict[str, np.ndarray]:
        return {"hold": self._hold}

    def restored(self) -> None:
        model, weld = self.scene.model, int(self.record["weld"])
        self.scene.data.eq_active[weld] = is_holding = self.record["state"] == grip.HOLDING
        if is_holding:
            model.eq_obj2id[weld], model.eq_data[weld] = self._held, self._hold
        self._held_name = model.body(int(self._held)).name
        self.scene.invalidate()

    def _toggle(self, message: Any) -> None:
        if message.data:
            self.close()
        else:
            self.open()

    def _version(self) -> tuple[int, int]:
        state = self._state.item()
        return state, self.scene.time_ns // _REPORT_NS if state == grip.HOLDING else 0

    def _fields(self) -> Fields:
        """The message's states have the same numbers as ours."""
        loads = {name: self.record[name] for name in ("force", "torque")}
        return {"state": self._state, "held_body": self.holding or "", **loads}

    def _way_out(self, body: int) -> np.ndarray:
        """The shift, in the world, that takes the load out of the tool's shapes. Contact would make it anyway."""
        model, contacts = self.scene.model, self.scene.data.contact
        welds = model.body_weldid[model.geom_bodyid[contacts.geom]]
        pair = model.body_weldid[[self._pad, body]]
        outward = np.all(welds == pair, axis=1) * 1.0 - np.all(welds == pair[::-1], axis=1)
        depths = outward * np.maximum(-contacts.dist - _HARMLESS_OVERLAP_M, 0)
        if not depths.any():
            return np.zeros(3)
        deepest = np.argmax(np.abs(depths))
        return depths[deepest] * contacts.frame[deepest, :3]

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
        if nearest is None or not _is_free(model, model.geom_bodyid[nearest]):
            return None
        return int(model.geom_bodyid[nearest])


def _is_free(model: mujoco.MjModel, body: int) -> bool:
    """Whether it hangs from a free joint, or from a URDF's floating one."""
    while body and model.body_dofnum[body] < 6:
        body = model.body_parentid[body]
    return bool(body)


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
