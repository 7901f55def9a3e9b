"""Says where a URDF has a misspelt name, which ROS ignores too, and what would make ROS refuse it."""

from collections.abc import Iterator

from sim_bridge.common.errors import meant
from sim_bridge.common.notes import Notes
from sim_bridge.formats.elements import Element

_SHAPED = "origin geometry material"
_CHILDREN = {
    "robot": "link joint material transmission gazebo ros2_control isaac",
    "link": "inertial visual collision",
    "inertial": "origin mass inertia",
    "visual": _SHAPED,
    "collision": _SHAPED,
    "geometry": "box sphere cylinder capsule mesh",
    "material": "color texture isaac_rigid_body",
    "joint": "origin parent child axis calibration dynamics limit mimic safety_controller isaac_drive_api",
}
_ATTRIBUTES = {
    "origin": "xyz rpy quat_xyzw",
    "axis": "xyz",
    "mass": "value",
    "inertia": "ixx ixy ixz iyy iyz izz",
    "mesh": "filename scale",
    "color": "rgba",
    "texture": "filename",
    "limit": "lower upper effort velocity",
    "dynamics": "damping friction",
    "mimic": "joint multiplier offset",
    "isaac_drive_api": "stiffness damping",
    "isaac_rigid_body": "static_friction dynamic_friction",
}
_NEEDED_BY_ROS = {"limit": ("effort", "velocity"), "safety_controller": ("k_velocity",)}


def proofread(robot: Element, notes: Notes) -> None:
    _note_slips(robot, notes)
    for element, cause in _refusals(robot):
        notes.add("info", element.place, f"ROS will refuse this URDF, and robot_state_publisher will end: {cause}.")


def _note_slips(element: Element, notes: Notes) -> None:
    attributes, children = (table.get(element.tag, "").split() for table in (_ATTRIBUTES, _CHILDREN))
    for name in element.node.attrib if attributes else ():
        if right := meant(str(name), attributes):
            text = f"'{name}' is not an attribute of <{element.tag}>, and is ignored, as in ROS."
            notes.add("warning", element.place, f"{text} Did you mean '{right}'?")
    for child in element.all() if children else ():
        if child.tag in children:
            _note_slips(child, notes)
        elif right := meant(child.tag, children):
            text = f"<{child.tag}> is not a tag of <{element.tag}>, and is ignored, as in ROS."
            notes.add("warning", child.place, f"{text} Did you mean <{right}>?")


def _refusals(robot: Element) -> Iterator[tuple[Element, str]]:
    """What urdfdom fails at, and the readers here do not."""
    if "name" not in robot.node.attrib:
        yield robot, "<robot> has no name"
    materials: set[str] = set()
    for material in robot.all("material"):
        if material.get("name") in materials:
            yield material, f"the material '{material.get('name')}' is defined twice"
        materials.add(material.get("name"))
    for joint in robot.all("joint"):
        whose = f"joint '{joint.get('name')}'"
        if joint.get("type") in ("revolute", "prismatic") and not joint.first("limit"):
            yield joint, f"{whose} is {joint.get('type')}, and has no <limit>"
        for tag, needed in _NEEDED_BY_ROS.items():
            if (part := joint.first(tag)) and (lacking := [each for each in needed if each not in part.node.attrib]):
                yield part, f"the <{tag}> of {whose} has no {' and no '.join(lacking)}"
        if (part := joint.first("dynamics")) and not {"damping", "friction"} & set(part.node.attrib):
            yield part, f"the <dynamics> of {whose} has neither damping nor friction"
