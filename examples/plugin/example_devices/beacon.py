"""A sensor in plain Python: the distance to a radio beacon."""

from dataclasses import dataclass

import numpy as np

from sim_bridge.plugin import Array, Mount, NonNegative, Sample, Sensor, SensorSettings, Vector


class BeaconSettings(SensorSettings):
    """Publishes `sensor_msgs/Range` on `range`, at 20 Hz."""

    anchor: Vector = (0, 0, 0)
    """Where the beacon stands in the world, in metres."""
    stddev: NonNegative = 0
    """Of the noise, in metres."""


@dataclass(frozen=True)
class BeaconReading:
    stamp: float
    range: float


class Beacon(Sensor):
    kind = "beacon"
    Settings = BeaconSettings

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=20)
        self.place(self.declared_pose)
        self.publish(self.settings.topic or "range", "sensor_msgs/Range", lambda reading: {"range": reading.range})

    def sources(self) -> list[Array]:
        return [self.scene.data.site(self.scoped()).xpos]

    def measure(self, sample: Sample, *, ideal: bool) -> BeaconReading:
        distance = np.linalg.norm(sample.values - self.settings.anchor)
        noise = 0 if ideal else self.settings.stddev * self.noise(sample.number, ())
        return BeaconReading(sample.time_ns / 1e9, float(distance + noise))
