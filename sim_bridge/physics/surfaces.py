"""What MuJoCo's geoms lack: restitution, friction that differs by direction, and slip."""

import math

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import (
    DATA,
    contact_at,
    contact_count,
    is_between_geoms,
    part_faster,
    relative_velocity,
    set_gap,
    slip_of,
)
from sim_bridge.physics.firmness import HARD_SOLIMP, HARD_SOLREF
from sim_bridge.physics.native import ADDRESS, Record, address, doubles, ints, layout, record_at
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.sliding import BROKEN_LOOSE_M_S
from sim_bridge.physics.vectors import dot, in_world, three, vector

SURFACE = layout(
    ("body", "i8"),
    ("restitution", "f8"),
    ("along", "f8"),  # the friction in `direction`
    ("across", "f8"),
    ("slip", "f8", 2),  # m/s for each newton, along and across
    ("direction", "f8", 3),  # in the body's frame; 0 where the friction is the same all round
)
MARK = "(surface "
"""In the name of a model's tuple, which lists a body and then geoms, and of its numeric: the rest of their SURFACE."""

_SURFACE_BYTES = SURFACE.itemsize
_SLOWEST_REBOUND_M_S = 0.1
_LEAST_FRICTION = 1e-3
_MOST_STRETCH = 2.0
"""Keeps the ellipse round enough to solve. With it, skid-steered bases turn as in Gazebo."""


@inline
def _touch(physics: Record, scene: Record) -> None:
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        if not is_between_geoms(contact):
            continue
        one = record_at(scene.surfaces + contact.geom[0] * _SURFACE_BYTES, SURFACE)
        other = record_at(scene.surfaces + contact.geom[1] * _SURFACE_BYTES, SURFACE)
        if one.restitution * other.restitution > 0:
            _rebound(physics, contact, one.restitution * other.restitution)
        if physics.is_elliptic and contact.dim > 1:
            _direct_friction(physics, contact, one, other)


@inline
def _rebound(physics: Record, contact: Record, restitution: float) -> None:
    """Sends the two apart at that share of their closing speed, however deep they are."""
    closing = -dot(relative_velocity(physics, contact), three(contact.frame, 0))
    if restitution * closing < _SLOWEST_REBOUND_M_S:
        return
    contact.solref[0], contact.solref[1] = HARD_SOLREF
    contact.solimp[0] = contact.solimp[1] = HARD_SOLIMP[0]
    set_gap(physics, contact, contact.includemargin)
    part_faster(physics, contact, restitution * closing)


@inline
def _direct_friction(physics: Record, contact: Record, one: Record, other: Record) -> None:
    """As in Gazebo, the smaller of each coefficient holds, in the direction of the side that is slipperier along it."""
    leader = one if one.along <= other.along else other
    if leader.along == math.inf:
        return
    direction = in_world(physics.xmat, leader.body, three(leader.direction, 0))
    cosine, sine = dot(direction, three(contact.frame, 3)), dot(direction, three(contact.frame, 6))
    length = math.hypot(cosine, sine)
    if length < 1e-3:
        return
    cosine, sine = cosine / length, sine / length
    for axis in range(3):
        first, second = contact.frame[3 + axis], contact.frame[6 + axis]
        contact.frame[3 + axis], contact.frame[6 + axis] = _turned(first, second, cosine, sine)
    contact.surfacevel[0], contact.surfacevel[1] = _turned(contact.surfacevel[0], contact.surfacevel[1], cosine, sine)
    data = record_at(physics.data, DATA)
    row = contact.efc_address + 1
    start, width = row * physics.nv, physics.nv
    if physics.is_sparse:
        start, width = ints(data.efc_J_rowadr)[row], ints(data.efc_J_rownnz)[row]
    jacobian = doubles(data.efc_J)
    for at in range(start, start + width):
        jacobian[at], jacobian[at + width] = _turned(jacobian[at], jacobian[at + width], cosine, sine)
    contact.friction[0] = max(min(contact.friction[0], one.along, other.along), _LEAST_FRICTION)
    contact.friction[1] = max(min(contact.friction[1], one.across, other.across), _LEAST_FRICTION)
    if leader.slip[0] or leader.slip[1]:
        _let_slip(physics, contact, leader)
    _decouple(physics, contact)


@inline
def _decouple(physics: Record, contact: Record) -> None:
    """As in Gazebo, a sliding contact has each direction's whole friction at once.

    MuJoCo's forces lie on an ellipse. This is the one whose force, for the present slip, is that corner of the box.
    """
    first, second = slip_of(contact, relative_velocity(physics, contact))
    speeds = abs(first), abs(second)
    if max(speeds) < BROKEN_LOOSE_M_S:
        return
    power = contact.friction[0] * speeds[0] + contact.friction[1] * speeds[1]
    for axis in range(2):
        stretch = math.sqrt(power / (contact.friction[axis] * speeds[axis]))
        contact.friction[axis] *= min(stretch, _MOST_STRETCH)


@inline
def _let_slip(physics: Record, contact: Record, surface: Record) -> None:
    """Lowers each coefficient to the one at which the two shapes' friction is their sliding speed over the slip.

    The normal force is not known yet, so the moving tree's contacts are taken to share its weight equally.
    A slip too small to show within a step is left out.
    """
    bodies, roots = ints(physics.geom_bodyid), ints(physics.body_rootid)
    tree = roots[surface.body] or max(roots[bodies[contact.geom[0]]], roots[bodies[contact.geom[1]]])
    of_tree = of_pair = 0
    for index in range(contact_count(physics)):
        each = contact_at(physics, index)
        if is_between_geoms(each):
            of_tree += roots[bodies[each.geom[0]]] == tree or roots[bodies[each.geom[1]]] == tree
            of_pair += each.geom[0] == contact.geom[0] and each.geom[1] == contact.geom[1]
    mass, gravity = doubles(physics.body_subtreemass)[tree] * of_pair / max(of_tree, 1), vector(physics.gravity, 0)
    load, sliding = mass * math.sqrt(dot(gravity, gravity)), slip_of(contact, relative_velocity(physics, contact))
    for axis in range(2):
        if load > 0 and surface.slip[axis] * mass > physics.step_ns / 1e9:
            viscous = abs(sliding[axis]) / (surface.slip[axis] * load)
            contact.friction[axis] = min(contact.friction[axis], max(viscous, _LEAST_FRICTION))


@inline
def _turned(first: float, second: float, cosine: float, sine: float) -> tuple[float, float]:
    return cosine * first + sine * second, cosine * second - sine * first


_KERNEL = StepKernel(constants=[("surfaces", ADDRESS)], touch=_touch)


class _Surfaces(Part):
    def __init__(self, model: mujoco.MjModel, names: list[str]) -> None:
        super().__init__(_KERNEL)
        self._by_geom = np.zeros(model.ngeom, SURFACE)
        self._by_geom["along"] = self._by_geom["across"] = math.inf
        for name in names:
            body, *geoms = model.tuple(name).objid
            restitution, along, across, slip_along, slip_across, *direction = model.numeric(name).data
            frictions = (along, across) if any(direction) else (math.inf, math.inf)
            self._by_geom[geoms] = (body, restitution, *frictions, (slip_along, slip_across), direction)
        self.record["surfaces"] = address(self._by_geom)


def surface_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for all of a model's marked geoms, or none where it has none."""
    names = [name for index in range(model.ntuple) if MARK in (name := model.tuple(index).name)]
    return [_Surfaces(model, names)] if names else []
