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
    slip_of,
)
from sim_bridge.physics.firmness import CUSHIONED, HARD, OWN, deciding_geom
from sim_bridge.physics.forces import last_dof
from sim_bridge.physics.native import ADDRESS, Record, address, flags, ints
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.vectors import Vector, dot, plus, three, vector

_MOST_SLIDING_FRICTION = 2.0
"""A higher one holds only until the shapes slip. The correction would take 1 + μ² steps to settle."""
_STUCK_M_S = 1e-6
BROKEN_LOOSE_M_S = 0.01
_SIDEWAYS_SHARE = 0.8
"""Of a tyre's sideways slip, that counts for the direction of its friction. Fitted to skid-steered bases in Gazebo."""
_REPEATED_SHARE = 0.8
"""Of the last step's change of slip, that the next is taken to have. The whole would ring."""
_SPARE_GAIN_M_S2 = 2.0
"""Added to that."""
_EARTH_M_S2 = 9.81
_GENTLE_M_S = 0.2
"""Shapes that close faster than this collide, and friction takes some of their slip in that step."""


@inline
def _touch(physics: Record, scene: Record) -> None:
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        if not is_between_geoms(contact) or contact.dim < 3:
            continue
        geom = deciding_geom(physics, scene.kinds, contact)
        kind, velocity = flags(scene.kinds)[geom], relative_velocity(physics, contact)
        first, second = slip_of(contact, velocity)
        if kind == OWN or math.sqrt(first**2 + second**2) < (_STUCK_M_S if kind == HARD else BROKEN_LOOSE_M_S):
            continue
        if kind == CUSHIONED and contact.friction[0] == contact.friction[1]:
            _ease_sideways(physics, contact, ints(physics.geom_bodyid)[geom], velocity)
        _hold_down(physics, contact, velocity, kind == HARD)


@inline
def _ease_sideways(physics: Record, contact: Record, wheel: int, velocity: Vector) -> None:
    """Turns a skidding tyre's friction a little toward the way that it rolls. Its size stays."""
    if ints(physics.body_dofnum)[ints(physics.body_weldid)[wheel]] == 1:
        axis = vector(physics.cdof, 2 * last_dof(physics, wheel))
        unseen = (1 - _SIDEWAYS_SHARE) * dot(velocity, axis)
        for tangent in range(2):
            contact.surfacevel[tangent] -= unseen * dot(axis, three(contact.frame, 3 + 3 * tangent))


@inline
def _hold_down(physics: Record, contact: Record, velocity: Vector, is_hard: bool) -> None:
    """A cushion is left a little lift, which it takes up by itself."""
    first, second = slip_of(contact, velocity)
    slip, lifts = math.sqrt(first**2 + second**2), (contact.friction[0] * first, contact.friction[1] * second)
    friction = (math.hypot(lifts[0], lifts[1]) if physics.is_elliptic else max(abs(lifts[0]), abs(lifts[1]))) / slip
    if friction > _MOST_SLIDING_FRICTION:
        for tangent in range(2 if slip > BROKEN_LOOSE_M_S else 0):
            contact.friction[tangent] *= _MOST_SLIDING_FRICTION / friction
        friction = _MOST_SLIDING_FRICTION
    gain = -BROKEN_LOOSE_M_S
    if is_hard:
        heading = plus((0.0, 0.0, 0.0), three(contact.frame, 3), first / slip)
        gain = min(_slip_gain(physics, contact, plus(heading, three(contact.frame, 6), second / slip), friction), slip)
    impact = max(-dot(velocity, three(contact.frame, 0)) - _GENTLE_M_S, 0.0)
    damping = physics.step_ns / 1e9 * damping_rate(contact)
    seen = (slip + gain) * damping / (1 + damping) - min(friction, 1 / friction) * impact
    part_faster(physics, contact, -friction * max(seen, 0.0))


@inline
def _slip_gain(physics: Record, contact: Record, heading: Vector, friction: float) -> float:
    """By how much the slip grows in this step, at most."""
    last = dot(relative_motion(physics, contact, physics.cdof, physics.qacc_warmstart), heading)
    steady = min(max(last, -friction * _EARTH_M_S2), 2.5 * _EARTH_M_S2)  # the rest was a blow
    return float((_REPEATED_SHARE * steady + _SPARE_GAIN_M_S2) * physics.step_ns / 1e9)


_KERNEL = StepKernel(constants=[("kinds", ADDRESS)], touch=_touch)


class Sliding(Part):
    """It must run once contacts have their final friction, and before their surface velocity is changed."""

    def __init__(self, kinds: np.ndarray) -> None:
        super().__init__(_KERNEL)
        self._kinds = kinds
        self.record["kinds"] = address(kinds)
