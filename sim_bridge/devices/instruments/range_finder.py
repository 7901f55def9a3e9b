"""A sonar or an infrared ranger: the distance to the nearest thing in a cone."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from sim_bridge.devices.instruments.errors import Errors, OneChannel
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    Fields,
    GazeboSensor,
    Mount,
    NonNegative,
    Overlay,
    Pose,
    Positive,
    Sample,
    ScanPattern,
    Sensor,
    SettingError,
    Settings,
    Sight,
    counted,
)

_SPACING_RAD = math.radians(2)
_MOST_RINGS = 24
_RADIATIONS = ("ultrasound", "infrared")
"""In the order of their numbers in the message."""
_Angle = Annotated[float, Field(ge=-2 * math.tau, le=2 * math.tau)]
_Sweep = Annotated[tuple[_Angle, _Angle, Annotated[int, Field(ge=1, le=2048)]], counted(3)]


class RangeSettings(OneChannel):
    """Publishes `sensor_msgs/Range` on `range` at 10 Hz. It looks along its +X. Errors are in metres."""

    min_range: NonNegative = 0.02
    """Anything nearer reads -inf."""
    max_range: Positive = 4.0
    """With nothing that near, it reads +inf."""
    field_of_view: Annotated[float, Field(ge=0, le=math.tau)] = 0.5
    """The cone's whole opening, in radians. 0 is one ray."""
    radiation: Literal["ultrasound", "infrared"] = "ultrasound"
    """For the message. Both see the same."""
    azimuths: _Sweep | None = None
    """A first angle, a last one and a count: a grid of rays in place of the cone."""
    elevations: _Sweep = (0.0, 0.0, 1)
    """That grid's rows."""

    @model_validator(mode="after")
    def _check_limits(self) -> "RangeSettings":
        if self.max_range <= self.min_range:
            raise SettingError("max_range", f"max_range is {self.max_range:g}: it should be above {self.min_range:g}")
        return self


class _Sonar(Settings):
    geometry: Literal["cone", "sphere"] = "cone"
    min: NonNegative = 0
    max: Positive = 1
    radius: NonNegative = 0.5


@dataclass(frozen=True, eq=False)
class RangeReading:
    """The nearest hit of a sonar's or an infrared sensor's rays."""

    stamp: float
    """Simulated seconds."""
    range: float
    """Metres. Too near is -inf, and no return +inf."""


class RangeFinder(Sensor):
    """Every surface echoes, at any angle."""

    kind = "range"
    Settings = RangeSettings
    gazebo_sensors = ("sonar",)
    is_heavy = True

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        """Gazebo Classic's looks along its -Z."""
        sensor.account_for(" ".join(f"sonar/{name}" for name in _Sonar.model_fields))
        sonar = sensor.element.pick(_Sonar, **{name: f"sonar/{name}" for name in _Sonar.model_fields})
        opening = math.tau if sonar.geometry == "sphere" else 2 * math.atan(sonar.radius / sonar.max)
        sensor.X_LS = sensor.X_LS @ Pose.from_rpy((0, 0, 0), (0, math.pi / 2, 0))
        limits = {"min_range": sonar.min, "max_range": sensor.value("sonar/max", default="1")}
        yield sensor.tag(cls.kind, topic=sensor.topic("~/out", "sonar"), field_of_view=opening, **limits)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=10)
        self.place(self.declared_pose)
        self._sight, self._errors = Sight(self), Errors(self)
        self.publish_with_truth(self.settings.topic or "range", "sensor_msgs/Range", self._fields)

    def sources(self) -> list[Array]:
        return self.scene.configuration

    def measure(self, sample: Sample, *, ideal: bool) -> RangeReading:
        near, far = self.settings.min_range, self.settings.max_range
        ranges, _ = sample.scene.renderer.scan(self._sight.view(sample), self._rays, near, far, intensity=False)
        nearest = float(ranges.min())
        if math.isfinite(nearest):
            nearest = min(max(self._errors.added_to(nearest, sample.number, ideal=ideal).item(), near), far)
        return RangeReading(sample.time_ns / 1e9, nearest)

    def overlay(self) -> Overlay | None:
        reading = self.read(ideal=False)
        return Overlay(np.array([[reading.range, 0, 0]])) if reading and math.isfinite(reading.range) else None

    def _fields(self, reading: RangeReading) -> Fields:
        limits = {name: getattr(self.settings, name) for name in ("field_of_view", "min_range", "max_range")}
        return {"radiation_type": _RADIATIONS.index(self.settings.radiation), "range": reading.range, **limits}

    @cached_property
    def _rays(self) -> ScanPattern:
        """In a cone, rings around the axis, out to its rim."""
        settings = self.settings
        if settings.azimuths:
            return ScanPattern.grid(np.linspace(*settings.elevations), np.linspace(*settings.azimuths))
        rings = min(math.ceil(settings.field_of_view / 2 / _SPACING_RAD), _MOST_RINGS)
        counts = np.maximum(6 * np.arange(rings + 1), 1)
        off_axis = np.repeat(np.linspace(0, settings.field_of_view / 2, rings + 1), counts)
        around = np.concatenate([np.arange(count) * math.tau / count for count in counts])
        x, y, z = np.cos(off_axis), np.sin(off_axis) * np.cos(around), np.sin(off_axis) * np.sin(around)
        return ScanPattern.free([np.arcsin(z)], [np.arctan2(y, x)])
