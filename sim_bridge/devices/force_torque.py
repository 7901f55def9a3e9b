"""The load between a link and its parent."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from sim_bridge.plugin import (
    Array,
    DeviceTag,
    GazeboSensor,
    Measurement,
    Mount,
    NonNegativePerAxis,
    Sample,
    Sensor,
    SensorSettings,
    Template,
    add_wrench_sensors,
)


class ForceTorqueSettings(SensorSettings):
    """Publishes `geometry_msgs/WrenchStamped` on `wrench`, every step: the load between the link and its parent."""

    measure_direction: Literal["child_to_parent", "parent_to_child"] = "child_to_parent"
    """Who applies the load to whom. By default a tool's weight points down, as on a real wrist."""
    force_noise: NonNegativePerAxis = (0, 0, 0)
    """Standard deviation, in N."""
    torque_noise: NonNegativePerAxis = (0, 0, 0)
    """Standard deviation, in N·m."""


@dataclass(frozen=True, eq=False)
class WrenchReading:
    """N and N·m in the sensor's frame and about its origin, over the step that ended at `stamp`."""

    stamp: float
    force: Array
    torque: Array


class ForceTorque(Sensor):
    """Feels the link and all beyond it: weight, inertia, contacts, thrust and held loads."""

    kind = "force_torque"
    Settings = ForceTorqueSettings
    gazebo_sensors = ("force_torque",)
    state_interfaces = tuple(f"{quantity}.{axis}" for quantity in ("force", "torque") for axis in "xyz")
    senses_a_joint = True

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        values: dict[str, Any] = {"measure_direction": sensor.value("force_torque/measure_direction")}
        for quantity in ("force", "torque"):
            paths = (f"force_torque/{quantity}/{axis}/noise/stddev" for axis in "xyz")
            values[f"{quantity}_noise"] = [sensor.value(path, default="0") for path in paths]
        frame = sensor.element.text_of("force_torque/frame", default="child")
        if frame == "parent":
            sensor.not_simulated(" reads in the child's frame; its parent frame")
        if frame != "sensor":
            sensor.pose = (0, 0, 0, 0, 0, 0)
        yield sensor.tag("force_torque", topic=sensor.topic("wrench", "force_torque"), **values)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        self.place(self.declared_pose)
        template = Template(6, lambda numbers: {"wrench": (numbers[:3], numbers[3:])}, _numbers)
        self.publish(self.settings.topic or "wrench", "geometry_msgs/WrenchStamped", template)
        add_wrench_sensors(self.robot.spec, self.label)
        self._sign = -1.0 if self.settings.measure_direction == "child_to_parent" else 1.0
        self._deviations = np.array([*self.settings.force_noise, *self.settings.torque_noise])

    def sources(self) -> list[Array]:
        return [self.scene.data.sensor(self.scoped(part)).data for part in ("/force", "/torque")]

    def interface_values(self) -> tuple[Array, float]:
        return super().interface_values()[0], self._sign

    def measure(self, sample: Sample, *, ideal: bool) -> WrenchReading:
        wrench = self._sign * sample.values
        if not ideal and self._deviations.any():
            wrench += self._deviations * self.noise(sample.number, (6,))
        return WrenchReading(sample.time_ns / 1e9, wrench[:3], wrench[3:])


def _numbers(measurement: Measurement) -> Array:
    reading = measurement.reading()
    return np.concatenate([reading.force, reading.torque])
