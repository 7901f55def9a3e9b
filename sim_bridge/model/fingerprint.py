"""Tells one world description from another by what it says of physics, and not by how a model is built from it."""

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common import array_cache
from sim_bridge.common.frames import Pose
from sim_bridge.description.geometry import Box, Cylinder, Ellipsoid, Extrusion, Mesh, Plane, Sphere, Terrain
from sim_bridge.description.links import Link, Shape
from sim_bridge.description.world import WorldDescription
from sim_bridge.meshes.files import read_bytes
from sim_bridge.model.contacts import DEFAULT_FRICTION


def fingerprint(world: WorldDescription) -> str:
    """Of its scenery's collision shapes, in any order. Stored snapshots hold it, so what goes into it cannot change."""
    files = {shape.file for model in world.scenery for link, _ in model.links for shape in link.collisions}
    digests = {file: array_cache.make_key(read_bytes(file)) for file in files if file}
    shapes = [
        repr((model.name, _facts(link, shape, model.X_WM @ X_ML @ shape.pose), shape.file and digests[shape.file]))
        for model in world.scenery
        for link, X_ML in model.links
        for shape in link.collisions
    ]
    return array_cache.make_key(sorted(shapes))[:16]


def _facts(link: Link, shape: Shape, X_WS: Pose) -> tuple[object, ...]:
    surface = shape.surface
    friction = next(each for each in (surface.friction, link.friction, DEFAULT_FRICTION) if each is not None)
    numbers = [*X_WS.position, *X_WS.rotation.flat, friction, surface.restitution, surface.bitmask]
    return type(shape.geometry).__name__, _sizes(shape), _rounded(numbers)


def _sizes(shape: Shape) -> object:
    match shape.geometry:
        case Box(size=size) | Plane(size=size) | Terrain(size=size) | Ellipsoid(radii=size):
            return _rounded(size)
        case Sphere(radius=radius):
            return _rounded(radius)
        case Cylinder(radius=radius, length=length):
            return _rounded((radius, length))
        case Extrusion(outlines=outlines, height=height):
            return _rounded(height), [_rounded(each) for each in outlines]
        case Mesh(scale=scale, part=part, is_centred=is_centred):
            return _rounded(scale), part, is_centred


def _rounded(numbers: ArrayLike) -> list[int]:
    """In millionths. Files hold round numbers, so the steps lie where no round number does."""
    return [int(each) for each in np.floor(np.ravel(numbers) * 1e6 + 1 / np.pi)]
