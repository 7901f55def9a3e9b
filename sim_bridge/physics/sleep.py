"""Lets the things of a crowd sleep while they rest, so that a step passes over them.

Who sleeps is state that MuJoCo does not save. A sleeper's poses and inertia are kept from when it was awake, so a saved
state is restored awake, and only then put back to sleep.
"""

import ctypes
from collections.abc import Sequence

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import struct
from sim_bridge.physics.library import function_address
from sim_bridge.physics.native import Record, call, doubles, ints, record_at

CROWD = 20
"""Fewer loose things never sleep. They cost little, and their contacts then stay in `MjData`."""
WIDE_AWAKE = -1 - mujoco.mjMINAWAKE
"""In `tree_asleep`, which counts up to -1 at rest, and then holds the next tree of the same heap."""
UPDATE = "mj_updateSleep"
"""Derives MuJoCo's other arrays from `tree_asleep`. Its library has it, and its bindings do not."""

_TREMOR_M_S = 0.02
"""Nothing faster sleeps. rest.py has the other conditions."""
_DATA = struct("mjData")[["ntree_awake", "tree_asleep", "body_awake"]]
_ASLEEP = int(mujoco.mjtSleepState.mjS_ASLEEP)
_POLICY = mujoco.mjtSleepPolicy


def allow_in_crowd(model: mujoco.MjModel, world_bodies: int, things: Sequence[int]) -> None:
    """For rigid, free trees: those of the world that it does not keep awake, and those with these bodies."""
    is_loose = np.isin(model.tree_sleep_policy, (_POLICY.mjSLEEP_AUTO_ALLOWED, _POLICY.mjSLEEP_ALLOWED))
    is_loose &= model.tree_bodyadr < world_bodies
    is_loose |= np.isin(model.tree_bodyadr, things)
    is_loose &= model.tree_dofnum == 6
    has_islands = not model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_ISLAND
    if np.count_nonzero(is_loose) >= CROWD and has_islands and not model.nflex:
        model.tree_sleep_policy[:] = np.where(is_loose, int(_POLICY.mjSLEEP_ALLOWED), int(_POLICY.mjSLEEP_NEVER))
        model.opt.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
        model.opt.sleep_tolerance = _TREMOR_M_S


def has_crowd(model: mujoco.MjModel) -> bool:
    is_on = model.opt.enableflags & mujoco.mjtEnableBit.mjENBL_SLEEP
    return bool(is_on and (model.tree_sleep_policy == _POLICY.mjSLEEP_ALLOWED).any())


def is_sound(tree_asleep: np.ndarray) -> bool:
    """Whether its sleepers form closed heaps."""
    sleepers = np.flatnonzero(tree_asleep >= 0)
    return np.array_equal(np.sort(tree_asleep[sleepers]), sleepers)


def put_back(model: mujoco.MjModel, data: mujoco.MjData, tree_asleep: np.ndarray) -> None:
    """Call it when all is awake and up to date."""
    data.tree_asleep[:] = tree_asleep
    ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(function_address(UPDATE))(model._address, data._address)


@inline
def load(world: Record, saved: int) -> None:
    """`put_back` for a WORLD, from an address. With 0, it wakes all."""
    for tree in range(world.trees):
        ints(record_at(world.data, _DATA).tree_asleep)[tree] = ints(saved)[tree] if saved else WIDE_AWAKE
    call(world.update_sleep, (world.model, world.data))


@inline
def store(world: Record, saved: int) -> None:
    for tree in range(world.trees):
        ints(saved)[tree] = ints(record_at(world.data, _DATA).tree_asleep)[tree]


@inline
def awake_count(physics: Record) -> int:
    return int(record_at(physics.data, _DATA).ntree_awake)


@inline
def is_any_pushed(physics: Record, bodies: int) -> bool:
    """Whether a force is applied to a body that sleeps."""
    for body in range(bodies):
        for axis in range(6 if ints(record_at(physics.data, _DATA).body_awake)[body] == _ASLEEP else 0):
            dof = ints(physics.body_dofadr)[ints(physics.body_weldid)[body]] + axis
            if doubles(physics.xfrc_applied)[6 * body + axis] or doubles(physics.qfrc_applied)[dof]:
                return True
    return False
