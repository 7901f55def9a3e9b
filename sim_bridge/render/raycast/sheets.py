"""Up to 4096 neighbouring rays, as points of one image plane. Whatever is cast is first put on such a sheet.

A sheet has 16 blocks of 16 packets of 16 rays. In its own frame, a ray at depth t is at (ox + t u, oy + t v, t), or
at (u, v, t) if the rays are parallel. So a shape can be projected once, and compared with many rays' bounds at a time.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from sim_bridge.common.jit import inline

from .arrays import Array, aligned
from .lanes import LANES, Floats, Ints, Mask, Vec, fma, maximum, minimum, sqrt, to_floats, where
from .moves import TILE, bits, first_bit, greatest, item, lane_numbers, least, load, spread, store, total, vec
from .trees import MAX_DEPTH
from .vectors import Frame, constant, cross, dot, enclose, into, load_vec, pick_vec, unit

PACKETS = 256
SIDE = TILE**3  # of a square of pixels that fills a sheet
MIDDLE = (SIDE - 1) / 2
U, V, T, START, OX, OY, RAY_ROWS = range(7)  # a packet's rows in Sheet.rays
TARGET, SLOT, HIT_ROWS = range(3)  # and in Sheet.hits
ORIGIN, DIRECTION, LIMIT, LOOSE_ROWS = 0, 3, 6, 7  # and in an array of loose rays
DEPTH, OUTLINE_ROWS = 4, 5
WHOLE = LANES  # the entry of Sheet.bounds that follows the blocks', and has a block in each lane
LEAF_SCRATCH_ROWS = 32
NEAREST = 1e-12  # metres: what is behind a sheet's apex is projected as if it were here
_COMPACT, _WIDEST = 0.8, 0.6  # cosines to a sheet's axis: of the mean of loose rays, and of each

Outline: TypeAlias = tuple[Floats, Floats, Floats, Floats, Floats]
"""The least and greatest u, the same of v, and a depth: the nearest of a shape, or the farthest that rays look."""


class Sheet(NamedTuple):
    """A cast reuses one for all its rays, so it stays in the processor's cache."""

    rays: Array  # T is how far each looks, -inf for none, and then its hit's depth. OX and OY count if it is moving
    hits: Array  # int32: the hit's index in Targets or -1, and its triangle where that is a mesh
    bounds: Array  # an Outline for each block, with a packet in each lane
    scratch: Array
    path: Array  # the nodes from a tree's root down
    listed: Array  # some packets, each above the bits of some of its rays

    @classmethod
    def new(cls) -> "Sheet":
        return cls(
            aligned((PACKETS, RAY_ROWS, LANES)),
            aligned((PACKETS, HIT_ROWS, LANES), np.int32),
            aligned((WHOLE + 1, OUTLINE_ROWS, LANES)),
            aligned((LEAF_SCRATCH_ROWS + MAX_DEPTH * OUTLINE_ROWS, LANES)),
            np.empty(MAX_DEPTH, np.int64),
            np.empty(PACKETS, np.int64),
        )


class Projection(NamedTuple):
    """A sheet's frame, in that of the targets. It may be sheared."""

    apex: Vec
    axes: Frame
    duals: Frame  # the rows of the inverse of `axes`
    wander: Floats  # the greatest |ox| + |oy| + |u oy - v ox|
    grid: Vec  # 0, or the pixels to a unit of u and of v, if the rays are those of a square of pixels about the z axis
    is_parallel: bool
    is_moving: bool


@inline
def ray_of(rays: Array, packet: int, apex: Vec, axes: Frame, is_parallel: bool, is_moving: bool) -> tuple[Vec, Vec]:
    """Return a packet's origins and directions, in any frame in which the sheet has this apex and these axes."""
    row = packet * RAY_ROWS
    aside = fma(axes[0], load(rays, row + U), axes[1] * load(rays, row + V))
    if is_parallel:
        return apex + aside, axes[2]
    if is_moving:
        apex = fma(axes[0], load(rays, row + OX), fma(axes[1], load(rays, row + OY), apex))
    return apex, axes[2] + aside


@inline
def load_outline(array: Array, row: int) -> Outline:
    return load(array, row), load(array, row + 1), load(array, row + 2), load(array, row + 3), load(array, row + 4)


@inline
def store_outline(array: Array, row: int, outline: Outline) -> None:
    store(array, row, outline[0])
    store(array, row + 1, outline[1])
    store(array, row + 2, outline[2])
    store(array, row + 3, outline[3])
    store(array, row + 4, outline[4])


