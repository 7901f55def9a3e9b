"""Joints that a world holds. Each moves into a model, and two models that it joins become one."""

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.linkage import WORLD
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.frames import MODEL, Scope
from sim_bridge.formats.sdf.joints import direction
from sim_bridge.formats.sdf.values import flag, read_pose, write_pose, written


def move_into_models(scope: Scope, X_WM: dict[str, Pose], notes: Notes) -> None:
    """`X_WM` holds the pose of each model, and loses those that become nested."""
    models = {each.get("name"): each for each in scope.element.all("model")}
    joints = [(each, _resolved(each, scope)) for each in scope.element.all("joint")]
    homes = {name: name for name in models}
    """The scoped name that each model has now."""

    for joint, links in joints:
        owners = [link.partition("::")[0] for link in links]
        moving = [homes[each].partition("::")[0] for each in owners if each in models]
        moving = [name for name in dict.fromkeys(moving) if not flag(models[name], "static")]
        if not moving:
            continue
        host, *guests = moving
        for guest in guests:
            models[guest].node.attrib.pop("placement_frame", None)
            write_pose(models[guest], X_WM[host].inverse() @ X_WM.pop(guest))
            models[host].node.append(models[guest].node)
            homes |= {name: f"{host}::{home}" for name, home in homes.items() if home.partition("::")[0] == guest}
            notes.add("info", joint.place, f"joint '{joint.get('name')}' makes '{guest}' a part of '{host}'.")
        ends = [homes.get(owner, "") + link.removeprefix(owner) for owner, link in zip(owners, links, strict=True)]
        ends = [end.removeprefix(f"{host}::") if end.startswith(f"{host}::") else WORLD for end in ends]
        _rewrite(joint, ends, X_WM[host])
        models[host].node.append(joint.node)


def _resolved(joint: Element, scope: Scope) -> list[str]:
    """Its parent link and its child link. Its pose and its axes are rewritten in the world's frame."""
    links = [scope.link_of(joint.child(role).text, joint.child(role)) for role in ("parent", "child")]
    X_WC = scope.frame(joint.text_of("child"), joint)
    X_WJ = X_WC @ scope.pose_in(X_WC, joint)
    for axis in (*joint.all("axis"), *joint.all("axis2")):
        axis.put("xyz", written(X_WJ.rotation.T @ direction(axis, scope, X_WJ)))
    for sensor in joint.all("sensor"):
        write_pose(sensor, scope.pose_in(X_WJ, sensor))
    write_pose(joint, X_WJ)
    return links


def _rewrite(joint: Element, ends: list[str], X_WM: Pose) -> None:
    for role, link in zip(("parent", "child"), ends, strict=True):
        joint.put(role, link)
    write_pose(joint, X_WM.inverse() @ read_pose(joint))
    joint.child("pose").node.set("relative_to", MODEL)
