"""The SDFormat that a URDF's `<gazebo>` adds to the model as a whole: joints, lights, a pose, and being static."""

from dataclasses import replace
from typing import Any

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import Notes
from sim_bridge.description.joints import Joint
from sim_bridge.description.linkage import WORLD, forest, locked
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.joints import read_joint
from sim_bridge.formats.sdf.lights import read_lights
from sim_bridge.formats.sdf.values import IDENTITY, flag, read_pose
from sim_bridge.formats.sdf.versions import upgrade_frames


def apply_model(
    robot: Element, links: dict[str, Link], joints: dict[str, Joint], lumps: dict[str, str], notes: Notes
) -> dict[str, Any]:
    """Changes `links` and `joints`, and returns the rest as a draft's `structure`."""
    structure: dict[str, Any] = {}
    for gazebo in robot.all("gazebo"):
        name = gazebo.get("reference")
        if name in links and gazebo.first("light"):
            scope = Scope(robot)
            lights = read_lights(gazebo.all("light"), scope, scope.frame(name, gazebo))
            links[name] = replace(links[name], lights=links[name].lights + lights)
        if not name and gazebo.first("static"):
            structure["is_static"] = flag(gazebo, "static")
        if not name and gazebo.first("pose"):
            structure["X_WM"] = read_pose(gazebo)
    if structure.get("is_static"):
        joints.update({name: locked(each) for name, each in joints.items()})
    elif added := _added_joints(robot, notes):
        if WORLD not in links and any(WORLD in (each.parent, each.child) for each in added):
            links[WORLD] = Link(WORLD, robot.place, None, (), (), None)
        trees = forest(links, [*joints.values(), *added], keep=set(joints))
        joints.update(trees.joints)
        structure["loops"] = trees.loops
    if _holds_its_base(robot, lumps, notes):
        structure["is_static"] = True
    return structure


def _holds_its_base(robot: Element, lumps: dict[str, str], notes: Notes) -> bool:
    """Gazebo ignores `<static>` on a link. On the root link it can only mean a fixed base."""
    root = next(iter(lumps))
    static = [each for each in robot.all("gazebo") if each.get("reference") in lumps and flag(each, "static")]
    for gazebo in static:
        if gazebo.get("reference") != root:
            text = "<static> on a link is ignored, as in Gazebo. In a <gazebo> with no reference, it fixes the robot."
            notes.add("not_simulated", gazebo.child("static").place, text)
    return any(each.get("reference") == root for each in static)


def _added_joints(robot: Element, notes: Notes) -> list[Joint]:
    """One that cannot be used is reported, since ROS reads the URDF without it."""
    elements = [joint for each in robot.all("gazebo") if not each.get("reference") for joint in each.all("joint")]
    added: list[Joint] = []
    scope = None
    for element in elements:
        try:
            upgrade_frames(element)
            scope = scope or Scope(robot)
            if joint := read_joint(element, scope, IDENTITY, notes):
                added.append(joint)
        except SimBridgeError as error:
            notes.add("not_simulated", element.place, f"joint '{element.get('name')}' is not simulated: {error}")
    return added
