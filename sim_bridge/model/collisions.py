"""A link's collision shapes as geoms."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Cone, Extrusion, Mesh, Plane, Terrain
from sim_bridge.description.links import Link, Shape
from sim_bridge.meshes import solids
from sim_bridge.model.assets import Assets
from sim_bridge.model.contacts import DEFAULT_FRICTION, set_bitmask, set_surface
from sim_bridge.model.shapes import GREY, HIDDEN_GROUP, THINNEST_M, Form, add_geom, primitive

_NOTICEABLY_CONCAVE = 0.3
_TRIANGLES_PER_M = 5000
"""For each metre begun of a static mesh's diagonal. A curved triangle costs a geom, and CAD exports have far more."""


class Solid(NamedTuple):
    """A geom, and the shape that it is, or is a piece of."""

    geom: mujoco.MjsGeom
    shape: Shape


def add_collisions(
    body: mujoco.MjsBody, X_BL: Pose, link: Link, assets: Assets, notes: Notes, *, up_L: Array | None, decompose: bool
) -> list[Solid]:
    """`up_L` is the direction against gravity for a link that never moves, and None for one that does."""
    added = []
    link_rgba = next((each.material.rgba for each in link.visuals if each.material.rgba), GREY)
    for shape in link.collisions:
        try:
            forms = _forms(link, shape, assets, notes, up_L, decompose=decompose)
        except SimBridgeError as error:
            raise shape.place.error(f"the collision mesh of link '{link.name}' cannot be used: {error}") from None
        look = {"group": HIDDEN_GROUP, "rgba": (*(shape.material.rgba or link_rgba)[:3], 1)}
        friction = next(each for each in (shape.surface.friction, link.friction, DEFAULT_FRICTION) if each is not None)
        X_BS = X_BL @ shape.pose
        for form in forms:
            geom = add_geom(body, X_BS, form | look)
            set_surface(geom, friction)
            set_bitmask(geom, shape.surface.bitmask)
            added.append(Solid(geom, shape))
    return added


def _forms(
    link: Link, shape: Shape, assets: Assets, notes: Notes, up_L: Array | None, *, decompose: bool
) -> list[Form]:
    geometry, file = shape.geometry, shape.file
    if isinstance(geometry, Mesh) and file:
        mesh = assets.mesh_file(file, geometry)
        if up_L is not None:
            most = min(assets.most_triangles, _TRIANGLES_PER_M * max(math.ceil(mesh.diagonal_m()), 1))
            if mesh.triangles > most:
                text = f"{file.name} has {mesh.triangles:,} triangles; it collides as {most:,}."
                notes.add("repair", shape.place, text)
            up_S = np.round(up_L @ shape.pose.rotation, 1) + 0.0
            identity = ("surface", file, geometry, *up_S)
            return assets.once(identity, lambda: assets.plates(mesh.surface_pieces(up_S, most)))
        decompose |= geometry.decompose
        if not decompose and (empty := mesh.concavity()) > _NOTICEABLY_CONCAVE:
            text = f"link '{link.name}' collides as its convex hull, {empty:.0%} of which is empty; see 'decompose'."
            notes.add("info", shape.place, text)
        return assets.once(
            ("hull", file, geometry, decompose), lambda: assets.hulls(mesh.convex_parts(decompose=decompose))
        )
    if isinstance(geometry, Terrain) and file:
        return [assets.terrain(file, geometry)]
    if isinstance(geometry, Extrusion):
        pieces = solids.extruded_pieces(geometry.outlines, max(geometry.height, THINNEST_M))
        if not pieces:
            notes.add("repair", shape.place, f"an outline of link '{link.name}' encloses nothing, and is left out.")
        return assets.once(("hull", geometry), lambda: assets.hulls(pieces))
    if isinstance(geometry, Cone) and min(geometry.radius, geometry.length) > THINNEST_M:
        cone = solids.cone(geometry.radius, geometry.length)
        return assets.once(("hull", geometry), lambda: assets.hulls([np.unique(cone.vertices, axis=0)]))
    if isinstance(geometry, Plane) and up_L is None:
        notes.add("repair", shape.place, f"link '{link.name}' moves, so its plane collides only within its size.")
    return primitive(geometry, link, notes, is_still=up_L is not None)
