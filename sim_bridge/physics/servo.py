"""The law that turns a joint's commands into an actuator's force.

A servo's force for a step is `push - damping * Δv`, where Δv is that step's change of velocity. MuJoCo's discrete
integrator solves for Δv together with the contacts, which keeps any gain stable. The pair reaches it through the
actuator's bias parameters, which hold their nominal values again whenever Python looks.

The effort and velocity limits bend that line into a few straight *pieces*. A step is tried on the piece that the last
one ended on, and is taken again if its result lies on another. So the limits hold exactly, whatever the inertia and
the load, and only a step that reaches or leaves one costs more.
"""

import math

import mujoco

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import TABLE, Record, doubles, flags, ints, layout
from sim_bridge.physics.vectors import cross, dot, plus, vector

COMMANDS = ("position", "velocity", "effort", "acceleration", "kp", "kd")
POSITION, VELOCITY, EFFORT, ACCELERATION, KP, KD = range(len(COMMANDS))
HOLDING, BRAKING, POSITIONING, MOVING, LIMP = range(5)
_SERVO, _FULL_EFFORT, _FULL_SPEED = range(3)
"""The pieces. The last two have the sign of their limit."""
NEVER = 2**62

SERVO_STATE = (
    ("command", "f8", len(COMMANDS)),  # NaN where unclaimed
    ("expires_ns", "i8"),
    ("mode", "i8"),
    ("piece", "i8"),
    ("braked_ns", "i8"),
    ("held_position", "f8"),
    ("ramped_velocity", "f8"),  # what an acceleration command has added up to
    ("effort", "f8"),  # applied during the last step
    ("velocity_change", "f8"),  # during the last step
)
SERVO = layout(
    *SERVO_STATE,
    *((name, "f8") for name in ("kp", "kv", "servo_kv", "inertia")),
    *((name, "f8") for name in ("lower", "upper", "max_velocity", "min_effort", "max_effort")),
    ("holds_when_idle", "?"),
    ("qpos", "i8"),
    ("dof", "i8"),
    ("carried", TABLE),  # (joint, share of this joint's motion) as doubles, for the gravity feed-forward
    ("actuators", "i8", 3),  # for position, velocity and effort; -1 for none
    ("controls", "i8", 3),
    ("outputs", "i8", 3),
    ("lead", "i8"),  # which of the three applies the force
    *((name, "f8") for name in ("control", "push", "damping", "start_velocity", "piece_push", "piece_damping")),
)

_PARAMETERS = int(mujoco.mjNBIAS)
_SLIDE = int(mujoco.mjtJoint.mjJNT_SLIDE)
_AT_REST = 1e-3
_STEADY = 0.01
"""An acceleration."""
_LONGEST_BRAKING_NS = 200_000_000
_SPEED_TOLERANCE = 1e-3
_EFFORT_TOLERANCE = 1e-9
_ABSURD_CHANGE = 1e3
_FREE_ATTEMPTS = 6
"""After these, a joint only ever changes to its full effort. That ends any cycle among coupled joints."""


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
def _settle(drive: Record, position: float, velocity: float, forward: float, step_ns: int) -> None:
    """An idle joint brakes, then holds the place where its spring gives the effort that it already applies."""
    if drive.mode == HOLDING:
        return
    drive.braked_ns = drive.braked_ns + step_ns if drive.mode == BRAKING and drive.piece == _SERVO else 0
    is_steady = abs(drive.velocity_change) < _STEADY * step_ns / 1e9
    was_still = drive.mode == POSITIONING and abs(velocity) < _AT_REST
    has_stopped = (is_steady and (was_still or drive.braked_ns > 0)) or drive.braked_ns > _LONGEST_BRAKING_NS
    drive.mode = HOLDING if has_stopped else BRAKING
    drive.held_position = position + ((drive.effort - forward) / drive.kp if drive.kp > 0 else 0.0)


@inline
def _saturation(drive: Record, effort: float) -> int:
    """The piece for a joint that wants to apply this effort."""
    if effort > drive.max_effort * (1 + _EFFORT_TOLERANCE):
        return _FULL_EFFORT
    return -_FULL_EFFORT if effort < drive.min_effort * (1 + _EFFORT_TOLERANCE) else _SERVO


