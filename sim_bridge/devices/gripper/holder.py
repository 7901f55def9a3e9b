"""What all that hold something share: a weld that is switched on and off."""

import math
from abc import ABC, abstractmethod
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.devices.gripper import grip
from sim_bridge.plugin import Device, Mount, Pose, add_wrench_sensors, make_rigid

_RETRY_NS = 10_000_000
_HARMLESS_OVERLAP_M = 1e-6
"""Enough for a contact sensor on the pad to go on feeling the load."""


class Holder(Device, ABC):
    """The weld joins the load to a massless pad body, so the force sensor under the pad reads the load alone."""

    saved_bodies = ("body",)

    def __init__(self, mount: Mount, *, retries: bool = False, **pad: Any) -> None:
        """`pad` has that body's `pos` and `quat`. With `retries`, one that closed on nothing keeps looking."""
        super().__init__(mount)
        spec, label = self.robot.spec, self.label
        self.record = self.add_kernel(grip.KERNEL)
        self.record["force_limit"] = self.record["torque_limit"] = math.inf
        self._state, self._held = self.record["state"], self.record["body"]
        self._retries = retries
        self._held_name = ""
        self._hold = np.zeros(mujoco.mjNEQDATA)
        self.add_site(Pose(), self.body_spec.add_body(name=label, **pad))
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
        self.record["state"] = grip.CLOSED
        self.record["retry_ns"] = self.scene.time_ns + _RETRY_NS if body is None and self._retries else 0
        if body is not None:
            self._take(body, self._way_out(body))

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

    @abstractmethod
    def _find_load(self) -> int | None:
        """The body that it would take now."""

    def _take(self, body: int, shift_W: ArrayLike = (0, 0, 0)) -> None:
        model, data = self.scene.model, self.scene.data
        X_PB = Pose.of_body(data, self._pad).inverse() @ Pose(np.array(shift_W, float)) @ Pose.of_body(data, body)
        centre_B = model.body_ipos[body]
        self._hold[:11] = [*centre_B, *X_PB.apply(centre_B), *X_PB.wxyz, 1.0]
        self._state[...], self._held[...] = grip.HOLDING, body
        self.restored()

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


def is_free(model: mujoco.MjModel, body: int) -> bool:
    """Whether it hangs from a free joint, or from a URDF's floating one."""
    while body and model.body_dofnum[body] < 6:
        body = model.body_parentid[body]
    return bool(body)
