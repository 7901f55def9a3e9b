"""The space that a collision shape takes up, for the fluid around it."""

import math
from typing import NamedTuple

import numpy as np

from sim_bridge.common.frames import Array
from sim_bridge.description.geometry import Box, Capsule, Cone, Cylinder, Ellipsoid, Extrusion, Mesh, Sphere
from sim_bridge.description.links import Shape
from sim_bridge.meshes import MeshFile, closed, solids

_MOST_TRIANGLES = 1000
_QUARTER = np.linspace(0, np.pi / 2, 9)
_DOME = np.column_stack([np.cos(_QUARTER).round(12), np.sin(_QUARTER)])
"""Radius and height, from the rim of a unit half ball to its top."""


class Volume(NamedTuple):
    """In the shape's frame."""

    cubic_metres: float
    centre: Array
    triangles: Array
    """(n, 3, 3), from the centre. They face outward, and enclose exactly that volume."""
    radii: tuple[float, float, float] | None = None
    """Those of a ball or an ellipsoid."""
    is_round: bool = False
    is_hull: bool = False
    """Whether a mesh's convex hull stands in for it, since it is not closed."""


def volume_of(shape: Shape) -> Volume | None:
    """None for a plane, a terrain, or a shape with no thickness."""
    match shape.geometry:
        case Box(size=size):
            part = solids.box((2, 2, 2))
            return _measured(part.vertices[part.faces] * np.array(size) / 2)
        case Sphere(radius=r):
            return ellipsoid((r, r, r))
        case Ellipsoid(radii=radii):
            return ellipsoid(radii)
        case Capsule(radius=r, length=h) if r > 0:
            top = r * _DOME + (0, h / 2)
            triangles = closed.revolved(np.concatenate([top[::-1] * (1, -1), top]))
            return _measured(closed.with_volume(triangles, math.pi * r**2 * (h + 4 * r / 3)), is_round=True)
        case Cone(radius=r, length=h):
            return _measured(closed.revolved(np.array([(0, -h / 2), (r, -h / 2), (0, h / 2)])))
        case Cylinder(radius=r, length=h):
            return _measured(closed.revolved(np.array([(0, -h / 2), (r, -h / 2), (r, h / 2), (0, h / 2)])))
        case Extrusion(outlines=outlines, height=height) if pieces := solids.extruded_pieces(outlines, height):
            parts = (solids.prisms([piece]) for piece in pieces)
            return _measured(np.concatenate([closed.facing_out(each.vertices[each.faces]) for each in parts]))
        case Mesh(scale=scale, part=only, is_centred=is_centred) if shape.file:
            triangles, is_own = MeshFile(shape.file, scale, only, is_centred=is_centred).enclosure(_MOST_TRIANGLES)
            return _measured(triangles, is_hull=not is_own)
    return None


def ellipsoid(radii: tuple[float, float, float]) -> Volume | None:
    """None if a radius is 0."""
    ball = closed.with_volume(closed.revolved(np.concatenate([_DOME[:0:-1] * (1, -1), _DOME])), 4 / 3 * math.pi)
    return Volume(4 / 3 * math.pi * math.prod(radii), np.zeros(3), ball * radii, radii, True) if min(radii) else None


def _measured(triangles: Array, *, is_round: bool = False, is_hull: bool = False) -> Volume | None:
    triangles = closed.facing_out(triangles.astype(float))
    volume, centre = closed.volume_and_centre(triangles)
    return Volume(volume, centre, triangles - centre, None, is_round, is_hull) if volume > 1e-15 else None
