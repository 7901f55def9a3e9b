"""Lets shapes slide without hopping.

In MuJoCo's convex model, a contact that slips at v also parts at μ v. Here it is told to close by as much, which leaves
Coulomb's law (De Saxcé's correction). The slip at the step's end is not known yet, so it is estimated on the high side:
an error then sinks a body slightly, and does not lift it off.
"""

import math

import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import (
    contact_at,
    contact_count,
    damping_rate,
    is_between_geoms,
    part_faster,
    relative_motion,
    relative_velocity,
)
from sim_bridge.physics.firmness import OWN, deciding_geom
from sim_bridge.physics.native import ADDRESS, Record, address, flags
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.vectors import dot, three

MOST_SLIDING_FRICTION = 2.0
"""A higher one holds only until the shapes slip. The correction would take 1 + μ² steps to settle."""
_STUCK_M_S = 1e-6
_BROKEN_LOOSE_M_S = 0.01
_REPEATED_SHARE = 0.8
"""Of the last step's change of slip, that the next is taken to have. The whole would ring."""
_SPARE_GAIN_M_S2 = 2.0
"""Added to that."""
_EARTH_M_S2 = 9.81
_GENTLE_M_S = 0.2
"""Shapes that close faster than this collide, and friction takes some of their slip in that step."""


@inline
def _touch(physics: Record, scene: Record) -> None:
    h = physics.step_ns / 1e9
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        if not is_between_geoms(contact) or contact.dim < 3:
            continue
        if flags(scene.kinds)[deciding_geom(physics, scene.kinds, contact)] == OWN:
            continue
        velocity = relative_velocity(physics, contact)
        first = dot(velocity, three(contact.frame, 3)) + contact.surfacevel[0]
        second = dot(velocity, three(contact.frame, 6)) + contact.surfacevel[1]
        slip = math.hypot(first, second)
        if slip < _STUCK_M_S:
            continue
        along, across = (
            min(contact.friction[0], MOST_SLIDING_FRICTION),
            min(contact.friction[1], MOST_SLIDING_FRICTION),
        )
        if slip > _BROKEN_LOOSE_M_S:
            contact.friction[0], contact.friction[1] = along, across
        lift = math.hypot(along * first, across * second)
        if not physics.is_elliptic:
            lift = max(abs(along * first), abs(across * second))
        friction = lift / slip
        impact = max(-dot(velocity, three(contact.frame, 0)) - _GENTLE_M_S, 0.0)
        last = relative_motion(physics, contact, physics.cdof, physics.qacc_warmstart)
        gain = (first * dot(last, three(contact.frame, 3)) + second * dot(last, three(contact.frame, 6))) / slip
        gain = _REPEATED_SHARE * min(max(gain, -friction * _EARTH_M_S2), 2.5 * _EARTH_M_S2) + _SPARE_GAIN_M_S2
        change = min(slip, gain * h) - min(friction, 1 / friction) * impact
        damping = h * damping_rate(contact)
        part_faster(physics, contact, -friction * max(slip * damping / (1 + damping) + change, 0.0))


_KERNEL = StepKernel(constants=[("kinds", ADDRESS)], touch=_touch)


class Sliding(Part):
    """It must run once contacts have their final friction, and before their surface velocity is changed."""

    def __init__(self, kinds: np.ndarray) -> None:
        super().__init__(_KERNEL)
        self._kinds = kinds
        self.record["kinds"] = address(kinds)
