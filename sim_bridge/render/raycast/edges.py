"""Finds the pixels that an edge crosses, and gives each the mean of four more rays.

An *outline image* has two int32 planes with a border of one pixel: each pixel's mark, and its packed colour.
"""

import numpy as np

from sim_bridge.common.jit import inline

from .arrays import Array
from .lanes import LANES, Ints, Mask, maximum, to_floats
from .moves import bits, first_bit, item, load_tile, spread, store
from .sheets import PACKETS, RAY_ROWS, START, T, U, V

SAMPLES = 4
MOST_PIXELS = PACKETS * LANES // SAMPLES  # on one sheet
_ACROSS, _DOWN = (-0.375, 0.125, 0.375, -0.125), (-0.125, -0.375, 0.125, 0.375)  # a rotated grid, in pixels
_CONTRAST = 10  # of 255. Where neighbours differ by no more, no step shows


@inline
def _stands_out(a: Ints, b: Ints) -> Mask:
    most = spread(0.0)
    for shift in (0, 8, 16):
        most = maximum(abs(to_floats((a >> shift & 255) - (b >> shift & 255))), most)
    return most > _CONTRAST


@inline
def list_edges(outlines: Array, x: int, y: int, found: int, pixels: Array) -> int:
    """Append the x and y of a tile's pixels that differ from a neighbour in mark and colour. Return the count."""
    _, height, stride = outlines.shape
    marks = (y + 1) * stride + x + 1
    colours, edges = marks + height * stride, 0
    mark, colour = load_tile(outlines, marks, stride), load_tile(outlines, colours, stride)
    for step in (-stride, -1, 1, stride):
        differs = ~(mark == load_tile(outlines, marks + step, stride))
        if bits(differs):
            edges |= bits(differs & _stands_out(colour, load_tile(outlines, colours + step, stride)))
    while edges:
        lane = first_bit(edges)
        edges &= edges - 1
        pixels[found, 0], pixels[found, 1] = x + (lane & 3), y + (lane >> 2)
        found += 1
    return found


@inline
def aim_samples(pixels: Array, middle: tuple[float, float], steps: Array, near: float, far: float, rays: Array) -> int:
    """Put the pixels' samples on a sheet whose axis is at `middle`. Return the number of packets."""
    count = (len(pixels) * SAMPLES + LANES - 1) // LANES
    for packet in range(count):
        store(rays, packet * RAY_ROWS + START, spread(near))
        store(rays, packet * RAY_ROWS + T, spread(far))
    for index in range(count * LANES // SAMPLES):
        pixel = min(index, len(pixels) - 1)
        for sample in range(SAMPLES):
            packet, lane = index >> 2, (index & 3) * SAMPLES + sample
            rays[packet, U, lane] = (pixels[pixel, 0] + _ACROSS[sample] - middle[0]) * steps[0]
            rays[packet, V, lane] = (pixels[pixel, 1] + _DOWN[sample] - middle[1]) * steps[1]
    return count


@inline
def resolve(pixels: Array, colours: Array, rgb: Array) -> None:
    """Replace each pixel with the mean of its samples."""
    for index in range(len(pixels)):
        for channel in range(3):
            row, light = 3 * (index >> 2) + channel, np.float32(0.0)
            for sample in range(SAMPLES):
                light += item(colours, row, (index & 3) * SAMPLES + sample)
            rgb[pixels[index, 1], pixels[index, 0], channel] = light * (255.0 / SAMPLES) + 0.5
