"""A URDF's differential-drive plugin, as parameters for the stock diff_drive_controller."""

import math
from typing import Any

import numpy as np

from sim_bridge.common import topics
from sim_bridge.devices.bases import ClassicDiffDrive, DiffDrive
from sim_bridge.engine.instance import Instance

CONTROLLER = "diff_drive_controller"
_LIMITS = (("min_velocity", "max_velocity"), ("max_deceleration", "max_acceleration"), ("min_jerk", "max_jerk"))

Drive = DiffDrive | ClassicDiffDrive


def replaceable_drive(instance: Instance) -> Drive | None:
    """The device that gives way to the stock controller where ros2_control is installed.

    A robot from an SDF file, or with a bridge file, has Gazebo's own topics and keeps its device.
    """
    if instance.description.has_gazebo_names or instance.settings.bridge_config or instance.context.as_gazebo:
        return None
    return next((each for each in instance.devices if isinstance(each, Drive)), None)


class Translation:
    """Topics and frames that Gazebo would name for the model have the names that ROS's navigation expects."""

    def __init__(self, instance: Instance, drive: Drive) -> None:
        settings = drive.settings
        self.is_completed = False
        """Whether it publishes odometry that the plugin leaves to a filter."""
        self.parameters: dict[str, Any] = {
            "left_wheel_names": list(settings.left_joint),
            "right_wheel_names": list(settings.right_joint),
            "cmd_vel_timeout": 1e9,  # Gazebo keeps the last command
        }
        is_classic = isinstance(drive, ClassicDiffDrive)
        command, odometry = self._classic(instance, drive) if is_classic else self._harmonic(drive)
        self.command_topic = topics.join(instance.namespace, command)
        self.odometry_topic = topics.join(instance.namespace, odometry)

    def _harmonic(self, drive: Drive) -> tuple[str, str]:
        settings = drive.settings
        self.parameters |= {
            "wheel_separation": settings.wheel_separation,
            "wheel_radius": settings.wheel_radius,
            "odom_frame_id": _given(settings.frame_id, "odom"),
            "base_frame_id": _given(settings.child_frame_id, drive.link),
            "enable_odom_tf": True,
            "publish_rate": drive.rate(settings.odom_publish_frequency),
        }
        self._limit("linear.x", settings.limits("linear"))
        self._limit("angular.z", settings.limits("angular"))
        return _given(settings.topic, "cmd_vel"), _given(settings.odom_topic, "odom")

    def _classic(self, instance: Instance, drive: Drive) -> tuple[str, str]:
        settings, base = drive.settings, drive.settings.robot_base_frame
        self.is_completed = instance.settings.complete_odometry and not settings.publish_odom_tf
        is_named = "robot_base_frame" in settings.model_fields_set or base in instance.description.links
        self.parameters |= {
            "wheel_separation": settings.wheel_separation[0],
            "wheel_radius": settings.wheel_diameter[0] / 2,
            "odom_frame_id": settings.odometry_frame.strip("/"),
            "base_frame_id": base.strip("/") if is_named else drive.link,
            "enable_odom_tf": settings.publish_odom_tf or self.is_completed,
            "publish_rate": drive.rate(settings.update_rate),
            "pose_covariance_diagonal": settings.variances,
            "twist_covariance_diagonal": settings.variances,
        }
        for name, motion, arm in (
            ("linear.x", "linear", 1),
            ("angular.z", "angular", settings.wheel_separation[0] / 2),
        ):
            limits, most = settings.limits(motion), (settings.max_wheel_acceleration or math.inf) / arm
            limits[1] = limits[1].clip(-most, most)
            self._limit(name, limits)
        return settings.command_topic or settings.topic, settings.odometry_topic or settings.odom_topic

    def _limit(self, motion: str, limits: np.ndarray) -> None:
        for name, value in zip(np.ravel(_LIMITS), limits.flat, strict=True):
            if math.isfinite(value):
                self.parameters[f"{motion}.{name}"] = float(value)


def _given(name: str | None, default: str) -> str:
    return default if name is None or "{model}" in name else name.strip("/")
