"""The wind, which is the same everywhere. It depends only on the time and the seed, so it has no state."""

import math

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import Record, layout
from sim_bridge.physics.noise import normal
from sim_bridge.physics.vectors import Vector

WIND = layout(
    ("velocity", "f8", 3),
    ("is_gusty", "?"),
    ("rise_s", "f8", 2),  # level, and vertical
    ("swings", "f8", (3, 4)),  # of speed, direction in degrees and vertical speed: amplitude, period, noise's mean, σ
    ("key", "u8"),
)
"""The type of a constant named `wind`, which gets the world's wind for `wind_velocity`."""


@inline
def _swing(wind: Record, which: int, seconds: float, step: int, scale: float) -> float:
    swing = wind.swings[which]
    sine = scale * swing[0] * math.sin(math.tau * seconds / swing[1])
    return float(sine + swing[2] + (swing[3] * normal(wind.key, step, 2 * which) if swing[3] else 0.0))


@inline
def wind_velocity(physics: Record, wind: Record) -> Vector:
    """In the step that starts now, from a constant of the type WIND."""
    x, y, z = wind.velocity[0], wind.velocity[1], wind.velocity[2]
    if not wind.is_gusty:
        return x, y, z
    step = physics.time_ns // physics.step_ns + 1
    seconds = step * physics.step_ns / 1e9
    steady = -math.hypot(x, y) * math.expm1(-seconds / wind.rise_s[0])
    speed = steady + _swing(wind, 0, seconds, step, steady)
    direction = math.atan2(y, x) + math.radians(_swing(wind, 1, seconds, step, 1.0))
    rising = -z * math.expm1(-seconds / wind.rise_s[1]) + _swing(wind, 2, seconds, step, 0.0)
    return speed * math.cos(direction), speed * math.sin(direction), rising
