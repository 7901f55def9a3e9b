"""Rays against MuJoCo's primitive shapes, in the shape's own frame.

A shape is given by its kind and by `half`, the half-sizes of its bounding box. A ray is origin + t direction, with a
direction of any length. A *span* is the range of t inside a convex shape; it is empty unless enter <= leave.
"""

import math
from typing import TypeAlias

import mujoco

from sim_bridge.common.jit import inline

from .lanes import Floats, Vec, copysign, fma, maximum, minimum, sqrt, where
from .moves import spread, vec
from .vectors import dot, max_component, min_component, unit

PLANE = int(mujoco.mjtGeom.mjGEOM_PLANE)
HFIELD = int(mujoco.mjtGeom.mjGEOM_HFIELD)
CAPSULE = int(mujoco.mjtGeom.mjGEOM_CAPSULE)
ELLIPSOID = int(mujoco.mjtGeom.mjGEOM_ELLIPSOID)
CYLINDER = int(mujoco.mjtGeom.mjGEOM_CYLINDER)
BOX = int(mujoco.mjtGeom.mjGEOM_BOX)
MESH = int(mujoco.mjtGeom.mjGEOM_MESH)

ENDLESS = 1e9  # metres: the half-size of an infinite plane, and the longest ray

Span: TypeAlias = tuple[Floats, Floats]
Beam: TypeAlias = tuple[Vec, Vec, Vec, Vec]


@inline
def box_span(origin: Vec, inverse_direction: Vec, low: Vec, high: Vec) -> Span:
    """Return the span in the box between two corners."""
    a, b = (low - origin) * inverse_direction, (high - origin) * inverse_direction
    return max_component(minimum(a, b)), min_component(maximum(a, b))


@inline
def make_beam(origin_low: Vec, origin_high: Vec, direction_low: Vec, direction_high: Vec) -> Beam:
    """Stand for every ray whose origin and direction lie between these bounds."""
    return origin_low, origin_high, 1.0 / direction_low, -1.0 / direction_high


@inline
def _narrow(span: Span, room: Floats, inverse_rate: Floats) -> Span:
    """Narrow a span to where t rate <= room."""
    t, rising = room * inverse_rate, inverse_rate > 0.0
    return where(rising, span[0], maximum(t, span[0])), where(rising, minimum(t, span[1]), span[1])


@inline
def beam_span(beam: Beam, low: Vec, high: Vec, span: Span) -> Span:
    """Narrow a span to where some ray of the beam may be in the box between two corners."""
    above, below = high - beam[0], beam[1] - low
    span = _narrow(_narrow(_narrow(span, above.x, beam[2].x), above.y, beam[2].y), above.z, beam[2].z)
    return _narrow(_narrow(_narrow(span, below.x, beam[3].x), below.y, beam[3].y), below.z, beam[3].z)


@inline
def _ball_span(origin: Vec, direction: Vec) -> Span:
    """Return the span in the unit ball. Working from the closest approach keeps float32 accurate far away."""
    inverse_square = 1.0 / maximum(dot(direction, direction), 1e-30)
    middle = -dot(origin, direction) * inverse_square
    closest = fma(direction, middle, origin)
    room = 1.0 - dot(closest, closest)
    reach = where(room >= 0.0, sqrt(room * inverse_square), -math.inf)
    return middle - reach, middle + reach


@inline
def _cylinder_span(origin: Vec, direction: Vec, radius: Floats, half_length: Floats) -> Span:
    across = vec(1.0 / radius, 1.0 / radius, spread(0.0))
    enter, leave = _ball_span(origin * across, direction * across)
    inverse = 1.0 / direction.z
    a, b = (-half_length - origin.z) * inverse, (half_length - origin.z) * inverse
    return maximum(minimum(a, b), enter), minimum(maximum(a, b), leave)


@inline
def _capsule_span(origin: Vec, direction: Vec, radius: Floats, half_length: Floats) -> Span:
    enter, leave = _cylinder_span(origin, direction, radius, half_length)
    crosses = enter <= leave
    enter, leave = where(crosses, enter, math.inf), where(crosses, leave, -math.inf)
    scale = 1.0 / radius
    for end in (-1.0, 1.0):
        cap = _ball_span(vec(origin.x, origin.y, origin.z + half_length * end) * scale, direction * scale)
        enter, leave = minimum(enter, cap[0]), maximum(leave, cap[1])
    return enter, leave


@inline
def hit_primitive(kind: int, half: Vec, origin: Vec, direction: Vec, start: Floats, from_outside: bool) -> Floats:
    """Return the first t >= start on the shape's surface, from either side or only `from_outside`, or +inf."""
    if kind == ELLIPSOID:
        enter, leave = _ball_span(origin * (1.0 / half), direction * (1.0 / half))
    elif kind == CYLINDER:
        enter, leave = _cylinder_span(origin, direction, half.x, half.z)
    elif kind == CAPSULE:
        enter, leave = _capsule_span(origin, direction, half.x, half.z - half.x)
    else:  # A plane is a box of no height.
        enter, leave = box_span(origin, 1.0 / direction, -half, half)
    return where(
        (enter <= leave) & ((enter if from_outside else leave) >= start), where(enter >= start, enter, leave), math.inf
    )


@inline
def primitive_normal(kind: int, half: Vec, point: Vec) -> Vec:
    """Return the outward unit normal at a point of the surface."""
    zero = spread(0.0)
    if kind == PLANE:
        return vec(zero, zero, spread(1.0))
    if kind == ELLIPSOID:
        return unit(point / (half * half))
    if kind == CAPSULE:
        return unit(vec(point.x, point.y, copysign(maximum(abs(point.z) - (half.z - half.x), 0.0), point.z)))
    gap, sign = abs(point) - half, copysign(1.0, point)
    if kind == CYLINDER:
        radius = sqrt(fma(point.x, point.x, point.y * point.y))
        return where(gap.z > radius - half.x, vec(zero, zero, sign.z), vec(point.x, point.y, zero) * (1.0 / radius))
    on_z, on_y = gap.z >= maximum(gap.x, gap.y), gap.y >= gap.x
    return where(on_z, vec(zero, zero, sign.z), where(on_y, vec(zero, sign.y, zero), vec(sign.x, zero, zero)))
