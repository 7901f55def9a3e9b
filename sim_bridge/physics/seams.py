"""Lets shapes roll and slide over the seams between fixed ones as over one.

Near a seam, a geom touches the shape that it is on and the edge of the next, and that edge would kick it or stop it.
"""

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import contact_at, contact_count, is_between_geoms, switch_off
from sim_bridge.physics.native import ADDRESS, Record, address, flags
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.vectors import Vector, dot, in_frame, plus, three, vector

_FIXED, _ROUND, _ANGULAR = 1, 2, 3
_LEVEL_M = 1.1e-4
"""A step that is lower than this is no obstacle."""
_SAME_DIRECTION = 0.999
_NEIGHBOURS = 16
"""MuJoCo lists contacts by their bodies, so those of one geom are near each other."""


@inline
def _moving_side(scene: Record, contact: Record) -> int:
    """Which of its two geoms moves, or -1 unless the other is fixed."""
    if not is_between_geoms(contact):
        return -1
    first, second = (flags(scene.kinds)[contact.geom[0]] == _FIXED, flags(scene.kinds)[contact.geom[1]] == _FIXED)
    return int(first) if first != second else -1


@inline
def _fixed_surface(contact: Record, moving_side: int) -> tuple[Vector, Vector]:
    """The fixed geom's point of a contact, and its outward normal."""
    normal = plus((0.0, 0.0, 0.0), three(contact.frame, 0), 2.0 * moving_side - 1)
    return plus(three(contact.pos, 0), normal, -contact.dist / 2), normal


@inline
def _height(physics: Record, geom: int, origin: Vector, normal: Vector) -> float:
    """Of its bounding box over a plane."""
    local, halves = in_frame(physics.geom_xmat, geom, normal), vector(physics.geom_aabb, 2 * geom + 1)
    middle = dot(plus(vector(physics.geom_xpos, geom), origin, -1.0), normal)
    reach = dot((abs(local[0]), abs(local[1]), abs(local[2])), halves)
    return middle + dot(local, vector(physics.geom_aabb, 2 * geom)) + reach


@inline
def _touch(physics: Record, scene: Record) -> None:
    """Opens each contact that does not stand out of the plane of another of the same moving geom.

    A round geom touches at its nearest point, so that point tells. For any other, the whole fixed shape must be low.
    """
    count = contact_count(physics)
    for index in range(count):
        contact = contact_at(physics, index)
        side = _moving_side(scene, contact)
        if side < 0:
            continue
        point, own_normal = _fixed_surface(contact, side)
        for near in range(max(index - _NEIGHBOURS, 0), min(index + _NEIGHBOURS, count)):
            other = contact_at(physics, near)
            its_side = _moving_side(scene, other)
            if its_side < 0 or other.geom[its_side] != contact.geom[side]:
                continue
            origin, normal = _fixed_surface(other, its_side)
            if flags(scene.kinds)[contact.geom[side]] == _ROUND:
                is_deeper = (other.dist, near) < (contact.dist, index)
                is_low = is_deeper and dot(plus(point, origin, -1.0), normal) < _LEVEL_M
            else:
                is_edge = dot(own_normal, normal) < _SAME_DIRECTION
                is_edge &= dot(plus(own_normal, normal, -1.0), vector(physics.gravity, 0)) > 0
                is_low = is_edge and abs(_height(physics, contact.geom[1 - side], origin, normal)) < _LEVEL_M
            if is_low:
                switch_off(physics, contact)


_KERNEL = StepKernel(constants=[("kinds", ADDRESS)], touch=_touch)


class _Seams(Part):
    def __init__(self, kinds: np.ndarray) -> None:
        super().__init__(_KERNEL)
        self._kinds = kinds
        self.record["kinds"] = address(kinds)


def seam_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where there is no seam."""
    is_solid = (model.geom_contype | model.geom_conaffinity) != 0
    is_fixed = model.body_dofnum[model.body_weldid[model.geom_bodyid]] == 0
    is_round = np.isin(model.geom_type, (mujoco.mjtGeom.mjGEOM_SPHERE, mujoco.mjtGeom.mjGEOM_ELLIPSOID))
    kinds = np.select([is_fixed, is_round], [_FIXED, _ROUND], _ANGULAR).astype(np.uint8)
    return [_Seams(kinds)] if np.count_nonzero(is_solid & is_fixed) + model.nhfield > 1 else []
