"""A robot's TF: its links, the frames that its sensors add, and where it truly is."""

from collections import deque
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from tf2_msgs.msg import TFMessage

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array, Pose, relative_poses
from sim_bridge.engine.instance import Instance
from sim_bridge.ros import convert
from sim_bridge.ros.endpoints import Endpoints
from sim_bridge.ros.frame_tree import FrameTree
from sim_bridge.ros.stencil import Stencil

RATE_HZ = 50.0
_HISTORY_SECONDS = 10


class Transforms:
    """A root link named `world` stands for the world itself, wherever the robot was put."""

    def __init__(self, instance: Instance, endpoints: Endpoints) -> None:
        self._instance = instance
        self._endpoints = endpoints
        self._mode = "off" if "world" in instance.description.links else instance.settings.ground_truth_tf
        self._odometry = _Odometry(instance, endpoints) if self._mode == "odom" else None
        self._publisher: Any = None
        self._static_publisher: Any = None
        self.arrange(FrameTree())

    def arrange(self, tree: FrameTree) -> None:
        """Replaces what it publishes. Call `jumped` next."""
        instance, endpoints = self._instance, self._endpoints
        self._tree = tree
        self._moving = [*tree.moving, *([("world", instance.description.root)] if self._mode == "root" else [])]
        frames = [(instance.frame(parent), instance.frame(child)) for parent, child in self._moving]
        frames += [("world", instance.frame("odom"))] if self._odometry else []
        self._stencil = Stencil(7 * len(frames), lambda time_ns, values: _message(time_ns, frames, values))
        self._static_values = np.zeros(0)
        if self._static_publisher:
            endpoints.withdraw(self._static_publisher)
            self._static_publisher = None
        if tree.still or tree.added:
            name = topics.join(instance.tf_namespace, "tf_static")
            self._static_publisher = endpoints.publisher(name, TFMessage, latched=True)
        if frames and not self._publisher:
            self._publisher = endpoints.publisher(topics.join(instance.tf_namespace, "tf"), TFMessage)
            endpoints.every(self._publisher, RATE_HZ, self._publish)
        elif self._publisher and not frames:
            endpoints.withdraw(self._publisher)
            self._publisher = None

    def jumped(self, time_ns: int) -> None:
        """Call it at the start, and whenever bodies or time have jumped."""
        instance, tree = self._instance, self._tree
        self._moving_bodies = self._bodies(self._moving)
        if self._odometry:
            self._odometry.forget()
        values = relative_poses(instance.scene.data, *self._bodies(tree.still))
        values = np.concatenate([values.ravel(), *(convert.seven(X_PC) for *_, X_PC in tree.added)])
        is_same = values.shape == self._static_values.shape and np.allclose(
            values, self._static_values, rtol=0, atol=1e-9
        )
        if self._static_publisher and not is_same:
            pairs = [*tree.still, *(each[:2] for each in tree.added)]
            frames = [(instance.frame(parent), instance.frame(child)) for parent, child in pairs]
            self._static_publisher.publish(_message(time_ns, frames, values))
            self._static_values = values

    def _bodies(self, pairs: list[tuple[str, str]]) -> np.ndarray:
        instance = self._instance
        is_world = "world" not in instance.description.above
        bodies = [[0 if link == "world" and is_world else instance.body_id(link) for link in pair] for pair in pairs]
        return np.array(bodies, int).reshape(-1, 2).T

    def _publish(self, time_ns: int) -> None:
        values = relative_poses(self._instance.scene.data, *self._moving_bodies).ravel()
        if self._odometry:
            values = np.concatenate([values, convert.seven(self._odometry.correction(time_ns))])
        self._publisher.publish(self._stencil.fill(time_ns, values))


def _message(time_ns: int, frames: list[tuple[str, str]], values: Array) -> TFMessage:
    rows = zip(frames, values.reshape(-1, 7), strict=True)
    return TFMessage(transforms=[convert.transform(time_ns, parent, child, row) for (parent, child), row in rows])


class _Odometry:
    """Finds where `odom` must be in the world for somebody else's odometry to put the robot where it truly is."""

    def __init__(self, instance: Instance, endpoints: Endpoints) -> None:
        self._instance = instance
        self._frame = instance.frame("odom")
        description = instance.description
        anchored = ((link, *description.anchor(link)) for link in description.links)
        self._X_RB = {instance.frame(link): X_RB for link, anchor, X_RB in anchored if anchor == description.root}
        self._history: deque[tuple[int, Pose]] = deque(maxlen=round(_HISTORY_SECONDS * RATE_HZ))
        self._newest: tuple[int, Pose] | None = None
        self._X_WO = instance.start
        endpoints.subscribe(topics.join(instance.tf_namespace, "tf"), TFMessage, self._receive, raw=True)

    def forget(self) -> None:
        self._history.clear()
        self._newest = None

    def correction(self, time_ns: int) -> Pose:
        """X_WO, from the newest odometry and the true pose at its stamp."""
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

    def _receive(self, serialized: bytes) -> None:
        if self._frame.encode() not in serialized or b"\0world\0" in serialized:
            return
        for each in deserialize_message(serialized, TFMessage).transforms:
            if each.header.frame_id == self._frame and each.child_frame_id in self._X_RB:
                try:
                    X_OB = convert.from_pose(each.transform.translation, each.transform.rotation)
                except SimBridgeError:
                    continue
                stamp_ns = each.header.stamp.sec * 10**9 + each.header.stamp.nanosec
                self._newest = stamp_ns, X_OB @ self._X_RB[each.child_frame_id].inverse()
