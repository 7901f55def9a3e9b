"""A node of sixteen leaves against the few rays that reach it, one ray at a time.

This is for triangles that are smaller than the gaps between rays: most of them need then never be read.
"""

import math

from sim_bridge.common.jit import inline

from .lanes import LANES, Floats, Vec, fma, maximum, minimum, to_floats, to_ints, where
from .moves import bits, count_bits, first_bit, item, lane_numbers, least, load, spread, total, vec
from .sheets import (
    OUTLINE_ROWS,
    OX,
    OY,
    RAY_ROWS,
    START,
    Outline,
    Projection,
    Sheet,
    T,
    U,
    V,
    load_outline,
    lower_depths,
    reaches,
    record,
)
from .trees import LEAF_ROWS, Forest
from .vectors import Frame, dot, load_three, max_component, min_component

# Rough costs, in processor cycles. A grid of pixels spares the drawing of most small triangles.
_RAY, _RAY_IN_LEAF, _LEAF, _LEAF_ON_GRID = 40.0, 30.0, 1500.0, 500.0


@inline
def _area(shape: Outline, window: Outline) -> Floats:
    wide = minimum(shape[1], window[1]) - maximum(shape[0], window[0])
    return (wide + 1e-6) * (minimum(shape[3], window[3]) - maximum(shape[2], window[2]) + 1e-6)


@inline
def list_rays(node: Outline, leaves: Outline, window: Outline, blocks: int, is_grid: bool, sheet: Sheet) -> int:
    """List the packets that reach a node, each with the bits of its rays that do, and return their number.

    Return -1 if there are so many rays that drawing the leaves costs less. `window` bounds the whole sheet.
    """
    rays, _, bounds, _, _, listed = sheet
    present = leaves[4] < math.inf
    overlap = total(where(present, _area(leaves, window), 0.0)) / _area(node, window)
    most = count_bits(bits(present)) * (_LEAF_ON_GRID if is_grid else _LEAF) / fma(overlap, _RAY_IN_LEAF, _RAY)
    count = found = 0
    while blocks:
        block = first_bit(blocks)
        blocks &= blocks - 1
        packets = bits(reaches(load_outline(bounds, block * OUTLINE_ROWS), node))
        while packets:
            packet = block * LANES + first_bit(packets)
            packets &= packets - 1
            u, v = load(rays, packet * RAY_ROWS + U), load(rays, packet * RAY_ROWS + V)
            inside = bits(reaches((u, u, v, v, load(rays, packet * RAY_ROWS + T)), node))
            listed[count] = packet << LANES | inside
            count, found = count + (inside != 0), found + count_bits(inside)
        if bits(most < found):
            return -1
    return count


@inline
def _seen_along(shift: Vec, frame: Frame, point: Vec) -> Vec:
    return fma(frame[0], point.x, fma(frame[1], point.y, fma(frame[2], point.z, shift)))


@inline
def _hit_leaf(shift: Vec, frame: Frame, corners: Frame, start: Floats, for_shadows: bool) -> Floats:
    """Return the depth at which a ray meets each triangle, or +inf. In the shifted frame, the ray is the z axis.

    Two triangles compute the same products for the edge that they share, so no ray passes between them.
    """
    a, b, c = (
        _seen_along(shift, frame, corners[0]),
        _seen_along(shift, frame, corners[1]),
        _seen_along(shift, frame, corners[2]),
    )
    weights = vec(b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x)
    inside = max_component(weights) <= 0.0
    if not for_shadows:
        inside |= min_component(weights) >= 0.0
    t = dot(weights, vec(a.z, b.z, c.z)) / (weights.x + weights.y + weights.z)
    return where(inside & (t >= start), t, math.inf)


@inline
def cast_listed(
    forest: Forest,
    node: int,
    leaves: Outline,
    centre: Vec,
    axes: Frame,
    target: int,
    count: int,
    for_shadows: bool,
    projection: Projection,
    sheet: Sheet,
) -> None:
    """Record the hits of the listed rays. `centre` and `axes` place the mesh in the sheet's frame."""
    rays, hits, bounds, _, _, listed = sheet
    first_leaf, zero = ~item(forest.children, node, 0), spread(0.0)
    for entry in range(count):
        packet, todo = listed[entry] >> LANES, listed[entry] & 0xFFFF
        row = packet * RAY_ROWS
        depths, slots = spread(math.inf), zero
        while todo:
            ray = first_bit(todo)
            todo &= todo - 1
            u, v = spread(item(rays, row + U, ray)), spread(item(rays, row + V, ray))
            crossed = bits(reaches((u, u, v, v, spread(item(rays, row + T, ray))), leaves))
            if not crossed:
                continue
            slope, shift, frame = vec(-u, -v, zero), centre + vec(-u, -v, zero), axes
            if not projection.is_parallel:
                shift = fma(slope, centre.z, centre)
                frame = fma(slope, axes[0].z, axes[0]), fma(slope, axes[1].z, axes[1]), fma(slope, axes[2].z, axes[2])
            if projection.is_moving:
                shift -= vec(spread(item(rays, row + OX, ray)), spread(item(rays, row + OY, ray)), zero)
            start, nearest, found = spread(item(rays, row + START, ray)), spread(math.inf), spread(0.0)
            while crossed:
                leaf = first_bit(crossed)
                crossed &= crossed - 1
                t = _hit_leaf(
                    shift, frame, load_three(forest.corners, (first_leaf + leaf) * LEAF_ROWS), start, for_shadows
                )
                nearest, found = minimum(t, nearest), where(t < nearest, leaf, found)
            if bits(nearest < math.inf):
                t, mine = least(nearest), lane_numbers() == ray
                slot = least(where(nearest == t, fma(found, LANES, to_floats(lane_numbers())), math.inf))
                depths, slots = where(mine, t, depths), where(mine, slot, slots)
        changed = record(rays, hits, packet, depths, target, to_ints(slots) + first_leaf * LANES, for_shadows)
        lower_depths(rays, bounds, packet // LANES, changed << (packet & 15))
