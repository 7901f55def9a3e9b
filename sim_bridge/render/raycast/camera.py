"""Images: one ray through each pixel of a lens."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim_bridge.common.jit import inline, kernel

from .arrays import Array, aligned
from .blocks import PACKETS, SLACK, Block, Bundle, bundle_of, cast_block, look_to, measure
from .film import Film, expose
from .geometry import Geoms, Poses, Targets, find_targets
from .lanes import Floats, Vec, fma, to_floats, where
from .lighting import place_lights
from .materials import Looks
from .moves import TILE, bits, lane_numbers, load, spread, store_tile
from .shapes import ENDLESS
from .trees import Forest
from .vectors import constant, load_vec, store_vec, triple

_SIDE = TILE * TILE  # of a block, in pixels


@dataclass(frozen=True)
class Lens:
    """A camera's intrinsics, in its optical frame: z forward, x right, y down.

    Pixel (u, v) looks along ((u - cx) / fx, (v - cy) / fy, 1). If `orthographic`, fx and fy are pixels per metre, and
    the ray starts at ((u - cx) / fx, (v - cy) / fy, 0) and runs along +z.
    """

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    orthographic: bool = False


class _View(NamedTuple):
    """A placed lens. Its rays' t is the depth."""

    axes: Array  # float32 (3, 3), in the world's axes: a step of one pixel to the right, one down, and forward
    cx: float
    cy: float
    pitch: float  # a pixel's width: in metres if orthographic, else at a depth of 1 m
    orthographic: bool
    near: float
    far: float


def render(
    geoms: Geoms,
    forest: Forest,
    looks: Looks,
    lights: Array,
    poses: Poses,
    lens: Lens,
    pose: tuple[Array, Array],
    limits: tuple[float, float],
    seen: Array,
    colour: bool,
    depth: bool,
) -> tuple[Array | None, Array | None]:
    """Return the images that are asked for, from a camera's origin and rotation in the world."""
    origin_W, rotation_WC = pose
    view, targets, shape = _prepare(geoms, poses, lens, pose, limits, seen)
    depths, rgb = aligned(shape if depth else (0, 0)), None
    if colour:
        rgb = np.empty((*shape, 3), np.uint8)
        placed = place_lights(lights, poses, origin_W, rotation_WC[:, 2])
        _render_colour(geoms, forest, looks, placed, targets, view, Block.new(), Film.new(), rgb, depths)
    elif depth:
        _render_depth(geoms, forest, targets, view, Block.new(), depths, aligned((0, 0), np.int32))
    return None if rgb is None else _crop(rgb, lens), _crop(depths, lens) if depth else None


def identify(
    geoms: Geoms,
    forest: Forest,
    poses: Poses,
    lens: Lens,
    pose: tuple[Array, Array],
    limits: tuple[float, float],
    seen: Array,
) -> tuple[Array, Array]:
    """Return the depth image, and the geom at each of its finite pixels."""
    view, targets, shape = _prepare(geoms, poses, lens, pose, limits, seen)
    depths, hits = aligned(shape), aligned(shape, np.int32)
    _render_depth(geoms, forest, targets, view, Block.new(), depths, hits)
    return _crop(depths, lens), np.append(targets.geom, -1).astype(np.int32)[_crop(hits, lens)]


def _prepare(
    geoms: Geoms, poses: Poses, lens: Lens, pose: tuple[Array, Array], limits: tuple[float, float], seen: Array
) -> tuple[_View, Targets, tuple[int, int]]:
    origin_W, rotation_WC = pose
    near, far = float(limits[0]), min(float(limits[1]), ENDLESS)
    axes = np.ascontiguousarray((rotation_WC / (lens.fx, lens.fy, 1.0)).T, np.float32)
    pitch = 1.0 / min(abs(lens.fx), abs(lens.fy))
    view = _View(axes, float(lens.cx), float(lens.cy), float(pitch), bool(lens.orthographic), near, far)
    targets = find_targets(geoms, poses, seen, origin_W, math.inf, _walls(lens, rotation_WC, far))
    return view, targets, (lens.height + -lens.height % _SIDE, lens.width + -lens.width % _SIDE)


def _crop(image: Array, lens: Lens) -> Array:
    return np.ascontiguousarray(image[: lens.height, : lens.width])


