"""A packet of sixteen rays against one mesh's tree.

The lanes hold whatever there is most of: a node's children against the beam around the packet, the rays against one
box or one triangle, or a leaf's triangles against one ray.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from sim_bridge.common.jit import inline

from .arrays import Array, aligned
from .lanes import LANES, Floats, Ints, Mask, Vec, fma, maximum, minimum, where
from .moves import bits, count_bits, first_bit, greatest, item, lane_numbers, least, spread, store, vec
from .shapes import Beam, Span, beam_span, box_span, make_beam
from .trees import BOX_ROWS, LEAF_ROWS, MAX_DEPTH, PADDING, Forest
from .vectors import (
    Frame,
    cross,
    dot,
    enclose,
    into,
    load_three,
    load_vec,
    max_component,
    min_component,
    pick_three,
    pick_vec,
    store_vec,
)

_FEW_RAYS = 3  # up to this many in a leaf, culling its triangles costs more than it saves
_SHIFT_ROW, _ENTER_ROW = 9, 12

Triangle: TypeAlias = tuple[Vec, Vec, Vec]


class Walk(NamedTuple):
    """Working memory for `hit_mesh`."""

    stack: Array  # int32: the boxes still to visit, each as 16 times its node plus its lane
    rows: Array  # float32: each ray's frame and shift, and where the beam enters a node's children

    @classmethod
    def new(cls) -> "Walk":
        """Allocate it."""
        return cls(np.empty(MAX_DEPTH * LANES, np.int32), aligned((_ENTER_ROW + 1, LANES)))


@inline
def _ray_frame(direction: Vec) -> Frame:
    """Return axes in which a ray runs along z, with z measuring its t."""
    zero = spread(0.0)
    across = where(
        abs(direction.x) > abs(direction.z), vec(-direction.y, direction.x, zero), vec(zero, -direction.z, direction.y)
    )
    return across, cross(direction, across), direction * (1.0 / dot(direction, direction))


@inline
def _project(frame: Frame, shift: Vec, point: Vec) -> Vec:
    along_x, along_y, along_z = (
        vec(frame[0].x, frame[1].x, frame[2].x),
        vec(frame[0].y, frame[1].y, frame[2].y),
        vec(frame[0].z, frame[1].z, frame[2].z),
    )
    return fma(along_x, point.x, fma(along_y, point.y, fma(along_z, point.z, shift)))


@inline
def _hit_triangle(frame: Frame, shift: Vec, triangle: Triangle, start: Floats) -> Floats:
    """Return the t >= start at which each ray meets its triangle, or +inf.

    Two triangles compute the same products for the edge that they share, so no ray passes between them.
    """
    a, b, c = (
        _project(frame, shift, triangle[0]),
        _project(frame, shift, triangle[1]),
        _project(frame, shift, triangle[2]),
    )
    weights = vec(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x)
    inside = (min_component(weights) >= 0.0) | (max_component(weights) <= 0.0)
    t = dot(weights, vec(a.z, b.z, c.z)) / (weights.x + weights.y + weights.z)
    return where(inside & (t >= start), t, math.inf)


@inline
def _push_children(forest: Forest, node: int, beam: Beam, span: Span, walk: Walk, top: int) -> int:
    """Stack the children that the beam reaches, nearest on top, and return the stack's new height."""
    low, high = load_vec(forest.boxes, node * BOX_ROWS), load_vec(forest.boxes, node * BOX_ROWS + 3)
    enter, leave = beam_span(beam, low, high, span)
    store(walk.rows, _ENTER_ROW, enter)
    reached = todo = bits(enter <= leave)
    while todo:
        lane = first_bit(todo)
        todo &= todo - 1
        own = item(walk.rows, _ENTER_ROW, lane)
        beneath = (bits(enter > own) & reached) | (bits(enter == own) & todo)
        walk.stack[top + count_bits(beneath)] = node * LANES + lane
    return top + count_bits(reached)


