"""Where a device is: its robot, its tag, and the frames that it adds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import mujoco

from sim_bridge.common import topics
from sim_bridge.common.errors import suggest
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import Renderer, RobotSettings
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.robot import Description
from sim_bridge.description.surroundings import Scoped, Surroundings
from sim_bridge.model.names import body_name, scoped
from sim_bridge.physics.parts import Part


@dataclass(frozen=True)
class RobotContext:
    """The robot that a device is being added to, and the run that it is in. Names in `spec` gain `<name>/` later."""

    name: str
    """The robot's, which is unique in its world."""
    namespace: str
    description: Description
    settings: RobotSettings
    spec: mujoco.MjSpec
    """The robot's own, to which a constructor may add."""
    servos: Mapping[str, Part]
    """By joint."""
    notes: Notes
    seed: int
    step_ns: int
    """The timestep, in nanoseconds."""
    renderer: Renderer
    world: str = "default"
    """The world's name in Gazebo's topics."""
    is_resident: bool = False
    """Whether it is one of the world's own models, whose Gazebo topics and frames stay out of its namespace."""
    as_gazebo: bool = False
    """The run's setting."""
    surroundings: Surroundings = field(default_factory=Surroundings)
    """The water, the wind and the place on Earth."""
    X_WR: Pose = field(default_factory=Pose)
    """Where its settings, or else its file, start the root link."""

    @property
    def tf_namespace(self) -> str:
        """The namespace of its `tf` topics, which is empty unless its frames have no prefix."""
        return self.namespace if self.settings.frame_prefix == "" else ""

    @property
    def frame_prefix(self) -> str:
        """What goes before each of its TF frames."""
        prefix = (self.namespace if self.settings.frame_prefix is None else self.settings.frame_prefix).lstrip("/")
        return f"{prefix}/" if prefix[-1:].isalnum() else prefix

    def frame(self, name: str) -> str:
        """A frame's name in TF. One that starts with a slash gets no prefix."""
        return name.lstrip("/") if name == "world" or name.startswith("/") else self.frame_prefix + name

    def gazebo_frame(self, name: str) -> str:
        """What to hand `frame` for one that a Gazebo tag names, in which `{model}` stands for the robot's name."""
        name = name.replace("::", "/").strip("/") if name not in self.description.links else name
        if "{model}" in name or (self.is_resident and self.frame_prefix):
            return "/" + name.replace("{model}", self.name)
        return name

    def gazebo_topic(self, name: str) -> str:
        """In full, and in the robot's namespace. A default, with `{model}` or `{world}` in it, is in none."""
        if "{model}" in name or "{world}" in name:
            return topics.join(name.replace("{world}", self.world).replace("{model}", self.name))
        namespace, plain = "" if self.is_resident else self.namespace, topics.join(name)
        if plain == "/tf" or plain == "/tf_static":
            return topics.join(self.tf_namespace, plain[1:])
        is_inside = self.description.has_gazebo_names and plain.startswith(f"/{namespace}/")
        return plain if is_inside else topics.join(namespace, name)

    def links_of(self, target: Scoped) -> list[str]:
        """Those of its links that a world's plugin names. Raises SimBridgeError for a part that it lacks."""
        model, _, part = target.name.partition("::")
        links = self.description.links if model == self.name else ()
        found = [name for name in links if not part or f"{name}::".startswith(f"{part}::")]
        if links and not found:
            raise target.place.error(f"model '{model}' has no link or nested model '{part}'. {suggest(part, links)}")
        return found

    def is_still(self, link: str) -> bool:
        """Whether nothing can move it."""
        return bool(self.spec.body(body_name(self.description.anchor(link)[0])).mocap)

    @staticmethod
    def body_name(link: str) -> str:
        """A link's, in `spec`."""
        return body_name(link)

    def body_id(self, model: mujoco.MjModel, link: str) -> int:
        """A link's, in a model that has the robot."""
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
class OdometryFrames:
    """The child C of a device's odometry, and its pose in the device's link."""

    child: str
    X_LC: Pose
    is_drive: bool


@dataclass(frozen=True)
class Frame:
    """A TF frame that a sensor adds. One that has the name of a link is where TF shows that link."""

    name: str
    link: str
    X_LF: Pose
