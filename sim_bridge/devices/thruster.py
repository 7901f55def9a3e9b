"""A force along a link's +Z."""

from sim_bridge.plugin import (
    MAX_COMMAND,
    Device,
    Mount,
    Record,
    Settings,
    SimBridgeError,
    StepKernel,
    TopicName,
    add_force,
    doubles,
    plus,
    vector,
    warn_throttled,
)


class ThrusterSettings(Settings):
    """Listens for a `std_msgs/Float64` on `force`: newtons along the link's +Z, at its origin. The last value holds."""

    topic: TopicName | None = None
    """A further topic to listen on."""


def _push(physics: Record, thruster: Record) -> None:
    rotation = doubles(physics.xmat + 72 * thruster.body)
    force = plus((0.0, 0.0, 0.0), (rotation[2], rotation[5], rotation[8]), thruster.force)
    add_force(physics, thruster.body, force, vector(physics.xpos, thruster.body))


_KERNEL = StepKernel(state=[("force", "f8")], constants=[("body", "i8")], force=_push)


class Thruster(Device):
    """Water's buoyancy and drag are not modelled."""

    kind = "thruster"
    Settings = ThrusterSettings

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        self.record = self.add_kernel(_KERNEL)
        self.listen("force", "std_msgs/Float64", lambda message: self.set_force(message.data), also=self.settings.topic)

    def set_force(self, newtons: float) -> None:
        try:
            newtons = float(newtons)
        except (TypeError, ValueError):
            raise SimBridgeError(f"The force of {self} is {newtons!r}: it should be a number of newtons.") from None
        if abs(newtons) <= MAX_COMMAND:
            self.record["force"] = newtons
        else:
            warn_throttled(self.scoped(), f"{self.robot.name}: {self} ignores a force of {newtons}.")

    def exerted_effort(self) -> float:
        return float(self.record["force"])