@inline
def _hit_leaf(
    corners: Array, leaf: int, rays: int, beam: Beam, start: Floats, walk: Walk, best: Floats, slots: Ints
) -> tuple[Floats, Ints]:
    """Update the packet's nearest t and its slots from one leaf, whose box the rays in the bit set `rays` cross."""
    a, b, c = triangles = load_three(corners, leaf * LEAF_ROWS)
    if count_bits(rays) > _FEW_RAYS:
        low, high = minimum(minimum(a, b), c), maximum(maximum(a, b), c)
        enter, leave = beam_span(beam, low, high, (start, spread(math.inf)))
        todo = bits(enter <= leave)
        if count_bits(todo) <= count_bits(rays):
            frame, shift = load_three(walk.rows, 0), load_vec(walk.rows, _SHIFT_ROW)
            while todo:
                lane = first_bit(todo)
                todo &= todo - 1
                t = _hit_triangle(frame, shift, pick_three(corners, leaf * LEAF_ROWS, lane), start)
                best, slots = minimum(t, best), where(t < best, leaf * LANES + lane, slots)
            return best, slots
    while rays:
        ray = first_bit(rays)
        rays &= rays - 1
        t = _hit_triangle(pick_three(walk.rows, 0, ray), pick_vec(walk.rows, _SHIFT_ROW, ray), triangles, start)
        nearest = least(t)
        closer = (lane_numbers() == ray) & (nearest < best)
        best, slots = where(closer, nearest, best), where(closer, leaf * LANES + first_bit(bits(t == nearest)), slots)
    return best, slots


@inline
def hit_mesh(
    forest: Forest, root: int, half: Vec, origin: Vec, direction: Vec, start: float, limit: Floats, walk: Walk
) -> tuple[Floats, Ints]:
    """Return each ray's first t in [start, limit) on a triangle, and that triangle's slot; or +inf and -1."""
    inverse = 1.0 / direction
    enter, leave = box_span(origin, inverse, -half, half)
    enter = maximum(enter, start)
    active, slots = enter <= minimum(leave, limit), spread(-1)
    if not bits(active):
        return spread(math.inf), slots

    # Starting from the mesh's box makes rounding errors scale with its size, not with its distance.
    skipped = maximum(least(where(active, enter, math.inf)) - max_component(half), 0.0)
    origin, first = fma(direction, skipped, origin), start - skipped
    best = where(active, limit - skipped, -math.inf)
    origin_low, origin_high = _bounds(origin, active)
    direction_low, direction_high = _bounds(direction, active)
    margin = max_component(half) * PADDING
    beam = make_beam(origin_low - margin, origin_high + margin, direction_low, direction_high)
    frame = _ray_frame(direction)
    for axis in range(3):
        store_vec(walk.rows, 3 * axis, frame[axis])
    store_vec(walk.rows, _SHIFT_ROW, -into(frame, origin))

    top = _push_children(forest, root, beam, (first, greatest(best)), walk, 0)
    while top:
        top -= 1
        node, lane = divmod(walk.stack[top], LANES)
        low, high = pick_vec(forest.boxes, node * BOX_ROWS, lane), pick_vec(forest.boxes, node * BOX_ROWS + 3, lane)
        enter, leave = box_span(origin, inverse, low, high)
        crossing = maximum(enter, first) <= minimum(leave, best)
        if bits(crossing):
            child = item(forest.children, node, lane)
            if child >= 0:
                top = _push_children(forest, child, beam, (first, greatest(where(crossing, best, first))), walk, top)
            else:
                best, slots = _hit_leaf(forest.corners, ~child, bits(crossing), beam, first, walk, best, slots)
    return where(slots >= 0, best + skipped, math.inf), slots


@inline
def _bounds(value: Vec, active: Mask) -> tuple[Vec, Vec]:
    return enclose(where(active, value, math.inf), where(active, value, -math.inf))
