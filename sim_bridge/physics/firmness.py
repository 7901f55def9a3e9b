"""How firm contacts are: hard, cushioned, or as an MJCF world says.

A hard contact stops its shapes within one step. A cushion is hard at the surface and fades out just above it, so wheels
that are not quite level share the load, and rollers hand it over smoothly.
"""

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import contact_at, contact_count, flatten, is_between_geoms, part_faster
from sim_bridge.physics.native import ADDRESS, Record, address, doubles, flags, ints
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.sleep import has_crowd
from sim_bridge.physics.things import thing_dofs

_PARTING_S = 0.09
"""Shapes that overlap deeply part with this time constant. A shorter one would fling them apart."""
HARD_SOLREF = (-5e5 / _PARTING_S, -5e5)
HARD_SOLIMP = (0.9999, 0.9999, 0.001, 0.5, 2.0)
CUSHION_M = 5e-4
"""The depth over which it hardens."""
CUSHION_SOLREF = (-400 / 0.2025, -400.0)
CUSHION_SOLIMP = (1e-4, 0.999, CUSHION_M, 0.5, 2.5)
HARD, CUSHIONED, OWN = range(3)
"""The kinds of geom. Of two with the same priority, the later kind decides."""

_SETTLING_STEPS = 3
_SETTLING_M_S = 0.1
"""A shallow overlap ends within a few steps, at no more than this speed, which lifts a body by half a millimetre."""
_RESTING_DEPTH_M = 2e-6
"""Without any, rounding would make and break a contact."""
_HEAP_GIVE = 0.03
"""The share of a step's force that two loose things yield to. With less, the solver never brings a heap to rest."""
_HEAPED_DEPTH_M = 2e-5
_GIVING_DEPTH_M = 2e-4
"""Deeper than this, they harden."""


def kinds_of(model: mujoco.MjModel) -> np.ndarray:
    """For each geom."""
    matches = [(model.geom_solref == solref).all(axis=1) for solref in (HARD_SOLREF, CUSHION_SOLREF)]
    return np.select(matches, [HARD, CUSHIONED], OWN).astype(np.uint8)


@inline
def deciding_geom(physics: Record, kinds: int, contact: Record) -> int:
    """The one of its two whose firmness a contact has. `kinds` is the address of `kinds_of`."""
    one, other, priorities = contact.geom[0], contact.geom[1], ints(physics.geom_priority)
    return int(one if (priorities[one], flags(kinds)[one]) > (priorities[other], flags(kinds)[other]) else other)


@inline
def _touch(physics: Record, scene: Record) -> None:
    kinds = flags(scene.kinds)
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        if not is_between_geoms(contact):
            continue
        geom = deciding_geom(physics, scene.kinds, contact)
        if kinds[contact.geom[0]] != kinds[contact.geom[1]]:
            for at in range(2):
                contact.solref[at] = doubles(scene.geom_solref)[2 * geom + at]
            for at in range(5):
                contact.solimp[at] = doubles(scene.geom_solimp)[5 * geom + at]
        if kinds[geom] == HARD and contact.dist < contact.includemargin:
            is_thing = flags(scene.are_things)
            _settle(physics, contact, is_thing[contact.geom[0]] and is_thing[contact.geom[1]])


@inline
def _settle(physics: Record, contact: Record, is_between_things: bool) -> None:
    h, depth, resting = physics.step_ns / 1e9, contact.includemargin - contact.dist, _RESTING_DEPTH_M
    if is_between_things:
        resting = _HEAPED_DEPTH_M
        softest = 1 / (1 - _HEAP_GIVE * h * HARD_SOLREF[1])
        contact.solimp[0] = min(softest * max(depth / _GIVING_DEPTH_M, 1.0) ** 4, HARD_SOLIMP[0])
        flatten(contact)
    if depth / _PARTING_S < _SETTLING_M_S:
        speed = min((depth - resting) / (_SETTLING_STEPS * h), _SETTLING_M_S)
        part_faster(physics, contact, speed - depth / _PARTING_S)


_KERNEL = StepKernel(
    constants=[(name, ADDRESS) for name in ("kinds", "are_things", "geom_solref", "geom_solimp")], touch=_touch
)


class Firmness(Part):
    """It must run before any other part that changes contacts."""

    def __init__(self, model: mujoco.MjModel, kinds: np.ndarray) -> None:
        super().__init__(_KERNEL)
        self._kinds = kinds
        yielding = thing_dofs(model) >= 0
        if has_crowd(model):  # the bin too, on which they would creep if they did not sleep
            yielding |= model.body_treeid < 0
        self._are_things = yielding[model.geom_bodyid]
        self.record["kinds"], self.record["are_things"] = address(kinds), address(self._are_things)
        self.record["geom_solref"], self.record["geom_solimp"] = address(model.geom_solref), address(model.geom_solimp)