def _walls(lens: Lens, rotation_WC: Array, far: float) -> Array:
    """Return the six walls around the lens's view, a pixel wider on each side."""
    walls = [(0.0, 0.0, -1.0, 0.0), (0.0, 0.0, 1.0, far)]
    for side_x, side_y, edge in (
        (-lens.fx, 0.0, lens.cx + 1),
        (lens.fx, 0.0, lens.width - lens.cx),
        (0.0, -lens.fy, lens.cy + 1),
        (0.0, lens.fy, lens.height - lens.cy),
    ):
        walls.append((side_x, side_y, 0.0, edge) if lens.orthographic else (side_x, side_y, -edge, 0.0))
    placed = np.array(walls)
    placed[:, :3] = placed[:, :3] @ rotation_WC.T
    return placed


@inline
def _ray(view: _View, u: Floats, v: Floats) -> tuple[Vec, Vec]:
    """Return the origin and direction of a pixel's ray."""
    aside, forward = fma(triple(view.axes[0]), u - view.cx, triple(view.axes[1]) * (v - view.cy)), triple(view.axes[2])
    return (aside, forward) if view.orthographic else (constant(0.0, 0.0, 0.0), forward + aside)


@inline
def _aim(view: _View, left: int, top: int, block: Block) -> Bundle:
    """Fill the block with the rays of a square of pixels, a tile to a packet."""
    u, v = to_floats((lane_numbers() & 3) + left), to_floats((lane_numbers() >> 2) + top)
    for packet in range(PACKETS):
        origin, direction = _ray(view, u + packet % TILE * TILE, v + packet // TILE * TILE)
        store_vec(block.origin, 3 * packet, origin)
        store_vec(block.direction, 3 * packet, direction)
    middle = (_SIDE - 1) / 2
    apex, axis = _ray(view, spread(left + middle), spread(top + middle))
    wide, thin = spread(math.sqrt(2.0) * middle * view.pitch + SLACK), spread(SLACK)
    return (apex, wide, axis, thin) if view.orthographic else (apex, thin, axis, wide)


@inline
def _tile_start(left: int, top: int, packet: int, width: int) -> int:
    return (top + packet // TILE * TILE) * width + left + packet % TILE * TILE


@inline
def _store_depths(block: Block, near: float, left: int, top: int, depths: Array) -> bool:
    """Write a block into the depth image, and return whether anything in it is too near."""
    width, too_near = depths.shape[1], 0
    for packet in range(PACKETS):
        measured = measure(block, packet, near)
        store_tile(depths, _tile_start(left, top, packet, width), width, measured)
        too_near |= bits(measured < near)
    return too_near != 0


@kernel
def _render_depth(
    geoms: Geoms, forest: Forest, targets: Targets, view: _View, block: Block, depths: Array, hits: Array
) -> None:
    width = depths.shape[1]
    for top in range(0, depths.shape[0], _SIDE):
        for left in range(0, depths.shape[1], _SIDE):
            look_to(block, view.far)
            cast_block(geoms, forest, targets, _aim(view, left, top, block), 0.0, block)
            _store_depths(block, view.near, left, top, depths)
            for packet in range(PACKETS if len(hits) else 0):
                hit = where(load(block.t, packet) < view.near, -1, load(block.target, packet))
                store_tile(hits, _tile_start(left, top, packet, width), width, hit)


@kernel
def _render_colour(
    geoms: Geoms,
    forest: Forest,
    looks: Looks,
    lights: Array,
    targets: Targets,
    view: _View,
    block: Block,
    film: Film,
    rgb: Array,
    depths: Array,
) -> None:
    """Fill `rgb`, and `depths` unless it is empty. They share their rays, except where something is too near."""
    height, width, _ = rgb.shape
    for top in range(0, height, _SIDE):
        for left in range(0, width, _SIDE):
            bundle = _aim(view, left, top, block)
            look_to(block, view.far)
            for_depth, layer = len(depths) > 0, 0
            while True:
                cast_block(geoms, forest, targets, bundle, 0.0 if for_depth or layer else view.near, block)
                if for_depth:
                    for_depth = False
                    if _store_depths(block, view.near, left, top, depths):
                        look_to(block, view.far)
                        continue
                if not expose(geoms, forest, looks, lights, targets, view, layer, block, film):
                    break
                bundle, layer = bundle_of(block), layer + 1
            for packet in range(PACKETS):
                colour = fma(load_vec(film.colour, 3 * packet), 255.0, 0.5)
                store_tile(rgb, 3 * _tile_start(left, top, packet, width), 3 * width, colour)
