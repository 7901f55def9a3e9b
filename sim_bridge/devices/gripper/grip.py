"""Watches a surface gripper's load, and lets go of one that is too great."""

import math

from sim_bridge.plugin import Record, StepKernel, dot, flags, inline, vector

OPEN, CLOSED, HOLDING = range(3)
_STATE = (
    ("state", "i8"),
    ("retry_ns", "i8"),  # when Python must next look for something to take; 0 for never
    ("overloaded_ns", "i8"),
    ("force", "f8"),
    ("torque", "f8"),
    ("body", "i8"),  # that it holds
)
_CONSTANTS = (
    ("force_limit", "f8"),
    ("torque_limit", "f8"),
    ("weld", "i8"),
    ("sensors", "i8"),  # the weld's force and torque on the load, in the pad's frame
)

_LONGEST_OVERLOAD_NS = 20_000_000
"""A rigid grip sees a spike of force whenever it takes or bumps something. A real cup's give absorbs those."""


@inline
def _measure(physics: Record, grip: Record) -> None:
    force, torque = vector(physics.sensordata + 8 * grip.sensors, 0), vector(physics.sensordata + 8 * grip.sensors, 1)
    grip.force, grip.torque = max(-force[2], 0.0), math.sqrt(dot(torque, torque))


def _watch(physics: Record, grip: Record) -> bool:
    """Returns whether Python must wake. The pad's z axis is the gripping direction."""
    if grip.state != HOLDING:
        return bool(0 < grip.retry_ns <= physics.time_ns)
    _measure(physics, grip)
    overloaded = grip.force > grip.force_limit or grip.torque > grip.torque_limit
    grip.overloaded_ns = grip.overloaded_ns + physics.step_ns if overloaded else 0
    if grip.overloaded_ns < _LONGEST_OVERLOAD_NS:
        return False
    flags(physics.eq_active)[grip.weld] = 0
    grip.state, grip.overloaded_ns, grip.force, grip.torque = CLOSED, 0, 0.0, 0.0
    return True


KERNEL = StepKernel(state=_STATE, constants=_CONSTANTS, react=_watch)
