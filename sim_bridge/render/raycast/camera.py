"""Images: one ray through each pixel of a lens."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sim_bridge.common.jit import inline, kernel

from .arrays import Array, aligned, per_thread
from .edges import MOST_PIXELS, aim_samples, list_edges, resolve
from .film import Exposure, Film, expose
from .lanes import LANES, fma, to_floats, to_ints, where
from .materials import Looks
from .moves import TILE, lane_numbers, load, spread, store, store_tile
from .shadows import Shadows
from .shapes import ENDLESS
from .sheets import HIT_ROWS, MIDDLE, PACKETS, RAY_ROWS, SIDE, START, TARGET, Projection, Sheet, T, U, V
from .tracing import Stage, trace
from .vectors import constant, load_vec, triple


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

    axes: Array  # float32 (3, 3), in the world's axes: right, down and forward
    steps: Array  # float64 (2,): the change of u and of v from one pixel to the next
    cx: float
    cy: float
    orthographic: bool
    far: float


@per_thread
def _memory() -> tuple[Sheet, Shadows, Film, Array]:
    return Sheet.new(), Shadows.new(), Film.new(), np.empty((PACKETS * LANES, 2), np.int32)


def _view(lens: Lens, rotation_WC: Array, far: float) -> _View:
    axes, steps = (
        np.ascontiguousarray((rotation_WC * np.sign([lens.fx, lens.fy, 1])).T, np.float32),
        1.0 / np.abs([lens.fx, lens.fy]),
    )
    return _View(axes, steps, float(lens.cx), float(lens.cy), bool(lens.orthographic), min(float(far), ENDLESS))


def _whole_tiles(lens: Lens) -> tuple[int, int]:
    return lens.height + -lens.height % TILE, lens.width + -lens.width % TILE


def _crop(image: Array, lens: Lens) -> Array:
    return np.ascontiguousarray(image[: lens.height, : lens.width])


def colour_image(
    stage: Stage, looks: Looks, lights: Array, lens: Lens, rotation_WC: Array, near: float, far: float, is_good: bool
) -> Array:
    """The targets and the lights are measured from the camera."""
    view, (height, width) = _view(lens, rotation_WC, far), _whole_tiles(lens)
    exposure = Exposure(lights, float(view.steps.max()), view.far, bool(is_good))
    rgb = np.empty((height, width, 3), np.uint8)
    outlines = np.empty((2, height + 2, width + 2) if is_good else (0, 0, 0), np.int32)
    memory = _memory()
    _draw(stage, looks, exposure, view, float(near), False, memory, outlines, rgb)
    if is_good:
        outlines[:, 0], outlines[:, -1] = outlines[:, 1], outlines[:, -2]
        outlines[:, :, 0], outlines[:, :, -1] = outlines[:, :, 1], outlines[:, :, -2]
        _draw(stage, looks, exposure, view, float(near), True, memory, outlines, rgb)
    return _crop(rgb, lens)


def depth_image(
    stage: Stage, lens: Lens, rotation_WC: Array, near: float, far: float, *, with_geoms: bool
) -> tuple[Array, Array]:
    """Return it with each finite pixel's geom, or with an empty array."""
    shape = _whole_tiles(lens)
    depths, hits = aligned(shape), aligned(shape if with_geoms else (0, 0), np.int32)
    _sound(stage, _view(lens, rotation_WC, far), float(near), _memory()[0], depths, hits)
    return _crop(depths, lens), np.append(stage.targets.geom, -1).astype(np.int32)[_crop(hits, lens)]


@inline
def _project(view: _View, left: int, top: int, is_grid: bool) -> Projection:
    """Return the frame of a square of pixels. It is sheared, so that its z passes through their middle."""
    x, y, z = triple(view.axes[0]), triple(view.axes[1]), triple(view.axes[2])
    u, v = spread((left + MIDDLE - view.cx) * view.steps[0]), spread((top + MIDDLE - view.cy) * view.steps[1])
    aside, grid = fma(x, u, y * v), constant(is_grid / view.steps[0], is_grid / view.steps[1], 0.0)
    apex, axes, duals = aside, (x, y, z), (x, y, z)
    if not view.orthographic:
        apex, axes, duals = constant(0.0, 0.0, 0.0), (x, y, z + aside), (x - z * u, y - z * v, z)
    return Projection(apex, axes, duals, spread(0.0), grid, view.orthographic, False)


