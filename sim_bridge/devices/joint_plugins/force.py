"""Gazebo's ApplyJointForce."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sim_bridge.plugin import (
    TABLE,
    Commanded,
    DeviceTag,
    GazeboPlugin,
    Mount,
    Record,
    Settings,
    StepKernel,
    TopicName,
    command_joint,
    doubles,
    is_lent,
)


class ForceSettings(Settings):
    """Applies a force or a torque, within the joint's limit. It adds to what a position or velocity command applies."""

    joint_name: str
    """The joint, which with no other command is limp."""
    topic: TopicName | None = None
    """No tag: it listens for a `std_msgs/Float64` on `/model/{model}/joint/JOINT/cmd_force`."""


def _command(_physics: Record, force: Record) -> None:
    if is_lent(force.joints, 0):
        command_joint(force.joints, 0, math.nan, math.nan, force.effort)


def _add(physics: Record, force: Record) -> None:
    doubles(physics.qfrc_applied)[force.dof] += min(max(force.effort, -force.most), force.most)


_FIELDS: dict[str, Any] = {"state": [("effort", "f8")], "constants": [("joints", TABLE), ("dof", "i8"), ("most", "f8")]}
_ALONE = StepKernel(**_FIELDS, control=_command)
_ADDED = StepKernel(**_FIELDS, force=_add)


class ApplyJointForce(Commanded):
    """`gz::sim::systems::ApplyJointForce`."""

    kind = "apply_joint_force"
    Settings = ForceSettings
    has_isaac_tag = False
    gazebo_plugins = ("applyjointforce",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        default = plugin.own(f"/model/{{model}}/joint/{plugin.value('joint_name')}/cmd_force")
        values = plugin.values() | {"topic": plugin.remap(default)}
        return [
            plugin.tag(cls.kind, link=plugin.joints[joint].child, **values | {"joint_name": joint})
            for joint in plugin.moving_joints("joint_name")[:1]
        ]

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        return {settings.joint_name: ("effort",)}

    def __init__(self, mount: Mount) -> None:
        name, description = mount.settings.joint_name, mount.robot.description
        interfaces = {interface for each in description.components("joint", name) for interface in each.commands}
        super().__init__(mount, _ALONE if interfaces == {"effort"} else _ADDED, inputs=["effort"], joints=[name])
        self.record["most"] = description.joints[name].effort
        self.listen_for_target(self.settings.topic)

    def bind(self) -> None:
        self.record["dof"] = self.scene.model.joint(f"{self.robot.name}/{self.settings.joint_name}").dofadr[0]

    def reset(self) -> None:
        self.command()

    def exerted_effort(self) -> float:
        return float(self.record["effort"])
