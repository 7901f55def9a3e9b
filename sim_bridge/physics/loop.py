"""The order of a step, for one world and for each copy of a batch. It calls parts by phase, and knows none of them.

Between steps, MuJoCo's first half (`mj_step1`) has already run on the present state. So poses, velocities and contacts
all belong to the present time, and sensors stamp them with it.
"""

import functools
import math
from typing import Any

import mujoco
import numba

from sim_bridge.common.jit import c_function, inline, kernel
from sim_bridge.physics import governor, inertia, sleep, sweeps
from sim_bridge.physics.native import (
    ADDRESS,
    TABLE,
    Record,
    call,
    doubles,
    flags,
    gather_spans,
    layout,
    longs,
    record_at,
    scatter_spans,
)
from sim_bridge.physics.parts import PHASES, QUIET, RAISED
from sim_bridge.physics.state import PHYSICS

MUJOCO_FUNCTIONS = ("mj_step1", "mj_step2", "mj_factorM", "mj_getState", "mj_setState", "mjb_apply")
WORLD = layout(
    ("physics", PHYSICS),
    ("entries", ADDRESS),  # rows of addresses: a function, its record, and its part's `is_off`
    ("phase_starts", "i8", len(PHASES) + 1),  # the rows of each phase
    ("limp_dofs", TABLE),
    ("loose", TABLE),  # as `sweeps.LOOSE`
    ("enable_flags", ADDRESS),  # the model's
    ("timestep", ADDRESS),  # likewise
    *((name, ADDRESS) for name in ("model", "data", "trap", "take_steps", *MUJOCO_FUNCTIONS)),
    *((name, "i8") for name in ("trees", "bodies")),  # 0 unless some may sleep
    ("update_sleep", ADDRESS),
    ("saved_state", ADDRESS),  # from before the step
    ("saved_ns", "i8"),  # that state's time while a step is under way, else -1
    ("forces", TABLE),  # spans of the applied forces
    ("saved_forces", ADDRESS),  # as the user set them
    ("has_added_forces", "?"),
    ("inputs", TABLE),  # spans of qpos, qvel and whatever else a user may write to
    ("known_inputs", ADDRESS),  # their values when `mj_step1` last ran
    ("is_stale", "?"),  # set it after any other change that `mj_step1` depends on
    ("has_raised", "?"),  # whether a part's function has
    ("steps", "i8"),
    ("outcome", "i8"),
)
FINISHED, WOKEN, DIVERGED, FATAL, SPOILT = range(5)
SAVED_STATE = int(mujoco.mjtState.mjSTATE_FULLPHYSICS) | int(mujoco.mjtState.mjSTATE_WARMSTART)

_CONTROL, _ACTUATE, _FORCE, _TOUCH, _REVISE, _REACT, _SENSE, _REST = range(len(PHASES))
_PHYSICS_OFFSET = WORLD.fields["physics"][1]  # type: ignore[index]


@inline
def _step(world: Record, location: int) -> int:
    """The phases, in order:

    control: controllers and devices give joints their commands
    actuate: servos turn those into forces
    force: devices add forces and inertia, which last for this step
    touch: contacts have been found, and may be changed before they are solved
    revise: after integration. True has the step taken again, as when a joint has reached or left a limit
    react: time has advanced, while poses are still the old ones and constraint forces those of the step
    sense: poses, velocities and contacts belong to the new time
    """
    physics = world.physics
    inertia.clear_added(physics)
    if governor.restrain(physics, world.limp_dofs):
        _first_half(world)
    wake = _run(world, location, _CONTROL)
    wake |= _run(world, location, _ACTUATE)
    world.has_added_forces = world.phase_starts[_FORCE + 1] > world.phase_starts[_FORCE]
    if world.has_added_forces:
        gather_spans(world.forces, world.saved_forces)
        wake |= _run(world, location, _FORCE)
    if sleep.is_any_pushed(physics, world.bodies):
        _first_half(world)
    _integrate(world, location)
    if world.has_added_forces:
        scatter_spans(world.saved_forces, world.forces)
        world.has_added_forces = False
    if _has_diverged(physics):
        return DIVERGED
    physics.time_ns += physics.step_ns
    wake |= _run(world, location, _REACT)
    _catch_up(world)
    world.saved_ns = -1
    wake |= _run(world, location, _SENSE)
    return WOKEN if wake or world.has_raised else FINISHED


