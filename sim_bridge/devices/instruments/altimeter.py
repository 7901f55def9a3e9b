"""Height and rate of climb."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sim_bridge.devices.instruments.errors import Errors, OneChannel, as_settings, read_noises
from sim_bridge.devices.instruments.probe import Motion, Probe
from sim_bridge.plugin import DeviceTag, Fields, GazeboSensor, Mount, NonNegative, Number, Sample


class AltimeterSettings(OneChannel):
    """Publishes `ros_gz_interfaces/Altimeter` on `altimeter` at 50 Hz. The first four errors are in metres."""

    velocity_noise: NonNegative = 0.0
    """As `noise`, in m/s."""
    velocity_bias: Number = 0.0
    """As `bias`, in m/s."""
    velocity_bias_spread: NonNegative = 0.0
    """As `bias_spread`, in m/s."""
    velocity_resolution: NonNegative = 0.0
    """As `resolution`, in m/s."""
    reference: Literal["start", "world"] = "start"
    """Where the altitude is 0: where the sensor starts, as in Gazebo, or at the world's origin."""


@dataclass(frozen=True, eq=False)
class AltimeterReading:
    """Along the world's z."""

    stamp: float
    """Simulated seconds."""
    altitude: float
    """Metres above `reference`."""
    vertical_velocity: float
    """In m/s, positive upward."""
    reference: float
    """The z at which the altitude is 0."""


class Altimeter(Probe):
    """It does not look at the ground, as a range finder does."""

    kind = "altimeter"
    Settings = AltimeterSettings
    gazebo_sensors = ("altimeter",)

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        height, climb = read_noises(sensor, "altimeter/vertical_position", "altimeter/vertical_velocity")
        values = as_settings(height) | as_settings(climb, "velocity_")
        yield sensor.tag(cls.kind, topic=sensor.topic("~/out", "altimeter"), **values)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=50)
        self._errors = Errors(self, "", "velocity_")
        self.publish_with_truth(self.settings.topic or "altimeter", "ros_gz_interfaces/Altimeter", _fields)

    def measure(self, sample: Sample, *, ideal: bool) -> AltimeterReading:
        motion = Motion.of(sample)
        reference = motion.start_height if self.settings.reference == "start" else 0.0
        truth = motion.position[2] - reference, motion.velocity[2]
        altitude, climb = self._errors.added_to(truth, sample.number, ideal=ideal).tolist()
        return AltimeterReading(sample.time_ns / 1e9, altitude, climb, reference)


def _fields(reading: AltimeterReading) -> Fields:
    return {
        "vertical_position": reading.altitude,
        "vertical_velocity": reading.vertical_velocity,
        "vertical_reference": reading.reference,
    }
