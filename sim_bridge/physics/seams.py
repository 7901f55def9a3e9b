"""Lets wheels and balls roll over the seams between fixed shapes as over one.

Near a seam, a round geom touches the shape that it is on and the edge of the next, and that edge would kick it.
"""

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import contact_at, contact_count, is_between_geoms, switch_off
from sim_bridge.physics.native import ADDRESS, Record, address, flags
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.vectors import Vector, dot, plus, three

_FIXED, _ROUND = 1, 2
_LEVEL_M = 1.1e-4
"""A step that is lower than this is no obstacle."""
_NEIGHBOURS = 16
"""MuJoCo lists contacts by their bodies, so those of one geom are near each other."""


@inline
def _round_side(scene: Record, contact: Record) -> int:
    """Which of its two geoms is the round one, or -1 unless it is between a round and a fixed one."""
    if not is_between_geoms(contact):
        return -1
    first, second = flags(scene.kinds)[contact.geom[0]], flags(scene.kinds)[contact.geom[1]]
    return int(second == _ROUND) if first + second == _FIXED + _ROUND else -1


@inline
def _fixed_surface(contact: Record, round_side: int) -> tuple[Vector, Vector]:
    """The fixed geom's point of a contact, and its outward normal."""
    normal = plus((0.0, 0.0, 0.0), three(contact.frame, 0), 2.0 * round_side - 1)
    return plus(three(contact.pos, 0), normal, -contact.dist / 2), normal


@inline
def _touch(physics: Record, scene: Record) -> None:
    """Opens each contact that does not stand out of the plane of a deeper one of the same round geom."""
    count = contact_count(physics)
    for index in range(count):
        contact = contact_at(physics, index)
        side = _round_side(scene, contact)
        if side < 0:
            continue
        for near in range(max(index - _NEIGHBOURS, 0), min(index + _NEIGHBOURS, count)):
            deeper = contact_at(physics, near)
            its_side = _round_side(scene, deeper)
            if its_side < 0 or deeper.geom[its_side] != contact.geom[side]:
                continue
            if (deeper.dist, near) < (contact.dist, index):
                origin, normal = _fixed_surface(deeper, its_side)
                if dot(plus(_fixed_surface(contact, side)[0], origin, -1.0), normal) < _LEVEL_M:
                    switch_off(physics, contact)


_KERNEL = StepKernel(constants=[("kinds", ADDRESS)], touch=_touch)


class _Seams(Part):
    def __init__(self, kinds: np.ndarray) -> None:
        super().__init__(_KERNEL)
        self._kinds = kinds
        self.record["kinds"] = address(kinds)


def seam_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where nothing round could meet a seam."""
    is_solid = (model.geom_contype | model.geom_conaffinity) != 0
    is_fixed = model.body_dofnum[model.body_weldid[model.geom_bodyid]] == 0
    is_round = np.isin(model.geom_type, (mujoco.mjtGeom.mjGEOM_SPHERE, mujoco.mjtGeom.mjGEOM_ELLIPSOID))
    kinds = np.select([is_solid & is_fixed, is_solid & is_round], [_FIXED, _ROUND]).astype(np.uint8)
    pieces = np.count_nonzero(kinds == _FIXED) + model.nhfield
    return [_Seams(kinds)] if pieces > 1 and _ROUND in kinds else []
