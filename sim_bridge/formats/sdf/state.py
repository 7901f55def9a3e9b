"""The `<state>` that Gazebo Classic saves in a world: where things were, and which were added, removed or resized."""

import math
from collections.abc import Iterator

import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import NonNegativePerAxis, Number, Raw, Settings
from sim_bridge.description.geometry import Box, Cylinder, Ellipsoid, Mesh, Sphere
from sim_bridge.description.linkage import WORLD
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.joints import read_joint
from sim_bridge.formats.sdf.shapes import read_form
from sim_bridge.formats.sdf.values import IDENTITY, flag, read_pose, write_pose, written


class _Scale(Settings):
    scale: NonNegativePerAxis = (1, 1, 1)


class _Position(Settings):
    position: Number


def insert_and_delete(world: Element) -> None:
    present = {(each.tag, each.get("name")): each for each in (*world.all("model"), *world.all("light"))}
    for each in world.all("state/insertions/*"):
        if present.setdefault((each.tag, each.get("name")), each) is each:
            world.node.append(each.node)
    deleted = {each.text for each in world.all("state/deletions/name")}
    for (_, name), each in present.items():
        if name in deleted:
            each.remove()


def apply_poses(scope: Scope, X_WM: dict[str, Pose], notes: Notes) -> None:
    """Changes `X_WM`, and writes the rest into the models and the lights. Saved poses are in the world's frame."""
    lights = {each.get("name"): each for each in scope.element.all("light")}
    for saved in _saved(scope.element, "state/light"):
        if saved.get("name") in lights and saved.first("pose"):
            write_pose(lights[saved.get("name")], read_pose(saved))
    for saved in _saved(scope.element, "state/model"):
        name = saved.get("name")
        if name not in X_WM:
            notes.add("warning", saved.place, f"the saved state has a model '{name}', which the world does not.")
            continue
        if saved.first("pose"):
            X_WM[name] = read_pose(saved)
        _restore(scope.nested(name), saved, X_WM[name], notes)


def _saved(parent: Element, path: str) -> Iterator[Element]:
    """Version 1.12 has other tags for the same."""
    yield from parent.all(path)
    yield from parent.all(f"{path}_state")


def _restore(scope: Scope, saved: Element, X_WM: Pose, notes: Notes) -> None:
    """A link with no joint takes its saved pose, and a joint the position that its links' saved poses give."""
    model = scope.element
    X_WL = dict(_link_poses(saved, "")) | {WORLD: X_WM}
    joints = [(each, joint) for each in model.all("joint") if (joint := read_joint(each, scope, IDENTITY, notes))]
    jointed = set() if flag(model, "static") else {name for _, each in joints for name in (each.parent, each.child)}
    _set_positions(model, saved)
    for element, joint in joints:
        if joint.is_scalar and joint.parent in X_WL and joint.child in X_WL:
            X_JJ = (X_WL[joint.parent] @ joint.origin).inverse() @ X_WL[joint.child]
            wxyz = X_JJ.wxyz
            turn = math.remainder(2 * math.atan2(wxyz[1:] @ joint.axis, wxyz[0]), math.tau)
            turn += math.tau * ((turn < joint.lower - 0.1) - (turn > joint.upper + 0.1))
            position = float(X_JJ.position @ joint.axis) if joint.type == "prismatic" else turn
            _start_at(element, position)
    for link in model.all("link"):
        if link.get("name") in X_WL.keys() - jointed:
            write_pose(link, X_WM.inverse() @ X_WL[link.get("name")])
    nested = {each.get("name"): each for each in model.all("model")}
    for inner in _saved(saved, "model"):
        name = inner.get("name").rpartition("::")[2]
        if name in nested and inner.first("pose"):
            if not any(each.startswith(f"{name}::") for each in jointed):
                nested[name].node.attrib.pop("placement_frame", None)
                write_pose(nested[name], X_WM.inverse() @ read_pose(inner))
            _restore(scope.nested(name), inner, read_pose(inner), notes)
    if (scale := saved.leaves(_Scale).scale) != (1, 1, 1):
        for shape in (*model.all("link/visual"), *model.all("link/collision")):
            _resize(shape, scale)


def apply_own_states(parent: Element) -> None:
    """Since version 1.12 a model may hold a `<model_state>`, which gives its joints their start positions."""
    for saved in parent.anywhere("model_state"):
        if saved.parent.tag == "model":
            _set_positions(saved.parent, saved)


def _set_positions(model: Element, saved: Element) -> None:
    joints = {each.get("name"): each for each in model.all("joint")}
    for state in _saved(saved, "joint"):
        given = state.first("axis_state/position", "angle")
        if given and given.text and (joint := joints.get(state.get("name"))):
            position = Raw.at(given.place, {"position": given.text}).check(_Position).position
            in_degrees = flag(given, "degrees") and joint.get("type") != "prismatic"
            _start_at(joint, math.radians(position) if in_degrees else position)
    nested = {each.get("name"): each for each in model.all("model")}
    for inner in _saved(saved, "model"):
        if inner.get("name") in nested:
            _set_positions(nested[inner.get("name")], inner)


def _start_at(joint: Element, position: float) -> None:
    (joint.first("axis") or joint.add("axis")).put("initial_position", written([position]))


def _link_poses(saved: Element, prefix: str) -> Iterator[tuple[str, Pose]]:
    yield from ((prefix + each.get("name"), read_pose(each)) for each in _saved(saved, "link") if each.first("pose"))
    for inner in _saved(saved, "model"):
        yield from _link_poses(inner, f"{prefix}{inner.get('name').rpartition('::')[2]}::")


def _resize(shape: Element, scale: tuple[float, float, float]) -> None:
    """Classic scales each shape along its own axes."""
    tag = shape.first("geometry/*")
    if tag is None or (form := read_form(tag)) is None:
        return
    match form.geometry:
        case Box(size=size):
            tag.put("size", written(np.multiply(size, scale)))
        case Ellipsoid(radii=radii):
            tag.put("radii", written(np.multiply(radii, scale)))
        case Mesh(scale=before):
            tag.put("scale", written(np.multiply(before, scale)))
        case Sphere(radius=radius):
            tag.put("radius", written([radius * max(scale)]))
        case Cylinder(radius=radius, length=length):
            tag.put("radius", written([radius * max(scale[:2])]))
            tag.put("length", written([length * scale[2]]))
