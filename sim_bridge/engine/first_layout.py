"""The layout of a snapshot that records none, as the first release wrote them.

This is how that release turned a URDF into bodies and joints. It must not follow later changes to how models are built.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from lxml import etree

from sim_bridge.engine.snapshot_file import SavedRobot
from sim_bridge.engine.state_layout import BALL, FREE, HINGE, SLIDE, Layout
from sim_bridge.formats.xml_syntax import parse_xml

_SCALARS = {"revolute": HINGE, "continuous": HINGE, "prismatic": SLIDE}
_SEVERAL = {"planar": (SLIDE, SLIDE, HINGE), "floating": (SLIDE, SLIDE, SLIDE, BALL)}
_ROLLERS = 12


def first_layout(robots: Sequence[SavedRobot], present: Layout, world_bodies: int, saved_bodies: int) -> Layout:
    """The world's share is as in `present`.

    A wheel's shape decided whether it got rollers. So the likely answers are tried, until the count of bodies fits.
    """
    urdfs = [parse_xml(robot.urdf.encode(), robot.name, encoding="utf-8") for robot in robots]
    children = Counter(parent for _, parent, _ in present.bodies)
    crowded = {name for index, (name, _, _) in enumerate(present.bodies) if children[index] >= _ROLLERS}
    one_way = {
        f"{robot.name}/{tag.get('reference')}"
        for robot, urdf in zip(robots, urdfs, strict=True)
        for tag in urdf.iterfind("{*}gazebo")
        if tag.find(".//{*}fdir1") is not None
    }
    for with_rollers in (set(), one_way & crowded, one_way):
        bodies = list(present.bodies[:world_bodies])
        joints = [joint for joint in present.joints if joint[1] < world_bodies]
        for robot, urdf in zip(robots, urdfs, strict=True):
            _add_robot(robot, urdf, with_rollers.__contains__, bodies, joints)
        if len(bodies) == saved_bodies:
            break
    return Layout.model_construct(bodies=tuple(bodies), joints=tuple(joints))


def _add_robot(
    robot: SavedRobot,
    urdf: etree._Element,
    has_rollers: Callable[[str], bool],
    bodies: list[tuple[str, int, bool]],
    joints: list[tuple[str, int, int]],
) -> None:
    """Depth first. A link's children are its child links in the order of their joints, its rollers, and its pads."""
    above = {_end(joint, "child"): joint for joint in urdf.iterfind("{*}joint")}
    pads = Counter(tag.get("name") for tag in urdf.iterfind("{*}isaac/{*}surface_gripper"))

    def add(link: str, parent: int) -> None:
        body, name = len(bodies), f"{robot.name}/{'(world)' if link == 'world' else link}"
        if link in above:
            kind = above[link].get("type", "").strip()
            bodies.append((name, parent, False))
            joints.extend(("", body, each) for each in _SEVERAL.get(kind, ()))
            if kind in _SCALARS:
                joints.append((f"{robot.name}/{above[link].get('name')}", body, _SCALARS[kind]))
        else:
            is_fixed = link == "world" if robot.settings.fixed is None else robot.settings.fixed
            bodies.append((name, parent, is_fixed))
            joints.extend([] if is_fixed else [("", body, FREE)])
        for child in [child for child, joint in above.items() if _end(joint, "parent") == link]:
            add(child, body)
        for _ in range(_ROLLERS * has_rollers(name)):
            joints.append(("", len(bodies), HINGE))
            bodies.append(("", body, False))
        bodies.extend((f"{robot.name}/(surface_gripper {n + 1} on {link})", body, False) for n in range(pads[link]))

    for root in [link.get("name", "") for link in urdf.iterfind("{*}link") if link.get("name") not in above]:
        add(root, 0)


def _end(joint: etree._Element, role: str) -> str:
    return next((each.get("link", "") for each in joint.iterfind(f"{{*}}{role}")), "")
