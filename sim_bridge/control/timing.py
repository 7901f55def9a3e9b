"""Fits the physics step to the controller managers' periods."""

import math
from collections.abc import Iterable

from sim_bridge.common.files import Place

DEFAULT_RATE_HZ = 100
"""The controller manager's own."""


def fitting_step_ns(rates_hz: Iterable[int], longest_ns: int) -> int:
    """The longest step, up to `longest_ns`, that divides every rate's period to the nearest nanosecond."""
    common_ns = 1e9 / math.lcm(*rates_hz)
    return round(common_ns / math.ceil(common_ns / longest_ns - 1e-9))


def _steps_per_cycle(rate_hz: int, step_ns: int) -> int:
    """0 unless a whole number of steps makes the period, give or take their rounding."""
    steps = round(1e9 / rate_hz / step_ns)
    return steps if abs(steps * step_ns - 1e9 / rate_hz) <= steps else 0


def fitting_rate_hz(step_ns: int) -> int:
    """For a manager whose rate nobody has chosen: the usual one, or the next below it that suits the step."""
    return next((rate for rate in range(DEFAULT_RATE_HZ, 0, -1) if _steps_per_cycle(rate, step_ns)), DEFAULT_RATE_HZ)


def nearest_period_ns(rate_hz: int, step_ns: int) -> int:
    """A whole number of steps, and at least one."""
    return max(round(1e9 / rate_hz / step_ns), 1) * step_ns


def period_ns(rate_hz: int, step_ns: int, place: Place) -> int:
    """A whole number of steps. Raises SimBridgeError where there is none."""
    if not (steps := _steps_per_cycle(rate_hz, step_ns)):
        raise place.error(
            f"update_rate is {rate_hz} Hz, and the timestep of {step_ns / 1e9:g} s does not divide its period of "
            f"{1 / rate_hz:g} s. Use a timestep such as {fitting_step_ns([rate_hz], step_ns) / 1e9:.9g}, or set none."
        )
    return steps * step_ns
