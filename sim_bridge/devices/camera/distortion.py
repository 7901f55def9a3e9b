"""Lens distortion in the plumb_bob model. Colour is resampled from a wider pinhole image; depth has exact rays."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from sim_bridge.plugin import MAX_IMAGE_SIDE, Array, Lens, ScanPattern, kernel

_ITERATIONS = 200
_TOLERANCE_PIXELS = 1e-3


def pixel_rays(lens: Lens) -> tuple[Array, Array]:
    """(x, y) of each pixel, as (height, width) arrays: at a depth of 1 or, if orthographic, at any."""
    x, y = np.meshgrid((np.arange(lens.width) - lens.cx) / lens.fx, (np.arange(lens.height) - lens.cy) / lens.fy)
    return x, y


class Distortion:
    """Raises ValueError where the coefficients fold the image over, so that some pixel has no ray."""

    def __init__(self, lens: Lens, coefficients: tuple[float, ...]) -> None:
        self.rays = _undistorted(lens, coefficients)
        us, vs = self.rays[0] * lens.fx + lens.cx, self.rays[1] * lens.fy + lens.cy
        left, top = math.floor(us.min()), math.floor(vs.min())
        width, height = math.floor(us.max()) - left + 2, math.floor(vs.max()) - top + 2
        if max(width, height) > 2 * MAX_IMAGE_SIDE:
            raise ValueError
        self.lens = replace(lens, width=width, height=height, cx=lens.cx - left, cy=lens.cy - top)
        self._us, self._vs = us - left, vs - top

    @cached_property
    def pattern(self) -> ScanPattern:
        """The pixels' rays as a scan, in a frame with x forward, y left and z up."""
        x, y = self.rays
        return ScanPattern.free(np.arctan2(-y, np.hypot(x, 1)), np.arctan(-x))

    def apply(self, pinhole: np.ndarray) -> np.ndarray:
        """From a colour image taken with `lens`."""
        distorted = np.empty((*self._us.shape, 3), np.uint8)
        _resample(np.ascontiguousarray(pinhole), self._us, self._vs, distorted)
        return distorted


def _undistorted(lens: Lens, coefficients: tuple[float, ...]) -> tuple[Array, Array]:
    k1, k2, p1, p2, k3 = coefficients
    x, y = seen_x, seen_y = pixel_rays(lens)
    with np.errstate(all="ignore"):
        for _ in range(_ITERATIONS):
            r2 = x * x + y * y
            radial = 1 + r2 * (k1 + r2 * (k2 + r2 * k3))
            error_x = x * radial + 2 * p1 * x * y + p2 * (r2 + 2 * x * x) - seen_x
            error_y = y * radial + 2 * p2 * x * y + p1 * (r2 + 2 * y * y) - seen_y
            slope = 1 + r2 * (3 * k1 + r2 * (5 * k2 + r2 * 7 * k3))
            if not slope.min() > 0:
                break
            if max(np.abs(error_x).max() * lens.fx, np.abs(error_y).max() * lens.fy) < _TOLERANCE_PIXELS:
                return x, y
            scale = 1 / np.maximum(slope, radial)
            x, y = x - scale * error_x, y - scale * error_y
    raise ValueError


@kernel
def _resample(source: np.ndarray, us: np.ndarray, vs: np.ndarray, target: np.ndarray) -> None:
    """Bilinear colours at pixel coordinates that lie inside the source."""
    for row in range(target.shape[0]):
        for column in range(target.shape[1]):
            u, v = int(us[row, column]), int(vs[row, column])
            right, down = us[row, column] - u, vs[row, column] - v
            for channel in range(3):
                upper = (1 - right) * source[v, u, channel] + right * source[v, u + 1, channel]
                lower = (1 - right) * source[v + 1, u, channel] + right * source[v + 1, u + 1, channel]
                target[row, column, channel] = (1 - down) * upper + down * lower + 0.5
