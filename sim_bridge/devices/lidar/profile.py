"""Lidar models as data: the shipped profiles, users' own, and the ray directions that a profile gives."""

import math
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from sim_bridge.devices.lidar.drivers import PointFields
from sim_bridge.plugin import (
    Array,
    Mount,
    NonNegative,
    Positive,
    Rate,
    ScanPattern,
    SettingError,
    Settings,
    SimBridgeError,
    as_list,
    counted,
    read_yaml,
)

SHIPPED = {path.stem: path for path in sorted(Path(__file__).with_name("profiles").glob("*.yaml"))}

_Azimuth = Annotated[float, Field(ge=-720, le=720)]
_Elevation = Annotated[float, Field(ge=-90.01, le=90.01)]
_FULL_CIRCLE_DEG = 359.999
_MOST_ROWS = 2**16
_MOST_RAYS = 4_000_000
_TURNS_PER_SCAN = 17 + math.sqrt(2)
_NODS_PER_SCAN = math.sqrt(3)
"""No whole number of turns or nods ever matches a whole number of scans, so the pattern never repeats."""


class LidarProfile(Settings):
    """A lidar model. Azimuth 0 is the link's +X and rises toward +Y."""

    version: Literal[1] = 1
    """The version of this file's format."""
    rate_hz: Rate = 10.0
    """Scans per second."""
    range_m: Annotated[tuple[NonNegative, Positive], counted(2)]
    """The nearest and the farthest range."""
    columns: Annotated[int, Field(ge=1, le=_MOST_RAYS)]
    """Firings per scan, evenly spaced in time."""
    horizontal_deg: Annotated[tuple[_Azimuth, _Azimuth], counted(2)] = (-180.0, 180.0)
    """The first and the last column's azimuth. A full circle stops one column short of its end."""
    closes_circle: bool = False
    """Whether even a full circle has a column at its end, as Gazebo's do."""
    rows: Annotated[int, Field(ge=1, le=_MOST_ROWS)] = 1
    """Rays per firing."""
    vertical_deg: Annotated[tuple[_Elevation, _Elevation], counted(2)] = (0.0, 0.0)
    """The lowest and the highest row's elevation. The others are evenly spaced."""
    elevations_deg: Annotated[tuple[_Elevation, ...], BeforeValidator(as_list), Field(max_length=_MOST_ROWS)] = ()
    """Each row's elevation, for uneven spacing. Replaces `rows` and `vertical_deg`."""
    pattern: Literal["grid", "non_repeating"] = "grid"
    """With `non_repeating`, each row sweeps its own band of elevations along a path that differs in every scan."""
    point_fields: PointFields = "standard"
    """Whose ROS driver a PointCloud2's fields follow."""

    @model_validator(mode="after")
    def _check(self) -> "LidarProfile":
        for key in ("range_m", "horizontal_deg", "vertical_deg"):
            low, high = getattr(self, key)
            if low > high or (key == "range_m" and low == high):
                raise SettingError(key, f"{key} is {low:g} to {high:g}: the first should be below the second")
        if self.horizontal_deg[1] - self.horizontal_deg[0] > 361:
            raise SettingError("horizontal_deg", "horizontal_deg should span at most 360 degrees")
        if self.elevations_deg and self.pattern != "grid":
            raise SettingError(
                "elevations_deg", "a non_repeating pattern takes rows and vertical_deg, not elevations_deg"
            )
        rays = (len(self.elevations_deg) or self.rows) * self.columns
        if rays > _MOST_RAYS:
            raise SettingError("columns", f"a scan would have {rays:,} rays, past the limit of {_MOST_RAYS:,}")
        return self

    @property
    def is_planar(self) -> bool:
        return self.pattern == "grid" and len(self.elevations()) == 1

    def azimuths(self) -> tuple[Array, float]:
        """The columns' angles in radians, and the step between them."""
        first, last = self.horizontal_deg
        stops_short = last - first >= _FULL_CIRCLE_DEG and not self.closes_circle
        gaps = self.columns if stops_short else max(self.columns - 1, 1)
        step = math.radians(last - first) / gaps
        return math.radians(first) + step * np.arange(self.columns), step

    def elevations(self) -> Array:
        """The rows' angles in radians, lowest first."""
        if self.elevations_deg:
            return np.radians(sorted(self.elevations_deg))
        return np.radians(np.linspace(*self.vertical_deg, self.rows) if self.rows > 1 else [np.mean(self.vertical_deg)])

    def wandering_pattern(self, scan: int) -> ScanPattern:
        """The rays of one scan of a non-repeating lidar."""
        time = scan + np.arange(self.columns) / self.columns
        row = np.arange(self.rows)[:, np.newaxis]
        around = time * _TURNS_PER_SCAN % 1
        up = (row + np.abs(2 * ((time * _NODS_PER_SCAN + row / self.rows) % 1) - 1)) / self.rows
        elevations, azimuths = np.interp(up, (0, 1), self.vertical_deg), np.interp(around, (0, 1), self.horizontal_deg)
        return ScanPattern.free(np.radians(elevations), np.radians(azimuths))


def find_profile(mount: Mount) -> LidarProfile:
    """The user's file, the shipped profile of that name, or with a warning the generic one."""
    config, dimensions = mount.settings.config, mount.settings.sensor_dimension_num
    place = mount.tag.raw.locate(("config",))
    fallback = "Example_Rotary_2D" if dimensions == 2 else "Example_Rotary"
    if config and config.lower().endswith((".yaml", ".yml")):
        try:
            path = mount.robot.description.packages.resolve(config)
        except SimBridgeError as error:
            raise place.error(f"the lidar profile is missing: {error}") from None
        return read_yaml(path).check(LidarProfile)
    wanted = (config or fallback).rpartition("/")[2].lower()
    name = next((name for name in SHIPPED if name.lower() == wanted), None)
    if name is None:
        text = f"the lidar config '{config}' is unknown, so {fallback} is used. Supported: {', '.join(SHIPPED)}."
        mount.robot.notes.add("warning", place, text)
    return read_yaml(SHIPPED[name or fallback]).check(LidarProfile)
