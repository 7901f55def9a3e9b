"""Which lights are hidden from the hits of a sheet. Each is asked with a ray, so there is no map and no resolution."""

import math
from typing import NamedTuple

from sim_bridge.common.jit import inline

from .arrays import Array, aligned
from .lanes import LANES, fma, inverse_sqrt, maximum, where
from .moves import bits, load, spread, store
from .sheets import (
    DIRECTION,
    HIT_ROWS,
    LIMIT,
    LOOSE_ROWS,
    ORIGIN,
    PACKETS,
    RAY_ROWS,
    TARGET,
    Projection,
    Sheet,
    T,
    gather_rays,
    ray_of,
)
from .tracing import Stage, trace
from .vectors import dot, store_vec, triple

_LIFT_M, _LIFT_SHARE = 5e-4, 5e-4  # of depth. A point is moved so far toward the camera, out of its own shadow


class Shadows(NamedTuple):
    """Working memory."""

    loose: Array
    sheet: Sheet

    @classmethod
    def new(cls) -> "Shadows":
        return cls(aligned((PACKETS, LOOSE_ROWS, LANES)), Sheet.new())


@inline
def _aim_from(lights: Array, index: int, projection: Projection, count: int, seen: Sheet, loose: Array) -> bool:
    """Make a loose ray from a light to each hit that it shines toward. Return whether there is any."""
    light, wanted = lights[index], 0
    for packet in range(count):
        row, is_hit = packet * LOOSE_ROWS, load(seen.hits, packet * HIT_ROWS + TARGET) >= 0
        origin, direction = ray_of(seen.rays, packet, projection.apex, projection.axes, projection.is_parallel, False)
        origin = fma(direction, fma(load(seen.rays, packet * RAY_ROWS + T), 1.0 - _LIFT_SHARE, -_LIFT_M), origin)
        direction, limit = triple(light.direction), spread(0.0)
        if not light.directional:
            offset, origin = origin - triple(light.position), triple(light.position)
            square = maximum(dot(offset, offset), 1e-12)
            inverse = inverse_sqrt(square)
            is_hit &= dot(direction, offset) * inverse >= light.cutoff
            direction, limit = offset * inverse, square * inverse
        store_vec(loose, row + ORIGIN, origin)
        store_vec(loose, row + DIRECTION, direction)
        store(loose, row + LIMIT, where(is_hit, limit, -math.inf))
        wanted |= bits(is_hit)
    return wanted != 0


@inline
def find_shadows(
    stage: Stage, lights: Array, projection: Projection, count: int, seen: Sheet, shadows: Shadows, hidden: Array
) -> None:
    """Give `hidden` a row for each packet of a camera's sheet, with the bit of each light that is blocked."""
    loose, sheet = shadows
    for packet in range(count):
        store(hidden, packet, spread(0))
    for index in range(len(lights)):
        light = lights[index]
        waits = light.shadow_bit != 0 and _aim_from(lights, index, projection, count, seen, loose)
        while waits:
            own, waits = gather_rays(loose, count, light.directional != 0, sheet.rays)
            trace(stage, own, count, True, sheet)
            for packet in range(count):
                is_blocked = load(sheet.hits, packet * HIT_ROWS + TARGET) >= 0
                store(hidden, packet, load(hidden, packet) | where(is_blocked, light.shadow_bit, spread(0)))
