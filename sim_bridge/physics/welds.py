"""Takes the force off the contacts between a gripper's tool and the load that it holds by a weld.

Both are rigid, so they would strain against each other with hundreds of kilonewtons. The contacts stay listed.
"""

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import contact_at, contact_count, is_between_geoms, switch_off
from sim_bridge.physics.native import TABLE, Record, flags, ints, longs
from sim_bridge.physics.parts import Part, StepKernel


@inline
def _touch(physics: Record, scene: Record) -> None:
    carriers, bodies = ints(physics.body_weldid), ints(physics.geom_bodyid)
    for row in range(scene.welds.count):
        weld = longs(scene.welds.first)[row]
        tool, load = carriers[ints(physics.eq_obj1id)[weld]], carriers[ints(physics.eq_obj2id)[weld]]
        for index in range(contact_count(physics) if flags(physics.eq_active)[weld] else 0):
            contact = contact_at(physics, index)
            if is_between_geoms(contact):
                one, other = carriers[bodies[contact.geom[0]]], carriers[bodies[contact.geom[1]]]
                if (one == tool and other == load) or (one == load and other == tool):
                    switch_off(physics, contact)


_KERNEL = StepKernel(constants=[("welds", TABLE)], touch=_touch)


def weld_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where no weld between bodies waits to be switched on."""
    is_weld = (model.eq_type == mujoco.mjtEq.mjEQ_WELD) & (model.eq_objtype == mujoco.mjtObj.mjOBJ_BODY)
    welds = np.flatnonzero(is_weld & ~model.eq_active0.astype(bool))
    if not welds.size:
        return []
    part = Part(_KERNEL)
    part.add_table("welds", welds)
    return [part]