@inline
def _write(physics: Record, drive: Record) -> None:
    """Gives MuJoCo the present piece."""
    push, damping = drive.push, drive.damping
    if abs(drive.piece) == _FULL_EFFORT:
        push, damping = drive.max_effort if drive.piece > 0 else drive.min_effort, 0.0
    elif drive.piece:
        # A velocity servo so stiff that neither inertia nor the whole effort moves it by a thousandth.
        reach = drive.max_effort - drive.min_effort if math.isfinite(drive.max_effort) else 0.0
        damping = 1e4 * max(drive.inertia * 1e9 / physics.step_ns, reach / drive.max_velocity)
        push = damping * (math.copysign(drive.max_velocity, drive.piece) - drive.start_velocity)
    drive.piece_push, drive.piece_damping = push, damping
    for kind in range(3):
        actuator = drive.actuators[kind]
        if actuator >= 0:
            bias = doubles(physics.actuator_biasprm + 8 * _PARAMETERS * actuator)
            bias[0] = bias[1] = bias[2] = doubles(physics.ctrl)[drive.controls[kind]] = 0.0
            flags(physics.actuator_forcelimited)[actuator] = 0  # MuJoCo would clamp the push, and not the force
            if kind == drive.lead:
                gain = doubles(physics.actuator_gainprm)[_PARAMETERS * actuator]
                doubles(physics.ctrl)[drive.controls[kind]] = drive.control
                bias[0], bias[2] = push + damping * drive.start_velocity - gain * drive.control, -damping


@inline
def revise(physics: Record, drive: Record, attempt: int) -> bool:
    """Looks at the result of a step. If that is off the joint's piece, takes the next one that way and returns True."""
    velocity = doubles(physics.qvel)[drive.dof]
    change = velocity - drive.start_velocity
    applied, wanted = drive.piece_push - drive.piece_damping * change, drive.push - drive.damping * change
    side, piece = 1 if drive.piece > 0 else -1, _saturation(drive, applied)
    if piece == _SERVO and attempt >= _FREE_ATTEMPTS:
        return False
    if piece == _SERVO:
        is_speeding = abs(velocity) > drive.max_velocity * (1 + _SPEED_TOLERANCE) and drive.mode != LIMP
        speeding = (_FULL_SPEED if velocity > 0 else -_FULL_SPEED) if is_speeding else _SERVO
        if drive.piece == _SERVO:
            piece = speeding
        elif abs(drive.piece) == _FULL_SPEED:
            piece = drive.piece if side * (wanted - applied) >= 0 else _SERVO
        elif side * velocity < -drive.max_velocity:
            piece = drive.piece
        else:
            piece = (speeding or drive.piece) if side * (wanted - applied) >= 0 else _SERVO
    if piece == drive.piece:
        return False
    drive.piece = piece
    _write(physics, drive)
    return True


@inline
def actuate(physics: Record, drive: Record) -> None:
    """Sets the force for the coming step."""
    command, h = drive.command, physics.step_ns / 1e9
    if physics.time_ns >= drive.expires_ns:
        drive.expires_ns = NEVER
        for index in range(len(COMMANDS)):
            command[index] = math.nan
    q, v = doubles(physics.qpos)[drive.qpos], doubles(physics.qvel)[drive.dof]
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
        _settle(drive, q, v, forward, physics.step_ns)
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

    drive.push, drive.damping = kp * (goal - q - h * v) + kv * (speed - v) + forward, kv + h * kp
    drive.start_velocity = v
    if is_idle and not drive.holds_when_idle:
        drive.mode, drive.piece, drive.push, drive.damping = LIMP, _SERVO, 0.0, 0.0
    elif drive.piece == _SERVO and abs(drive.push) > _ABSURD_CHANGE * drive.damping:
        drive.piece = _saturation(drive, drive.push)
    elif math.isinf(drive.max_effort if abs(drive.piece) == _FULL_EFFORT else drive.max_velocity):
        drive.piece = _SERVO

    lead = POSITION if has_position else EFFORT if has_effort and not has_velocity else VELOCITY
    drive.control = goal if lead == POSITION else speed if lead == VELOCITY else forward
    if drive.actuators[lead] < 0:
        lead = POSITION if drive.actuators[POSITION] >= 0 else VELOCITY if drive.actuators[VELOCITY] >= 0 else EFFORT
        drive.control = 0.0
    drive.lead = lead
    _write(physics, drive)


@inline
def measure_effort(physics: Record, drive: Record) -> None:
    """Records what the step that has just ended applied. MuJoCo's own figures leave out the damping of Δv."""
    drive.velocity_change = doubles(physics.qvel)[drive.dof] - drive.start_velocity
    drive.effort = drive.piece_push - drive.piece_damping * drive.velocity_change
    doubles(physics.actuator_force)[drive.outputs[drive.lead]] = drive.effort
    doubles(physics.qfrc_actuator)[drive.dof] = drive.effort


@inline
def restore_nominal(physics: Record, drive: Record) -> None:
    """Gives the actuators the bias and the limit of plain MuJoCo position, velocity and motor actuators."""
    for kind in range(3):
        if drive.actuators[kind] >= 0:
            bias = doubles(physics.actuator_biasprm + 8 * _PARAMETERS * drive.actuators[kind])
            flags(physics.actuator_forcelimited)[drive.actuators[kind]] = math.isfinite(drive.max_effort)
            bias[0] = 0.0
            bias[1] = -drive.kp if kind == POSITION else 0.0
            bias[2] = -drive.kv if kind == POSITION else -drive.servo_kv if kind == VELOCITY else 0.0
