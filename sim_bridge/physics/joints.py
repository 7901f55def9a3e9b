"""How a kernel commands and reads actuated joints, which a TABLE of their servos' addresses lists."""

import math

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import Record, doubles, entry
from sim_bridge.physics.servo import COMMANDS, EFFORT, KD, KP, NEVER, POSITION, SERVO, VELOCITY

_RIGID = 1e3
"""A gain, as a multiple of the one that would take half of a velocity error out in a step."""


@inline
def command_joint(joints: Record, index: int, position: float, velocity: float, effort: float) -> None:
    """Claims exactly the interfaces whose values are not NaN."""
    servo = entry(joints, index, SERVO)
    for each in range(len(COMMANDS)):
        servo.command[each] = math.nan
    servo.command[POSITION], servo.command[VELOCITY], servo.command[EFFORT] = position, velocity, effort
    servo.expires_ns = NEVER
    servo.caps[0], servo.caps[1] = -math.inf, math.inf


@inline
def is_lent(joints: Record, index: int) -> bool:
    """Whether a `Commanded` device has had a command since anything else last commanded the joint."""
    return bool(entry(joints, index, SERVO).is_lent)


@inline
def cap_effort(joints: Record, index: int, least: float, most: float) -> None:
    """Narrows the effort limit of a joint that is lent, until its next `command_joint`."""
    servo = entry(joints, index, SERVO)
    servo.caps[0], servo.caps[1] = least, most


@inline
def impose_velocity(physics: Record, joints: Record, index: int, velocity: float) -> None:
    """The joint has that velocity after this step, if its limits allow, whatever its gains."""
    command_joint(joints, index, math.nan, velocity, math.nan)
    servo = entry(joints, index, SERVO)
    servo.command[KD] = max(servo.servo_kv, _RIGID * servo.inertia * 1e9 / physics.step_ns)


@inline
def command_impedance(
    physics: Record, joints: Record, index: int, effort: float, stiffness: float, damping: float
) -> None:
    """Applies `effort - stiffness * Δq - damping * Δv`, for the changes during this step. Any gains are stable."""
    position, velocity = joint_state(physics, joints, index)
    servo = entry(joints, index, SERVO)
    goal = min(max(position, servo.lower), servo.upper)
    command_joint(joints, index, goal, math.nan, effort + stiffness * (position - goal) + damping * velocity)
    servo.command[KP], servo.command[KD] = stiffness, damping


@inline
def joint_state(physics: Record, joints: Record, index: int) -> tuple[float, float]:
    """The position and the velocity of one of the `joints` that `add_kernel` was given."""
    servo = entry(joints, index, SERVO)
    return doubles(physics.qpos)[servo.qpos], doubles(physics.qvel)[servo.dof]
