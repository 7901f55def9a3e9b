"""Every base whose wheels' speeds are linear in its twist."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.devices.bases import motion
from sim_bridge.devices.bases.base import Base
from sim_bridge.devices.bases.motion import AVERAGED_STEPS, clamp, limit, observe, reckon
from sim_bridge.plugin import (
    TABLE,
    Array,
    Mount,
    Record,
    StepKernel,
    cap_effort,
    command_joint,
    dot,
    doubles,
    inline,
    is_lent,
    joint_state,
    plus,
    vector,
)


def gearing(speeds: ArrayLike, radii: ArrayLike, counted: list[int]) -> dict[str, Array]:
    """The kernel's tables, from each rim's speed for a unit of (linear, lateral, angular).

    The odometry is the twist that best explains the `counted` wheels.
    """
    turns = np.array(speeds, float) / np.reshape(radii, (-1, 1))
    shares = np.zeros_like(turns)
    shares[counted] = np.linalg.pinv(turns[counted]).T
    return {"turns": turns, "shares": shares, "radii": np.broadcast_to(np.array(radii, float), len(turns)).copy()}


@inline
def _measured(physics: Record, base: Record) -> tuple[float, float, float]:
    twist = 0.0, 0.0, 0.0
    for wheel in range(base.joints.count):
        twist = plus(twist, vector(base.shares.first, wheel), joint_state(physics, base.joints, wheel)[1])
    return twist


def _drive(physics: Record, base: Record) -> None:
    """Wheels that it does not command set the speeds from which its limits will start."""
    h, speeds = physics.step_ns / 1e9, doubles(base.speeds.first)
    if base.is_disabled:
        base.linear = base.lateral = base.angular = 0.0
    twist = limit(base, 0, base.linear, h), limit(base, 1, base.lateral, h), limit(base, 2, base.angular, h)
    has_wheels = False
    for wheel in range(base.joints.count):
        if not is_lent(base.joints, wheel):
            speeds[wheel] = joint_state(physics, base.joints, wheel)[1]
            continue
        has_wheels = True
        change = h * base.rim_acceleration / doubles(base.radii.first)[wheel]
        wanted = dot(vector(base.turns.first, wheel), twist)
        speeds[wheel] = clamp(wanted, speeds[wheel] - change, speeds[wheel] + change)
        command_joint(base.joints, wheel, math.nan, speeds[wheel], math.nan)
        cap_effort(base.joints, wheel, -base.torque, base.torque)
    if not has_wheels:
        measured = _measured(physics, base)
        for axis in range(3):
            base.limited[axis, 0] = base.limited[axis, 1] = measured[axis]


def _estimate(physics: Record, base: Record) -> None:
    if base.knows_truth:
        observe(physics, base)
        return
    twist = _measured(physics, base)
    reckon(base, twist[0], twist[1], twist[2], physics.step_ns / 1e9)
    base.steps += 1
    for axis, place in enumerate((12, 13, 17)):
        base.recent[axis, base.steps % base.averaged] = twist[axis]
        total = 0.0
        for step in range(base.averaged):
            total += base.recent[axis, step]
        base.odometry[place] = total / min(base.steps, base.averaged)


_KERNEL = StepKernel(
    state=[*motion.STATE, ("is_disabled", "?"), ("steps", "i8"), ("recent", "f8", (3, AVERAGED_STEPS))],
    constants=[
        *motion.CONSTANTS,
        *((name, TABLE) for name in ("joints", "turns", "shares", "radii")),
        ("speeds", TABLE),  # a buffer of each wheel's last command
        ("rim_acceleration", "f8"),
        ("torque", "f8"),
        ("knows_truth", "?"),
        ("averaged", "i8"),  # steps
    ],
    control=_drive,
    sense=_estimate,
)


class WheeledBase(Base):
    """At first with no limits, and with Harmonic's wheel odometry."""

    def __init__(
        self,
        mount: Mount,
        joints: Sequence[str],
        gearing: dict[str, Array],
        *,
        inputs: Sequence[str],
        knows_truth: bool = False,
    ) -> None:
        arrays = {"joints": joints, "tables": gearing, "buffers": {"speeds": np.zeros(len(joints))}}
        super().__init__(mount, _KERNEL, inputs=inputs, knows_truth=knows_truth, **arrays)
        self.record["rim_acceleration"] = self.record["torque"] = math.inf
        self.record["averaged"] = AVERAGED_STEPS
        self.record["knows_truth"] = knows_truth
