"""Where a device is: its robot, its tag, and the frames that it adds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import mujoco

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import Renderer, RobotSettings
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.robot import Description
from sim_bridge.model.names import body_name, scoped
from sim_bridge.physics.parts import Part


@dataclass(frozen=True)
class RobotContext:
    """The robot that a device is being added to, and the run that it is in. Names in `spec` gain `<name>/` later."""

    name: str
    namespace: str
    description: Description
    settings: RobotSettings
    spec: mujoco.MjSpec
    servos: Mapping[str, Part]
    """By joint."""
    notes: Notes
    seed: int
    step_ns: int
    renderer: Renderer

    @property
    def frame_prefix(self) -> str:
        prefix = (self.namespace if self.settings.frame_prefix is None else self.settings.frame_prefix).lstrip("/")
        return f"{prefix}/" if prefix[-1:].isalnum() else prefix

    def frame(self, name: str) -> str:
        """A frame's name in TF."""
        return name if name == "world" else self.frame_prefix + name

    @staticmethod
    def body_name(link: str) -> str:
        """A link's, in `spec`."""
        return body_name(link)

    def body_id(self, model: mujoco.MjModel, link: str) -> int:
        return int(model.body(scoped(self.name, body_name(link))).id)


@dataclass(frozen=True)
class Mount:
    """What a device's constructor gets. `label` is unique within the robot, and names what it adds to the spec."""

    robot: RobotContext
    tag: DeviceTag
    label: str
    settings: Any
    """The tag's, checked."""


@dataclass(frozen=True)
class Frame:
    """A TF frame that is no link of the robot."""

    name: str
    link: str
    X_LF: Pose