@inline
def _corner(left: int, top: int, packet: int) -> tuple[int, int]:
    """Return the first pixel of a packet's tile."""
    return left + (packet & 48) + (packet & 3) * TILE, top + (packet >> 2 & 48) + (packet & 12)


@inline
def _aim(view: _View, left: int, top: int, width: int, height: int, start: float, rays: Array) -> None:
    """Fill a sheet with the rays of a square of pixels, a tile to a packet."""
    u, v = to_floats(lane_numbers() & 3) - MIDDLE, to_floats(lane_numbers() >> 2) - MIDDLE
    for packet in range(PACKETS):
        (x, y), row = _corner(0, 0, packet), packet * RAY_ROWS
        store(rays, row + U, (u + x) * view.steps[0])
        store(rays, row + V, (v + y) * view.steps[1])
        store(rays, row + START, spread(start))
        store(rays, row + T, spread(view.far if left + x < width and top + y < height else -math.inf))


@kernel
def _sound(stage: Stage, view: _View, near: float, sheet: Sheet, depths: Array, hits: Array) -> None:
    height, width = depths.shape
    for top in range(0, height, SIDE):
        for left in range(0, width, SIDE):
            _aim(view, left, top, width, height, 0.0, sheet.rays)
            trace(stage, _project(view, left, top, True), PACKETS, False, sheet)
            for packet in range(PACKETS):
                x, y = _corner(left, top, packet)
                if x < width and y < height:
                    t, hit = load(sheet.rays, packet * RAY_ROWS + T), load(sheet.hits, packet * HIT_ROWS + TARGET)
                    store_tile(depths, y * width + x, width, where(hit < 0, math.inf, where(t < near, -math.inf, t)))
                    if len(hits):
                        store_tile(hits, y * width + x, width, where(t < near, -1, hit))


@inline
def _print(film: Film, left: int, top: int, outlines: Array, rgb: Array) -> None:
    height, width, _ = rgb.shape
    for packet in range(PACKETS):
        x, y = _corner(left, top, packet)
        if x < width and y < height:
            colour = fma(load_vec(film.colour, 3 * packet), 255.0, 0.5)
            store_tile(rgb, 3 * (y * width + x), 3 * width, colour)
            if len(outlines):
                start, packed = (y + 1) * (width + 2) + x + 1, to_ints(colour.x) + to_ints(colour.y) * 256
                store_tile(outlines, start, width + 2, load(film.mark, packet))
                store_tile(outlines, start + outlines.size // 2, width + 2, packed + to_ints(colour.z) * 65536)


@kernel
def _draw(
    stage: Stage,
    looks: Looks,
    exposure: Exposure,
    view: _View,
    near: float,
    smooths: bool,
    memory: tuple[Sheet, Shadows, Film, Array],
    outlines: Array,
    rgb: Array,
) -> None:
    """Fill `rgb`, and the outline image unless it is empty. If it `smooths`, redraw only that one's edges."""
    (height, width, _), (sheet, shadows, film, pixels) = rgb.shape, memory
    for top in range(0, height, SIDE):
        for left in range(0, width, SIDE):
            projection, found = _project(view, left, top, not smooths), 0
            if not smooths:
                _aim(view, left, top, width, height, near, sheet.rays)
                expose(stage, looks, exposure, projection, PACKETS, sheet, shadows, film)
                _print(film, left, top, outlines, rgb)
                continue
            for packet in range(PACKETS):
                x, y = _corner(left, top, packet)
                if x < width and y < height:
                    found = list_edges(outlines, x, y, found, pixels)
            for first in range(0, found, MOST_PIXELS):
                some = pixels[first : min(first + MOST_PIXELS, found)]
                count = aim_samples(some, (left + MIDDLE, top + MIDDLE), view.steps, near, view.far, sheet.rays)
                expose(stage, looks, exposure, projection, count, sheet, shadows, film)
                resolve(some, film.colour, rgb)
