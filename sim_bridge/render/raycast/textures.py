"""Texture images with their mipmaps, and filtered look-ups in them."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from sim_bridge.common.jit import inline, kernel

from .arrays import Array
from .lanes import Floats, Ints, Mask, Vec, floor, fma, maximum, minimum, to_floats, to_ints, where
from .moves import bits, gather, spread, vec
from .vectors import clamp, constant, max_component

_FLAT = int(mujoco.mjtTexture.mjTEXTURE_2D)


class Textures(NamedTuple):
    """All images. A cube's faces follow each other within each level, as +x -x +y -y +z -z, or one serves for all."""

    texels: Array  # int32, red in the lowest byte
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
            levels.append((size, max(width >> level, 1), max(height >> level, 1), faces))
            size += math.prod(levels[-1][1:])
    textures = Textures(np.empty(size, np.int32), np.array(levels, np.int64).reshape(-1, 4))
    for texture in used:
        pixels = model.tex_data[model.tex_adr[texture] :]
        _fill_levels(pixels, int(model.tex_nchannel[texture]), int(first_level[texture]), textures)
    return textures, first_level


@kernel
def _fill_levels(pixels: Array, channels: int, level: int, textures: Textures) -> None:
    texels = textures.texels
    start, width, height, faces = _level(textures, level)
    step = 1 if channels >= 3 else 0
    for index in range(width * height * faces):
        red = index * channels
        texels[start + index] = pixels[red] | pixels[red + step] << 8 | pixels[red + 2 * step] << 16
    while width * height > 1:
        source, source_width, source_height = start, width, height
        level += 1
        start, width, height, faces = _level(textures, level)
        right, down = min(source_width - 1, 1), min(source_height - 1, 1) * source_width
        for line in range(height * faces):
            source_line = source + (2 * line + 1) * source_height // (2 * height) * source_width
            source_line -= down
            for x in range(width):
                corner = source_line + (2 * x + 1) * source_width // (2 * width) - right
                red_blue, green = 0x020002, 0x0200
                for index in (corner, corner + right, corner + down, corner + down + right):
                    red_blue += texels[index] & 0xFF00FF
                    green += texels[index] & 0xFF00
                texels[start + line * width + x] = (red_blue >> 2 & 0xFF00FF) | (green >> 2 & 0xFF00)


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
def _neighbours(u: Floats, size: int, repeats: bool) -> tuple[Ints, Ints, Floats]:
    """Return the texels on either side of a coordinate, and the second one's weight. Any input gives valid texels."""
    position = fma(clamp(u - floor(u) if repeats else u, 0.0, 1.0), size, -0.5)
    before = to_ints(floor(position))
    after = before + 1
    first, last = (size - 1, 0) if repeats else (0, size - 1)
    return where(before < 0, first, before), where(after >= size, last, after), position - floor(position)


@inline
def _texel(textures: Textures, index: Ints) -> Vec:
    packed = gather(textures.texels, index)
    return vec(to_floats(packed & 255), to_floats(packed >> 8 & 255), to_floats(packed >> 16))


@inline
def sample(
    textures: Textures, level: int, repeats: bool, place: tuple[Floats, Floats, Ints], footprint: Floats, wanted: Mask
) -> Vec:
    """Return the trilinearly filtered colour, in 0..1, in the wanted lanes.

    `level` is the texture's first, `place` is u, v and the face, and `footprint` is a ray's width in units of u.
    """
    u, v, face = place
    _, width, height, _ = _level(textures, level)
    size = max(width, height)
    span = maximum(footprint * size, 1.0)  # in texels of the current level
    colour, remaining = constant(0.0, 0.0, 0.0), where(wanted, spread(1.0), 0.0)
    while bits(remaining > 0.0):
        start, width, height, faces = _level(textures, level)
        weight = minimum(maximum(2.0 - span, 0.0), remaining) if width * height > 1 else remaining
        if bits(weight > 0.0):
            left, right, across = _neighbours(u, width, repeats)
            top, bottom, down = _neighbours(v, height, repeats)
            first_line = minimum(face, faces - 1) * height
            for line, share in ((top, 1.0 - down), (bottom, down)):
                index = (first_line + line) * width + start
                a, b = _texel(textures, index + left), _texel(textures, index + right)
                colour = fma(fma(b - a, across, a), share * weight, colour)
        level, span, remaining = level + 1, span * 0.5, remaining - weight
    return colour * (1.0 / 255.0)
