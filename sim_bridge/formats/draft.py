"""What a format's reader finds in a file, and the steps from there to a description, which all formats share."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from lxml import etree

from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.settings import ALL
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.interfaces import ControlBlock, ManagerSetup
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link
from sim_bridge.description.robot import Description
from sim_bridge.description.tree import chains, with_direct_mimics
from sim_bridge.formats import ros2_control
from sim_bridge.formats.device_tags import Catalog, read_added_sensors, read_gazebo_sensors, read_isaac
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.control import is_control_plugin, read_control_plugin
from sim_bridge.formats.gazebo.plugins import GazeboPlugin, note_unclaimed
from sim_bridge.formats.gazebo.sensors import MountedSensor
from sim_bridge.formats.source import Request

Named = TypeVar("Named", Link, Joint)


@dataclass(frozen=True)
class Draft:
    """`element` is the robot's own: its `<isaac>` and `<ros2_control>` children are still to be read."""

    element: Element
    packages: Packages
    links: dict[str, Link]
    joints: dict[str, Joint]
    sensors: list[MountedSensor]
    """Gazebo's."""
    plugins: list[Element]
    """Gazebo's, but for those inside a sensor."""
    structure: dict[str, Any] = field(default_factory=dict)
    """Values for those fields of `Description` that have a default."""


def complete(draft: Draft, request: Request, notes: Notes, catalog: Catalog) -> Description:
    """Adds the devices and the interfaces, and checks that all parts fit together."""
    robot, links, joints = draft.element, draft.links, draft.joints
    chain_of = chains(links, joints, draft.structure.get("free_links", ()))
    links = {name: links[name] for name in chain_of}
    devices = [*read_isaac(robot, catalog, notes), *read_gazebo_sensors(draft.sensors, links, catalog, notes)]
    manager = ManagerSetup()
    for plugin in (GazeboPlugin(element, links, joints, notes) for element in draft.plugins):
        if is_control_plugin(plugin):
            manager = read_control_plugin(plugin, draft.packages, is_file_given=bool(request.settings.controllers))
            continue
        if (tags := catalog.read_plugin(plugin)) is None:
            note_unclaimed(plugin)
        devices += tags or ()
    devices += read_added_sensors(request, catalog)
    for tag in devices:
        if tag.link not in links:
            raise tag.place.error(
                f"{tag.kind} is mounted on '{tag.link}', which is not a link. {suggest(tag.link, links)}"
            )

    blocks = ros2_control.read_blocks(robot, joints, notes)
    joints = with_direct_mimics(ros2_control.with_mimic_parameters(joints, blocks), notes)
    _check_names(request, links, joints, blocks)
    wanted = _commanded_joints(devices, joints, catalog, notes)
    for name, interfaces in request.settings.actuate.items():
        if name != ALL:
            wanted[name] = (*interfaces, *wanted.get(name, ()))
    if for_all := request.settings.actuate.get(ALL):
        commanded = {
            each.name for block in blocks for each in block.components if each.kind == "joint" and each.commands
        }
        free = (name for name, joint in joints.items() if joint.is_scalar and not joint.mimic and name not in commanded)
        wanted |= {name: for_all for name in free if name not in wanted}
    blocks = ros2_control.add_block(robot, blocks, wanted)
    return Description(
        name=robot.get("name") or Path(request.settings.description).name.partition(".")[0] or "robot",
        place=robot.place,
        text=etree.tostring(robot.node.getroottree().getroot(), encoding="unicode"),
        packages=draft.packages,
        links=links,
        joints=joints,
        above={joint.child: joint for joint in joints.values()},
        chains=chain_of,
        control=blocks,
        devices=devices,
        manager=manager,
        **draft.structure,
    )


def by_name(items: Iterable[Named], kind: str) -> dict[str, Named]:
    found: dict[str, Named] = {}
    for item in items:
        if found.setdefault(item.name, item) is not item:
            raise item.place.error(f"{kind} '{item.name}' is already defined at {found[item.name].place}. Rename one.")
    return found


def _commanded_joints(
    devices: list[DeviceTag], joints: dict[str, Joint], catalog: Catalog, notes: Notes
) -> dict[str, tuple[str, ...]]:
    usable = [name for name, joint in joints.items() if joint.is_scalar and not joint.mimic]
    wanted: dict[str, tuple[str, ...]] = {}
    for tag in devices:
        for name, interfaces in catalog.commanded_joints(tag, notes).items():
            if name not in usable:
                text = f"{tag.kind} commands '{name}', which is not a moving joint that mimics none."
                raise tag.place.error(f"{text} {suggest(name, usable)}")
            wanted[name] = (*wanted.get(name, ()), *interfaces)
    return wanted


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
            if name not in choices and (setting, name) != ("actuate", ALL):
                raise request.locate((setting, name)).error(
                    f"{setting} names '{name}', which is not a {what} in {request.settings.description}. "
                    f"{suggest(name, choices)}"
                )
    for name, override in request.settings.joints.items():
        joints[name].check_initial(override, request.locate(("joints", name, "initial")))
