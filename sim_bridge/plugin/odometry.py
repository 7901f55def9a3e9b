"""Odometry, as a message and as a transform."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common.frames import Array, Pose
from sim_bridge.plugin.device import Device
from sim_bridge.plugin.messages import Fields, Template
from sim_bridge.plugin.mount import OdometryFrames


def publish_odometry(
    device: Device,
    read: Callable[[], ArrayLike],
    *,
    topic: str | None,
    tf_topic: str | None,
    frame: str,
    child_frame: str,
    rate_hz: float,
    pose_variances: float | Sequence[float] = 0.0,
    twist_variances: float | Sequence[float] = 0.0,
    X_LC: Pose | None = None,
    is_drive: bool = True,
) -> None:
    """Publishes `nav_msgs/Odometry` and a `tf2_msgs/TFMessage`, each if it has a topic and a subscriber.

    `read` gives 13 numbers: the child's position and x, y, z, w in `frame`, then its linear and angular velocity.
    Variances are one number or six. In topics and frames, `{model}` stands for the robot's name.
    A child frame that is no link is at X_LC in the device's link.
    A drive's transform also goes on /tf, unless a bridge file or `complete_odometry` says otherwise.
    """
    robot = device.robot
    frames = robot.gazebo_frame(frame), robot.gazebo_frame(child_frame)
    names = {"header": {"frame_id": robot.frame(frames[0])}, "child_frame_id": robot.frame(frames[1])}

    def odometry(numbers: Array) -> Fields:
        pose = {"pose": (numbers[:3], numbers[3:7]), "covariance": np.eye(6) * pose_variances}
        twist = {"twist": (numbers[7:10], numbers[10:]), "covariance": np.eye(6) * twist_variances}
        return {**names, "pose": pose, "twist": twist}

    def transform(numbers: Array) -> Fields:
        return {"transforms": [{**names, "transform": (numbers[:3], numbers[3:])}]}

    if topic:
        device.publish_state(topic, "nav_msgs/Odometry", Template(13, odometry, read), rate_hz=rate_hz)
    if tf_topic:
        template = Template(7, transform, lambda: np.asarray(read())[:7])
        device.publish_state(tf_topic, "tf2_msgs/TFMessage", template, rate_hz=rate_hz)
        device._odometry_frames = OdometryFrames(frames[1], X_LC or Pose(), is_drive)
