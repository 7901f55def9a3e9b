"""A block of 256 neighbouring rays against all targets: cull sixteen targets at a time, then cast the rest."""

import math
from typing import NamedTuple

import numpy as np

from sim_bridge.common.jit import inline

from .arrays import Array, aligned
from .geometry import AXES, CENTRE, DISTANCE, HALF, RADIUS, TARGET_ROWS, Geoms, Targets
from .lanes import LANES, Floats, Vec, fma, maximum, minimum, sqrt, where
from .moves import bits, first_bit, greatest, load, spread, store
from .shapes import BOX, MESH, PLANE, beam_span, hit_primitive, make_beam
from .traversal import Walk, hit_mesh
from .trees import Forest
from .vectors import Frame, dot, enclose, into, load_three, load_vec, pick_three, pick_vec

PACKETS = 16  # in a block
SLACK = 1e-5  # metres and radians by which a bundle is widened, against rounding

Bundle = tuple[Vec, Floats, Vec, Floats]


class Block(NamedTuple):
    """Rays, in the frame of the targets, and what they hit. Each array has a row or a Vec for each packet."""

    origin: Array
    direction: Array
    t: Array  # going in, how far to look; coming out, the nearest hit if there is one
    target: Array  # int32: the hit's index in Targets, or -1
    slot: Array  # int32: the triangle, where the target is a mesh
    walk: Walk

    @classmethod
    def new(cls) -> "Block":
        """Allocate one. A cast reuses it for all its blocks, so it stays in the processor's first cache."""
        rays, (target, slot) = aligned((7 * PACKETS, LANES)), aligned((2, PACKETS, LANES), np.int32)
        return cls(rays[: 3 * PACKETS], rays[3 * PACKETS : 6 * PACKETS], rays[6 * PACKETS :], target, slot, Walk.new())


@inline
def target_frame(targets: Targets, target: int) -> tuple[Vec, Frame, Vec]:
    """Put a target's centre, axes and half-sizes in every lane."""
    row, lane = target // LANES * TARGET_ROWS, target % LANES
    table = targets.table
    return pick_vec(table, row + CENTRE, lane), pick_three(table, row + AXES, lane), pick_vec(table, row + HALF, lane)


@inline
def _ball_around(vectors: Array) -> tuple[Vec, Floats]:
    """Return the centre and radius of a ball that holds a Vec of every packet."""
    low = high = load_vec(vectors, 0)
    for packet in range(1, PACKETS):
        value = load_vec(vectors, 3 * packet)
        low, high = minimum(low, value), maximum(high, value)
    low, high = enclose(low, high)
    return (low + high) * 0.5, sqrt(dot(high - low, high - low)) * 0.5 + SLACK


@inline
def bundle_of(block: Block) -> Bundle:
    """Bound any block's rays by balls: the centre and radius of their origins, then of their directions."""
    return _ball_around(block.origin) + _ball_around(block.direction)


@inline
def _local_ray(block: Block, packet: int, centre: Vec, axes: Frame) -> tuple[Vec, Vec]:
    return into(axes, load_vec(block.origin, 3 * packet) - centre), into(axes, load_vec(block.direction, 3 * packet))


@inline
def _record(block: Block, packet: int, target: int, t: Floats) -> Floats:
    """Keep a packet's hits that are nearer than those so far, and return its t."""
    best = load(block.t, packet)
    store(block.target, packet, where(t < best, target, load(block.target, packet)))
    store(block.t, packet, minimum(t, best))
    return minimum(t, best)


@inline
def _cast_target(geoms: Geoms, forest: Forest, targets: Targets, target: int, start: float, block: Block) -> Floats:
    """Record the hits that are nearer than those so far, and return the block's largest t."""
    centre, axes, half = target_frame(targets, target)
    geom = targets.geom[target]
    kind, farthest = geoms.kind[geom], spread(0.0)
    if kind in (BOX, PLANE):  # the commonest shapes get a loop without branches
        for packet in range(PACKETS):
            origin, direction = _local_ray(block, packet, centre, axes)
            t = hit_primitive(BOX, half, origin, direction, start)
            farthest = maximum(farthest, _record(block, packet, target, t))
        return greatest(farthest)
    for packet in range(PACKETS):
        origin, direction = _local_ray(block, packet, centre, axes)
        if kind == MESH:
            best = load(block.t, packet)
            t, slots = hit_mesh(forest, geoms.root[geom], half, origin, direction, start, best, block.walk)
            store(block.slot, packet, where(t < best, slots, load(block.slot, packet)))
        else:
            t = hit_primitive(kind, half, origin, direction, start)
        farthest = maximum(farthest, _record(block, packet, target, t))
    return greatest(farthest)


@inline
def look_to(block: Block, far: float) -> None:
    """Set how far all rays look."""
    for packet in range(PACKETS):
        store(block.t, packet, spread(far))


@inline
def measure(block: Block, packet: int, near: float) -> Floats:
    """Return a packet's t as a sensor reports it: -inf nearer than `near`, and +inf for a miss."""
    t = load(block.t, packet)
    return where(load(block.target, packet) < 0, math.inf, where(t < near, -math.inf, t))


@inline
def cast_block(geoms: Geoms, forest: Forest, targets: Targets, bundle: Bundle, start: float, block: Block) -> None:
    """Find each ray's first hit with start <= t < block.t. The bundle must bound the block's rays."""
    apex, radius, axis, divergence = bundle
    farthest = spread(0.0)
    for packet in range(PACKETS):
        store(block.target, packet, spread(-1))
        farthest = maximum(farthest, load(block.t, packet))
    farthest = greatest(farthest)

    # The rays lie within `radius` of a cone; if that is wider than a half-space, its sine is 1 and all spheres pass.
    length = sqrt(dot(axis, axis))
    sine = minimum(divergence / length, 1.0)
    narrow, heading = sine < 1.0, axis * (1.0 / length)
    offset, speed = sqrt(dot(apex, apex)) + radius, length + divergence
    table = targets.table
    for group in range(len(table)):
        row = group * TARGET_ROWS
        if not bits(load(table, row + DISTANCE) <= fma(farthest, speed, offset)):
            break
        to_centre, reach = load_vec(table, row + CENTRE) - apex, load(table, row + RADIUS) + radius
        along = dot(to_centre, heading)
        aside, allowed = fma(heading, -along, to_centre), fma(along, sine, reach)
        near_cone = (dot(aside, aside) * (1.0 - sine * sine) <= allowed * allowed) & (along >= -reach)
        todo = bits(near_cone | (~narrow & (reach >= 0.0)))
        if not todo:
            continue
        axes, half = load_three(table, row + AXES), load_vec(table, row + HALF)
        origin, direction = -into(axes, to_centre), into(axes, axis)
        beam = make_beam(origin - radius, origin + radius, direction - divergence, direction + divergence)
        enter, leave = beam_span(beam, -half, half, (spread(start), farthest))
        todo &= bits(enter <= leave)
        while todo:
            farthest = _cast_target(geoms, forest, targets, group * LANES + first_bit(todo), start, block)
            todo &= (todo - 1) & bits(enter <= farthest)