@inline
def pick_outline(array: Array, row: int, lane: int) -> Outline:
    first = pick_vec(array, row, lane)
    return first.x, first.y, first.z, spread(item(array, row + 3, lane)), spread(item(array, row + 4, lane))


@inline
def reaches(rays: Outline, shape: Outline) -> Mask:
    """Tell where some of the rays may hit the shape."""
    across = (rays[0] <= shape[1]) & (rays[1] >= shape[0])
    return across & (rays[2] <= shape[3]) & (rays[3] >= shape[2]) & (rays[4] > shape[4])


@inline
def box_outline(centre: Vec, axes: Frame, half: Vec, start: Floats, wander: Floats, is_parallel: bool) -> Outline:
    """Project a box that is given in a sheet's frame. Its depth is +inf if it ends before the rays start."""
    extent = fma(abs(axes[0]), half.x, fma(abs(axes[1]), half.y, abs(axes[2]) * half.z))
    size = abs(centre) + extent
    extent += fma(size.x + size.y + size.z, 1e-6, wander)
    low, high = centre - extent, centre + extent
    depth = where(high.z >= start, maximum(low.z, start), math.inf)
    if not is_parallel:
        most, fewest = 1.0 / maximum(low.z, NEAREST), 1.0 / maximum(high.z, NEAREST)
        low, high = minimum(low * most, low * fewest), maximum(high * most, high * fewest)
    return low.x, high.x, low.y, high.y, depth


@inline
def _merge(mine: Mask, parts: Outline, into_lanes: Outline) -> Outline:
    """Put the bounds of all lanes of `parts` in one lane."""
    return (
        where(mine, least(parts[0]), into_lanes[0]),
        where(mine, greatest(parts[1]), into_lanes[1]),
        where(mine, least(parts[2]), into_lanes[2]),
        where(mine, greatest(parts[3]), into_lanes[3]),
        where(mine, greatest(parts[4]), into_lanes[4]),
    )


