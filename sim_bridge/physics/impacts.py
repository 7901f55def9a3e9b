"""Stops a small, fast body as a particle.

A coin that lands on its rim would pivot there, and the rest of it pass through a shelf within the same step. So a
contact that a body's centre could reach in one step pushes through that centre.
"""

import mujoco

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import DATA, contact_at, contact_count, is_between_geoms, normal_rows
from sim_bridge.physics.forces import velocity_at
from sim_bridge.physics.native import TABLE, Record, doubles, ints, longs, record_at
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.things import thing_dofs
from sim_bridge.physics.vectors import Vector, cross, dot, plus, three, vector

_SAFE_SHARE = 0.5
"""Of the centre's height over the contact, which it may cover in a step."""
_SLOWEST_M_S = 0.2


@inline
def _touch(physics: Record, scene: Record) -> None:
    bodies = ints(physics.geom_bodyid)
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        for side in range(2 if is_between_geoms(contact) else 0):
            body, other = bodies[contact.geom[side]], bodies[contact.geom[1 - side]]
            dof = longs(scene.first_dofs.first)[body]
            if dof < 0:
                continue
            away = plus((0.0, 0.0, 0.0), three(contact.frame, 0), 2.0 * side - 1)
            centre = vector(physics.subtree_com, ints(physics.body_rootid)[body])
            arm = plus(centre, three(contact.pos, 0), -1.0)
            closing = dot(plus(velocity_at(physics, other, centre), velocity_at(physics, body, centre), -1.0), away)
            if closing > _SLOWEST_M_S and closing * physics.step_ns / 1e9 > _SAFE_SHARE * dot(arm, away) > 0:
                _add_lever(physics, contact, dof, cross(arm, away))


@inline
def _add_lever(physics: Record, contact: Record, first_dof: int, lever: Vector) -> None:
    """To the normal's Jacobian, in the columns of a free joint."""
    data = record_at(physics.data, DATA)
    for row in range(contact.efc_address, contact.efc_address + normal_rows(physics, contact)):
        at = row * physics.nv + first_dof
        if physics.is_sparse:
            at = ints(data.efc_J_rowadr)[row]
            while ints(data.efc_J_colind)[at] != first_dof:
                at += 1
        for offset in range(3, 6):
            doubles(data.efc_J)[at + offset] += dot(lever, vector(physics.cdof, 2 * (first_dof + offset)))


_KERNEL = StepKernel(constants=[("first_dofs", TABLE)], touch=_touch)


def impact_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where no rigid thing is loose."""
    first_dofs = thing_dofs(model)
    if first_dofs.max() < 0:
        return []
    part = Part(_KERNEL)
    part.add_table("first_dofs", first_dofs)
    return [part]
