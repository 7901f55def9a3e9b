"""The law that turns a joint's commands into an actuator's force.

Each step's force is `push - damping * Δv`, where Δv is that step's change of velocity. MuJoCo's discrete integrator
solves for Δv together with the contacts, which keeps any gain stable. The pair reaches it through the actuator's bias
parameters, which hold their nominal values again whenever Python looks.
"""

import math

import mujoco

from sim_bridge.jit import inline
from sim_bridge.stepping.native import TABLE, Record, doubles, ints, layout
from sim_bridge.stepping.vectors import cross, dot, plus, vector

COMMANDS = ("position", "velocity", "effort", "acceleration", "kp", "kd")
POSITION, VELOCITY, EFFORT, ACCELERATION, KP, KD = range(len(COMMANDS))
HOLDING, BRAKING, POSITIONING, MOVING = range(4)
NEVER = 2**62

DRIVE_STATE = (
    ("command", "f8", len(COMMANDS)),  # NaN where unclaimed
    ("expires_ns", "i8"),
    ("mode", "i8"),
    ("held_position", "f8"),
    ("ramped_velocity", "f8"),  # what an acceleration command has added up to
    ("effort", "f8"),  # applied during the last step
    ("velocity_change", "f8"),  # during the last step
)
DRIVE = layout(
    *DRIVE_STATE,
    *((name, "f8") for name in ("kp", "kv", "servo_kv", "inertia", "least_inertia")),
    *((name, "f8") for name in ("lower", "upper", "max_velocity", "min_effort", "max_effort")),
    ("holds_when_idle", "?"),
    ("qpos", "i8"),
    ("dof", "i8"),
    ("carried", TABLE),  # (joint, share of this joint's motion) as doubles, for the gravity feed-forward
    ("actuators", "i8", 3),  # for position, velocity and effort; -1 for none
    ("controls", "i8", 3),
    *((name, "f8") for name in ("push", "damping", "start_velocity")),
)

_PARAMETERS = int(mujoco.mjNBIAS)
_SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)
_AT_REST = 1e-3
_UNSATURATED = 1 - 1e-6
"""MuJoCo drops the damping of an actuator that is at its force limit."""


@inline
def _clamp(value: float, lowest: float, highest: float) -> float:
    return min(max(value, lowest), highest)


@inline
def _gravity_effort(physics: Record, drive: Record) -> float:
    """What holds up the links beyond the joint and beyond its followers."""
    total, gravity, carried = 0.0, vector(physics.gravity, 0), doubles(drive.carried.first)
    for index in range(drive.carried.count):
        joint = int(carried[2 * index])
        body = ints(physics.jnt_bodyid)[joint]
        pull = gravity
        if ints(physics.jnt_type)[joint] != _SLIDE:
            pull = cross(plus(vector(physics.subtree_com, body), vector(physics.xanchor, joint), -1.0), gravity)
        mass = doubles(physics.body_subtreemass)[body]
        total -= carried[2 * index + 1] * mass * dot(vector(physics.xaxis, joint), pull)
    return total


@inline
def _settle(drive: Record, position: float, velocity: float, spring_load: float) -> None:
    """An idle joint brakes, then holds the place where its spring gives the effort that it already applies."""
    if drive.mode == HOLDING:
        return
    before = velocity - drive.velocity_change
    if drive.mode == BRAKING:
        stopped = abs(velocity) < _AT_REST or velocity * before <= 0 or 0 <= abs(velocity) - abs(before) < _AT_REST
    else:
        stopped = drive.mode == POSITIONING and abs(velocity) < _AT_REST
    drive.mode = HOLDING if stopped else BRAKING
    drive.held_position = position + (spring_load / drive.kp if drive.kp > 0 else 0.0)


@inline
def _saturate(drive: Record, push: float, damping: float, steady: float, h: float) -> tuple[float, float]:
    """Brings the push within the force range. `steady` is the effort at which the joint would not accelerate."""
    if drive.min_effort * _UNSATURATED <= push <= drive.max_effort * _UNSATURATED:
        return push, damping
    limit = drive.max_effort if push > 0 else drive.min_effort
    furthest = (limit - steady) * h / drive.least_inertia
    if damping == 0 or (push - limit - damping * furthest) * limit >= 0:
        return limit, 0.0
    # The whole limit for a whole step could overshoot. A softer servo aims at the same velocity.
    return limit * _UNSATURATED, damping * limit / push


@inline
def _govern(drive: Record, push: float, damping: float, steady: float, v: float, h: float) -> tuple[float, float]:
    """Hands over to a velocity servo at the limit where the push could carry the joint past it."""
    resistance = drive.least_inertia / h + damping
    for sign in (1.0, -1.0):
        room, surplus = drive.max_velocity - sign * v, sign * (push - steady)
        if surplus > room * resistance:
            gain = max(surplus / max(room, 0.25 * drive.max_velocity), resistance)
            return _saturate(drive, steady + sign * gain * room, gain, steady, h)
    return push, damping


