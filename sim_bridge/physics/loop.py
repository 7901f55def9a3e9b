"""The order of a step.

Between steps, MuJoCo's first half (`mj_step1`) has already run on the present state. So poses, velocities and contacts
all belong to the present time, and sensors stamp them with it.
"""

import ctypes
from pathlib import Path

import mujoco

from sim_bridge.common.jit import inline, kernel
from sim_bridge.control import cycle
from sim_bridge.devices.gripper import grip
from sim_bridge.devices.imu import inertial
from sim_bridge.physics import governor, schedule, servo, thrust
from sim_bridge.physics.native import (
    ADDRESS,
    TABLE,
    Record,
    call,
    copy,
    doubles,
    entry,
    flags,
    layout,
    longs,
    record_at,
)
from sim_bridge.physics.state import PHYSICS

PART_KINDS = ("hosts", "servos", "thrusters", "grips", "imus", "captures")
WORLD = layout(
    ("physics", PHYSICS),
    *((kind, TABLE) for kind in PART_KINDS),  # the addresses of the parts' records
    ("limp_dofs", TABLE),
    *((name, ADDRESS) for name in ("model", "data", "step1", "step2", "get_state", "set_state")),
    ("saved_state", ADDRESS),  # from before the step
    ("inputs", TABLE),  # (address, number of doubles) for qpos, qvel and whatever else a user may write to
    ("known_inputs", ADDRESS),  # their values when `mj_step1` last ran
    ("is_stale", "?"),  # set it after any other change that `mj_step1` depends on
)
FINISHED, WOKEN, DIVERGED = range(3)

_WORLD_BYTES = WORLD.itemsize
_LIBRARY = ctypes.CDLL(str(next(Path(mujoco.__file__).parent.glob("libmujoco.so*"))))
_NAMES = {"step1": "mj_step1", "step2": "mj_step2", "get_state": "mj_getState", "set_state": "mj_setState"}
FUNCTIONS = {field: ctypes.cast(_LIBRARY[name], ctypes.c_void_p).value for field, name in _NAMES.items()}
"""The values of WORLD's fields for MuJoCo's functions."""
SAVED_STATE = int(mujoco.mjtState.mjSTATE_FULLPHYSICS) | int(mujoco.mjtState.mjSTATE_WARMSTART)


@kernel
def advance(location: int, steps: int) -> int:
    """Takes up to that many steps of the WORLD at an address. With 0, it only catches up with changes of state."""
    world = record_at(location, WORLD)
    if world.is_stale or _inputs_changed(world):
        _first_half(world)
    outcome = FINISHED
    for _ in range(steps):
        if governor.restrain(world.physics, world.limp_dofs):
            call(world.step1, (world.model, world.data))
        wake = _before_step(world)
        _second_half(world)
        _withdraw_thrust(world)
        if _has_diverged(world.physics):
            outcome = DIVERGED
            break
        world.physics.time_ns += world.physics.step_ns
        for index in range(world.grips.count):
            wake |= grip.watch(world.physics, entry(world.grips, index, grip.GRIP))
        _first_half(world)
        if _after_step(world) | wake:
            outcome = WOKEN
            break
    for index in range(world.servos.count if steps else 0):
        servo.restore_nominal(world.physics, entry(world.servos, index, servo.SERVO))
    return outcome


@kernel
def begin_copies(first: int, count: int) -> None:
    """What comes before a step, for an array of WORLDs that somebody else steps."""
    for index in range(count):
        world = record_at(first + index * _WORLD_BYTES, WORLD)
        governor.restrain(world.physics, world.limp_dofs)
        _before_step(world)


@kernel
def revise_copies(first: int, count: int, attempt: int, pending: int) -> bool:
    """Of the copies whose flag is set, leaves it so for those that must step again. Returns whether any must."""
    any_pending = False
    for index in range(count):
        if flags(pending)[index]:
            flags(pending)[index] = _revise(record_at(first + index * _WORLD_BYTES, WORLD), attempt)
            any_pending |= flags(pending)[index] != 0
    return any_pending


@kernel
def finish_copies(first: int, count: int, diverged: int) -> bool:
    """What comes after it. Sets a flag for each copy that has diverged, and returns whether any has."""
    any_diverged = False
    for index in range(count):
        world = record_at(first + index * _WORLD_BYTES, WORLD)
        _withdraw_thrust(world)
        flags(diverged)[index] = _has_diverged(world.physics)
        any_diverged |= flags(diverged)[index] != 0
        world.physics.time_ns += world.physics.step_ns
        _after_step(world)
    return any_diverged


@inline
def _before_step(world: Record) -> bool:
    """Controllers, then the forces that follow from their commands. Returns whether Python must wake."""
    wake = False
    for index in range(world.hosts.count):
        wake |= cycle.cycle(world.physics, longs(world.hosts.first)[index])
    for index in range(world.servos.count):
        servo.actuate(world.physics, entry(world.servos, index, servo.SERVO))
    for index in range(world.thrusters.count):
        thrust.fire(world.physics, entry(world.thrusters, index, thrust.THRUSTER))
    return wake


@inline
def _second_half(world: Record) -> None:
    """Integrates, and again for as long as a joint turns out to reach or leave a limit."""
    physics, state = (world.model, world.data), (world.model, world.data, world.saved_state, SAVED_STATE)
    call(world.get_state, state)
    call(world.step2, physics)
    attempt = 0
    while _revise(world, attempt):
        call(world.set_state, state)
        call(world.step1, physics)
        call(world.step2, physics)
        attempt += 1


@inline
def _revise(world: Record, attempt: int) -> bool:
    is_revised = False
    for index in range(world.servos.count):
        is_revised |= servo.revise(world.physics, entry(world.servos, index, servo.SERVO), attempt)
    return is_revised


@inline
def _withdraw_thrust(world: Record) -> None:
    """Leaves `xfrc_applied` as the user set it."""
    for index in range(world.thrusters.count - 1, -1, -1):
        thrust.withdraw(world.physics, entry(world.thrusters, index, thrust.THRUSTER))


@inline
def _after_step(world: Record) -> bool:
    """Measurements of the new state. Returns whether Python must wake."""
    wake = False
    for index in range(world.servos.count):
        servo.measure_effort(world.physics, entry(world.servos, index, servo.SERVO))
    for index in range(world.imus.count):
        wake |= inertial.sense(world.physics, entry(world.imus, index, inertial.IMU))
    for index in range(world.captures.count):
        wake |= schedule.capture(world.physics, entry(world.captures, index, schedule.CAPTURE))
    return wake


@inline
def _has_diverged(physics: Record) -> bool:
    """Whether a velocity is absurd, or not a number."""
    is_sane = True
    for dof in range(physics.nv):
        is_sane &= abs(doubles(physics.qvel)[dof]) < governor.RUNAWAY_VELOCITY
    return not is_sane


@inline
def _first_half(world: Record) -> None:
    call(world.step1, (world.model, world.data))
    inputs, known = longs(world.inputs.first), world.known_inputs
    for index in range(world.inputs.count):
        copy(inputs[2 * index], inputs[2 * index + 1], known)
        known += 8 * inputs[2 * index + 1]
    world.is_stale = False


@inline
def _inputs_changed(world: Record) -> bool:
    inputs, known, changed = longs(world.inputs.first), world.known_inputs, False
    for index in range(world.inputs.count):
        for item in range(inputs[2 * index + 1]):
            changed |= longs(inputs[2 * index])[item] != longs(known)[item]
        known += 8 * inputs[2 * index + 1]
    return changed
