"""Keeps a load that friction holds from creeping while its carrier moves on a curve.

MuJoCo's contacts leave out the acceleration a that the joints' velocities alone produce. Friction is a damper of rate b
that takes up the difference, so with steps of h the load slips at a (1/b + h/2), however hard it is held. That is
several millimetres in one swing of an arm. Here the contact gets the surface velocity which cancels that slip.
"""

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import contact_at, contact_count
from sim_bridge.physics.native import ADDRESS, Record, address, doubles, ints
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.vectors import Vector, cross, dot, plus, three, vector

_ROLLING_RAD_S = 0.1
"""Two bodies that turn against each other faster than this do not carry one another."""


@inline
def _bias_acceleration(physics: Record, body: int, last_dof: int, point: Vector) -> Vector:
    """The linear part of the body's spatial acceleration at a point, with no joint accelerating."""
    angular = linear = (0.0, 0.0, 0.0)
    dof = last_dof
    while dof >= 0:
        speed = doubles(physics.qvel)[dof]
        angular = plus(angular, vector(physics.cdof_dot, 2 * dof), speed)
        linear = plus(linear, vector(physics.cdof_dot, 2 * dof + 1), speed)
        dof = ints(physics.dof_parentid)[dof]
    arm = plus(point, vector(physics.subtree_com, ints(physics.body_rootid)[body]), -1.0)
    return plus(linear, cross(angular, arm), 1.0)


@inline
def _damping_rate(contact: Record) -> float:
    """MuJoCo's b, from either form of `solref`."""
    rate = 2 / contact.solref[0] if contact.solref[0] > 0 else -contact.solref[1]
    return float(rate / contact.solimp[1])


@inline
def _touch(physics: Record, scene: Record) -> None:
    bodies, last_dofs = ints(scene.geom_bodyid), ints(scene.last_dofs)
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        if contact.efc_address < 0 or contact.dim < 3 or min(contact.geom[0], contact.geom[1]) < 0:
            continue
        one, other = bodies[contact.geom[0]], bodies[contact.geom[1]]
        if min(last_dofs[one], last_dofs[other]) < 0:
            continue
        turning = plus(vector(physics.cvel, 2 * other), vector(physics.cvel, 2 * one), -1.0)
        rate = _damping_rate(contact)
        if dot(turning, turning) > _ROLLING_RAD_S**2 or rate <= 0:
            continue
        point = three(contact.pos, 0)
        of_one = _bias_acceleration(physics, one, last_dofs[one], point)
        missed = plus(_bias_acceleration(physics, other, last_dofs[other], point), of_one, -1.0)
        seconds = 1 / rate + physics.step_ns / 2e9
        for axis in range(2):
            contact.surfacevel[axis] += seconds * dot(missed, three(contact.frame, 3 + 3 * axis))


_KERNEL = StepKernel(constants=[("geom_bodyid", ADDRESS), ("last_dofs", ADDRESS)], touch=_touch)


class _Carrying(Part):
    def __init__(self, model: mujoco.MjModel) -> None:
        super().__init__(_KERNEL)
        counts, firsts = model.body_dofnum[model.body_weldid], model.body_dofadr[model.body_weldid]
        self._last_dofs = np.where(counts > 0, firsts + counts - 1, -1).astype(np.int32)
        self.record["geom_bodyid"] = address(model.geom_bodyid)
        self.record["last_dofs"] = address(self._last_dofs)
        model.flg_surfacevel = True  # or MuJoCo would not read the contacts' own


def carrying_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where nothing has anything else to carry."""
    return [_Carrying(model)] if model.ntree > 1 else []
