"""A whole robot description, whose parts are checked to fit together."""

from dataclasses import dataclass, field

from sim_bridge.common.files import Place
from sim_bridge.common.frames import Pose
from sim_bridge.common.packages import Packages
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.interfaces import Component, ControlBlock, ManagerSetup
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link


@dataclass(frozen=True)
class Description:
    name: str
    place: Place
    text: str
    """What it was read from, expanded, with the interfaces that `actuate` adds. Snapshots and other nodes get it."""
    packages: Packages
    links: dict[str, Link]
    """Parents before children."""
    joints: dict[str, Joint]
    """In the file's order."""
    above: dict[str, Joint]
    """By child link."""
    chains: dict[str, tuple[str, ...]]
    control: list[ControlBlock]
    devices: list[DeviceTag]
    manager: ManagerSetup = field(default_factory=ManagerSetup)
    loops: dict[str, Joint] = field(default_factory=dict)
    """Joints that close a loop. They are not in `joints`, which make trees."""
    free_links: dict[str, Pose] = field(default_factory=dict)
    """Links beside the root that hang from nothing, each with its pose in the root link's frame at the start."""
    is_static: bool = False
    """Whether the file fixes it to the world."""
    X_MR: Pose = field(default_factory=Pose)
    """The root link in the model's own frame M, which is what a start pose places."""
    X_WM: Pose | None = None
    """The start pose that the file gives."""
    model_frame: tuple[str, Pose] | None = None
    """The link L that carries M once things move, and X_LM. By default the root, with M at its origin."""
    has_gazebo_names: bool = False
    """Whether its topics and frames have Gazebo's defaults alone, and its TF gives way to robot_state_publisher's."""

    @property
    def root(self) -> str:
        return next(iter(self.links))

    @property
    def is_rigid(self) -> bool:
        is_one_tree = self.is_static or not self.free_links
        return is_one_tree and all(joint.type == "fixed" for joint in self.joints.values())

    def components(self, kind: str, name: str | None = None) -> list[Component]:
        every = (each for block in self.control for each in block.components)
        return [each for each in every if each.kind == kind and name in (None, each.name)]

    def moved_by(self, joint: str) -> dict[str, float]:
        """The joint and its mimic followers, with how far each moves when it moves by 1."""
        mimics = {name: each.mimic for name, each in self.joints.items() if each.mimic}
        return {joint: 1.0} | {name: mimic.multiplier for name, mimic in mimics.items() if mimic.joint == joint}

    def joints_beyond(self) -> dict[str, list[Joint]]:
        """The moving joints that each rigid part carries, by its `anchor`. A part that carries none is left out."""
        beyond: dict[str, list[Joint]] = {}
        for joint in self.joints.values():
            if joint.type != "fixed":
                beyond.setdefault(self.anchor(joint.parent)[0], []).append(joint)
        return beyond

    def anchor(self, link: str) -> tuple[str, Pose]:
        """The highest link A that `link` is fixed to, and X_AL."""
        X_AL = Pose()
        while link in self.above and self.above[link].type == "fixed":
            link, X_AL = self.above[link].parent, self.above[link].origin @ X_AL
        return link, X_AL