@inline
def begin(rays: Array, hits: Array, bounds: Array, count: int, grid: Vec) -> tuple[Outline, Floats]:
    """Clear the hits of `count` packets and find their bounds. Return the whole's, and the least start."""
    high, low = spread(math.inf), spread(-math.inf)
    blocks = nothing = (high, low, high, low, low)
    start, is_grid, step = high, bits(grid.x > 0.0), 1.0 / grid
    across, down = to_floats(lane_numbers() & 3) * TILE - MIDDLE, to_floats(lane_numbers() >> 2) * TILE - MIDDLE
    for block in range((count + LANES - 1) // LANES):
        packets = nothing
        for packet in range(block * LANES, min(count, (block + 1) * LANES)):
            row, mine = packet * RAY_ROWS, lane_numbers() == (packet & 15)
            store(hits, packet * HIT_ROWS + TARGET, spread(-1))
            t = load(rays, row + T)
            on = t > low
            start = where(on, minimum(load(rays, row + START), start), start)
            if is_grid:
                packets = high, low, high, low, where(mine, greatest(t), packets[4])
            elif bits(on):
                u, v = load(rays, row + U), load(rays, row + V)
                own = where(on, u, high), where(on, u, low), where(on, v, high), where(on, v, low), where(on, t, low)
                packets = _merge(mine, own, packets)
        if is_grid:
            u, v = across + (block & 3) * LANES, down + (block >> 2) * LANES
            packets = (u - 0.01) * step.x, (u + 3.01) * step.x, (v - 0.01) * step.y, (v + 3.01) * step.y, packets[4]
        store_outline(bounds, block * OUTLINE_ROWS, packets)
        blocks = _merge(lane_numbers() == block, packets, blocks)
    store_outline(bounds, WHOLE * OUTLINE_ROWS, blocks)
    return _merge(lane_numbers() >= 0, blocks, nothing), least(start)


@inline
def record(rays: Array, hits: Array, packet: int, t: Floats, target: int, slots: Ints, ends: bool) -> int:
    """Keep a packet's hits that are nearer than those so far: 1 if any is. One that `ends` its ray has no depth."""
    row, best = packet * HIT_ROWS, load(rays, packet * RAY_ROWS + T)
    nearer = t < best
    store(hits, row + TARGET, where(nearer, target, load(hits, row + TARGET)))
    store(hits, row + SLOT, where(nearer, slots, load(hits, row + SLOT)))
    store(rays, packet * RAY_ROWS + T, where(nearer, spread(-math.inf) if ends else t, best))
    return min(bits(nearer), 1)


@inline
def lower_depths(rays: Array, bounds: Array, block: int, changed: int) -> None:
    """Bring the bounds up to date with how far some packets of a block now look."""
    if not changed:
        return
    depths, row = load(bounds, block * OUTLINE_ROWS + DEPTH), WHOLE * OUTLINE_ROWS + DEPTH
    while changed:
        index = first_bit(changed)
        changed &= changed - 1
        depths = where(lane_numbers() == index, greatest(load(rays, (block * LANES + index) * RAY_ROWS + T)), depths)
    store(bounds, block * OUTLINE_ROWS + DEPTH, depths)
    store(bounds, row, where(lane_numbers() == block, greatest(depths), load(bounds, row)))


@inline
def _choose_frame(loose: Array, count: int, is_parallel: bool) -> tuple[Vec, Frame]:
    """Return an apex that no waiting ray starts behind, and axes that suit at least one of them."""
    low, heading = constant(math.inf, math.inf, math.inf), constant(0.0, 0.0, 0.0)
    high, first, number = -low, heading, spread(0.0)
    for packet in range(count):
        row = packet * LOOSE_ROWS
        waits = load(loose, row + LIMIT) > -math.inf
        if bits(waits):
            origin = load_vec(loose, row + ORIGIN)
            low, high = where(waits, minimum(origin, low), low), where(waits, maximum(origin, high), high)
            heading += where(waits, load_vec(loose, row + DIRECTION), 0.0)
            number += where(waits, spread(1.0), 0.0)
            first = pick_vec(loose, row + DIRECTION, first_bit(bits(waits)))
    heading = vec(total(heading.x), total(heading.y), total(heading.z)) * (1.0 / total(number))
    z = first if is_parallel else where(dot(heading, heading) > _COMPACT**2, heading, first)
    is_level = z.z * z.z < (0.0 if is_parallel else 0.25) * dot(z, z)  # upright axes keep a skimming ray's small slope
    z = vec(z.x, z.y, where(is_level, 0.0, z.z))
    z = z * (1.0 / sqrt(dot(z, z)))
    x = unit(cross(where(abs(z.z) < 0.99, constant(0.0, 0.0, 1.0), constant(1.0, 0.0, 0.0)), z))
    low, high = enclose(low, high)
    return fma(z, dot(abs(z), (low - high) * 0.5), (low + high) * 0.5), (x, cross(z, x), z)


@inline
def gather_rays(loose: Array, count: int, is_parallel: bool, rays: Array) -> tuple[Projection, bool]:
    """Move as many waiting rays as fit to the same places of a sheet. Return whether others still wait.

    A loose ray has a unit direction, and waits while its limit is above -inf. Parallel ones have no beginning, and
    end at their origin.
    """
    apex, axes = _choose_frame(loose, count, is_parallel)
    wander, left = spread(0.0), 0
    for packet in range(count):
        source, row = packet * LOOSE_ROWS, packet * RAY_ROWS
        limit, origin = load(loose, source + LIMIT), into(axes, load_vec(loose, source + ORIGIN) - apex)
        direction = into(axes, load_vec(loose, source + DIRECTION))
        stays = (limit > -math.inf) & (direction.z < _WIDEST)
        goes = (limit > -math.inf) & ~stays
        store(loose, source + LIMIT, where(stays, limit, -math.inf))
        left |= bits(stays)
        place, start, end = origin, spread(-1e30), origin.z
        if not is_parallel:
            place, start, end = direction * (1.0 / direction.z), origin.z, fma(limit, direction.z, origin.z)
            offset = where(goes, fma(place, -origin.z, origin), 0.0)
            store(rays, row + OX, offset.x)
            store(rays, row + OY, offset.y)
            wander = maximum(abs(offset.x) + abs(offset.y) + abs(place.x * offset.y - place.y * offset.x), wander)
        store(rays, row + U, where(goes, place.x, 0.0))
        store(rays, row + V, where(goes, place.y, 0.0))
        store(rays, row + START, start)
        store(rays, row + T, where(goes, end, -math.inf))
    is_moving = bits(wander > 0.0) != 0
    return Projection(apex, axes, axes, greatest(wander), constant(0.0, 0.0, 0.0), is_parallel, is_moving), left != 0
