"""A whole URDF."""

from collections.abc import Iterator

from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link
from sim_bridge.description.tree import check_counts
from sim_bridge.formats.draft import Draft, by_name
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.sensors import MountedSensor
from sim_bridge.formats.urdf.gazebo_references import apply_references
from sim_bridge.formats.urdf.joints import read_joint
from sim_bridge.formats.urdf.links import LinkReader


def read_robot(robot: Element, packages: Packages, notes: Notes) -> Draft:
    """From `<robot>`."""
    link_elements = list(robot.all("link"))
    check_counts(
        robot.place,
        links=len(link_elements),
        shapes=sum(each.tag in ("visual", "collision") for each in robot.all("link/*")),
        moving_joints=sum(each.get("type") != "fixed" for each in robot.all("joint")),
    )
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
