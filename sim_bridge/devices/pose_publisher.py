"""Gazebo's PosePublisher: where a model is in the world, its links in it, and their parts in them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sim_bridge.plugin import (
    Array,
    Device,
    DeviceTag,
    Fields,
    GazeboPlugin,
    Mount,
    Number,
    Pose,
    Settings,
    Template,
    TopicName,
    xyzw_from_wxyz,
)

_MODEL = "{model}"


class PoseSettings(Settings):
    """Publishes a `geometry_msgs/PoseStamped` for each pose, or with `use_pose_vector_msg` one `TFMessage` for all."""

    topic: TopicName = "/model/{model}/pose"
    publish_link_pose: bool = True
    publish_visual_pose: bool = False
    publish_collision_pose: bool = False
    publish_sensor_pose: bool = False
    publish_nested_model_pose: bool = False
    publish_model_pose: bool | None = None
    """By default as `publish_nested_model_pose`."""
    use_pose_vector_msg: bool = False
    update_frequency: Number = 0
    """Every step, unless it is above 0."""
    static_publisher: bool = False
    """Whether the poses that no joint changes go to `<topic>_static`."""
    static_update_frequency: Number | None = None


@dataclass(frozen=True)
class _Entry:
    """With a `link`, that link in the model's frame. With `X_PC`, a constant. With neither, the model in the world."""

    parent: str
    child: str
    link: str | None = None
    X_PC: Pose | None = None


class PosePublisher(Device):
    """The links of nested models are given in the outermost model's frame."""

    kind = "pose_publisher"
    Settings = PoseSettings
    has_isaac_tag = False
    gazebo_plugins = ("posepublisher",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterator[DeviceTag]:
        yield plugin.tag(cls.kind, plugin.element)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings, description = self.settings, self.robot.description
        self.link, self._X_LM = description.model_frame or (self.link, Pose())
        entries = list(self._entries())
        joints = (joint for joint in description.joints.values() if joint.type != "fixed")
        jointed = {link for joint in joints for link in (joint.parent, joint.child)} - {self.link}
        is_split = settings.static_publisher
        moving = [each for each in entries if not is_split or each.link in jointed]
        topic = settings.topic.lstrip("/")
        self._publish(topic, moving, settings.update_frequency)
        still_hz = settings.static_update_frequency
        still = [each for each in entries if is_split and each.link not in jointed]
        self._publish(f"{topic}_static", still, settings.update_frequency if still_hz is None else still_hz)

    def bind(self) -> None:
        self._bodies = {link: self.robot.body_id(self.scene.model, link) for link in self.robot.description.links}

    def _entries(self) -> Iterator[_Entry]:
        settings, description = self.settings, self.robot.description
        if settings.publish_nested_model_pose if settings.publish_model_pose is None else settings.publish_model_pose:
            yield _Entry("", _MODEL)
        for name, link in description.links.items():
            scoped, parts = f"{_MODEL}/{name}", {}
            if settings.publish_link_pose and name != "world":
                yield _Entry(_MODEL, scoped, link=name)
            for index, shape in enumerate(link.visuals if settings.publish_visual_pose else ()):
                parts[shape.name or f"{name}_visual_{index}"] = shape.pose
            for index, shape in enumerate(link.collisions if settings.publish_collision_pose else ()):
                parts[shape.name or f"{name}_collision_{index}"] = shape.pose
            for tag in description.devices if settings.publish_sensor_pose else ():
                if tag.link == name and tag.name and (pose := tag.raw.values.get("pose")):
                    parts[tag.name] = Pose.from_rpy(pose[:3], pose[3:])
            yield from (_Entry(scoped, f"{scoped}/{part}", X_PC=X_LP) for part, X_LP in parts.items())

    def _publish(self, topic: str, entries: list[_Entry], rate_hz: float) -> None:
        def name(frame: str) -> str:
            return self.robot.frame(self.robot.gazebo_frame(frame)) if frame else self.robot.world

        def fields(numbers: Array) -> Fields:
            transforms = [
                {"header": {"frame_id": name(each.parent)}, "child_frame_id": name(each.child)}
                | {"transform": (row[:3], row[3:])}
                for each, row in zip(entries, numbers.reshape(-1, 7), strict=True)
            ]
            return {"transforms": transforms}

        if entries:
            template = Template(7 * len(entries), fields, lambda: self._numbers(entries))
            shown_as = None if self.settings.use_pose_vector_msg else "geometry_msgs/PoseStamped"
            self.publish_state(topic, "tf2_msgs/TFMessage", template, rate_hz=rate_hz, shown_as=shown_as)

    def _numbers(self, entries: list[_Entry]) -> Array:
        data = self.scene.data
        X_WM = Pose.of_body(data, self.body) @ self._X_LM
        X_MW = X_WM.inverse()
        poses = (
            X_MW @ Pose.of_body(data, self._bodies[each.link]) if each.link else each.X_PC or X_WM for each in entries
        )
        return np.concatenate([part for pose in poses for part in (pose.position, xyzw_from_wxyz(pose.wxyz))])
