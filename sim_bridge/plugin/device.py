"""What sensors, grippers and thrusters have in common: a link, topics, frames and a record in the stepping loop."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import mujoco
import numpy as np

from sim_bridge.common import topics
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import Renderer
from sim_bridge.common.topics import Topic
from sim_bridge.common.validation import Settings
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.robot import Description
from sim_bridge.model.names import body_name, scoped
from sim_bridge.physics.native import Record
from sim_bridge.plugin.scene import Scene


@dataclass(frozen=True)
class RobotContext:
    """The robot that a device is being added to, and the run that it is in."""

    name: str
    namespace: str
    description: Description
    spec: mujoco.MjSpec
    notes: Notes
    seed: int
    step_ns: int
    renderer: Renderer

    def body_id(self, model: mujoco.MjModel, link: str) -> int:
        return int(model.body(scoped(self.name, body_name(link))).id)


@dataclass(frozen=True)
class Frame:
    """A TF frame that is no link of the robot."""

    name: str
    link: str
    X_LF: Pose


class Device(ABC):
    """A constructor checks the tag and adds what the device needs to the robot's spec."""

    Settings: ClassVar[type[Settings]]
    part_kind: ClassVar[str]
    """Which of the loop's tables lists `record`."""
    record: Record

    def __init__(self, context: RobotContext, tag: DeviceTag, label: str) -> None:
        """`label` is unique within the robot, and names what the device adds to the model."""
        self.context, self.tag, self.label = context, tag, label
        self.settings: Any = tag.settings(self.Settings, context.notes)
        self.topics: dict[str, Topic] = {}
        self.frames: list[Frame] = []
        self._body = context.spec.body(body_name(tag.link))

    def __str__(self) -> str:
        return f"the {self.tag.kind} on '{self.tag.link}'"

    @abstractmethod
    def bind(self, scene: Scene) -> None:
        """Finds its place in a newly compiled world, and keeps its state."""

    @abstractmethod
    def reset(self, time_ns: int) -> None:
        """Returns to how it started."""

    @abstractmethod
    def state(self) -> dict[str, np.ndarray]:
        """What a snapshot holds, as views that restoring one writes to."""

    def restored(self) -> None:  # noqa: B027
        """Called after the views of `state` were written to."""

    def _topic_name(self, name: str) -> str:
        if self.tag.gazebo_name is not None:
            return topics.join(self.context.namespace, name)
        chain = (self.context.name, "Geometry", *self.context.description.chains[self.tag.link])
        return topics.join(*map(topics.token, chain), name)

    def _add_topic(
        self,
        role: str,
        name: str,
        message: str,
        rate_hz: float | None = None,
        direction: Literal["publish", "subscribe"] = "publish",
    ) -> str:
        self.topics[role] = Topic(self._topic_name(name), message, direction, str(self), self.tag.place, rate_hz)
        return self.topics[role].name

    def _listen(self, name: str, message: str) -> None:
        """On `name`, and on the tag's own topic too."""
        first = self._add_topic("command", name, message, direction="subscribe")
        if self.settings.topic and self._topic_name(self.settings.topic) != first:
            self._add_topic("further_command", self.settings.topic, message, direction="subscribe")

    def _scoped(self, suffix: str = "") -> str:
        return scoped(self.context.name, self.label + suffix)


def fields_of(record: Record, fields: tuple[tuple[Any, ...], ...]) -> dict[str, np.ndarray]:
    """Views of some of a record's fields, by name."""
    return {name: record[name] for name, *_ in fields}


def add_wrench_sensors(spec: mujoco.MjSpec, site: str) -> None:
    """Six sensor values, the first named `<site>/force`: what its parent applies to the site's body."""
    for name, kind in (("force", mujoco.mjtSensor.mjSENS_FORCE), ("torque", mujoco.mjtSensor.mjSENS_TORQUE)):
        spec.add_sensor(name=f"{site}/{name}", type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=site)
