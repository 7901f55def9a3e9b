"""Keeps springs ringing.

The `discrete` integrator takes a spring's force at the step's end, which damps it. Here it is taken at the start, while
the stiffness stays in the step's inertia. That keeps the energy, and is stable for any stiffness.
"""

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import DATA
from sim_bridge.physics.native import TABLE, Record, doubles, longs, record_at
from sim_bridge.physics.parts import Part, StepKernel


@inline
def _touch(physics: Record, springs: Record) -> None:
    shifts = record_at(physics.data, DATA).efm_c
    for index in range(springs.dofs.count if shifts else 0):
        doubles(shifts)[longs(springs.dofs.first)[index]] = 0.0


_KERNEL = StepKernel(constants=[("dofs", TABLE)], touch=_touch)


def spring_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where no joint or tendon has a spring. Flexes stay as MuJoCo has them."""
    stiffnesses = (model.jnt_stiffness, model.jnt_stiffnesspoly, model.tendon_stiffness, model.tendon_stiffnesspoly)
    if not any(each.any() for each in stiffnesses):
        return []
    part = Part(_KERNEL)
    of_flexes = np.isin(model.dof_bodyid, [*model.flex_vertbodyid, *model.flex_nodebodyid])
    part.add_table("dofs", np.flatnonzero(~of_flexes))
    return [part]
