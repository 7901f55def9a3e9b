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
    PerAxis,
    Pose,
    Sample,
    Sensor,
    SensorSettings,
    Template,
    add_wrench_sensors,
)

_HANDLED = "*/frame */measure_direction */noise/type */noise/mean */noise/stddev */noise/bias_mean"


class ForceTorqueSettings(SensorSettings):
    """Publishes `geometry_msgs/WrenchStamped` on `wrench`, every step: the load between the link and its parent."""

    measure_direction: Literal["child_to_parent", "parent_to_child"] = "child_to_parent"
    """Who applies the load to whom. By default a tool's weight points down, as on a real wrist."""
    force_noise: NonNegativePerAxis = (0, 0, 0)
    """Standard deviation, in N."""
    torque_noise: NonNegativePerAxis = (0, 0, 0)
    """Standard deviation, in N·m."""
    force_bias: PerAxis = (0, 0, 0)
    """A constant error, in N."""
    torque_bias: PerAxis = (0, 0, 0)
    """A constant error, in N·m."""


@dataclass(frozen=True, eq=False)
class WrenchReading:
    """In the sensor's frame and about its origin, over the step that ended at `stamp`."""

    stamp: float
    """Simulated seconds."""
    force: Array
    """Newtons. By default, what the link applies to its parent."""
    torque: Array
    """In N·m."""


class ForceTorque(Sensor):
    """Feels the link and all beyond it: weight, inertia, contacts, thrust and held loads."""

    kind = "force_torque"
    Settings = ForceTorqueSettings
    gazebo_sensors = ("force_torque",)
    state_interfaces = tuple(f"{quantity}.{axis}" for quantity in ("force", "torque") for axis in "xyz")
    senses_a_joint = True

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        sensor.account_for(_HANDLED, {"*/noise/*_*": "0", "*/noise/precision": "0"})
        values: dict[str, Any] = {"measure_direction": sensor.value("force_torque/measure_direction")}
        for quantity in ("force", "torque"):
            found = (sensor.element.first(f"force_torque/{quantity}/{axis}/noise") for axis in "xyz")
            axes = [sensor.noise(each, default_type="none") for each in found]
            values[f"{quantity}_noise"] = [axis.stddev for axis in axes]
            values[f"{quantity}_bias"] = [axis.mean + axis.bias_mean for axis in axes]
        frame = sensor.element.text_of("force_torque/frame", default="child")
        if frame == "parent":
            sensor.not_simulated(" reads in the child's frame; its parent frame")
        sensor.X_LS = Pose(sensor.X_LH.position, sensor.X_LS.rotation if frame == "sensor" else np.eye(3))
        yield sensor.tag("force_torque", topic=sensor.topic("wrench", "force_torque", "forcetorque"), **values)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        self.place(self.declared_pose)
        template = Template(6, lambda numbers: {"wrench": (numbers[:3], numbers[3:])}, _numbers)
        self.publish(self.settings.topic or "wrench", "geometry_msgs/WrenchStamped", template)
        add_wrench_sensors(self.robot.spec, self.label)
        self._sign = -1.0 if self.settings.measure_direction == "child_to_parent" else 1.0
        self._deviations = np.array([*self.settings.force_noise, *self.settings.torque_noise])
        self._biases = np.array([*self.settings.force_bias, *self.settings.torque_bias])

    def sources(self) -> list[Array]:
        return [self.scene.data.sensor(self.scoped(part)).data for part in ("/force", "/torque")]

    def interface_values(self) -> tuple[Array, float]:
        return super().interface_values()[0], self._sign

    def measure(self, sample: Sample, *, ideal: bool) -> WrenchReading:
        wrench = self._sign * sample.values
        if not ideal:
            wrench += self._biases
        if not ideal and self._deviations.any():
            wrench += self._deviations * self.noise(sample.number, (6,))
        return WrenchReading(sample.time_ns / 1e9, wrench[:3], wrench[3:])


def _numbers(measurement: Measurement) -> Array:
    reading = measurement.reading()
    return np.concatenate([reading.force, reading.torque])
