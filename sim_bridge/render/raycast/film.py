"""The colours of a camera's sheet, through any translucent surfaces."""

import math
from typing import NamedTuple

import numpy as np

from sim_bridge.common.jit import inline, routine

from .arrays import Array, aligned
from .lanes import LANES, fma, minimum, where
from .lighting import illuminate, sky
from .materials import Looks
from .moves import bits, load, spread, store
from .shadows import Shadows, find_shadows
from .sheets import HIT_ROWS, PACKETS, RAY_ROWS, START, TARGET, Projection, Sheet, T, ray_of
from .surfaces import surface_at
from .tracing import Stage, trace
from .vectors import constant, load_vec, store_vec, unit

_MOST_LAYERS = 8  # surfaces along one ray, of which the last is opaque
_PAST_M = 1e-4  # how far behind a translucent surface a ray goes on
_LEAST_CLEAR = 1e-3
_TAPS = 3  # in a good image, along the footprint of a ray that meets a texture at a slant


class Exposure(NamedTuple):
    """How one image is shaded."""

    lights: Array
    pitch: float  # a pixel's width: in metres if the rays are parallel, else at a depth of 1 m
    far: float
    is_good: bool


class Film(NamedTuple):
    """What each ray of a sheet has gathered from the surfaces that it has met."""

    colour: Array
    clear: Array  # the share of its pixel that is still open
    glass: Array  # int32: the translucent target that it has just passed, or -1
    mark: Array  # int32: equal for rays that met the same facets in the same light
    hidden: Array  # int32: the lights that are blocked at the newest surface

    @classmethod
    def new(cls) -> "Film":
        glass, mark, hidden = aligned((3, PACKETS, LANES), np.int32)
        return cls(aligned((3 * PACKETS, LANES)), aligned((PACKETS, LANES)), glass, mark, hidden)


@inline
def _add_layer(
    stage: Stage,
    looks: Looks,
    exposure: Exposure,
    projection: Projection,
    count: int,
    layer: int,
    sheet: Sheet,
    film: Film,
) -> bool:
    """Add the sheet's hits to the film. Return whether any is translucent: its ray then starts anew behind it.

    A translucent geom tints a ray once, and not again on the ray's way out.
    """
    rays, hits, goes_on = sheet.rays, sheet.hits, 0
    for packet in range(count):
        t, hit = load(rays, packet * RAY_ROWS + T), load(hits, packet * HIT_ROWS + TARGET)
        is_open = t > -math.inf
        if not bits(is_open):
            continue
        origin, direction = ray_of(rays, packet, projection.apex, projection.axes, projection.is_parallel, False)
        point, heading = fma(direction, t, origin), unit(direction)
        width = spread(exposure.pitch) if projection.is_parallel else t * exposure.pitch
        surface = surface_at(stage, looks, hits, packet, point, heading, width, _TAPS if exposure.is_good else 1)
        hidden = load(film.hidden, packet) if exposure.is_good else spread(0)
        colour, missed = illuminate(exposure.lights, hidden, surface, point, heading), is_open & (hit < 0)
        if bits(missed):
            colour = where(missed, sky(looks, heading, exposure.pitch, missed), colour)
        alpha, mark = minimum(surface.alpha, 1.0) * surface.cover, (hit * 7919 + surface.facet) * 8191 + hidden
        clear, gathered = spread(1.0), constant(0.0, 0.0, 0.0)
        if layer:
            clear, gathered = load(film.clear, packet), load_vec(film.colour, 3 * packet)
            alpha = where(hit == load(film.glass, packet), 0.0, alpha)
            mark = where(is_open, load(film.mark, packet) * 31 + mark, load(film.mark, packet))
        alpha = where(missed, 1.0, alpha) if layer < _MOST_LAYERS - 1 else spread(1.0)
        store_vec(film.colour, 3 * packet, where(is_open, fma(colour, clear * alpha, gathered), gathered))
        store(film.mark, packet, mark)
        clear *= 1.0 - alpha
        is_open &= clear > _LEAST_CLEAR
        store(rays, packet * RAY_ROWS + T, where(is_open, spread(exposure.far), -math.inf))
        if bits(is_open):
            goes_on = 1
            store(film.clear, packet, clear)
            store(film.glass, packet, where(surface.alpha < 1.0, hit, -1))
            store(rays, packet * RAY_ROWS + START, fma(t, 1.0 + 1e-6, _PAST_M))
    return goes_on != 0


@routine
def expose(
    stage: Stage,
    looks: Looks,
    exposure: Exposure,
    projection: Projection,
    count: int,
    sheet: Sheet,
    shadows: Shadows,
    film: Film,
) -> None:
    """Fill the film's colours and marks for the rays of `count` packets."""
    for layer in range(_MOST_LAYERS):
        trace(stage, projection, count, False, sheet)
        if exposure.is_good:
            find_shadows(stage, exposure.lights, projection, count, sheet, shadows, film.hidden)
        if not _add_layer(stage, looks, exposure, projection, count, layer, sheet, film):
            return
