"""When samples are due, and the copies of simulation state that a sample takes."""

import math

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import ADDRESS, TABLE, Record, doubles, gather_spans, layout
from sim_bridge.physics.parts import StepKernel

SCHEDULE = layout(
    ("rate_hz", "f8"),
    ("due_ns", "i8"),
    ("number", "i8"),  # of the newest sample; 0 before the first
    ("taken_ns", "i8"),
    ("wakes", "?"),  # whether a sample ends the compiled loop, so that Python sees every one
)
"""When a sensor's samples are due: the type of the constant `schedule` of its own kernel."""

NEVER_NS = 2**62
TRAIL_ROW = 12
"""A position and a rotation matrix."""


def due_ns(number: int, rate_hz: float) -> int:
    """When a sample is due. It is taken at the first step that is not earlier."""
    return math.floor(number * 1e9 / rate_hz + 0.5)


_due_ns = inline(due_ns)


def next_due_ns(time_ns: int, rate_hz: float) -> int:
    """When the first sample after that time is due."""
    number = int(time_ns * rate_hz / 1e9)
    while due_ns(number, rate_hz) <= time_ns:
        number += 1
    return due_ns(number, rate_hz)


def start(schedule: Record, time_ns: int) -> None:
    """Forgets the newest sample, and waits for the next."""
    schedule["number"], schedule["taken_ns"] = 0, 0
    schedule["due_ns"] = next_due_ns(time_ns, float(schedule["rate_hz"]))


@inline
def take_if_due(schedule: Record, time_ns: int) -> bool:
    """Whether a sample is due, which then counts as taken. Of several within one step, only the last is."""
    if time_ns < schedule.due_ns:
        return False
    number = max(int(time_ns * schedule.rate_hz / 1e9) - 1, 0)
    while _due_ns(number + 1, schedule.rate_hz) <= time_ns:
        number += 1
    schedule.number, schedule.taken_ns, schedule.due_ns = number, time_ns, _due_ns(number + 1, schedule.rate_hz)
    return True


def _tick(physics: Record, timer: Record) -> bool:
    return take_if_due(timer, physics.time_ns)


def _capture(physics: Record, part: Record) -> bool:
    """Extends the trail, and copies the sources if a sample is due. Returns whether Python must wake."""
    if part.trail.count:
        row = doubles(part.trail.first + 8 * TRAIL_ROW * (physics.time_ns // physics.step_ns % part.trail.count))
        for index in range(3):
            row[index] = doubles(physics.site_xpos)[3 * part.site + index]
        for index in range(9):
            row[3 + index] = doubles(physics.site_xmat)[9 * part.site + index]
    if not take_if_due(part.schedule, physics.time_ns):
        return False
    if part.is_triggered:
        part.schedule.due_ns = NEVER_NS
    gather_spans(part.sources, part.target)
    return bool(part.schedule.wakes)


CAPTURE = StepKernel(
    constants=[
        ("schedule", SCHEDULE),
        ("sources", TABLE),  # spans, copied one after another to `target`
        ("target", ADDRESS),
        ("trail", TABLE),  # a ring of the site's poses, one for each step
        ("site", "i8"),
        ("is_triggered", "?"),  # whether no sample is due until Python makes one so
    ],
    sense=_capture,
)
TIMER = StepKernel(
    state=[("due_ns", "i8"), ("number", "i8"), ("taken_ns", "i8")],
    constants=[("rate_hz", "f8")],
    sense=_tick,
)
"""Wakes Python at a rate."""