def _take_steps(_model: int, _data: int, _index: int, location: int) -> None:
    """Has the form that `mjb_apply` asks for. In the phase `rest`, parts leave the model as Python should find it."""
    world = record_at(location, WORLD)
    if world.is_stale:
        _catch_up(world)
    for _ in range(world.steps):
        world.outcome = _step(world, location)
        if world.outcome != FINISHED:
            break
    if world.steps:
        _run(world, location, _REST)


@functools.cache
def take_steps() -> Any:
    """The compiled function whose address goes into a WORLD's `take_steps`."""
    return c_function(_take_steps, numba.void(numba.int64, numba.int64, numba.int32, numba.int64))


@inline
def run_trapped(location: int, steps: int) -> int:
    """Takes up to that many steps of the WORLD at an address. With 0, it only catches up with changes of state."""
    world = record_at(location, WORLD)
    world.is_stale = world.is_stale or _inputs_changed(world)
    if not (steps or world.is_stale):
        return FINISHED
    world.steps, world.outcome, world.saved_ns = steps, FINISHED, -1
    if call(world.mjb_apply, (world.trap, 0, 0, world.take_steps, location, 0)):
        return FATAL
    return int(world.outcome)


@kernel
def advance(location: int, steps: int) -> int:
    """`run_trapped`, for Python, which may have written what no step can start from."""
    world = record_at(location, WORLD)
    is_sound = doubles(world.timestep)[0] == world.physics.step_ns / 1e9
    inputs = longs(world.inputs.first)
    for index in range(world.inputs.count):
        for item in range(inputs[2 * index + 1]):
            is_sound &= abs(doubles(inputs[2 * index])[item]) < math.inf
    return run_trapped(location, steps) if is_sound or not steps else SPOILT


@inline
def _run(world: Record, location: int, phase: int) -> bool:
    """Returns whether any function of the phase returned True."""
    any_true = False
    for row in range(world.phase_starts[phase], world.phase_starts[phase + 1]):
        entry = longs(world.entries + 24 * row)
        if not flags(entry[2])[0]:
            result = call(entry[0], (location + _PHYSICS_OFFSET, entry[1]))
            if result == RAISED:
                flags(entry[2])[0], world.has_raised = 1, True
            elif result != QUIET:
                any_true = True
    return any_true


@inline
def _integrate(world: Record, location: int) -> None:
    pair, state = (world.model, world.data), (world.model, world.data, world.saved_state, SAVED_STATE)
    call(world.mj_getState, state)
    world.saved_ns, world.physics.attempt = world.physics.time_ns, 0
    _second_half(world, location)
    while _run(world, location, _REVISE):
        call(world.mj_setState, state)
        call(world.mj_step1, pair)
        _second_half(world, location)
        world.physics.attempt += 1


@inline
def _second_half(world: Record, location: int) -> None:
    if world.physics.has_added_inertia:
        inertia.join_added(world.physics)
        call(world.mj_factorM, (world.model, world.data))
    _run(world, location, _TOUCH)
    call(world.mj_step2, (world.model, world.data))


@inline
def _has_diverged(physics: Record) -> bool:
    """Whether a velocity is absurd, or not a number."""
    is_sane = True
    for dof in range(physics.nv):
        is_sane &= abs(doubles(physics.qvel)[dof]) < governor.RUNAWAY_VELOCITY
    return not is_sane


@inline
def _first_half(world: Record) -> None:
    """If it woke something, it runs again: contacts then have the order that they would have in a restored state."""
    sweeps.switch(world.physics, world.loose, world.enable_flags)
    awake = -1
    while awake < 0 or (world.trees and awake != sleep.awake_count(world.physics)):
        awake = sleep.awake_count(world.physics)
        call(world.mj_step1, (world.model, world.data))


@inline
def _catch_up(world: Record) -> None:
    _first_half(world)
    gather_spans(world.inputs, world.known_inputs)
    world.is_stale = False


@inline
def _inputs_changed(world: Record) -> bool:
    inputs, known, changed = longs(world.inputs.first), world.known_inputs, False
    for index in range(world.inputs.count):
        for item in range(inputs[2 * index + 1]):
            changed |= longs(inputs[2 * index])[item] != longs(known)[item]
        known += 8 * inputs[2 * index + 1]
    return changed
