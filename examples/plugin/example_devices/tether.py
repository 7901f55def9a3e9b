"""A force in a compiled kernel: an elastic rope from a link's origin to a point of the world."""

import math

from sim_bridge.plugin import (
    Device,
    Mount,
    NonNegative,
    Positive,
    Record,
    Settings,
    StepKernel,
    Vector,
    add_force,
    dot,
    plus,
    vector,
    velocity_at,
)


class TetherSettings(Settings):
    """Publishes its tension in newtons, as `std_msgs/Float64` on `tension`."""

    anchor: Vector = (0, 0, 0)
    """The rope's other end in the world, in metres."""
    length: Positive = 1
    """Up to which the rope is slack, in metres."""
    stiffness: Positive = 100
    """In N/m."""
    damping: NonNegative = 0
    """In N·s/m."""


def pull(physics: Record, rope: Record) -> None:
    end = vector(physics.xpos, rope.body)
    span = plus((rope.anchor[0], rope.anchor[1], rope.anchor[2]), end, -1.0)
    distance = math.sqrt(dot(span, span))
    rope.tension = 0.0
    if distance > rope.length:
        closing = dot(velocity_at(physics, rope.body, end), span) / distance
        rope.tension = max(rope.stiffness * (distance - rope.length) - rope.damping * closing, 0.0)
        add_force(physics, rope.body, plus((0.0, 0.0, 0.0), span, rope.tension / distance), end)


KERNEL = StepKernel(
    state=[("tension", "f8")],
    constants=[("body", "i8"), ("anchor", "f8", 3), ("length", "f8"), ("stiffness", "f8"), ("damping", "f8")],
    force=pull,
)


class Tether(Device):
    kind = "tether"
    Settings = TetherSettings

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        self._rope = self.add_kernel(KERNEL)
        for name, value in self.settings:
            self._rope[name] = value
        self.publish_state("tension", "std_msgs/Float64", lambda: {"data": self.tension}, rate_hz=50)

    @property
    def tension(self) -> float:
        return float(self._rope["tension"])
