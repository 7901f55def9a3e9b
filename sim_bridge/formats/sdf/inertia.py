"""SDFormat's `<inertial>`: as it is written, or worked out from the link's collisions."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import create_model

from sim_bridge.common.frames import Array
from sim_bridge.common.validation import NonNegative, Number, Positive, Settings
from sim_bridge.description.geometry import Box, Capsule, Cone, Cylinder, Ellipsoid, Mesh, Sphere
from sim_bridge.description.links import AddedMass, Inertial, Shape
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.known import ADDED_MASS_TAGS
from sim_bridge.formats.sdf.values import flag, read_pose
from sim_bridge.meshes import MeshFile


class _Mass(Settings):
    mass: NonNegative | None = None


class _Density(Settings):
    density: Positive = 1000


class _Inertia(Settings):
    ixx: Number = 1
    ixy: Number = 0
    ixz: Number = 0
    iyy: Number = 1
    iyz: Number = 0
    izz: Number = 1


_ENTRIES: dict[str, Any] = {tag: (NonNegative if tag[0] == tag[1] else Number, 0.0) for tag in ADDED_MASS_TAGS}
_AddedMass = create_model("_AddedMass", __base__=Settings, **_ENTRIES)


def read_inertial(link: Element, collisions: Sequence[tuple[Element, Shape]]) -> Inertial:
    element = link.first("inertial")
    if element is None:
        return Inertial(1.0, np.zeros(3), np.eye(3))
    mass = element.leaves(_Mass).mass
    if flag(element, "auto"):
        return _automatic(element, mass, collisions)
    X_LI = read_pose(element)
    i = tensor.leaves(_Inertia) if (tensor := element.first("inertia")) else _Inertia()
    inertia_I = np.array([[i.ixx, i.ixy, i.ixz], [i.ixy, i.iyy, i.iyz], [i.ixz, i.iyz, i.izz]], dtype=float)
    return Inertial(1.0 if mass is None else mass, X_LI.position, X_LI.rotation @ inertia_I @ X_LI.rotation.T)


def read_added_mass(link: Element) -> AddedMass | None:
    element = link.first("inertial/fluid_added_mass")
    if element is None:
        return None
    upper = np.zeros((6, 6))
    upper[np.triu_indices(6)] = list(dict(element.leaves(_AddedMass)).values())
    return AddedMass(element.place, upper + np.triu(upper, 1).T) if upper.any() else None


def _automatic(element: Element, mass: float | None, collisions: Sequence[tuple[Element, Shape]]) -> Inertial:
    """A given `mass` scales all the densities alike."""
    shared = element.leaves(_Density).density
    total, first_L, second_L = 0.0, np.zeros(3), np.zeros((3, 3))
    for collision, shape in collisions:
        volume, centre_S, spread_S = _solid(shape)
        part = volume * collision.leaves(_Density, density=shared).density
        centre_L, R_LS = shape.pose.apply(centre_S), shape.pose.rotation
        total += part
        first_L += part * centre_L
        second_L += part * (R_LS @ spread_S @ R_LS.T + np.outer(centre_L, centre_L))
    if total <= 0:
        raise element.place.error("an automatic inertia needs a <collision> with a volume. Add one, or write it out.")
    centre_L = first_L / total
    spread_L = second_L / total - np.outer(centre_L, centre_L)
    mass = total if mass is None else mass
    return Inertial(mass, centre_L, mass * (np.trace(spread_L) * np.eye(3) - spread_L))


def _solid(shape: Shape) -> tuple[float, Array, Array]:
    """Its volume, and the mean and the covariance of the points in it."""
    origin = np.zeros(3)
    match shape.geometry:
        case Box(size=size):
            return math.prod(size), origin, np.diag(np.square(size) / 12)
        case Sphere(radius=r):
            return 4 / 3 * math.pi * r**3, origin, np.eye(3) * r**2 / 5
        case Ellipsoid(radii=radii):
            return 4 / 3 * math.pi * math.prod(radii), origin, np.diag(np.square(radii) / 5)
        case Cone(radius=r, length=h):
            spread = np.diag([3 * r**2 / 20, 3 * r**2 / 20, 3 * h**2 / 80])
            return math.pi * r**2 * h / 3, np.array([0, 0, -h / 4]), spread
        case Capsule(radius=r, length=h) if r > 0:
            tube, ends = math.pi * r**2 * h, 4 / 3 * math.pi * r**3
            across = tube * r**2 / 4 + ends * r**2 / 5
            along = tube * h**2 / 12 + ends * (r**2 / 5 + 3 * r * h / 8 + h**2 / 4)
            return tube + ends, origin, np.diag([across, across, along]) / (tube + ends)
        case Cylinder(radius=r, length=h):
            return math.pi * r**2 * h, origin, np.diag([r**2 / 4, r**2 / 4, h**2 / 12])
        case Mesh(scale=scale, part=only, is_centred=is_centred) if shape.file:
            parts = MeshFile(shape.file, scale, only, is_centred=is_centred).parts()
            return _enclosed(np.concatenate([part.vertices[part.faces] for part in parts]))
    raise shape.place.error("an automatic inertia cannot be worked out for this shape. Write the link's out.")


def _enclosed(triangles: Array) -> tuple[float, Array, Array]:
    """Sums the signed tetrahedra between a point and each triangle of a closed surface."""
    apex = triangles.mean(axis=(0, 1), dtype=float)
    corners = triangles - apex
    volumes, sums = np.linalg.det(corners) / 6, corners.sum(axis=1)
    if abs(volume := float(volumes.sum())) < 1e-15:
        return 0.0, apex, np.zeros((3, 3))
    centre = volumes @ sums / 4 / volume
    second = np.einsum("t,tci,tcj->ij", volumes, corners, corners) + np.einsum("t,ti,tj->ij", volumes, sums, sums)
    return abs(volume), apex + centre, second / 20 / volume - np.outer(centre, centre)
