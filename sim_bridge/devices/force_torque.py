"""The load between a link and its parent."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sim_bridge.common.frames import Array
from sim_bridge.common.validation import NonNegativePerAxis
from sim_bridge.description.devices import DeviceTag
from sim_bridge.plugin.device import RobotContext, add_wrench_sensors
from sim_bridge.plugin.scene import Scene
from sim_bridge.plugin.sensor import Sample, Sensor, SensorSettings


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

    Settings = ForceTorqueSettings

    def __init__(self, context: RobotContext, tag: DeviceTag, label: str) -> None:
        super().__init__(context, tag, label)
        self._set_rate()
        self._mount(self._declared_pose())
        self._add_topic("main", self.settings.topic or "wrench", "geometry_msgs/WrenchStamped", self.rate_hz)
        add_wrench_sensors(context.spec, label)
        self.sign = -1.0 if self.settings.measure_direction == "child_to_parent" else 1.0
        self._deviations = np.array([*self.settings.force_noise, *self.settings.torque_noise])

    @property
    def raw_wrench(self) -> Array:
        """Where the loop puts each sample, before `sign` and noise."""
        return self._values

    def measure(self, sample: Sample, *, ideal: bool) -> WrenchReading:
        wrench = self.sign * sample.values
        if not ideal and self._deviations.any():
            wrench += self._deviations * self._noise(sample, (6,))
        return WrenchReading(sample.time_ns / 1e9, wrench[:3], wrench[3:])

    def _attach(self, scene: Scene) -> None:
        self._capture([scene.data.sensor(self._scoped(part)).data for part in ("/force", "/torque")])
