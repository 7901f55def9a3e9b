"""From the world's flat frame to the WGS 84 ellipsoid, which it touches at its origin."""

import math

import numpy as np

from sim_bridge.plugin import Array, Geodetic, Pose

_RADIUS_M = 6_378_137.0
_FLATTENING = 1 / 298.257223563
_ECCENTRICITY_SQUARED = _FLATTENING * (2 - _FLATTENING)
_ITERATIONS = 8
"""Each gains over two digits."""


def local_axes(latitude: float, longitude: float) -> Array:
    """East, north and up as columns, in the frame E that is fixed to the Earth's centre. Angles are in radians."""
    east = np.array([-math.sin(longitude), math.cos(longitude), 0.0])
    up = np.array(
        [math.cos(latitude) * math.cos(longitude), math.cos(latitude) * math.sin(longitude), math.sin(latitude)]
    )
    return np.column_stack([east, np.cross(up, east), up])


def world_on_earth(origin: Geodetic) -> Pose:
    """X_EW."""
    latitude = math.radians(origin.latitude_deg)
    axes = local_axes(latitude, math.radians(origin.longitude_deg))
    position = (_to_axis_m(latitude) + origin.elevation_m) * axes[:, 2]
    position[2] -= _ECCENTRICITY_SQUARED * _to_axis_m(latitude) * math.sin(latitude)
    return Pose(position, axes) @ Pose.from_rpy((0, 0, 0), (0, 0, math.radians(origin.heading_deg)))


def geodetic(point_E: Array) -> tuple[float, float, float]:
    """Latitude and longitude in radians, and the height above the ellipsoid."""
    x, y, z = point_E.tolist()
    from_axis, rise = math.hypot(x, y), z
    for _ in range(_ITERATIONS):
        latitude = math.atan2(rise, from_axis)
        rise = z + _ECCENTRICITY_SQUARED * _to_axis_m(latitude) * math.sin(latitude)
    return math.atan2(rise, from_axis), math.atan2(y, x), math.hypot(from_axis, rise) - _to_axis_m(latitude)


def _to_axis_m(latitude: float) -> float:
    """Along the normal, from the ellipsoid to the Earth's axis."""
    return _RADIUS_M / math.sqrt(1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2)
