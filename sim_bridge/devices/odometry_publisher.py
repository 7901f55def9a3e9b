"""True odometry: Gazebo's OdometryPublisher, and Classic's p3d."""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from sim_bridge.plugin import (
    Array,
    Device,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Pose,
    Settings,
    TopicName,
    Vector,
    publish_odometry,
    suggest,
    xyzw_from_wxyz,
)


class _TruthSettings(Settings):
    topic: TopicName
    frame: str
    rate: Number
    """Every step, unless it is above 0."""
    xyz_offset: Vector = (0, 0, 0)
    rpy_offset: Vector = (0, 0, 0)
    gaussian_noise: NonNegative = 0
    """Standard deviation of each velocity. The pose has no noise."""


class OdometrySettings(_TruthSettings):
    """Publishes the model's frame in the world, with its velocities in its own frame."""

    covariance_topic: TopicName
    tf_topic: TopicName
    child_frame: str
    dimensions: Literal[2, 3] = 2
    """With 2, the height is 0, and the velocities are along the ground and about the upright axis."""


class _Truth(Device):
    has_isaac_tag = False

    def _numbers(self, X_FC: Pose, linear: Array, angular: Array) -> Array:
        twist = np.concatenate([linear, angular])
        if self.settings.gaussian_noise:
            twist += self.settings.gaussian_noise * self.noise(self.scene.time_ns, (6,))
        return np.concatenate([X_FC.position, xyzw_from_wxyz(X_FC.wxyz), twist])


class OdometryPublisher(_Truth):
    """Its velocities are those of the moment, where Gazebo averages over ten steps."""

    kind = "odometry_publisher"
    Settings = OdometrySettings
    gazebo_plugins = ("odometrypublisher",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterator[DeviceTag]:
        def topic(tag: str, default: str) -> str:
            return plugin.remap(plugin.value(tag, default=plugin.own(f"/model/{{model}}/{default}")))

        scope = plugin.element.scope
        yield plugin.tag(
            cls.kind,
            link=next(name for name in plugin.links if name.startswith(scope)),
            topic=topic("odom_topic", "odometry"),
            covariance_topic=topic("odom_covariance_topic", "odometry_with_covariance"),
            tf_topic=topic("tf_topic", "pose"),
            frame=plugin.value("odom_frame", default=plugin.own("{model}/odom")),
            child_frame=plugin.value("robot_base_frame", default=plugin.own("{model}/base_footprint")),
            rate=plugin.value("odom_publish_frequency", default="50"),
            **{name: plugin.value(name) for name in ("dimensions", "xyz_offset", "rpy_offset", "gaussian_noise")},
        )

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings, description = self.settings, self.robot.description
        X_LM = Pose()
        if description.model_frame and self.link == description.root:
            self.link, X_LM = description.model_frame
        self._X_LC = X_LM @ Pose.from_rpy(settings.xyz_offset, settings.rpy_offset)
        for topic, tf_topic, variance in (
            (settings.topic, settings.tf_topic, 0.0),
            (settings.covariance_topic, None, settings.gaussian_noise**2),
        ):
            publish_odometry(
                self,
                self._read,
                topic=topic,
                tf_topic=tf_topic,
                frame=settings.frame,
                child_frame=settings.child_frame,
                rate_hz=settings.rate,
                pose_variances=variance,
                twist_variances=variance,
                X_LC=self._X_LC,
                is_drive=False,
            )

    def _read(self) -> Array:
        X_WC = Pose.of_body(self.scene.data, self.body) @ self._X_LC
        angular_W, linear_W = self.scene.twist(self.body, local=False, at=self._X_LC.position).reshape(2, 3)
        R_CW = X_WC.rotation.T
        if self.settings.dimensions == 3:
            return self._numbers(X_WC, R_CW @ linear_W, R_CW @ angular_W)
        R_WH = Pose.from_rpy((0, 0, 0), (0, 0, np.arctan2(R_CW[0, 1], R_CW[0, 0]))).rotation
        level = Pose(X_WC.position * (1, 1, 0), X_WC.rotation)
        return self._numbers(level, R_WH.T @ linear_W * (1, 1, 0), R_CW @ angular_W * (0, 0, 1))


class P3dSettings(_TruthSettings):
    """Publishes a link's pose and velocities in `frame`: another link, or else the world."""


class P3d(_Truth):
    """As in Classic, the velocities are in the axes of `frame`, and the offsets are added in it."""

    kind = "p3d"
    Settings = P3dSettings
    gazebo_plugins = ("p3d",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterator[DeviceTag]:
        link = plugin.element.scope + plugin.value("body_name", "bodyName")
        if link not in plugin.links:
            text = f"the plugin '{plugin.name}' is not simulated: its <body_name> '{link}' is no link."
            plugin.notes.add("not_simulated", plugin.element.place, f"{text} {suggest(link, plugin.links)}")
            return
        yield plugin.tag(
            cls.kind,
            link=link,
            topic=plugin.remap(plugin.value("topicName", default="odom")),
            frame=plugin.value("frame_name", "frameName", default="world").strip("/"),
            rate=plugin.value("update_rate", "updateRate", default="0"),
            xyz_offset=plugin.value("xyz_offset", "xyz_offsets", "xyzOffset", "xyzOffsets"),
            rpy_offset=plugin.value("rpy_offset", "rpy_offsets", "rpyOffset", "rpyOffsets"),
            gaussian_noise=plugin.value("gaussian_noise", "gaussianNoise"),
        )

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings = self.settings
        self._offset = Pose.from_rpy(settings.xyz_offset, settings.rpy_offset)
        publish_odometry(
            self,
            self._read,
            topic=settings.topic,
            tf_topic=None,
            frame=settings.frame,
            child_frame=self.link,
            rate_hz=settings.rate,
            pose_variances=settings.gaussian_noise**2,
            twist_variances=settings.gaussian_noise**2,
        )

    def bind(self) -> None:
        frame = self.settings.frame
        is_link = frame in self.robot.description.links and frame not in ("world", "map")
        self._reference = self.robot.body_id(self.scene.model, frame) if is_link else 0

    def _read(self) -> Array:
        scene, offset = self.scene, self._offset
        X_FW = Pose.of_body(scene.data, self._reference).inverse()
        X_FL = X_FW @ Pose.of_body(scene.data, self.body)
        relative_W = scene.twist(self.body, local=False) - scene.twist(self._reference, local=False)
        angular_F, linear_F = relative_W.reshape(2, 3) @ X_FW.rotation.T
        return self._numbers(
            Pose(X_FL.position + offset.position, offset.rotation @ X_FL.rotation), linear_F, angular_F
        )