@inline
def _write(physics: Record, drive: Record, lead: int, control: float) -> None:
    """The actuator of the leading interface, or else the joint's first, applies the whole force."""
    if drive.actuators[lead] < 0:
        lead = POSITION if drive.actuators[POSITION] >= 0 else VELOCITY if drive.actuators[VELOCITY] >= 0 else EFFORT
        control = 0.0
    for kind in range(3):
        actuator = drive.actuators[kind]
        if actuator >= 0:
            bias = doubles(physics.actuator_biasprm + 8 * _PARAMETERS * actuator)
            bias[0] = bias[1] = bias[2] = doubles(physics.ctrl)[drive.controls[kind]] = 0.0
            if kind == lead:
                gain = doubles(physics.actuator_gainprm)[_PARAMETERS * actuator]
                doubles(physics.ctrl)[drive.controls[kind]] = control
                bias[0] = drive.push + drive.damping * drive.start_velocity - gain * control
                bias[2] = -drive.damping


@inline
def actuate(physics: Record, drive: Record) -> None:
    """Sets the force for the coming step."""
    command, h = drive.command, physics.step_ns / 1e9
    if physics.time_ns >= drive.expires_ns:
        drive.expires_ns = NEVER
        for index in range(len(COMMANDS)):
            command[index] = math.nan
    q, v = doubles(physics.qpos)[drive.qpos], doubles(physics.qvel)[drive.dof]
    steady = drive.effort - drive.least_inertia * drive.velocity_change / h
    has_position, has_velocity = not math.isnan(command[POSITION]), not math.isnan(command[VELOCITY])
    has_effort, has_acceleration = not math.isnan(command[EFFORT]), not math.isnan(command[ACCELERATION])

    forward = command[EFFORT] if has_effort else _gravity_effort(physics, drive)
    goal = _clamp(command[POSITION], drive.lower, drive.upper) if has_position else q
    speed = _clamp(command[VELOCITY], -drive.max_velocity, drive.max_velocity) if has_velocity else 0.0
    kp = drive.kp if has_position else 0.0
    kv = drive.kv if has_position else drive.servo_kv if has_velocity else 0.0
    if has_acceleration and not (has_position or has_velocity):
        speed = _clamp(drive.ramped_velocity + h * command[ACCELERATION], -drive.max_velocity, drive.max_velocity)
        kv, drive.ramped_velocity = drive.servo_kv, speed
    else:
        forward += drive.inertia * command[ACCELERATION] if has_acceleration else 0.0
        drive.ramped_velocity = v

    is_idle = not (has_position or has_velocity or has_effort or has_acceleration)
    if is_idle:
        _settle(drive, q, v, steady - forward)
        has_position = drive.mode == HOLDING
        goal, kp, kv = (drive.held_position, drive.kp, drive.kv) if has_position else (q, 0.0, drive.servo_kv)
    else:
        drive.mode = POSITIONING if has_position else MOVING
        if has_position and command[KP] >= 0:
            kp = command[KP]
        if command[KD] >= 0:
            kv = command[KD]
    if kv > 0 and not has_position:
        # A velocity command stops at a position limit, and does not lean on it with the servo's whole force.
        speed = _clamp(speed, min((drive.lower - q) / h, 0.0), max((drive.upper - q) / h, 0.0))

    push, damping = _saturate(drive, kp * (goal - q - h * v) + kv * (speed - v) + forward, kv + h * kp, steady, h)
    if math.isfinite(drive.max_velocity):
        push, damping = _govern(drive, push, damping, steady, v, h)
    if is_idle and not drive.holds_when_idle:
        push = damping = 0.0
    drive.push, drive.damping, drive.start_velocity = push, damping, v
    if has_position:
        _write(physics, drive, POSITION, goal)
    elif has_effort and not has_velocity:
        _write(physics, drive, EFFORT, forward)
    else:
        _write(physics, drive, VELOCITY, speed)


@inline
def measure_effort(physics: Record, drive: Record) -> None:
    """Records what the step that has just ended applied."""
    drive.velocity_change = doubles(physics.qvel)[drive.dof] - drive.start_velocity
    drive.effort = drive.push - drive.damping * drive.velocity_change


@inline
def restore_nominal(physics: Record, drive: Record) -> None:
    """Gives the actuators the bias of plain MuJoCo position, velocity and motor actuators."""
    for kind in range(3):
        if drive.actuators[kind] >= 0:
            bias = doubles(physics.actuator_biasprm + 8 * _PARAMETERS * drive.actuators[kind])
            bias[0] = 0.0
            bias[1] = -drive.kp if kind == POSITION else 0.0
            bias[2] = -drive.kv if kind == POSITION else -drive.servo_kv if kind == VELOCITY else 0.0
