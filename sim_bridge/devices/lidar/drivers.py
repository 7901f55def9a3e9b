"""Clouds with the point fields of a maker's own ROS driver."""

from typing import Literal

import numpy as np

PointFields = Literal["standard", "ouster", "livox"]


def _record(size: int, **fields: tuple[str, int]) -> np.dtype:
    fields = {"x": ("f4", 0), "y": ("f4", 4), "z": ("f4", 8), **fields}
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size})


_OUSTER = _record(
    48,
    intensity=("f4", 16),
    t=("u4", 20),
    reflectivity=("u2", 24),
    ring=("u2", 26),
    ambient=("u2", 28),
    range=("u4", 32),
)
_LIVOX = _record(26, intensity=("f4", 12), tag=("u1", 16), line=("u1", 17), timestamp=("f8", 18))


def ouster_cloud(ranges: np.ndarray, intensities: np.ndarray, directions: np.ndarray, column_ns: float) -> np.ndarray:
    """A point for every ray, with the highest row first. The inputs have the lowest first."""
    ranges, intensities, directions = ranges[::-1], intensities[::-1], directions[:, ::-1]
    returns, cloud = np.isfinite(ranges), np.zeros(ranges.shape, _OUSTER)
    distances = np.where(returns, ranges, np.float32(np.nan))
    for axis, direction in zip("xyz", directions, strict=True):
        cloud[axis] = distances * direction
    cloud["intensity"], cloud["reflectivity"] = intensities, np.rint(intensities)
    cloud["range"] = np.rint(1000 * np.where(returns, ranges, 0))
    cloud["t"], cloud["ring"] = np.rint(column_ns * np.arange(ranges.shape[1])), np.arange(len(ranges))[:, np.newaxis]
    return cloud


def livox_cloud(points: np.ndarray, stamp_ns: float) -> np.ndarray:
    """One row, from the standard points."""
    cloud = np.zeros((1, len(points)), _LIVOX)
    for name in ("x", "y", "z", "intensity"):
        cloud[name] = points[name]
    offsets_s = points["time"].astype(float) if "time" in (points.dtype.names or ()) else 0.0
    cloud["line"], cloud["timestamp"] = points["ring"], np.rint(stamp_ns + 1e9 * offsets_s)
    return cloud
