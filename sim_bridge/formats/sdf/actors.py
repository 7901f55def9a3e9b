"""Rewrites each `<actor>` as a static model, with a rigid figure and with its script as a plugin."""

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import read_bytes
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.validation import Positive, Settings
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.values import given, read_pose, written

_LINK = "actor"
_HIPS_M = 1.0
"""Above the soles. Harmonic's skins hang from there, and Classic's stand on their waypoints."""
_SKIN, _SHIRT, _TROUSERS = "0.8 0.6 0.5 1", "0.2 0.45 0.3 1", "0.15 0.2 0.4 1"
_FIGURE = {
    "left_leg": ((0, 0.1, 0.48), 0.08, 0.8, _TROUSERS),
    "right_leg": ((0, -0.1, 0.48), 0.08, 0.8, _TROUSERS),
    "trunk": ((0, 0, 1.19), 0.17, 0.32, _SHIRT),
    "left_arm": ((0, 0.22, 1.13), 0.05, 0.55, _SHIRT),
    "right_arm": ((0, -0.22, 1.13), 0.05, 0.55, _SHIRT),
    "head": ((0.02, 0, 1.63), 0.1, 0.04, _SKIN),
}
"""Upright capsules, 1.75 m in all: the centre, the radius, the straight length and the colour."""


class _Skin(Settings):
    scale: Positive = 1


def make_models(top: Element, packages: Packages, notes: Notes) -> None:
    """Of an `<sdf>` whose includes are written out."""
    for actor in (*top.all("actor"), *top.all("world/actor")):
        for saved in actor.parent.all("state/model"):
            if saved.get("name") == actor.get("name"):  # its script says where it is
                saved.remove()
        link = actor.add("link", name=_LINK if not actor.first("link") else f"{_LINK}_frame")
        actor.node.insert(0, link.node)
        if (skin := actor.first("skin")) and given(skin, "filename"):
            _dress(link, skin, _lowest_m(actor), packages, notes)
        if (script := actor.first("script")) and script.first("trajectory/waypoint"):
            script.node.tag = "plugin"
            script.node.attrib.update({"name": "script", "filename": "actor_script"})
        for tag in ("skin", "animation", "script"):
            actor.discard(tag)
        actor.put("static", "true")
        actor.node.tag = "model"


def _lowest_m(actor: Element) -> float:
    X_WA = read_pose(actor)
    poses = [X_WA @ read_pose(each) for each in actor.all("script/trajectory/waypoint")] or [X_WA]
    return float(min(each.position[2] for each in poses))


def _dress(link: Element, skin: Element, lowest_m: float, packages: Packages, notes: Notes) -> None:
    """A skin with no skeleton is a mesh like any other. One with a skeleton has no pose of its own."""
    uri, scale = given(skin, "filename"), skin.leaves(_Skin).scale
    try:
        path = packages.resolve(uri)
        is_rigid = path.suffix.lower() in (".stl", ".obj", ".dae") and b"<skin" not in read_bytes(path)
    except SimBridgeError:
        is_rigid = False
    if is_rigid:
        mesh = link.add("visual", name="skin").add("geometry").add("mesh")
        mesh.add("uri", uri)
        mesh.add("scale", written([scale] * 3))
        return
    notes.add("not_simulated", skin.place, "an actor's <skin> is not simulated: a rigid figure stands in for it.")
    drop_m = _HIPS_M if lowest_m > _HIPS_M / 2 else 0.0
    for name, ((x, y, z), radius, length, colour) in _FIGURE.items():
        visual = link.add("visual", name=name)
        visual.add("pose", written([scale * x, scale * y, scale * (z - drop_m), 0, 0, 0]))
        capsule = visual.add("geometry").add("capsule")
        capsule.add("radius", written([scale * radius]))
        capsule.add("length", written([scale * length]))
        visual.add("material").add("diffuse", colour)
