"""A whole robot description, whose parts are checked to fit together."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from lxml import etree

from sim_bridge.description import control, gazebo_plugins, gazebo_references, gazebo_sensors
from sim_bridge.description.control import Component, ControlBlock
from sim_bridge.description.devices import DeviceTag, read_isaac
from sim_bridge.description.joints import Joint, chains, read_joint, with_direct_mimics
from sim_bridge.description.links import Link, LinkReader
from sim_bridge.description.packages import Packages
from sim_bridge.description.source import Request, read_xml
from sim_bridge.errors import suggest
from sim_bridge.files import Place
from sim_bridge.frames import Pose
from sim_bridge.limits import MAX_LINKS, MAX_MOVING_JOINTS, MAX_SHAPES
from sim_bridge.notes import Notes

Named = TypeVar("Named", Link, Joint)


@dataclass(frozen=True)
class Description:
    name: str
    place: Place
    urdf: str
    """The expanded text, with the block that `actuate` adds."""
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
    diff_drive: gazebo_plugins.DiffDrive | None

    @property
    def root(self) -> str:
        return next(iter(self.links))

    @property
    def is_rigid(self) -> bool:
        return all(joint.type == "fixed" for joint in self.joints.values())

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


def load(request: Request, notes: Notes) -> Description:
    robot, packages = read_xml(request, notes)
    if robot.tag != "robot":
        raise robot.place.error(f"the top element is <{robot.tag}>, not <robot>, so this is not a URDF.")
    link_elements = list(robot.all("link"))
    if not 0 < len(link_elements) <= MAX_LINKS:
        raise robot.place.error(f"the robot has {len(link_elements)} links. It needs 1 to {MAX_LINKS}.")
    for what, count, limit in (
        ("shapes", sum(each.tag in ("visual", "collision") for each in robot.all("link/*")), MAX_SHAPES),
        ("moving joints", sum(each.get("type") != "fixed" for each in robot.all("joint")), MAX_MOVING_JOINTS),
    ):
        if count > limit:
            raise robot.place.error(f"the robot has {count:,} {what}, past the limit of {limit:,}.")
    links = _by_name(map(LinkReader(robot, packages, notes).read, link_elements), "link")
    joints = _by_name(map(read_joint, robot.all("joint")), "joint")
    chain_of = chains(links, joints)

    gazebo_references.apply_references(robot, links, joints, notes)
    drive = gazebo_plugins.read_plugins(robot, joints, notes)
    devices = read_isaac(robot, notes) + gazebo_sensors.read_sensors(robot, links, joints, notes)
    for tag in devices:
        if tag.link not in links:
            raise tag.place.error(
                f"{tag.kind} is mounted on '{tag.link}', which is not a link. {suggest(tag.link, links)}"
            )

    blocks = control.read_blocks(robot, joints, notes)
    joints = with_direct_mimics(control.with_mimic_parameters(joints, blocks), notes)
    _check_names(request, links, joints, blocks)
    wheels = dict.fromkeys((*drive.left, *drive.right) if drive else (), ("velocity",))
    blocks = control.add_block(robot, blocks, {**wheels, **request.settings.actuate})
    return Description(
        name=robot.get("name") or Path(request.settings.description).name.partition(".")[0] or "robot",
        place=robot.place,
        urdf=etree.tostring(robot.node, encoding="unicode"),
        packages=packages,
        links={name: links[name] for name in chain_of},
        joints=joints,
        above={joint.child: joint for joint in joints.values()},
        chains=chain_of,
        control=blocks,
        devices=devices,
        diff_drive=drive,
    )


def _by_name(items: Iterable[Named], kind: str) -> dict[str, Named]:
    found: dict[str, Named] = {}
    for item in items:
        if found.setdefault(item.name, item) is not item:
            raise item.place.error(f"{kind} '{item.name}' is already defined at {found[item.name].place}. Rename one.")
    return found


def _check_names(request: Request, links: Iterable[str], joints: dict[str, Joint], blocks: list[ControlBlock]) -> None:
    """The settings may name only what the description has."""
    moving = [name for name, joint in joints.items() if joint.is_scalar]
    for setting, what, choices in (
        ("actuate", "moving joint that mimics none", [name for name in moving if not joints[name].mimic]),
        ("joints", "moving joint", moving),
        ("decompose", "link", [*links, "*"]),
        ("keep_hardware", "<ros2_control> block", [block.name for block in blocks]),
    ):
        for name in getattr(request.settings, setting):
            if name not in choices:
                raise request.locate((setting, name)).error(
                    f"{setting} names '{name}', which is not a {what} in {request.settings.description}. "
                    f"{suggest(name, choices)}"
                )
