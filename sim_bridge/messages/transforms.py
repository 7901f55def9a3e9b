"""A robot's TF: its links, the frames that its sensors add, and where it truly is."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from sim_bridge.common.frames import Array, Pose, relative_poses, seven
from sim_bridge.common.limits import MAX_DISTANCE_M
from sim_bridge.engine.instance import Instance
from sim_bridge.messages.frame_tree import FrameTree
from sim_bridge.plugin import Fields, Template

TF_TYPE = "tf2_msgs/TFMessage"
RATE_HZ = 50.0
_HISTORY_SECONDS = 10
_UNIT_TOLERANCE = 0.01


class RobotFrames:
    """A root link named `world` stands for the world itself, wherever the robot was put."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._mode = "off" if "world" in instance.description.links else instance.settings.ground_truth_tf
        self.localiser = Localiser(instance) if self._mode == "odom" else None

    def arrange(self, tree: FrameTree) -> Template | None:
        """Returns what goes on /tf, if anything does. Call `jumped` next."""
        instance = self._instance
        self._tree = tree
        self._moving = [*tree.moving, *([("world", instance.description.root)] if self._mode == "root" else [])]
        self._static_values = np.zeros(0)
        pairs = [*self._moving, *([("world", "odom")] if self.localiser else [])]
        return Template(7 * len(pairs), lambda values: self._fields(pairs, values), self._read) if pairs else None

    def jumped(self) -> Fields | None:
        """Call it whenever bodies or time have jumped. Returns what goes on /tf_static, if that has changed."""
        tree, before = self._tree, self._static_values
        self._moving_bodies = self._bodies(self._moving)
        if self.localiser:
            self.localiser.forget()
        values = relative_poses(self._instance.scene.data, *self._bodies(tree.still))
        values = np.concatenate([values.ravel(), *(seven(X_PC) for *_, X_PC in tree.added)])
        if values.shape == before.shape and np.allclose(values, before, rtol=0, atol=1e-9):
            return None
        self._static_values = values
        return self._fields([*tree.still, *(each[:2] for each in tree.added)], values)

    def _bodies(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        instance = self._instance
        is_world = "world" not in instance.description.above
        bodies = [[0 if link == "world" and is_world else instance.body_id(link) for link in pair] for pair in pairs]
        return np.array(bodies, int).reshape(-1, 2).T

    def _read(self) -> Array:
        values = relative_poses(self._instance.scene.data, *self._moving_bodies).ravel()
        return np.concatenate([values, seven(self.localiser.correction())]) if self.localiser else values

    def _fields(self, pairs: list[tuple[str, str]], values: Array) -> Fields:
        frame = self._instance.frame
        transforms = [
            {"header": {"frame_id": frame(parent)}, "child_frame_id": frame(child), "transform": (row[:3], row[3:])}
            for (parent, child), row in zip(pairs, values.reshape(-1, 7), strict=True)
        ]
        return {"transforms": transforms}


class Localiser:
    """Finds where `odom` must be in the world for somebody else's odometry to put the robot where it truly is."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._frame = instance.frame("odom")
        description = instance.description
        anchored = ((link, *description.anchor(link)) for link in description.links)
        self._X_RB = {instance.frame(link): X_RB for link, anchor, X_RB in anchored if anchor == description.root}
        self._history: deque[tuple[int, Pose]] = deque(maxlen=round(_HISTORY_SECONDS * RATE_HZ))
        self._newest: tuple[int, Pose] | None = None
        self._X_WO = instance.start

    def forget(self) -> None:
        self._history.clear()
        self._newest = None

    def correction(self) -> Pose:
        """X_WO, from the newest odometry and the true pose at its stamp."""
        time_ns = self._instance.scene.time_ns
        self._history.append((time_ns, Pose.of_body(self._instance.scene.data, self._instance.root)))
        if self._newest and self._history[0][0] <= self._newest[0] <= time_ns:
            stamp_ns, X_OR = self._newest
            later = self._history[-1]
            for earlier in reversed(self._history):
                if earlier[0] <= stamp_ns:
                    break
                later = earlier
            X_WR = earlier[1].toward(later[1], (stamp_ns - earlier[0]) / max(later[0] - earlier[0], 1))
            self._X_WO, self._newest = X_WR @ X_OR.inverse(), None
        return self._X_WO

    def hear(self, serialized: bytes, deserialize: Callable[[bytes], Any]) -> None:
        """Takes any message of the robot's /tf. A transform that is no pose is left out."""
        if self._frame.encode() not in serialized or b"\0world\0" in serialized:
            return
        for each in deserialize(serialized).transforms:
            if each.header.frame_id == self._frame and each.child_frame_id in self._X_RB:
                at, turn = each.transform.translation, each.transform.rotation
                xyz, wxyz = np.array([at.x, at.y, at.z]), np.array([turn.w, turn.x, turn.y, turn.z])
                size = np.linalg.norm(wxyz.clip(-2, 2))
                if np.all(np.abs(xyz) <= MAX_DISTANCE_M) and abs(size - 1) <= _UNIT_TOLERANCE:
                    stamp_ns = each.header.stamp.sec * 10**9 + each.header.stamp.nanosec
                    self._newest = (
                        stamp_ns,
                        Pose.from_wxyz(xyz, wxyz / size) @ self._X_RB[each.child_frame_id].inverse(),
                    )
