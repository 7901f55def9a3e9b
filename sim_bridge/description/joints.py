"""Joints."""

import math
from dataclasses import dataclass, field

from sim_bridge.common.files import Place
from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.settings import JointSettings
from sim_bridge.common.validation import Number, Settings


class Mimic(Settings):
    joint: str
    multiplier: Number = 1
    offset: Number = 0


@dataclass(frozen=True)
class Joint:
    """`origin` is the child link's frame in the parent's at position 0, and `axis` is in the child's.

    Limits that the file does not give are infinite. `kp` and `kv` are the file's own gains, in SI units.
    `type` is fixed, revolute, continuous, prismatic, screw, universal, ball, planar or floating.
    """

    name: str
    place: Place
    type: str
    parent: str
    child: str
    origin: Pose
    axis: Array
    lower: float = -math.inf
    upper: float = math.inf
    effort: float = math.inf
    velocity: float = math.inf
    damping: float = 0.0
    friction: float = 0.0
    spring: tuple[float, float] = (0.0, 0.0)
    """Stiffness, and the position at which it is relaxed."""
    mimic: Mimic | None = None
    kp: float | None = None
    kv: float | None = None
    frame: Pose = field(default_factory=Pose)
    """X_CJ: the joint's own frame in the child's. The axes pass through its origin."""
    second_axis: Array | None = None
    """A universal joint's, in the child's frame."""
    second_limits: tuple[float, float] = (-math.inf, math.inf)
    """About the second axis. `lower` and `upper` are about the first."""
    pitch: float = 0.0
    """Metres that a screw advances along its axis for each radian."""
    initial: float | None = None
    """The position at the start, unless a setting or an interface gives one."""

    @property
    def is_scalar(self) -> bool:
        """Whether one number gives its position. A screw's is its angle."""
        return self.type in ("revolute", "continuous", "prismatic", "screw")

    @property
    def turns_freely(self) -> bool:
        """Whether it is a hinge with no limit, or with limits at least two turns apart."""
        return self.type in ("continuous", "revolute") and self.upper - self.lower >= 4 * math.pi

    def check_initial(self, override: JointSettings, place: Place) -> None:
        """Raises SimBridgeError unless it can start where the override says."""
        if override.initial is None:
            return
        if self.mimic:
            raise place.error(f"joint '{self.name}' mimics '{self.mimic.joint}'. Give that one the initial position.")
        if not self.lower <= override.initial <= self.upper:
            raise place.error(
                f"initial is {override.initial:g} for joint '{self.name}': it should be within its limits, "
                f"{self.lower:g} to {self.upper:g}."
            )

    def resistance(self, override: JointSettings) -> tuple[float, float]:
        """The damping and the friction in force: the override's, or else the file's."""
        damping = self.damping if override.damping is None else override.damping
        return damping, self.friction if override.friction is None else override.friction
