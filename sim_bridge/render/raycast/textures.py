"""Texture images with their mipmaps, and filtered look-ups in them."""

from typing import NamedTuple

import mujoco
import numpy as np
from PIL import Image

from sim_bridge.common.jit import inline

from .arrays import Array
from .lanes import Floats, Ints, Mask, Vec, floor, fma, maximum, to_floats, to_ints, where
from .moves import bits, gather_squares, spread, vec
from .vectors import clamp, constant, max_component

_FLAT = int(mujoco.mjtTexture.mjTEXTURE_2D)
_FINER, _COARSER = 1.35, 1.65  # a ray's width in texels, up to which one level serves, and from which the next


class Textures(NamedTuple):
    """All images. A cube's faces follow each other within each level, as +x -x +y -y +z -z, or one serves for all.

    Each has a border of one texel, from its other side or, on a cube, from its own edge.
    """

    texels: Array  # int32, red in the lowest byte and alpha in the highest
    levels: Array  # int64 (n, 4): first texel, width, height, faces. A texture's levels run from full size to 1 x 1


def read_textures(model: mujoco.MjModel, used: Array) -> tuple[Textures, Array]:
    """Copy the textures numbered in `used`, and return each of the model's textures' first level too."""
    levels: list[tuple[int, int, int, int]] = []
    first_level, size = np.full(model.ntex, -1, np.int32), 0
    for texture in used:
        width, height = int(model.tex_width[texture]), int(model.tex_height[texture])
        faces = 1 if model.tex_type[texture] == _FLAT else height // width
        height, first_level[texture] = height // faces, len(levels)
        for level in range(max(width, height).bit_length()):
            across, down = max(width >> level, 1), max(height >> level, 1)
            levels.append((size, across, down, faces))
            size += (across + 2) * (down + 2) * faces
    textures = Textures(np.empty(size, np.int32), np.array(levels, np.int64).reshape(-1, 4))
    for texture in used:
        _, width, height, faces = levels[first_level[texture]]
        shape = faces, height, width, int(model.tex_nchannel[texture])
        pixels = model.tex_data[model.tex_adr[texture] :][: np.prod(shape)].reshape(shape)
        own = levels[first_level[texture] :][: max(width, height).bit_length()]
        for face in range(faces):
            _fill_levels(pixels[face], own, face, model.tex_type[texture] == _FLAT, textures.texels)
    return textures, first_level


def _fill_levels(
    pixels: Array, levels: list[tuple[int, int, int, int]], face: int, repeats: bool, texels: Array
) -> None:
    image = Image.fromarray(pixels if pixels.shape[2] >= 3 else np.ascontiguousarray(pixels[..., 0]))
    image = image if image.mode == "RGBA" else image.convert("RGBX")
    before, after = (-2, 1) if repeats else (1, -2)
    for start, width, height, _ in levels:
        is_half = image.size == (2 * width, 2 * height)
        image = image.reduce(2) if is_half else image.resize((width, height), Image.Resampling.BOX)
        size = (height + 2) * (width + 2)
        framed = texels[start + face * size :][:size].reshape(height + 2, width + 2)
        framed[1:-1, 1:-1] = np.frombuffer(image.tobytes(), "<i4").reshape(height, width)
        framed[0], framed[-1] = framed[before], framed[after]
        framed[:, 0], framed[:, -1] = framed[:, before], framed[:, after]


@inline
def _level(textures: Textures, level: int) -> tuple[int, int, int, int]:
    return textures.levels[level, 0], textures.levels[level, 1], textures.levels[level, 2], textures.levels[level, 3]


@inline
def cube_coordinates(direction: Vec) -> tuple[Floats, Floats, Ints]:
    """Return u and v in 0..1, and the face, where a direction meets an OpenGL cube map."""
    x, y, z = direction.x, direction.y, direction.z
    major = max_component(abs(direction))
    on_x, on_y = abs(x) == major, abs(y) == major
    negative = where(on_x, x, where(on_y, y, z)) < 0.0
    u = where(on_x, where(negative, z, -z), where(negative & ~on_y, -x, x))
    v = where(on_y & ~on_x, where(negative, -z, z), -y)
    face = where(on_x, 0, where(on_y, 2, spread(4))) + where(negative, 1, spread(0))
    scale = 0.5 / major
    return fma(u, scale, 0.5), fma(v, scale, 0.5), face


