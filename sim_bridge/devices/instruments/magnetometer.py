"""A compass."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sim_bridge.devices.instruments.errors import Errors, as_settings, read_noises
from sim_bridge.devices.instruments.probe import Motion, Probe
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    Fields,
    GazeboSensor,
    Mount,
    NonNegativePerAxis,
    PerAxis,
    Sample,
    SensorSettings,
    Vector,
)

_NONE = (0.0, 0.0, 0.0)


class MagnetometerSettings(SensorSettings):
    """Publishes `sensor_msgs/MagneticField` on `magnetometer` at 50 Hz. An error is one number in tesla, or three."""

    magnetic_field: Vector | None = None
    """In the world's frame, in tesla. By default an SDF world's own, else SDFormat's default."""
    noise: NonNegativePerAxis = _NONE
    """Standard deviation of each sample's white noise."""
    bias: PerAxis = _NONE
    """A constant error, as from hard iron."""
    bias_spread: NonNegativePerAxis = _NONE
    """Standard deviation of a further constant error that the seed decides."""
    resolution: NonNegativePerAxis = _NONE
    """The step to which values are rounded. 0 for none."""


@dataclass(frozen=True, eq=False)
class MagnetometerReading:
    """The magnetic field, which is the same all over a world."""

    stamp: float
    """Simulated seconds."""
    mag: Array
    """Tesla, in the sensor's frame."""


class Magnetometer(Probe):
    """The field is the same everywhere."""

    kind = "magnetometer"
    Settings = MagnetometerSettings
    gazebo_sensors = ("magnetometer",)

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        noises = read_noises(sensor, *(f"magnetometer/{axis}" for axis in "xyz"))
        yield sensor.tag(cls.kind, topic=sensor.topic("~/out", "magnetometer"), **as_settings(noises))

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=50)
        around = self.robot.surroundings
        self._field_W = np.array(self.settings.magnetic_field or around.magnetic_field)
        self._errors = Errors(self)
        self.publish_with_truth(self.settings.topic or "magnetometer", "sensor_msgs/MagneticField", self._fields)
        if around.geodetic and self.tag.name is not None:
            text = "reads the world's <magnetic_field> in tesla. Harmonic looks the field up by latitude, in gauss."
            self.note("warning", f"{self} {text}")

    def measure(self, sample: Sample, *, ideal: bool) -> MagnetometerReading:
        field_S = self._field_W @ Motion.of(sample).R_WS
        return MagnetometerReading(sample.time_ns / 1e9, self._errors.added_to(field_S, sample.number, ideal=ideal))

    def _fields(self, reading: MagnetometerReading) -> Fields:
        return {"magnetic_field": reading.mag, "magnetic_field_covariance": np.diag(self._errors.variances)}
