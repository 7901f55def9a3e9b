"""Watches a surface gripper's load, and lets go of one that is too great."""

import math

from sim_bridge.jit import inline
from sim_bridge.stepping.native import Record, flags, layout
from sim_bridge.stepping.vectors import dot, vector

OPEN, CLOSED, HOLDING = range(3)
GRIP_STATE = (
    ("state", "i8"),
    ("retry_ns", "i8"),  # when Python must next look for something to take; 0 for never
    ("overloaded_ns", "i8"),
    ("force", "f8"),
    ("torque", "f8"),
)
GRIP = layout(*GRIP_STATE, ("force_limit", "f8"), ("torque_limit", "f8"), ("weld", "i8"), ("sensors", "i8"))

_LONGEST_OVERLOAD_NS = 20_000_000
"""A rigid grip sees a spike of force whenever it takes or bumps something. A real cup's give absorbs those."""


@inline
def watch(physics: Record, grip: Record) -> bool:
    """Returns whether Python must wake. The pad's z axis is the gripping direction."""
    if grip.state != HOLDING:
        return bool(0 < grip.retry_ns <= physics.time_ns)
    wrench = physics.sensordata + 8 * grip.sensors
    grip.force, grip.torque = abs(vector(wrench, 0)[2]), math.sqrt(dot(vector(wrench, 1), vector(wrench, 1)))
    overloaded = grip.force > grip.force_limit or grip.torque > grip.torque_limit
    grip.overloaded_ns = grip.overloaded_ns + physics.step_ns if overloaded else 0
    if grip.overloaded_ns < _LONGEST_OVERLOAD_NS:
        return False
    flags(physics.eq_active)[grip.weld] = 0
    grip.state, grip.overloaded_ns, grip.force, grip.torque = CLOSED, 0, 0.0, 0.0
    return True
