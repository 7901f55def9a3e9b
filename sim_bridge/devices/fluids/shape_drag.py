"""The drag that a shape's size gives it."""

import math

import numpy as np

from sim_bridge.devices.fluids.submersion import Section, Vector
from sim_bridge.plugin import (
    Array,
    Record,
    Volume,
    add_force,
    add_inertia,
    add_wrench,
    dot,
    in_world,
    inline,
    length,
    plus,
    scaled,
    three,
    vector,
    velocity_at,
)

_BLUNT, _ROUND = 1.0, 0.5
"""Drag coefficients."""
_SKIN_FRICTION = 0.01
_BOBBING_DAMPING = 0.1
"""As a share of the critical one. It stands for the waves that a floating body makes."""
_GRID = 16
_ZERO = (0.0, 0.0, 0.0)


def drag_sizes(volume: Volume) -> tuple[Array, Array]:
    """For each of its axes, the drag over ½ ρ v² when it moves along that, and over ½ ρ ω² when it turns about it.

    Each bit of surface that faces the flow is pressed on, and all of it rubs while the shape turns.
    """
    triangles, coefficient = volume.triangles, _ROUND if volume.is_round else _BLUNT
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
    areas = np.linalg.norm(normals, axis=1)
    outlines = math.pi * math.prod(volume.radii) / np.array(volume.radii) if volume.radii else abs(normals).sum(0) / 2
    points = _evenly_inside() @ triangles
    levers = np.cross(points, (normals / np.maximum(areas, 1e-300)[:, np.newaxis])[:, np.newaxis])
    from_axes = np.sqrt(np.maximum(np.sum(points**2, axis=2, keepdims=True) - points**2, 0))
    moments = areas @ (coefficient * abs(levers) ** 3 / 2 + _SKIN_FRICTION * from_axes**3).mean(axis=1)
    return coefficient * outlines, moments


def _evenly_inside() -> Array:
    """The barycentric centres of the equal parts of a triangle."""
    cells = [(i + shift, j + shift) for shift in (1 / 3, 2 / 3) for i in range(_GRID) for j in range(_GRID)]
    return np.array([(u, v, _GRID - u - v) for u, v in cells if u + v < _GRID]) / _GRID


@inline
def drag(physics: Record, piece: Record, point: Vector, density: float, flow: Vector) -> None:
    """`density` is the fluid's, times the share of the piece that is in it. `point` is the centre of that share."""
    body, h = piece.body, physics.step_ns / 1e9
    velocity, spin = plus(velocity_at(physics, body, point), flow, -1.0), vector(physics.cvel, 2 * body)
    force = torque = _ZERO
    for index in range(3):
        axis = in_world(physics.xmat, body, three(piece.axes, 3 * index))
        along = density / 2 * piece.drag_areas[index] * length(velocity)
        about = density / 2 * piece.drag_moments[index] * length(spin)
        force = plus(force, axis, -along * dot(velocity, axis))
        torque = plus(torque, axis, -about * dot(spin, axis))
        add_inertia(physics, body, point, axis, _ZERO, 2 * h * along)
        add_inertia(physics, body, point, _ZERO, axis, 2 * h * about)
    add_force(physics, body, force, point)
    add_wrench(physics, body, _ZERO, torque)


@inline
def make_waves(physics: Record, body: int, centre: Vector, wet: float, section: Section, density: float) -> None:
    """Each bit of the section at the surface resists rising and sinking. `wet` is the volume below it."""
    area, h, up = section[0], physics.step_ns / 1e9, (0.0, 0.0, 1.0)
    if area < 1e-10 or wet <= 0:
        return
    x, y = section[1] / area, section[2] / area
    xx, xy, yy = max(section[3] - area * x * x, 0.0), section[4] - area * x * y, max(section[5] - area * y * y, 0.0)
    resistance = 2 * _BOBBING_DAMPING * density * math.sqrt(length(vector(physics.gravity, 0)) * wet / area)
    point, spin = plus(centre, (x, y, 0.0), 1.0), vector(physics.cvel, 2 * body)
    add_force(physics, body, scaled(up, -resistance * area * velocity_at(physics, body, point)[2]), point)
    torque = xy * spin[1] - yy * spin[0], xy * spin[0] - xx * spin[1], 0.0
    add_wrench(physics, body, _ZERO, scaled(torque, resistance))
    add_inertia(physics, body, point, up, _ZERO, h * resistance * area)
    add_inertia(physics, body, point, _ZERO, (1.0, 0.0, 0.0), h * resistance * (yy + abs(xy)))
    add_inertia(physics, body, point, _ZERO, (0.0, 1.0, 0.0), h * resistance * (xx + abs(xy)))
