"""Fits the physics step to the controller managers' periods."""

import math
from collections.abc import Iterable

from sim_bridge.files import Place


def fitting_step_ns(rates_hz: Iterable[int], longest_ns: int) -> int:
    """The longest step, up to `longest_ns`, that divides every rate's period to the nearest nanosecond."""
    common_ns = 1e9 / math.lcm(*rates_hz)
    return round(common_ns / math.ceil(common_ns / longest_ns - 1e-9))


def period_ns(rate_hz: int, step_ns: int, place: Place) -> int:
    """A whole number of steps. Raises SimBridgeError unless that is the period, give or take rounding."""
    steps = round(1e9 / rate_hz / step_ns)
    if not steps or abs(steps * step_ns - 1e9 / rate_hz) > steps:
        raise place.error(
            f"update_rate is {rate_hz} Hz, and the timestep of {step_ns / 1e9:g} s does not divide its period of "
            f"{1 / rate_hz:g} s. Use a timestep such as {fitting_step_ns([rate_hz], step_ns) / 1e9:.9g}, or set none."
        )
    return steps * step_ns
