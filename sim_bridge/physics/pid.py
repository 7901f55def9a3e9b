"""Gazebo's PID law."""

from typing import Any

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import layout

PID = layout(*((name, "f8") for name in ("p", "i", "d", "i_min", "i_max", "offset")))
"""The gains, as a constant of a kernel. The integral term has no bounds if they are crossed."""


@inline
def run_pid(gains: Any, integral: float, error: float, error_rate: float, h: float) -> tuple[float, float]:
    """The output, and the integral term after `h` seconds more. The error is the state less its target."""
    integral += gains.i * h * error
    if gains.i_max >= gains.i_min:
        integral = min(max(integral, gains.i_min), gains.i_max)
    return gains.offset - gains.p * error - integral - gains.d * error_rate, integral
