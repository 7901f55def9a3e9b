"""What collision and visual shapes have in common: their groups, and the forms that MuJoCo has itself."""

from typing import Any

import mujoco

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Box, Capsule, Cylinder, Ellipsoid, Geometry, Plane, Sphere
from sim_bridge.description.links import Link

SEEN_GROUP = 2
HIDDEN_GROUP = 3
"""MuJoCo shows groups 0 to 2 by default, and sensors see the same."""
GREY = (0.7, 0.7, 0.7, 1.0)
THINNEST_M = 1e-4

Form = dict[str, Any]
"""Arguments for a geom. Its `pos`, if it has one, is in its shape's frame."""

_PLANE_GRID = 40
"""OpenGL lights a plane only at the points of a grid: this many from its middle to its edge."""
_GEOM = mujoco.mjtGeom


def add_geom(body: mujoco.MjsBody, X_BS: Pose, form: Form) -> mujoco.MjsGeom:
    """A massless geom for a shape S."""
    return body.add_geom(**form | {"pos": X_BS.apply(form.get("pos", (0, 0, 0))), "quat": X_BS.wxyz, "density": 0})


def primitive(geometry: Geometry, link: Link, notes: Notes, *, is_still: bool) -> list[Form]:
    """One form, or none for a shape with no size. MuJoCo's planes cannot move, so one that does is a thin box."""
    if isinstance(geometry, Plane):
        half = [side / 2 for side in geometry.size]
        if is_still:
            return [{"type": _GEOM.mjGEOM_PLANE, "size": [*half, max(*half, 1) / _PLANE_GRID]}]
        size = [max(each, THINNEST_M / 2) for each in (*half, 0)]
        return [{"type": _GEOM.mjGEOM_BOX, "size": size, "pos": (0, 0, -size[2])}]
    if isinstance(geometry, Box):
        kind, size = _GEOM.mjGEOM_BOX, [side / 2 for side in geometry.size]
    elif isinstance(geometry, Sphere):
        kind, size = _GEOM.mjGEOM_SPHERE, [geometry.radius]
    elif isinstance(geometry, Ellipsoid):
        kind, size = _GEOM.mjGEOM_ELLIPSOID, list(geometry.radii)
    else:
        assert isinstance(geometry, Cylinder)
        kind = _GEOM.mjGEOM_CAPSULE if isinstance(geometry, Capsule) else _GEOM.mjGEOM_CYLINDER
        size = [geometry.radius, geometry.length / 2]
    if not min(size):
        outcome = f"is made {THINNEST_M * 1000:g} mm thick" if max(size) else "is left out"
        notes.add("repair", link.place, f"a shape of link '{link.name}' has a size of 0, and {outcome}.")
    if not max(size):
        return []
    return [{"type": kind, "size": [max(half, THINNEST_M / 2) for half in size] + [0] * (3 - len(size))}]
