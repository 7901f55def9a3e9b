"""Tells one world from another by what its file says of physics, and not by its looks or how a model is built."""

import math
import re
from functools import partial

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common import array_cache
from sim_bridge.common.frames import Pose
from sim_bridge.description.geometry import Box, Cylinder, Ellipsoid, Extrusion, Mesh, Plane, Sphere, Terrain
from sim_bridge.description.links import Link, Shape
from sim_bridge.description.world import WorldDescription
from sim_bridge.meshes.files import read_bytes
from sim_bridge.model.contacts import DEFAULT_FRICTION

Traits = dict[str, str | tuple[float, ...]]
"""By what a message calls each. Stored snapshots hold them, so neither names nor values can change."""

_OF_BODIES = {"position": "pos", "orientation": "quat", "mass": "mass", "inertia": "inertia", "centre of mass": "ipos"}
_OF_JOINTS = {"type": "type", "axis": "axis", "position": "pos", "range": "range", "stiffness": "stiffness"}
_OF_JOINTS |= {"damping": "damping", "friction": "frictionloss"}
_OF_GEOMS = {"type": "type", "position": "pos", "orientation": "quat", "size": "size", "friction": "friction"}


def fingerprint(world: WorldDescription) -> tuple[str, Traits]:
    """Of its scenery's collision shapes, in any order: of all, and by model. Stored snapshots hold both."""
    files = {shape.file for model in world.scenery for link, _ in model.links for shape in link.collisions}
    digests = {file: array_cache.make_key(read_bytes(file)) for file in files if file}
    by_model = {
        f"what can be touched of model '{model.name}'": sorted(
            repr((model.name, _facts(link, shape, model.X_WM @ X_ML @ shape.pose), shape.file and digests[shape.file]))
            for link, X_ML in model.links
            for shape in link.collisions
        )
        for model in world.scenery
    }
    whole = array_cache.make_key(sorted(shape for shapes in by_model.values() for shape in shapes))[:16]
    return whole, {name: array_cache.make_key(shapes)[:16] for name, shapes in by_model.items() if shapes}


def mjcf_fingerprint(model: mujoco.MjModel) -> tuple[str, Traits]:
    """The first is all that the first release's snapshots hold. Geoms that touch nothing are no part of the second."""
    shapes = np.round(np.hstack([model.geom_pos, model.geom_size])[model.geom_dataid < 0], 6) + 0.0
    key = array_cache.make_key(model.nq, model.nbody, model.geom_type.tolist(), shapes.tolist())[:16]
    traits: Traits = {}
    touching = (model.geom_contype | model.geom_conaffinity) != 0
    for body in map(model.body, range(model.nbody)):
        joints = range(body.jntadr[0], body.jntadr[0] + body.jntnum[0])
        geoms = [each for each in range(body.geomadr[0], body.geomadr[0] + body.geomnum[0]) if touching[each]]
        parts = [(f"body '{body.name}'", body, _OF_BODIES)]
        for kind, found, fields in (
            ("joint", map(model.joint, joints), _OF_JOINTS),
            ("geom", map(model.geom, geoms), _OF_GEOMS),
        ):
            for number, each in enumerate(found, start=1):
                parts.append(
                    (f"{kind} '{each.name}'" if each.name else f"{kind} {number} of '{body.name}'", each, fields)
                )
        traits[f"the number of body '{body.name}'"] = (body.id,)
        for name, part, fields in parts:
            traits |= {
                f"the {what} of {name}": tuple(getattr(part, field).ravel().tolist()) for what, field in fields.items()
            }
    return key, traits


def first_difference(saved: Traits, present: Traits) -> str | None:
    """In words."""
    for name in saved | present:
        before, now = saved.get(name), present.get(name)
        if before is None or now is None:
            return f"{re.sub('^.*? of ', '', name.replace('centre of', ''))} is {'new' if now else 'gone'}"
        if isinstance(before, str) or isinstance(now, str):
            if before != now:
                return f"{name} has changed"
        elif len(before) != len(now) or not all(map(partial(math.isclose, rel_tol=1e-6, abs_tol=1e-9), before, now)):
            was, is_now = (" ".join(f"{each:g}" for each in values) for values in (before, now))
            return f"{name} was {was}, and is {is_now}"
    return None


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
