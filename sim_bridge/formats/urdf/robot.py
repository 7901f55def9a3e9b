"""A whole URDF."""

from collections.abc import Iterator

from sim_bridge.common.limits import MAX_LINKS, MAX_MOVING_JOINTS, MAX_SHAPES
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link
from sim_bridge.formats.draft import Draft, by_name
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.sensors import MountedSensor
from sim_bridge.formats.urdf.gazebo_references import apply_references
from sim_bridge.formats.urdf.joints import read_joint
from sim_bridge.formats.urdf.links import LinkReader


def read_robot(robot: Element, packages: Packages, notes: Notes) -> Draft:
    """From `<robot>`."""
    link_elements = list(robot.all("link"))
    if not 0 < len(link_elements) <= MAX_LINKS:
        raise robot.place.error(f"the robot has {len(link_elements)} links. It needs 1 to {MAX_LINKS}.")
    for what, count, limit in (
        ("shapes", sum(each.tag in ("visual", "collision") for each in robot.all("link/*")), MAX_SHAPES),
        ("moving joints", sum(each.get("type") != "fixed" for each in robot.all("joint")), MAX_MOVING_JOINTS),
    ):
        if count > limit:
            raise robot.place.error(f"the robot has {count:,} {what}, past the limit of {limit:,}.")
    links = by_name(map(LinkReader(robot, packages, notes).read, link_elements), "link")
    joints = by_name(map(read_joint, robot.all("joint")), "joint")
    apply_references(robot, links, joints, notes)
    sensors = list(_mounted_sensors(robot, links, joints))
    return Draft(robot, packages, links, joints, sensors, list(robot.all("gazebo/plugin")))


def _mounted_sensors(robot: Element, links: dict[str, Link], joints: dict[str, Joint]) -> Iterator[MountedSensor]:
    """A sensor of a joint is on the joint's child."""
    for gazebo in robot.all("gazebo"):
        reference = gazebo.get("reference")
        for element in gazebo.all("sensor"):
            joint = joints.get(reference) if element.get("type") == "force_torque" or reference not in links else None
            yield MountedSensor(element, joint.child if joint else reference)
