"""Gazebo's joint state publishers, current and Classic."""

from collections.abc import Iterator

import numpy as np

from sim_bridge.plugin import (
    Array,
    Device,
    DeviceTag,
    Fields,
    GazeboPlugin,
    Mount,
    Number,
    Settings,
    Template,
    TopicName,
    suggest,
)


class JointStateSettings(Settings):
    """Publishes `sensor_msgs/JointState`."""

    topic: TopicName
    joints: tuple[str, ...]
    update_rate: Number = 0
    """Every step, unless it is above 0."""
    has_effort: bool


class JointStatePublisher(Device):
    """A joint's effort is what its actuator applied."""

    kind = "joint_state_publisher"
    Settings = JointStateSettings
    has_isaac_tag = False
    gazebo_plugins = ("jointstatepublisher",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterator[DeviceTag]:
        scope = plugin.element.scope
        moving = [name for name, joint in plugin.joints.items() if joint.is_scalar and name.startswith(scope)]
        named = {scope + each.text: each.place for each in plugin.element.all("joint_name")}
        for each in plugin.element.all("jointName"):
            named |= dict.fromkeys((scope + name for name in each.text.replace(",", " ").split()), each.place)
        for name, place in named.items():
            if name not in moving:
                text = f"'{name}' is no joint that turns or slides, so its state is not published."
                plugin.notes.add("warning", place, f"{text} {suggest(name, moving)}")
        joints = [name for name in named if name in moving] if named else moving
        nested = "".join(f"/model/{name}" for name in scope.split("::")[:-1])
        default = "joint_states" if plugin.is_classic else f"/world/{{world}}/model/{{model}}{nested}/joint_state"
        if joints:
            yield plugin.tag(
                cls.kind,
                topic=plugin.remap(default if plugin.is_classic else plugin.value("topic", default=default)),
                joints=joints,
                update_rate=plugin.value("update_rate", "updateRate", default="100" if plugin.is_classic else "0"),
                has_effort=not plugin.is_classic,
            )

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings, servos = self.settings, self.robot.servos
        self.frame_id = "/"
        self._efforts = [servos[name].record["effort"] if name in servos else 0.0 for name in settings.joints]
        self._arrays = ("position", "velocity", "effort")[: 2 + settings.has_effort]
        template = Template(len(self._arrays) * len(settings.joints), self._fields, self._numbers)
        self.publish_state(settings.topic, "sensor_msgs/JointState", template, rate_hz=settings.update_rate)

    def bind(self) -> None:
        joints = [self.scene.model.joint(f"{self.robot.name}/{name}") for name in self.settings.joints]
        self._positions = np.array([joint.qposadr[0] for joint in joints])
        self._velocities = np.array([joint.dofadr[0] for joint in joints])

    def _numbers(self) -> Array:
        data = self.scene.data
        arrays = data.qpos[self._positions], data.qvel[self._velocities], self._efforts
        return np.concatenate(arrays[: len(self._arrays)])

    def _fields(self, numbers: Array) -> Fields:
        rows = numbers.reshape(len(self._arrays), -1)
        return {"name": self.settings.joints, **dict(zip(self._arrays, rows, strict=True))}
