"""Keeps a load that friction holds from creeping while its carrier moves on a curve.

MuJoCo's contacts leave out the acceleration a that the joints' velocities alone produce. Friction is a damper of rate b
that takes up the difference, so with steps of h the load slips at a (1/b + h/2), however hard it is held. That is
over a millimetre in one swing of an arm. Here the contact gets the surface velocity which cancels that slip.
"""

import mujoco

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import contact_at, contact_count, damping_rate, is_between_geoms, relative_motion
from sim_bridge.physics.forces import last_dof
from sim_bridge.physics.native import Record, ints
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.vectors import dot, plus, three, vector

_ROLLING_RAD_S = 0.1
"""Two bodies that turn against each other faster than this do not carry one another."""


@inline
def _touch(physics: Record, _: Record) -> None:
    bodies = ints(physics.geom_bodyid)
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        if not is_between_geoms(contact) or contact.dim < 3:
            continue
        one, other = bodies[contact.geom[0]], bodies[contact.geom[1]]
        if min(last_dof(physics, one), last_dof(physics, other)) < 0:
            continue
        turning = plus(vector(physics.cvel, 2 * other), vector(physics.cvel, 2 * one), -1.0)
        rate = damping_rate(contact)
        if dot(turning, turning) > _ROLLING_RAD_S**2 or rate <= 0:
            continue
        missed = relative_motion(physics, contact, physics.cdof_dot, physics.qvel)
        seconds = 1 / rate + physics.step_ns / 2e9
        for axis in range(2):
            contact.surfacevel[axis] += seconds * dot(missed, three(contact.frame, 3 + 3 * axis))


_KERNEL = StepKernel(touch=_touch)


def carrying_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where nothing has anything else to carry."""
    return [Part(_KERNEL)] if model.ntree > 1 else []
