"""A satellite receiver."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sim_bridge.devices.instruments import geodesy
from sim_bridge.devices.instruments.errors import Errors, as_settings, read_noises
from sim_bridge.devices.instruments.probe import Motion, Probe
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    Fields,
    GazeboSensor,
    Geodetic,
    Mount,
    NonNegativePerAxis,
    PerAxis,
    Sample,
    SensorSettings,
    TopicName,
)

_NONE = (0.0, 0.0, 0.0)
_METRES_IN_A_DEGREE = 111_320.0
_SURELY_DEGREES = 1e-3
_FIX, _GPS, _UNKNOWN, _DIAGONAL = 0, 1, 0, 2


class GpsSettings(SensorSettings):
    """Publishes `sensor_msgs/NavSatFix` on `fix` at 10 Hz, and `geometry_msgs/TwistStamped` on `fix/velocity`.

    A tag takes one number, or one each for east, north and up.
    """

    position_noise: NonNegativePerAxis = _NONE
    """Standard deviation of each sample's white noise, in metres."""
    position_bias: PerAxis = _NONE
    """A constant error, in metres."""
    position_bias_spread: NonNegativePerAxis = _NONE
    """Standard deviation of a further constant error that the seed decides, in metres."""
    position_resolution: NonNegativePerAxis = _NONE
    """The step to which the distances from the world's origin are rounded, in metres. 0 for none."""
    velocity_noise: NonNegativePerAxis = _NONE
    """As for `position`, in m/s."""
    velocity_bias: PerAxis = _NONE
    """As for `position`, in m/s."""
    velocity_bias_spread: NonNegativePerAxis = _NONE
    """As for `position`, in m/s."""
    velocity_resolution: NonNegativePerAxis = _NONE
    """As for `position`, in m/s."""
    vector_topic: TopicName | None = None
    """With this, the velocity is a `geometry_msgs/Vector3Stamped` there, as from Gazebo Classic."""


@dataclass(frozen=True, eq=False)
class GpsReading:
    """On the WGS 84 ellipsoid."""

    stamp: float
    """Simulated seconds."""
    latitude: float
    """Degrees north."""
    longitude: float
    """Degrees east, from -180 to 180."""
    altitude: float
    """Metres above the ellipsoid."""
    velocity: Array
    """East, north and up where the receiver is, in m/s."""


class Gps(Probe):
    """It has a fix everywhere, under water and indoors too."""

    kind = "gps"
    Settings = GpsSettings
    gazebo_sensors = ("navsat", "gps")

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        holder = (sensor.element.first("navsat", "gps") or sensor.element).tag
        paths = (
            f"{holder}/{what}_sensing/{way}" for what in ("position", "velocity") for way in ("horizontal", "vertical")
        )
        level, height, speed, climb = read_noises(sensor, *paths)
        scale = 1.0
        if not sensor.plugin and 0 < max(level.stddev, level.bias_stddev) < _SURELY_DEGREES:
            scale = _METRES_IN_A_DEGREE
            text = f"the horizontal noise of '{sensor.name}' is so small that it is taken in degrees, as Harmonic does."
            sensor.notes.add("repair", sensor.element.place, text)
        values = as_settings([level, level, height], "position_", (scale, scale, 1.0))
        values |= as_settings([speed, speed, climb], "velocity_")
        vector_topic = sensor.remap("~/vel") if sensor.plugin else None
        yield sensor.tag(cls.kind, topic=sensor.topic("~/out", "navsat"), vector_topic=vector_topic, **values)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=10)
        origin = self.robot.surroundings.geodetic
        if origin is None:
            self.note("warning", f"{self} is in a world with no spherical_coordinates, so the origin is at 0° N, 0° E.")
        origin = origin or Geodetic(0, 0, 0, 0)
        self._X_EW = geodesy.world_on_earth(origin)
        self._R_EO = geodesy.local_axes(math.radians(origin.latitude_deg), math.radians(origin.longitude_deg))
        self._errors = Errors(self, "position_", "velocity_")
        name = self.publish_with_truth(self.settings.topic or "fix", "sensor_msgs/NavSatFix", self._fix_fields)
        if topic := self.settings.vector_topic:
            self.publish_with_truth(topic, "geometry_msgs/Vector3Stamped", lambda fix: {"vector": fix.velocity})
        else:
            kind = "geometry_msgs/TwistStamped"
            self.publish_with_truth(f"{name}/velocity", kind, lambda fix: {"twist": {"linear": fix.velocity}})

    def measure(self, sample: Sample, *, ideal: bool) -> GpsReading:
        """Errors of position are along east, north and up at the world's origin O."""
        motion, R_EW = Motion.of(sample), self._X_EW.rotation
        R_EL = geodesy.local_axes(*geodesy.geodetic(self._X_EW.apply(motion.position))[:2])
        truth = [*self._R_EO.T @ R_EW @ motion.position, *R_EL.T @ R_EW @ motion.velocity]
        position_O, velocity_L = np.split(self._errors.added_to(truth, sample.number, ideal=ideal), 2)
        latitude, longitude, altitude = geodesy.geodetic(self._X_EW.position + self._R_EO @ position_O)
        return GpsReading(sample.time_ns / 1e9, math.degrees(latitude), math.degrees(longitude), altitude, velocity_L)

    def _fix_fields(self, fix: GpsReading) -> Fields:
        variances = self._errors.variances[:3]
        return {
            "status": {"status": _FIX, "service": _GPS},
            **{name: getattr(fix, name) for name in ("latitude", "longitude", "altitude")},
            "position_covariance": np.diag(variances),
            "position_covariance_type": _DIAGONAL if variances.any() else _UNKNOWN,
        }
