"""Bases that need no wheels: Gazebo Harmonic's VelocityControl, and Classic's planar_move."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from sim_bridge.devices.bases import gliding
from sim_bridge.devices.bases.base import PLANAR, Base
from sim_bridge.devices.bases.settings import ClassicSettings, Names, read_values
from sim_bridge.plugin import (
    MAX_COMMAND,
    DeviceTag,
    GazeboPlugin,
    Mount,
    Number,
    Settings,
    SimBridgeError,
    StepKernel,
    TopicName,
    Vector,
    suggest,
)


class VelocityControlSettings(Settings):
    """Gives the model a twist in its own axes, all six numbers of it. It publishes no odometry."""

    topic: TopicName = "/model/{model}/cmd_vel"
    """For `geometry_msgs/Twist`. The last one holds."""
    initial_linear: Vector = (0.0, 0.0, 0.0)
    """The command at the start, in m/s."""
    initial_angular: Vector = (0.0, 0.0, 0.0)
    """The command at the start, in rad/s."""
    link_name: Names = ()
    """Each listens on `/model/{model}/link/LINK/cmd_vel`. As in Gazebo, such a twist is in the link's axes, and moves
    the root of the link's tree from then on."""


class PlanarMoveSettings(ClassicSettings):
    """Moves the model over the ground in every step. The odometry is the true pose."""

    update_rate: Number = 20.0
    """How often it stops the model from rising, falling and tipping, in hertz. With 0, every step."""
    publish_rate: Number = 20.0
    """Of the odometry, in hertz."""
    publish_odom: bool = True
    """Whether it publishes the odometry."""
    publish_odom_tf: bool = True
    """Whether it publishes that pose on `/tf`."""


class _Gliding(Base):
    """A robot with actuated joints is left to those until its first command. Any other is held from the start."""

    def __init__(self, mount: Mount, kernel: StepKernel, inputs: Sequence[str], **arrays: Any) -> None:
        description = mount.robot.description
        self._roots = [description.root, *description.free_links]
        self._trees = np.zeros((len(self._roots), 2), np.int32)
        tables = {"trees": self._trees} | arrays.pop("tables", {})
        super().__init__(mount, kernel, inputs=inputs, knows_truth=True, tables=tables, **arrays)

    def bind(self) -> None:
        super().bind()
        model = self.scene.model
        bodies = [self.robot.body_id(model, link) for link in self._roots]
        free = [body for body in bodies if model.body_rootid[body] == body and model.body_dofnum[body] == 6]
        for row, body in zip(self._trees, free, strict=False):
            row[:] = body, body + np.count_nonzero(model.body_rootid == body)
        self.record["trees"]["count"] = len(free)
        if not free:
            self.note("not_simulated", f"{self} cannot move a model that is fixed, static or kinematic.")

    def reset(self) -> None:
        super().reset()
        self.record["is_commanded"] = not self.robot.servos


class VelocityControl(_Gliding):
    """`gz::sim::systems::VelocityControl`."""

    kind = "velocity_control"
    Settings = VelocityControlSettings
    gazebo_plugins = ("velocitycontrol",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        values = read_values(plugin, cls.Settings, "link_name")
        links = [plugin.element.scope + name for name in values.get("link_name", ())]
        for name in (each for each in links if each not in plugin.links):
            text = f"Gazebo plugin '{plugin.name}' cannot move '{name}', which is not a link."
            plugin.notes.add("not_simulated", plugin.element.place, f"{text} {suggest(name, plugin.links)}")
        values["link_name"] = [name for name in links if name in plugin.links]
        return [plugin.tag(cls.kind, link=plugin.model_link, **values)]

    def __init__(self, mount: Mount) -> None:
        links = mount.settings.link_name
        self._bodies = np.zeros(len(links), np.int32)
        self._link_commands = np.zeros((len(links), gliding.LINK_COMMAND))
        arrays = {"tables": {"links": self._bodies}, "buffers": {"link_commands": self._link_commands}}
        super().__init__(mount, gliding.FREE, gliding.TWIST, **arrays)
        self.listen(self.settings.topic, "geometry_msgs/Twist", self.follow)
        for index, link in enumerate(links):
            model, name = f"{{model}}::{link}".split("::")[-2:]
            topic = f"/model/{model}/link/{name}/cmd_vel"
            self.listen(topic, "geometry_msgs/Twist", functools.partial(self._follow_with_link, index))

    def follow(self, twist: Any) -> None:
        self.command(**dict(zip(gliding.TWIST, _six(twist), strict=True)))

    def bind(self) -> None:
        super().bind()
        self._bodies[:] = [self.robot.body_id(self.scene.model, link) for link in self.settings.link_name]

    def reset(self) -> None:
        super().reset()
        if any(initial := (*self.settings.initial_linear, *self.settings.initial_angular)):
            self.command(**dict(zip(gliding.TWIST, initial, strict=True)))

    def _follow_with_link(self, index: int, twist: Any) -> None:
        if not np.all(np.abs(_six(twist)) <= MAX_COMMAND):
            raise SimBridgeError(f"{self.robot.name}: {self} ignores the twist {_six(twist)}.")
        self._link_commands[index] = 1, *_six(twist)


def _six(twist: Any) -> list[float]:
    return [getattr(part, axis) for part in (twist.linear, twist.angular) for axis in "xyz"]


class PlanarMove(_Gliding):
    """`libgazebo_ros_planar_move.so`."""

    kind = "planar_move"
    Settings = PlanarMoveSettings
    gazebo_plugins = ("planarmove",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        return [plugin.tag(cls.kind, link=plugin.model_link, **read_values(plugin, cls.Settings))]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, gliding.LEVEL, PLANAR)
        settings = self.settings
        self.record["period_steps"] = round(1e9 / self.robot.step_ns / self.rate(settings.update_rate))
        self.listen(settings.topic, "geometry_msgs/Twist", self.follow)
        topic = settings.odom_topic if settings.publish_odom else None
        self.serve_classic(settings, settings.publish_rate, topic=topic, has_tf=settings.publish_odom_tf)
