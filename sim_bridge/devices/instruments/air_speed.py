"""A pitot tube."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sim_bridge.devices.instruments.atmosphere import air_at
from sim_bridge.devices.instruments.errors import Errors, OneChannel, as_settings, read_noises
from sim_bridge.devices.instruments.probe import Motion, Probe
from sim_bridge.plugin import DeviceTag, Fields, GazeboSensor, Mount, Sample


class AirSpeedSettings(OneChannel):
    """Publishes the dynamic pressure along +X as a `sensor_msgs/FluidPressure` on `air_speed`, at 50 Hz.

    The true air speed is a `std_msgs/Float64` on `air_speed/speed`. Errors are in pascals.
    """


@dataclass(frozen=True, eq=False)
class AirSpeedReading:
    """From a pitot tube that points along the sensor's +X."""

    stamp: float
    """Simulated seconds."""
    pressure: float
    """½ ρ v² in pascals, and negative for a flow from behind."""
    speed: float
    """The m/s along the sensor's +X which that pressure means."""
    temperature: float
    """Of the air, in kelvins."""


class AirSpeed(Probe):
    """The air is the standard atmosphere's, and is not compressed."""

    kind = "air_speed"
    Settings = AirSpeedSettings
    gazebo_sensors = ("air_speed",)

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        (noise,) = read_noises(sensor, "air_speed/pressure")
        yield sensor.tag(cls.kind, topic=sensor.topic("~/out", "air_speed"), **as_settings(noise))

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=50)
        self._errors = Errors(self)
        name = self.publish_with_truth(self.settings.topic or "air_speed", "sensor_msgs/FluidPressure", self._fields)
        self.publish_with_truth(f"{name}/speed", "std_msgs/Float64", lambda reading: {"data": reading.speed})

    def measure(self, sample: Sample, *, ideal: bool) -> AirSpeedReading:
        motion = Motion.of(sample)
        air = air_at(self.robot.surroundings.elevation_m + motion.position[2])
        ahead = motion.R_WS[:, 0] @ (motion.velocity - motion.wind)
        pascals = self._errors.added_to(air.density / 2 * ahead * abs(ahead), sample.number, ideal=ideal).item()
        speed = math.copysign(math.sqrt(2 * abs(pascals) / air.density), pascals) if air.density else 0.0
        return AirSpeedReading(sample.time_ns / 1e9, pascals, speed, air.kelvins)

    def _fields(self, reading: AirSpeedReading) -> Fields:
        return {"fluid_pressure": reading.pressure, "variance": self._errors.variances[0]}
