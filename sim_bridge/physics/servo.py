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
from sim_bridge.physics.native import TABLE, Record, doubles, flags, ints
from sim_bridge.physics.parts import StepKernel
from sim_bridge.physics.vectors import cross, dot, plus, vector

COMMANDS = ("position", "velocity", "effort", "acceleration", "kp", "kd")
POSITION, VELOCITY, EFFORT, ACCELERATION, KP, KD = range(len(COMMANDS))
HOLDING, BRAKING, POSITIONING, MOVING, LIMP = range(5)
_SERVO, _FULL_EFFORT, _FULL_SPEED = range(3)
"""The pieces. The last two have the sign of their limit."""
NEVER = 2**62

_STATE = (
    ("command", "f8", len(COMMANDS)),  # NaN where unclaimed
    ("expires_ns", "i8"),
    ("is_lent", "?"),  # whether its robot's devices command it, which ends when anything else does
    ("mode", "i8"),
    ("piece", "i8"),
    ("braked_ns", "i8"),
    ("held_position", "f8"),
    ("ramped_velocity", "f8"),  # what an acceleration command has added up to
    ("effort", "f8"),  # applied during the last step
    ("velocity_change", "f8"),  # during the last step
)
_CONSTANTS = (
    *((name, "f8") for name in ("kp", "kv", "servo_kv", "inertia", "strength")),
    *((name, "f8") for name in ("lower", "upper", "max_velocity", "min_effort", "max_effort")),
    ("caps", "f8", 2),  # the least and the most effort that a device allows, while it is lent
    *((name, "f8") for name in ("least_effort", "most_effort")),  # in the present step
    ("holds_when_idle", "?"),
    ("locks_at_zero", "?"),  # whether a velocity command of 0 holds the place, as a motor's integral term does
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
def _gravity_effort(physics: Record, servo: Record) -> float:
    """What holds up the links beyond the joint and beyond its followers, but for those that gravity spares."""
    total, gravity, carried = 0.0, vector(physics.gravity, 0), doubles(servo.carried.first)
    for index in range(servo.carried.count):
        joint = int(carried[2 * index])
        body = ints(physics.jnt_bodyid)[joint]
        pull = gravity
        if ints(physics.jnt_type)[joint] != _SLIDE:
            pull = cross(plus(vector(physics.subtree_com, body), vector(physics.xanchor, joint), -1.0), gravity)
        mass = doubles(physics.body_subtreemass)[body]
        weightless = doubles(physics.qfrc_gravcomp)[ints(physics.jnt_dofadr)[joint]]
        total -= carried[2 * index + 1] * mass * dot(vector(physics.xaxis, joint), pull)
        total -= carried[2 * index + 1] * weightless
    return total


@inline
def _settle(servo: Record, position: float, velocity: float, forward: float, step_ns: int) -> None:
    """An idle joint brakes, then holds the place where its spring gives the effort that it already applies."""
    if servo.mode == HOLDING:
        return
    servo.braked_ns = servo.braked_ns + step_ns if servo.mode == BRAKING and servo.piece == _SERVO else 0
    is_steady = abs(servo.velocity_change) < _STEADY * step_ns / 1e9
    was_still = servo.mode == POSITIONING and abs(velocity) < _AT_REST
    has_stopped = (is_steady and (was_still or servo.braked_ns > 0)) or servo.braked_ns > _LONGEST_BRAKING_NS
    servo.mode = HOLDING if has_stopped else BRAKING
    servo.held_position = position + ((servo.effort - forward) / servo.kp if servo.kp > 0 else 0.0)


@inline
def _saturation(servo: Record, effort: float) -> int:
    """The piece for a joint that wants to apply this effort."""
    if effort > servo.most_effort * (1 + _EFFORT_TOLERANCE):
        return _FULL_EFFORT
    return -_FULL_EFFORT if effort < servo.least_effort * (1 + _EFFORT_TOLERANCE) else _SERVO


@inline
def _write(physics: Record, servo: Record) -> None:
    """Gives MuJoCo the present piece."""
    push, damping = servo.push, servo.damping
    if abs(servo.piece) == _FULL_EFFORT:
        push, damping = servo.most_effort if servo.piece > 0 else servo.least_effort, 0.0
    elif servo.piece:
        # A velocity servo so stiff that neither inertia nor the whole effort moves it by a thousandth.
        reach = servo.most_effort - servo.least_effort if math.isfinite(servo.most_effort) else 0.0
        damping = 1e4 * max(servo.inertia * 1e9 / physics.step_ns, reach / servo.max_velocity)
        push = damping * (math.copysign(servo.max_velocity, servo.piece) - servo.start_velocity)
    servo.piece_push, servo.piece_damping = push, damping
    if servo.mode in (POSITIONING, HOLDING):
        push, damping = servo.strength * push, servo.strength * damping
    for kind in range(3):
        actuator = servo.actuators[kind]
        if actuator >= 0:
            bias = doubles(physics.actuator_biasprm + 8 * _PARAMETERS * actuator)
            bias[0] = bias[1] = bias[2] = doubles(physics.ctrl)[servo.controls[kind]] = 0.0
            flags(physics.actuator_forcelimited)[actuator] = 0  # MuJoCo would clamp the push, and not the force
            if kind == servo.lead:
                gain = doubles(physics.actuator_gainprm)[_PARAMETERS * actuator]
                doubles(physics.ctrl)[servo.controls[kind]] = servo.control
                bias[0], bias[2] = push + damping * servo.start_velocity - gain * servo.control, -damping


@inline
def revise(physics: Record, servo: Record) -> bool:
    """Looks at the result of a step. If that is off the joint's piece, takes the next one that way and returns True."""
    velocity = doubles(physics.qvel)[servo.dof]
    change = velocity - servo.start_velocity
    applied, wanted = servo.piece_push - servo.piece_damping * change, servo.push - servo.damping * change
    side, piece = 1 if servo.piece > 0 else -1, _saturation(servo, applied)
    if piece == _SERVO and physics.attempt >= _FREE_ATTEMPTS:
        return False
    if piece == _SERVO:
        is_speeding = abs(velocity) > servo.max_velocity * (1 + _SPEED_TOLERANCE) and servo.mode != LIMP
        speeding = (_FULL_SPEED if velocity > 0 else -_FULL_SPEED) if is_speeding else _SERVO
        if servo.piece == _SERVO:
            piece = speeding
        elif abs(servo.piece) == _FULL_SPEED:
            piece = servo.piece if side * (wanted - applied) >= 0 else _SERVO
        elif side * velocity < -servo.max_velocity:
            piece = servo.piece
        else:
            piece = (speeding or servo.piece) if side * (wanted - applied) >= 0 else _SERVO
    if piece == servo.piece:
        return False
    servo.piece = piece
    _write(physics, servo)
    return True


@inline
def actuate(physics: Record, servo: Record) -> None:
    """Sets the force for the coming step."""
    command, h = servo.command, physics.step_ns / 1e9
    if physics.time_ns >= servo.expires_ns:
        servo.expires_ns = NEVER
        for index in range(len(COMMANDS)):
            command[index] = math.nan
    servo.least_effort = _clamp(servo.caps[0] if servo.is_lent else -math.inf, servo.min_effort, servo.max_effort)
    servo.most_effort = _clamp(servo.caps[1] if servo.is_lent else math.inf, servo.min_effort, servo.max_effort)
    q, v = doubles(physics.qpos)[servo.qpos], doubles(physics.qvel)[servo.dof]
    has_position, has_velocity = not math.isnan(command[POSITION]), not math.isnan(command[VELOCITY])
    has_effort, has_acceleration = not math.isnan(command[EFFORT]), not math.isnan(command[ACCELERATION])

    forward = command[EFFORT] if has_effort else _gravity_effort(physics, servo)
    goal = _clamp(command[POSITION], servo.lower, servo.upper) if has_position else q
    speed = _clamp(command[VELOCITY], -servo.max_velocity, servo.max_velocity) if has_velocity else 0.0
    kp = servo.kp if has_position else 0.0
    kv = servo.kv if has_position else servo.servo_kv if has_velocity else 0.0
    if has_acceleration and not (has_position or has_velocity):
        speed = _clamp(servo.ramped_velocity + h * command[ACCELERATION], -servo.max_velocity, servo.max_velocity)
        kv, servo.ramped_velocity = servo.servo_kv, speed
    else:
        forward += servo.inertia * command[ACCELERATION] if has_acceleration else 0.0
        servo.ramped_velocity = v

    is_idle = not (has_position or has_velocity or has_effort or has_acceleration)
    is_locked = servo.locks_at_zero and command[VELOCITY] == 0 and not (has_position or has_effort)
    is_locked &= not (has_acceleration or command[KD] >= 0)
    if is_locked and servo.piece != _SERVO:  # overpowered, and it will not go back
        servo.mode = MOVING
    if is_idle or is_locked:
        _settle(servo, q, v, forward, physics.step_ns)
        has_position = servo.mode == HOLDING
        goal, kp, kv = (servo.held_position, servo.kp, servo.kv) if has_position else (q, 0.0, servo.servo_kv)
    else:
        servo.mode = POSITIONING if has_position else MOVING
        if has_position and command[KP] >= 0:
            kp = command[KP]
        if command[KD] >= 0:
            kv = command[KD]
    if kv > 0 and not has_position:
        # A velocity command stops at a position limit, and does not lean on it with the servo's whole force.
        speed = _clamp(speed, min((servo.lower - q) / h, 0.0), max((servo.upper - q) / h, 0.0))

    servo.push, servo.damping = kp * (goal - q - h * v) + kv * (speed - v) + forward, kv + h * kp
    servo.start_velocity = v
    if is_idle and not servo.holds_when_idle:
        servo.mode, servo.piece, servo.push, servo.damping = LIMP, _SERVO, 0.0, 0.0
    elif servo.piece == _SERVO and abs(servo.push) > _ABSURD_CHANGE * servo.damping:
        servo.piece = _saturation(servo, servo.push)
    elif math.isinf(servo.most_effort if abs(servo.piece) == _FULL_EFFORT else servo.max_velocity):
        servo.piece = _SERVO

    lead = POSITION if has_position else EFFORT if has_effort and not has_velocity else VELOCITY
    servo.control = goal if lead == POSITION else speed if lead == VELOCITY else forward
    if servo.actuators[lead] < 0:
        lead = POSITION if servo.actuators[POSITION] >= 0 else VELOCITY if servo.actuators[VELOCITY] >= 0 else EFFORT
        servo.control = 0.0
    servo.lead = lead
    _write(physics, servo)


@inline
def measure_effort(physics: Record, servo: Record) -> None:
    """Records what the step that has just ended applied. MuJoCo's own figures leave out the damping of Δv."""
    servo.velocity_change = doubles(physics.qvel)[servo.dof] - servo.start_velocity
    servo.effort = servo.piece_push - servo.piece_damping * servo.velocity_change
    doubles(physics.actuator_force)[servo.outputs[servo.lead]] = servo.effort
    doubles(physics.qfrc_actuator)[servo.dof] = servo.effort


@inline
def restore_nominal(physics: Record, servo: Record) -> None:
    """Gives the actuators the bias and the limit of plain MuJoCo position, velocity and motor actuators."""
    for kind in range(3):
        if servo.actuators[kind] >= 0:
            bias = doubles(physics.actuator_biasprm + 8 * _PARAMETERS * servo.actuators[kind])
            flags(physics.actuator_forcelimited)[servo.actuators[kind]] = math.isfinite(servo.max_effort)
            bias[0] = 0.0
            bias[1] = -servo.kp if kind == POSITION else 0.0
            bias[2] = -servo.kv if kind == POSITION else -servo.servo_kv if kind == VELOCITY else 0.0


KERNEL = StepKernel(
    state=_STATE, constants=_CONSTANTS, actuate=actuate, revise=revise, sense=measure_effort, rest=restore_nominal
)
SERVO = KERNEL.layout
