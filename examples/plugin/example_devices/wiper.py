"""An actuator in a compiled kernel: sweeps a joint to and fro, as fast as a topic says."""

import math
from collections.abc import Mapping, Sequence

from sim_bridge.plugin import (
    TABLE,
    Device,
    Mount,
    Positive,
    Record,
    Settings,
    SimBridgeError,
    StepKernel,
    command_joint,
)


class WiperSettings(Settings):
    """Listens for sweeps per second, as `std_msgs/Float64` on `frequency`."""

    joint: str
    amplitude: Positive = 0.5
    """In radians."""


def sweep(physics: Record, wiper: Record) -> None:
    rate = math.tau * wiper.frequency
    wiper.phase += rate * physics.step_ns / 1e9
    position, velocity = wiper.amplitude * math.sin(wiper.phase), wiper.amplitude * rate * math.cos(wiper.phase)
    command_joint(wiper.joints, 0, position, velocity, math.nan)


KERNEL = StepKernel(
    state=[("frequency", "f8"), ("phase", "f8")], constants=[("joints", TABLE), ("amplitude", "f8")], control=sweep
)


class Wiper(Device):
    kind = "wiper"
    Settings = WiperSettings

    @classmethod
    def commanded_joints(cls, settings: WiperSettings) -> Mapping[str, Sequence[str]]:
        return {settings.joint: ["position", "velocity"]}

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        self._wiper = self.add_kernel(KERNEL, joints={"joints": [self.settings.joint]})
        self._wiper["amplitude"] = self.settings.amplitude
        self.listen("frequency", "std_msgs/Float64", lambda message: self.set_frequency(message.data))

    def set_frequency(self, hertz: float) -> None:
        if not 0 <= hertz <= 10:
            raise SimBridgeError(f"The frequency of {self} is {hertz}: it should be from 0 to 10.")
        self._wiper["frequency"] = hertz
