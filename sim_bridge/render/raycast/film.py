"""The colours of a block of rays, through any translucent surfaces."""

from typing import Any, NamedTuple

import numpy as np

from sim_bridge.common.jit import inline

from .arrays import Array, aligned
from .blocks import PACKETS, Block
from .geometry import Geoms, Targets
from .lanes import LANES, fma, minimum, where
from .lighting import illuminate, sky
from .materials import Looks
from .moves import bits, load, spread, store
from .surfaces import surface_at
from .trees import Forest
from .vectors import constant, load_vec, store_vec, unit

_MOST_LAYERS = 8  # surfaces along one ray, of which the last is opaque
_PAST_M = 1e-4  # how far behind a translucent surface a ray goes on


class Film(NamedTuple):
    """What each ray of a block has gathered from the surfaces that it has passed through."""

    colour: Array
    clear: Array  # the share of its pixel that is still open
    depth: Array  # of the last surface
    target: Array  # int32: that surface's, or -1

    @classmethod
    def new(cls) -> "Film":
        rows = aligned((5 * PACKETS, LANES))
        colour, clear, depth = np.split(rows, [3 * PACKETS, 4 * PACKETS])
        return cls(colour, clear, depth, aligned((PACKETS, LANES), np.int32))


@inline
def expose(
    geoms: Geoms,
    forest: Forest,
    looks: Looks,
    lights: Array,
    targets: Targets,
    view: Any,
    layer: int,
    block: Block,
    film: Film,
) -> bool:
    """Add the block's hits to the film. Return whether any is translucent: its ray then starts anew behind it.

    `view` is the camera's. A translucent geom tints a ray once, and not again on the ray's way out.
    """
    goes_on = 0
    for packet in range(PACKETS):
        t, hit = load(block.t, packet), load(block.target, packet)
        direction, depth = load_vec(block.direction, 3 * packet), t + load(film.depth, packet) if layer else t
        pixel = spread(view.pitch) if view.orthographic else depth * view.pitch
        surface = surface_at(geoms, forest, looks, targets, block, packet, pixel)
        origin, heading = load_vec(block.origin, 3 * packet), unit(direction)
        point = fma(direction, t, origin)
        colour, alpha, missed = illuminate(lights, surface, point, heading), surface.alpha, hit < 0
        if bits(missed):
            colour = where(missed, sky(looks, heading, view.pitch, missed), colour)
        clear, gathered = spread(1.0), constant(0.0, 0.0, 0.0)
        if layer:
            clear, gathered = load(film.clear, packet), load_vec(film.colour, 3 * packet)
            alpha = where(hit == load(film.target, packet), 0.0, alpha)
        alpha = where(missed, 1.0, minimum(alpha, 1.0)) if layer < _MOST_LAYERS - 1 else spread(1.0)
        store_vec(film.colour, 3 * packet, where(clear > 0.0, fma(colour, clear * alpha, gathered), gathered))
        clear *= 1.0 - alpha
        store(film.clear, packet, clear)
        store(film.depth, packet, depth)
        store(film.target, packet, hit)
        is_open = clear > 0.0
        store_vec(block.origin, 3 * packet, fma(direction, where(is_open, t + _PAST_M, 0.0), origin))
        store(block.t, packet, where(is_open, view.far - depth, 0.0))
        goes_on |= bits(is_open)
    return goes_on != 0
