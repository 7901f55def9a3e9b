"""A force along a link's +Z."""

import math

from pydantic import model_validator

from sim_bridge.plugin import (
    MAX_COMMAND,
    Device,
    Mount,
    NonNegative,
    Number,
    Record,
    SettingError,
    Settings,
    SimBridgeError,
    StepKernel,
    TopicName,
    add_force,
    add_wrench,
    doubles,
    plus,
    scaled,
    vector,
    warn_throttled,
)


class ThrusterSettings(Settings):
    """Listens for a `std_msgs/Float64` on `force`: newtons along the link's +Z, at its origin. The last value holds."""

    topic: TopicName | None = None
    """A further topic to listen on."""
    min_force: Number | None = None
    """Bounds the command, in newtons. 0 suits a propeller that cannot reverse."""
    max_force: Number | None = None
    """As `min_force`."""
    lag: NonNegative = 0.0
    """The time constant with which the thrust follows the command, in seconds."""
    reaction_torque: Number = 0.0
    """The torque about +Z for each newton of thrust, in metres. It is negative if the propeller turns anticlockwise."""

    @model_validator(mode="after")
    def _check_limits(self) -> "ThrusterSettings":
        if self.min_force is not None and self.max_force is not None and self.min_force > self.max_force:
            raise SettingError(
                "max_force", f"max_force is {self.max_force:g}: it should be at least {self.min_force:g}"
            )
        return self


def _push(physics: Record, thruster: Record) -> None:
    wanted = min(max(thruster.force, thruster.least), thruster.most)
    thruster.thrust = wanted + (thruster.thrust - wanted) * thruster.retention
    rotation = doubles(physics.xmat + 72 * thruster.body)
    force = plus((0.0, 0.0, 0.0), (rotation[2], rotation[5], rotation[8]), thruster.thrust)
    add_force(physics, thruster.body, force, vector(physics.xpos, thruster.body))
    add_wrench(physics, thruster.body, (0.0, 0.0, 0.0), scaled(force, thruster.reaction_torque))


_KERNEL = StepKernel(
    state=[("force", "f8"), ("thrust", "f8")],
    constants=[("body", "i8"), *((name, "f8") for name in ("least", "most", "retention", "reaction_torque"))],
    force=_push,
)


class ThrustSource(Device):
    """The state of its first kernel has `force`, as commanded, and `thrust`, as applied in the last step."""

    record: Record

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
        return float(self.record["thrust"])


class Thruster(ThrustSource):
    """It pushes alike in water, in air and in a vacuum."""

    kind = "thruster"
    Settings = ThrusterSettings

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings = self.settings
        self.record = record = self.add_kernel(_KERNEL)
        record["least"] = -math.inf if settings.min_force is None else settings.min_force
        record["most"] = math.inf if settings.max_force is None else settings.max_force
        record["retention"] = math.exp(-self.robot.step_ns / 1e9 / settings.lag) if settings.lag else 0.0
        record["reaction_torque"] = settings.reaction_torque
        self.listen("force", "std_msgs/Float64", lambda message: self.set_force(message.data), also=settings.topic)
