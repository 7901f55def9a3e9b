"""A barometer, which under water is a depth gauge."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from sim_bridge.devices.instruments.atmosphere import air_at
from sim_bridge.devices.instruments.errors import Errors, OneChannel, as_settings, read_noises
from sim_bridge.devices.instruments.probe import Motion, Probe
from sim_bridge.plugin import DeviceTag, Fields, GazeboSensor, Mount, Number, Sample


class PressureSettings(OneChannel):
    """Publishes `sensor_msgs/FluidPressure` on `pressure` at 50 Hz. Errors are in pascals.

    Where there is water, the depth is a `std_msgs/Float64` on `pressure/depth`.
    """

    reference_altitude: Number | None = None
    """Of the world's origin above the sea, in metres. By default the world's elevation."""


@dataclass(frozen=True, eq=False)
class PressureReading:
    """Of the air or the water at rest. Motion adds none."""

    stamp: float
    """Simulated seconds."""
    pressure: float
    """Absolute, in pascals."""
    depth: float
    """The metres of water which that pressure means, at the surface's density. 0 above the water, or with none."""


class Pressure(Probe):
    """The static pressure, however fast it moves."""

    kind = "pressure"
    Settings = PressureSettings
    gazebo_sensors = ("air_pressure",)

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        reference = "air_pressure/reference_altitude"
        (noise,) = read_noises(sensor, "air_pressure/pressure", also=reference)
        topic = sensor.topic("~/out", "air_pressure")
        yield sensor.tag(cls.kind, topic=topic, reference_altitude=sensor.value(reference), **as_settings(noise))

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=50)
        around = self.robot.surroundings
        self._elevation_m = self.settings.reference_altitude or around.elevation_m
        self._layers = around.fluid.liquid_layers() if around.fluid else []
        self._errors = Errors(self)
        name = self.publish_with_truth(self.settings.topic or "pressure", "sensor_msgs/FluidPressure", self._fields)
        if self._layers:
            self.publish_with_truth(f"{name}/depth", "std_msgs/Float64", lambda reading: {"data": reading.depth})

    def measure(self, sample: Sample, *, ideal: bool) -> PressureReading:
        height, gravity = float(Motion.of(sample).position[2]), math.hypot(*sample.scene.model.opt.gravity)
        _, surface, density = self._layers[-1] if self._layers else (0.0, -math.inf, 0.0)
        column = sum(own * max(top - max(bottom, height), 0.0) for bottom, top, own in self._layers)
        truth = air_at(self._elevation_m + max(height, surface)).pascals + gravity * column
        pascals = self._errors.added_to(truth, sample.number, ideal=ideal).item()
        depth = (
            (pascals - air_at(self._elevation_m + surface).pascals) / (density * gravity) if density * gravity else 0
        )
        return PressureReading(sample.time_ns / 1e9, pascals, max(depth, 0.0))

    def _fields(self, reading: PressureReading) -> Fields:
        return {"fluid_pressure": reading.pressure, "variance": self._errors.variances[0]}
