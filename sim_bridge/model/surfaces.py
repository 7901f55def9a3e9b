"""Marks the geoms that bounce, or whose friction has a direction, for physics/surfaces.py."""

import itertools
from collections.abc import Sequence

import mujoco

from sim_bridge.common.frames import Array
from sim_bridge.description.links import Grip, Link, Shape
from sim_bridge.model.collisions import Solid
from sim_bridge.model.names import body_name
from sim_bridge.physics.surfaces import MARK


def grip_of(link: Link, shape: Shape) -> Grip | None:
    """A shape with no friction of its own has its link's."""
    return link.grip if shape.surface.friction is None else shape.surface.grip


def mark_surfaces(
    spec: mujoco.MjSpec, link: Link, solids: Sequence[Solid], *, R_WL: dict[str, Array] | None = None
) -> None:
    """Of one link. For scenery, whose links have no bodies, `R_WL` has the rotations of its model's."""
    for _, group in itertools.groupby(solids, lambda solid: id(solid.shape)):
        geoms, (shape, *_) = zip(*group, strict=True)
        grip, restitution = grip_of(link, shape), shape.surface.restitution
        if not (grip or restitution):
            continue
        body = "world" if R_WL else body_name(grip.frame if grip else link.name)
        numbers = [restitution, 0, 0, 0, 0, 0, 0, 0]
        if grip:
            direction = R_WL[grip.frame] @ grip.direction if R_WL else grip.direction
            numbers[1:] = grip.along, grip.across, *grip.slip, *direction
        name = f"{MARK}{len(spec.tuples)})"
        for index, geom in enumerate(geoms):
            geom.name = f"{name} {index}"
        spec.add_numeric(name=name, size=len(numbers), data=numbers)
        spec.add_tuple(
            name=name,
            objtype=[mujoco.mjtObj.mjOBJ_BODY, *[mujoco.mjtObj.mjOBJ_GEOM] * len(geoms)],
            objname=[body, *(geom.name for geom in geoms)],
            objprm=[0.0] * (len(geoms) + 1),
        )
