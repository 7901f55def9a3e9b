"""Scans: a pattern's rays, each column from its own pose."""

import math
from collections.abc import Sequence

import numpy as np

from sim_bridge.common.jit import inline, kernel

from .arrays import Array, aligned, per_thread
from .geometry import Geoms, Poses, find_targets
from .lanes import LANES, fma, minimum, sqrt, to_floats, where
from .materials import Looks
from .moves import bits, load, spread, store
from .patterns import ScanPattern
from .shapes import ENDLESS
from .sheets import (
    DIRECTION,
    HIT_ROWS,
    LIMIT,
    LOOSE_ROWS,
    ORIGIN,
    PACKETS,
    RAY_ROWS,
    START,
    TARGET,
    Projection,
    Sheet,
    T,
    gather_rays,
    ray_of,
)
from .surfaces import surface_at
from .tracing import Stage, trace
from .trees import Forest
from .vectors import clamp, dot, load_three, load_vec, out_of, store_vec, triple

NOTHING, INTENSITY, GEOMS = range(3)
_POSE_ROWS = 12  # the origin, then the sensor's axes
_LUMINANCE = (0.299, 0.587, 0.114)
_BLACK_REFLECTANCE = 0.05
_BEAM_RAD = 3e-3  # intensity is of a texture's mean over so wide a spot


def scan(
    geoms: Geoms,
    forest: Forest,
    looks: Looks,
    poses: Poses,
    pattern: ScanPattern,
    passes: Sequence[tuple[Array, Array, Array]],
    limits: tuple[float, float],
    beside: int,
) -> tuple[Array, Array | None]:
    """Return the nearest hits over all passes, each a mask of geoms with the origins and rotations that see them.

    `beside` says what comes with the ranges. GEOMS needs a single pass, and holds only where a range is finite.
    """
    near, far = float(limits[0]), min(float(limits[1]), ENDLESS)
    ranges, strengths = aligned((2, len(pattern.packed), LANES))
    memory = _memory()
    for index, (seen, origins_W, rotations_WS) in enumerate(passes):
        reference_W = origins_W[-1]
        sensor = aligned((len(pattern.column_sets) if len(origins_W) > 1 else 1, _POSE_ROWS, LANES))
        travel = _pose_lanes(origins_W, rotations_WS, pattern.column_sets, sensor)
        stage = Stage(geoms, forest, find_targets(geoms, poses, seen, reference_W, far + travel))
        rays = (pattern.packed, pattern.column_set, sensor)
        _scan(stage, looks, rays, near, far, int(beside), index > 0, memory, ranges, strengths)
    extra = _unpack(strengths, pattern) if beside != NOTHING else None
    if extra is not None and beside == GEOMS:
        extra = np.append(stage.targets.geom, -1).astype(np.int32)[extra.astype(int)]
    return _unpack(ranges, pattern), extra


@per_thread
def _memory() -> tuple[Array, Sheet]:
    return aligned((PACKETS, LOOSE_ROWS, LANES)), Sheet.new()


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


@inline
def _measure(
    stage: Stage,
    looks: Looks,
    projection: Projection,
    sheet: Sheet,
    near: float,
    beside: int,
    ranges: Array,
    strengths: Array,
) -> None:
    """Write a sheet's hits as a sensor reports them."""
    rays, hits = sheet.rays, sheet.hits
    for packet in range(len(ranges)):
        hit = load(hits, packet * HIT_ROWS + TARGET) >= 0
        if not bits(hit):
            continue
        origin, direction = ray_of(rays, packet, projection.apex, projection.axes, False, projection.is_moving)
        t, speed = load(rays, packet * RAY_ROWS + T), sqrt(dot(direction, direction))
        distance = (t - load(rays, packet * RAY_ROWS + START)) * speed
        store(ranges, packet, where(hit, where(distance < near, -math.inf, distance), load(ranges, packet)))
        if beside == GEOMS:
            store(strengths, packet, to_floats(load(hits, packet * HIT_ROWS + TARGET)))
        if beside == INTENSITY:
            point, heading = fma(direction, t, origin), direction * (1.0 / speed)
            surface = surface_at(stage, looks, hits, packet, point, heading, distance * _BEAM_RAD, 0)
            brightness = dot(surface.colour * surface.texture, triple(_LUMINANCE))
            reflectance = brightness * (1.0 - _BLACK_REFLECTANCE) + _BLACK_REFLECTANCE
            strength = clamp(reflectance * -dot(surface.normal, heading), 0.0, 1.0) * 255.0
            store(strengths, packet, where(hit, where(distance < near, 0.0, strength), load(strengths, packet)))


@kernel
def _scan(
    stage: Stage,
    looks: Looks,
    rays: tuple[Array, Array, Array],
    near: float,
    far: float,
    beside: int,
    overlay: bool,
    memory: tuple[Array, Sheet],
    ranges: Array,
    strengths: Array,
) -> None:
    """Write each packet's ranges and intensities; with `overlay`, only where they are nearer than those there."""
    (directions_S, column_set, sensor), (loose, sheet) = rays, memory
    for first in range(0, len(directions_S), PACKETS):
        end = min(first + PACKETS, len(directions_S))
        for index in range(first, end):
            if not overlay:
                store(ranges, index, spread(math.inf))
                store(strengths, index, spread(0.0))
            row, own = min(column_set[index], len(sensor) - 1) * _POSE_ROWS, (index - first) * LOOSE_ROWS
            store_vec(loose, own + ORIGIN, load_vec(sensor, row))
            store_vec(loose, own + DIRECTION, out_of(load_three(sensor, row + 3), load_vec(directions_S, 3 * index)))
            store(loose, own + LIMIT, minimum(load(ranges, index), far))
        waits = True
        while waits:
            projection, waits = gather_rays(loose, end - first, False, sheet.rays)
            trace(stage, projection, end - first, False, sheet)
            _measure(stage, looks, projection, sheet, near, beside, ranges[first:end], strengths[first:end])
