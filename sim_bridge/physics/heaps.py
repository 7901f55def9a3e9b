"""Changes the solver's friction for each step in which a large heap is awake, so that it settles soon.

Friction that is less stiff takes a third of the solver's time. A pass of the no-slip solver then ends the creep.
"""

import mujoco

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import struct
from sim_bridge.physics.native import Record, ints, record_at
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.sleep import CROWD, has_crowd

_EASED_IMPRATIO = 5.0
_NO_SLIP, _NO_SLIP_PASSES = int(mujoco.mjtEnableBit.mjENBL_PRIMALNOSLIP), 2
_DATA = struct("mjData")[["nisland", "island_ntree"]]
_OPTION = struct("mjOption")
_GRAVITY_OFFSET = _OPTION.fields["gravity"][1]  # type: ignore[index]


@inline
def _options(physics: Record) -> Record:
    return record_at(physics.gravity - _GRAVITY_OFFSET, _OPTION)


@inline
def _ease(physics: Record, usual: Record) -> None:
    data, options = record_at(physics.data, _DATA), _options(physics)
    for island in range(data.nisland):
        if ints(data.island_ntree)[island] >= CROWD and not usual.is_kept:
            usual.is_kept, usual.impratio = True, options.impratio
            usual.enableflags, usual.noslip_iterations = options.enableflags, options.noslip_iterations
            options.impratio, options.noslip_iterations = _EASED_IMPRATIO, _NO_SLIP_PASSES
            options.enableflags |= _NO_SLIP


@inline
def _restore(physics: Record, usual: Record) -> None:
    if usual.is_kept:
        options = _options(physics)
        usual.is_kept, options.impratio = False, usual.impratio
        options.enableflags, options.noslip_iterations = usual.enableflags, usual.noslip_iterations


_USUAL = [("is_kept", "?"), ("impratio", "f8"), ("enableflags", "i4"), ("noslip_iterations", "i4")]
_KERNEL = StepKernel(constants=_USUAL, touch=_ease, react=_restore, rest=_restore)


def heap_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model with a crowd."""
    return [Part(_KERNEL)] if has_crowd(model) else []
