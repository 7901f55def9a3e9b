"""A whole URDF."""

from collections.abc import Iterator

from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link
from sim_bridge.description.tree import chains, check_counts
from sim_bridge.formats.draft import Draft, by_name
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.labels import is_label, labelled
from sim_bridge.formats.gazebo.sensors import MountedSensor
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.values import read_pose, relative_to
from sim_bridge.formats.urdf.gazebo_lumps import apply_flags, lumps_of, owner_of
from sim_bridge.formats.urdf.gazebo_model import apply_model
from sim_bridge.formats.urdf.gazebo_references import apply_references
from sim_bridge.formats.urdf.joints import read_joint
from sim_bridge.formats.urdf.links import LinkReader
from sim_bridge.formats.urdf.proofreading import proofread

_LOOP_ADVICE = "A URDF is a tree: open the loop, and let a <joint> inside <gazebo> close it."


def read_robot(robot: Element, packages: Packages, notes: Notes) -> Draft:
    """From `<robot>`."""
    link_elements = list(robot.all("link"))
    check_counts(
        robot.place,
        links=len(link_elements),
        shapes=sum(each.tag in ("visual", "collision") for each in robot.all("link/*")),
        moving_joints=sum(each.get("type") != "fixed" for each in robot.all("joint")),
    )
    proofread(robot, notes)
    links = by_name(map(LinkReader(robot, packages, notes).read, link_elements), "link")
    joints = by_name(map(read_joint, robot.all("joint")), "joint")
    lumps = lumps_of(robot, joints, chains(links, joints, loop_advice=_LOOP_ADVICE))
    apply_references(robot, links, joints, packages, notes)
    apply_flags(robot, links, lumps)
    sensors = list(_mounted_sensors(robot, links, joints, lumps, notes))
    structure = apply_model(robot, links, joints, lumps, notes)
    plugins = [*robot.all("gazebo/plugin"), *robot.all("gazebo/visual/plugin")]
    links = _with_labels(robot, links)
    return Draft(robot, packages, links, joints, sensors, [each for each in plugins if not is_label(each)], structure)


def _with_labels(robot: Element, links: dict[str, Link]) -> dict[str, Link]:
    """A link's own comes before the whole robot's."""
    for gazebo in sorted(robot.all("gazebo"), key=lambda each: not each.get("reference")):
        chosen = [each for each in links.values() if gazebo.get("reference") in ("", each.name)]
        plugins = [*gazebo.all("plugin"), *gazebo.all("visual/plugin")]
        links = (
            links | {each.name: each for each in labelled(chosen, plugins)} if any(map(is_label, plugins)) else links
        )
    return links


def _mounted_sensors(
    robot: Element, links: dict[str, Link], joints: dict[str, Joint], lumps: dict[str, str], notes: Notes
) -> Iterator[MountedSensor]:
    """A sensor of a joint is on the joint's child. A contact sensor is on the link whose collision it names."""
    for gazebo in robot.all("gazebo"):
        reference = gazebo.get("reference")
        for element in gazebo.all("sensor"):
            joint = joints.get(reference) if element.get("type") == "force_torque" or reference not in links else None
            link = joint.child if joint else reference
            if element.get("type") == "contact" and link in links:
                link = _touching_link(element, link, links, lumps, notes)
            if link in links and relative_to(element):
                scope = Scope(robot)
                yield MountedSensor(element, link, scope.pose_in(scope.frame(link, element), element), lumps[link])
            else:
                yield MountedSensor(element, link, read_pose(element), lumps.get(link))
        for element in gazebo.all("joint/sensor"):
            yield MountedSensor(
                element, element.parent.text_of("child"), read_pose(element.parent) @ read_pose(element)
            )


def _touching_link(sensor: Element, link: str, links: dict[str, Link], lumps: dict[str, str], notes: Notes) -> str:
    named = (owner_of(each.text, link, links, lumps) for each in sensor.all("contact/collision"))
    first, *others = list(dict.fromkeys(filter(None, named))) or [link]
    if others:
        text = f"contact sensor '{sensor.get('name')}' feels only link '{first}', and not '{others[0]}'."
        notes.add("not_simulated", sensor.place, f"{text} Give each link a sensor.")
    return first
