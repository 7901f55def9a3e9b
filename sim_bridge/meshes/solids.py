"""Meshes for the forms that MuJoCo lacks: cones, outlines raised into walls, and boxes with pictures."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sim_bridge.meshes.outlines import convex_polygons
from sim_bridge.meshes.part import MeshPart, area_vectors, unit_normals

Outlines = Sequence[Sequence[tuple[float, float]]]

_CONE_SIDES = 64


def box(size: tuple[float, float, float]) -> MeshPart:
    """Each face has a whole picture, as in Gazebo: upright on the sides, its top at +x above and at -x below."""
    x, y, z = np.eye(3)
    outward, up = np.array([x, -x, y, -y, z, -z]), np.array([z, z, z, z, x, -x])
    uv = np.array([(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)], np.float32)
    corners = outward[:, np.newaxis] + (2 * uv - 1) @ np.stack([np.cross(up, outward), -up], axis=1)
    return replace(_part(corners * size / 2, np.repeat(outward, len(uv), axis=0)), uv=np.tile(uv, (len(outward), 1)))


def cone(radius: float, length: float) -> MeshPart:
    """Centred, with its tip at +z."""
    angles = np.linspace(0, 2 * np.pi, _CONE_SIDES, endpoint=False)
    outward = np.column_stack([np.cos(angles), np.sin(angles), np.zeros(_CONE_SIDES)])
    rim, tip = radius * outward - (0, 0, length / 2), np.tile((0, 0, length / 2), (_CONE_SIDES, 1))
    slant = unit_normals(length * outward + (0, 0, radius))
    next_rim, next_slant = np.roll(rim, -1, axis=0), np.roll(slant, -1, axis=0)
    triangles = np.concatenate([np.stack([rim, next_rim, tip], axis=1), np.stack([next_rim, rim, -tip], axis=1)])
    side_normals = np.stack([slant, next_slant, unit_normals(slant + next_slant)], axis=1)
    return _part(triangles, np.concatenate([side_normals, np.broadcast_to((0, 0, -1), side_normals.shape)]))


def extruded_pieces(outlines: Outlines, height: float) -> list[np.ndarray]:
    """The vertices (n, 3) of convex prisms that fill the outlines, but for their holes, from z = 0 to `height`."""
    loops = [np.array(each, float) for each in outlines if len(set(each)) > 2]
    if not loops:
        return []
    edges = np.concatenate([np.stack([each, np.roll(each, -1, axis=0)], axis=1) for each in loops])
    return [
        np.concatenate([np.column_stack([polygon, np.full(len(polygon), z)]) for z in (0, height)])
        for polygon in convex_polygons(edges, even_odd=True)
    ]


def prisms(pieces: Sequence[np.ndarray]) -> MeshPart:
    """The faces of what `extruded_pieces` gives."""
    triangles = []
    for piece in pieces:
        count = len(piece) // 2
        caps = [(0, index + 1, index) for index in range(1, count - 1)]
        caps += [(count + a, count + c, count + b) for a, b, c in caps]
        pairs = [(index, (index + 1) % count) for index in range(count)]
        sides = [each for a, b in pairs for each in ((a, b, count + b), (a, count + b, count + a))]
        triangles.append(piece[np.array(caps + sides)])
    joined = np.concatenate(triangles)
    return _part(joined, np.repeat(unit_normals(area_vectors(joined))[:, np.newaxis], 3, axis=1))


def _part(triangles: np.ndarray, normals: np.ndarray) -> MeshPart:
    vertices, normals = (each.reshape(-1, 3).astype(np.float32) for each in (triangles, normals))
    return MeshPart(vertices, np.arange(len(vertices), dtype=np.int32).reshape(-1, 3), normals, None, None, None)