@inline
def _blend(packed: Ints, weight: Floats, has_holes: bool, sums: tuple[Vec, Floats]) -> tuple[Vec, Floats]:
    """Add some of a texel. Green and blue keep the scale of their bytes."""
    colour = vec(to_floats(packed & 0xFF), to_floats(packed & 0xFF00), to_floats(packed & 0xFF0000))
    return fma(colour, weight, sums[0]), fma(to_floats(packed >> 24), weight, sums[1]) if has_holes else sums[1]


@inline
def _choose_levels(textures: Textures, level: int, span: Floats) -> tuple[Ints, Floats, Floats, Floats]:
    """Return for each lane the first texel, width and height of its level, and how much of the next one to blend in.

    `span` is a ray's width in texels of the first. Two are blended only around the middle of the way between them.
    """
    start, width, height, _ = _level(textures, level)
    starts, widths, heights = spread(start), spread(float(width)), spread(float(height))
    while width * height > 1 and bits(span >= _COARSER):
        level, goes = level + 1, span >= _COARSER
        start, width, height, _ = _level(textures, level)
        starts, span = where(goes, start, starts), where(goes, span * 0.5, span)
        widths, heights = where(goes, width, widths), where(goes, height, heights)
    share = where(widths * heights > 1.0, maximum((span - _FINER) * (1.0 / (_COARSER - _FINER)), 0.0), 0.0)
    return starts, widths, heights, share


@inline
def sample(
    textures: Textures,
    level: int,
    repeats: bool,
    has_holes: bool,
    place: tuple[Floats, Floats, Ints],
    footprint: Floats,
    wanted: Mask,
    spread_over: tuple[int, Vec],
) -> tuple[Vec, Floats]:
    """Return the filtered colour in the wanted lanes, and if it `has_holes`, the alpha. Both are in 0..1.

    `level` is the texture's first, `place` is u, v and the face, and `footprint` is a ray's width in units of u.
    `spread_over` is a number of taps to average and the step between them. 0 is one tap that blends no levels.
    """
    (taps, step), (_, first_width, first_height, faces) = spread_over, _level(textures, level)
    span = where(wanted, footprint * max(first_width, first_height), 0.0)
    start, width, height, share = _choose_levels(textures, level, span)
    rounds = 2 if taps and bits(share > 0.0) else 1
    taps = max(taps, 1)
    sums, weight = (constant(0.0, 0.0, 0.0), spread(0.0)), 1.0 - share if rounds == 2 else spread(1.0)
    for _ in range(rounds):
        stride = to_ints(width) + 2
        first = start if faces == 1 else start + place[2] * (to_ints(height) + 2) * stride
        for tap in range(taps):
            at = fma(step, tap - (taps - 1) * 0.5, vec(place[0], place[1], place[1]))
            at = clamp(at - floor(at) if repeats else at, 0.0, 1.0)
            x, y = fma(at.x, width, 0.5), fma(at.y, height, 0.5)
            across, lower = x - floor(x), (y - floor(y)) * weight
            a, b, c, d = gather_squares(textures.texels, to_ints(y) * stride + to_ints(x) + first, stride)
            upper = weight - lower
            sums = _blend(b, upper * across, has_holes, _blend(a, upper - upper * across, has_holes, sums))
            sums = _blend(d, lower * across, has_holes, _blend(c, lower - lower * across, has_holes, sums))
        goes, weight = share > 0.0, share
        start = where(goes, start + (to_ints(height) + 2) * stride * faces, start)
        width = where(goes, maximum(floor(width * 0.5), 1.0), width)
        height = where(goes, maximum(floor(height * 0.5), 1.0), height)
    mean = spread(1.0 / 0xFF) / taps
    return sums[0] * constant(1.0, 1.0 / 0x100, 1.0 / 0x10000) * mean, sums[1] * mean
