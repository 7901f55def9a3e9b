"""A force along a link's +Z."""

import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_COMMAND
from sim_bridge.common.notes import warn_throttled
from sim_bridge.common.validation import Settings, TopicName
from sim_bridge.description.devices import DeviceTag
from sim_bridge.physics.thrust import THRUSTER
from sim_bridge.plugin.device import Device, RobotContext
from sim_bridge.plugin.scene import Scene


class ThrusterSettings(Settings):
    """Listens for a `std_msgs/Float64` on `force`: newtons along the link's +Z, at its origin. The last value holds."""

    topic: TopicName | None = None
    """A further topic to listen on."""


class Thruster(Device):
    """Water's buoyancy and drag are not modelled."""

    Settings = ThrusterSettings
    part_kind = "thrusters"

    def __init__(self, context: RobotContext, tag: DeviceTag, label: str) -> None:
        super().__init__(context, tag, label)
        self.record = np.zeros((), THRUSTER)
        self._listen("force", "std_msgs/Float64")

    def set_force(self, newtons: float) -> None:
        try:
            newtons = float(newtons)
        except (TypeError, ValueError):
            raise SimBridgeError(f"The force of {self} is {newtons!r}: it should be a number of newtons.") from None
        if abs(newtons) <= MAX_COMMAND:
            self.record["force"] = newtons
        else:
            warn_throttled(self._scoped(), f"{self.context.name}: {self} ignores a force of {newtons}.")

    def bind(self, scene: Scene) -> None:
        self.record["body"] = self.context.body_id(scene.model, self.tag.link)

    def reset(self, time_ns: int) -> None:
        self.record["force"] = 0.0

    def state(self) -> dict[str, np.ndarray]:
        return {"force": self.record["force"]}
