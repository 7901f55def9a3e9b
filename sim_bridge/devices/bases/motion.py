"""For the bases' kernels: limits on a command, and odometry from wheels or from the truth."""

import math

from sim_bridge.plugin import Record, doubles, inline, vector, velocity_at

AVERAGED_STEPS = 10
"""Over which Gazebo averages the twist of wheel odometry."""
STATE = (
    *((name, "f8") for name in ("linear", "lateral", "angular")),  # as commanded
    ("limited", "f8", (3, 2)),  # those three after the limits, in the last step and in the one before
    ("heading", "f8"),
    ("odometry", "f8", 18),
)
CONSTANTS = (
    ("limits", "f8", (3, 3, 2)),  # for each command, the least and the most velocity, acceleration and jerk
    ("body", "i8"),
    ("site", "i8"),  # the model's frame
)


@inline
def clamp(value: float, least: float, most: float) -> float:
    return max(min(value, most), least)


@inline
def limit(base: Record, axis: int, wanted: float, h: float) -> float:
    """One command for this step: its jerk is limited, then its acceleration, then its size.

    The acceleration eases off in time to arrive. Gazebo's does not, and with a jerk limit swings about the command.
    """
    last, limits = base.limited[axis, 0], base.limits[axis]
    gap, before = clamp(wanted, limits[0, 0], limits[0, 1]) - last, (last - base.limited[axis, 1]) / h
    pace, easing = abs(gap) / h, abs(limits[2, 0] if gap > 0 else limits[2, 1])
    if math.isfinite(easing):
        pace = min(pace, math.sqrt((easing * h / 2) ** 2 + 2 * easing * abs(gap)) - easing * h / 2)
    acceleration = clamp(math.copysign(pace, gap), before + h * limits[2, 0], before + h * limits[2, 1])
    value = clamp(last + h * clamp(acceleration, limits[1, 0], limits[1, 1]), limits[0, 0], limits[0, 1])
    base.limited[axis, 0], base.limited[axis, 1] = value, last
    return value


@inline
def reckon(base: Record, linear: float, lateral: float, angular: float, h: float) -> None:
    """Moves the odometry's pose along the arc that this twist makes in a step."""
    half_turn, odometry = angular * h / 2, base.odometry
    chord = h * math.sin(half_turn) / half_turn if half_turn else h
    cos, sin = math.cos(base.heading + half_turn), math.sin(base.heading + half_turn)
    odometry[0] += chord * (linear * cos - lateral * sin)
    odometry[1] += chord * (linear * sin + lateral * cos)
    base.heading += 2 * half_turn
    cos, sin = math.cos(base.heading), math.sin(base.heading)
    odometry[3], odometry[4], odometry[6], odometry[7] = cos, -sin, sin, cos
    odometry[12], odometry[13], odometry[17] = linear, lateral, angular


@inline
def observe(physics: Record, base: Record) -> None:
    """Makes the odometry the model's true pose, with its twist over the ground along and across its heading."""
    odometry, origin = base.odometry, vector(physics.site_xpos, base.site)
    for index in range(3):
        odometry[index] = origin[index]
    for index in range(9):
        odometry[3 + index] = doubles(physics.site_xmat)[9 * base.site + index]
    velocity, yaw = velocity_at(physics, base.body, origin), math.atan2(odometry[6], odometry[3])
    odometry[12] = math.cos(yaw) * velocity[0] + math.sin(yaw) * velocity[1]
    odometry[13] = math.cos(yaw) * velocity[1] - math.sin(yaw) * velocity[0]
    odometry[17] = vector(physics.cvel, 2 * base.body)[2]
