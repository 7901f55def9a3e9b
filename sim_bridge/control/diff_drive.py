"""A Gazebo differential-drive plugin, as parameters for the stock diff_drive_controller."""

from typing import Any

import numpy as np

from sim_bridge.common import topics
from sim_bridge.common.validation import Number, Positive, Settings
from sim_bridge.engine.instance import Instance
from sim_bridge.formats.gazebo.plugins import DiffDrive, is_classic, remap

CONTROLLER = "diff_drive_controller"
_LIMITS = [
    (bound, motion, quantity)
    for bound in ("min", "max")
    for motion in ("linear", "angular")
    for quantity in ("velocity", "acceleration")
]


class _Plugin(Settings):
    separation: Positive | None = None
    radius: Positive | None = None
    diameter: Positive | None = None
    rate: Positive = 50.0
    publishes_tf: bool = True


class _Limit(Settings):
    value: Number | None = None


class Translation:
    """What the plugin leaves out is measured on the robot."""

    def __init__(self, instance: Instance, drive: DiffDrive) -> None:
        plugin, namespace = drive.plugin, instance.namespace
        given = plugin.pick(
            _Plugin,
            separation="wheel_separation wheelSeparation",
            radius="wheel_radius",
            diameter="wheel_diameter wheelDiameter",
            rate="odom_publish_frequency update_rate updateRate",
            publishes_tf="publish_odom_tf publishOdomTF",
        )
        command = plugin.text_of("topic", "command_topic", "commandTopic", default="cmd_vel")
        odometry = plugin.text_of("odom_topic", "odometry_topic", "odometryTopic", default="odom")
        classic = plugin if is_classic(plugin) else None
        self.command_topic, self.odometry_topic = (
            topics.join(namespace, remap(classic, x)) for x in (command, odometry)
        )
        is_completed = instance.settings.complete_odometry and not given.publishes_tf
        self.is_completed = is_completed
        """Whether it publishes odometry that the plugin leaves to a filter."""

        left, right = (
            instance.scene.data.xpos[instance.body_id(instance.description.joints[side[0]].child)]
            for side in (drive.left, drive.right)
        )
        radius = given.radius or (given.diameter or 0) / 2 or instance.blueprint.wheel_radii.get(drive.left[0])
        if not radius:
            raise plugin.place.error("the differential drive gives no wheel size, and its wheel has no round shape.")
        base = plugin.text_of("child_frame_id", "robot_base_frame", "robotBaseFrame", default=instance.description.root)
        self.parameters: dict[str, Any] = {
            "left_wheel_names": list(drive.left),
            "right_wheel_names": list(drive.right),
            "wheel_separation": float(given.separation or np.linalg.norm(left - right)),
            "wheel_radius": float(radius),
            "odom_frame_id": plugin.text_of("frame_id", "odometry_frame", "odometryFrame", default="odom").strip("/"),
            "base_frame_id": base.strip("/"),
            "enable_odom_tf": given.publishes_tf or is_completed,
            "publish_rate": float(given.rate),
            "cmd_vel_timeout": 1e9,  # Gazebo keeps the last command
        }
        for bound, motion, quantity in _LIMITS:
            value = plugin.pick(_Limit, value=f"{bound}_{motion}_{quantity} {bound}_{quantity}").value
            name = "max_deceleration" if (bound, quantity) == ("min", "acceleration") else f"{bound}_{quantity}"
            if value is not None:
                self.parameters[f"{motion}.{'x' if motion == 'linear' else 'z'}.{name}"] = float(value)
