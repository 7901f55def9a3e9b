"""A `<model>`, with those nested in it, as one robot."""

from typing import Any

from sim_bridge.common.frames import Pose
from sim_bridge.common.packages import Packages
from sim_bridge.description.joints import Joint
from sim_bridge.description.linkage import WORLD, forest, locked, weld
from sim_bridge.description.links import Link
from sim_bridge.formats.draft import Draft, by_name
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.frames import MODEL, Scope
from sim_bridge.formats.sdf.parts import Parts
from sim_bridge.formats.sdf.size import check_robot_size
from sim_bridge.formats.sdf.values import IDENTITY, read_pose


def draft_of(scope: Scope, parts: Parts, packages: Packages) -> Draft:
    model = scope.element
    links, joints = by_name(parts.links, "link"), list(by_name(parts.joints, "joint").values())
    check_robot_size(model)
    canonical = scope.link_of(MODEL, model)
    canonical = canonical if canonical in links else next(iter(links))
    is_static = len(parts.static) == len(links)
    if is_static:
        joints = [locked(each) for each in joints if each.parent in links and each.child in links]
    else:
        joints = [locked(each) if {each.parent, each.child} <= {WORLD, *parts.static} else each for each in joints]
    X_ML = dict(parts.X_ML)
    is_anchored = parts.static or any(WORLD in (each.parent, each.child) for each in joints)
    if is_anchored and not is_static and WORLD not in links:
        links[WORLD], X_ML[WORLD] = Link(WORLD, model.place, None, (), (), None), IDENTITY
    anchor = WORLD if WORLD in links else canonical
    welds = [
        weld(anchor, link, X_ML[anchor].inverse() @ X_ML[name])
        for name, link in links.items()
        if name in parts.static and name != anchor
    ]
    joints = _with_welds(links, joints, welds, parts.static)

    trees = forest([canonical, *links], joints, keep=_needed(parts, joints))
    X_MR = X_ML[trees.roots[0]]
    structure: dict[str, Any] = {
        "loops": {name: each for name, each in trees.loops.items() if not is_static},
        "free_links": {name: X_MR.inverse() @ X_ML[name] for name in trees.roots[1:]},
        "is_static": is_static,
        "has_gazebo_names": True,
        "X_MR": X_MR,
        "X_WM": _start(scope),
        "model_frame": (canonical, X_ML[canonical].inverse()),
    }
    _lift_blocks(model, parts.blocks)
    return Draft(model, packages, links, trees.joints, parts.sensors, parts.plugins, structure)


def _start(scope: Scope) -> Pose | None:
    if not (scope.element.first("pose") or scope.element.get("placement_frame")):
        return None
    return read_pose(scope.element) @ scope.placement().inverse()


def _with_welds(links: dict[str, Link], joints: list[Joint], welds: list[Joint], static: set[str]) -> list[Joint]:
    """Adds those that it takes to hold all static links still."""
    if not welds:
        return joints
    still = {WORLD, *static}
    among = [each for each in joints if {each.parent, each.child} <= still]
    holding = forest(links, among + welds, keep={each.name for each in among}).joints
    return [*(each for each in joints if not {each.parent, each.child} <= still), *holding.values()]


def _needed(parts: Parts, joints: list[Joint]) -> set[str]:
    """The joints at which a loop should not be cut, because something drives them, reads them or holds them."""
    users = [*parts.plugins, *parts.blocks]
    named = {user.scope + each.get("name", each.text) for user in users for each in user.anywhere()}
    named |= {name for each in joints if each.mimic for name in (each.name, each.mimic.joint)}
    return named | {
        each.name for each in joints if each.spring[0] or (each.child in parts.static and each.type == "fixed")
    }


def _lift_blocks(model: Element, blocks: list[Element]) -> None:
    """Moves those of nested models and URDFs to the outermost model, with the names that their parts have there."""
    for block in blocks:
        if block.node.getparent() is not model.node:
            for each in block.all("joint" if block.tag == "ros2_control" else "*"):
                each.node.set("name", block.scope + each.get("name"))
            model.node.append(block.node)
