"""Scans: a pattern's rays, each column from its own pose."""

import math
from collections.abc import Sequence

import numpy as np

from sim_bridge.common.jit import kernel

from .arrays import Array, aligned
from .blocks import PACKETS, Block, bundle_of, cast_block, measure
from .geometry import Geoms, Poses, Targets, find_targets
from .lanes import LANES, minimum, where
from .materials import Looks
from .moves import bits, load, spread, store
from .patterns import ScanPattern
from .shapes import ENDLESS
from .surfaces import surface_at
from .trees import Forest
from .vectors import clamp, dot, load_three, load_vec, out_of, store_vec, triple

_POSE_ROWS = 12  # the origin, then the sensor's axes
_LUMINANCE = (0.299, 0.587, 0.114)
_BLACK_REFLECTANCE = 0.05
_NO_WALLS = np.empty((0, 4))


def scan(
    geoms: Geoms,
    forest: Forest,
    looks: Looks,
    poses: Poses,
    pattern: ScanPattern,
    passes: Sequence[tuple[Array, Array, Array]],
    limits: tuple[float, float],
    intensity: bool,
) -> tuple[Array, Array | None]:
    """Return the nearest hits over all passes, each a mask of geoms with the origins and rotations that see them."""
    near, far = float(limits[0]), min(float(limits[1]), ENDLESS)
    ranges, strengths = aligned((2, len(pattern.packed), LANES))
    block = Block.new()
    for index, (seen, origins_W, rotations_WS) in enumerate(passes):
        reference_W = origins_W[-1]
        sensor = aligned((len(pattern.column_sets) if len(origins_W) > 1 else 1, _POSE_ROWS, LANES))
        travel = _pose_lanes(origins_W, rotations_WS, pattern.column_sets, sensor)
        targets = find_targets(geoms, poses, seen, reference_W, far + travel, _NO_WALLS)
        rays = (pattern.packed, pattern.column_set, sensor)
        _scan(geoms, forest, looks, targets, rays, near, far, bool(intensity), index > 0, block, ranges, strengths)
    return _unpack(ranges, pattern), _unpack(strengths, pattern) if intensity else None


def _unpack(packed: Array, pattern: ScanPattern) -> Array:
    values = np.empty(pattern.position.T.shape, np.float32)
    _take(packed.ravel(), pattern.position.T.ravel(), values.ravel())
    return values.T


@kernel
def _take(packed: Array, position: Array, values: Array) -> None:
    for ray in range(len(position)):
        values[ray] = packed[position[ray]]


@kernel
def _pose_lanes(origins_W: Array, rotations_WS: Array, column_sets: Array, sensor: Array) -> float:
    """Lay out the poses for each set of columns, measured from the last origin, and return the longest offset."""
    last, longest = len(origins_W) - 1, 0.0
    for index in range(len(sensor)):
        for lane in range(LANES):
            column, square = min(column_sets[index, lane], last), 0.0
            for i in range(3):
                offset = origins_W[column, i] - origins_W[last, i]
                sensor[index, i, lane] = offset
                square += offset * offset
                for axis in range(3):
                    sensor[index, 3 + 3 * axis + i, lane] = rotations_WS[column, i, axis]
            longest = max(longest, square)
    return math.sqrt(longest)


@kernel
def _scan(
    geoms: Geoms,
    forest: Forest,
    looks: Looks,
    targets: Targets,
    rays: tuple[Array, Array, Array],
    near: float,
    far: float,
    intensity: bool,
    overlay: bool,
    block: Block,
    ranges: Array,
    strengths: Array,
) -> None:
    """Write each packet's ranges and intensities; with `overlay`, only where they are nearer than those there."""
    directions_S, column_set, sensor = rays
    for first in range(0, len(directions_S), PACKETS):
        for packet in range(PACKETS):
            index = first + packet
            if not overlay:
                store(ranges, index, spread(math.inf))
                store(strengths, index, spread(0.0))
            row = min(column_set[index], len(sensor) - 1) * _POSE_ROWS
            store_vec(block.origin, 3 * packet, load_vec(sensor, row))
            store_vec(
                block.direction, 3 * packet, out_of(load_three(sensor, row + 3), load_vec(directions_S, 3 * index))
            )
            store(block.t, packet, minimum(load(ranges, index), far))
        cast_block(geoms, forest, targets, bundle_of(block), 0.0, block)
        for packet in range(PACKETS):
            index, hit = first + packet, load(block.target, packet) >= 0
            if not bits(hit):
                continue
            measured = measure(block, packet, near)
            store(ranges, index, where(hit, measured, load(ranges, index)))
            if intensity:
                surface = surface_at(geoms, forest, looks, targets, block, packet, spread(0.0))
                brightness = dot(surface.colour * surface.texture, triple(_LUMINANCE))
                reflectance = brightness * (1.0 - _BLACK_REFLECTANCE) + _BLACK_REFLECTANCE
                incidence = -dot(surface.normal, load_vec(block.direction, 3 * packet))
                strength = where(measured >= near, clamp(reflectance * incidence, 0.0, 1.0) * 255.0, 0.0)
                store(strengths, index, where(hit, strength, load(strengths, index)))
