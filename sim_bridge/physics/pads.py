"""Gives fingers soft pads, which resist a twist.

Rigid shapes often touch at one point on each side, about which a held thing would swing freely. A pad outranks every
link, so that its contacts have a row for the twist. Their friction is then set as it would have been.
"""

import mujoco

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import contact_at, contact_count, is_between_geoms
from sim_bridge.physics.native import Record, doubles, ints
from sim_bridge.physics.parts import Part, StepKernel

PAD_PRIORITY = 2000
PAD_LEVER_M = 0.005
"""The torque that it resists, over the force. A round patch of 15 mm has this."""


@inline
def _touch(physics: Record, scene: Record) -> None:
    priorities = ints(physics.geom_priority)
    for index in range(contact_count(physics)):
        contact = contact_at(physics, index)
        if is_between_geoms(contact) and max(priorities[contact.geom[0]], priorities[contact.geom[1]]) == PAD_PRIORITY:
            friction = contact.friction[0]
            for geom in (contact.geom[0], contact.geom[1]):
                if scene.takes_lower or priorities[geom]:
                    friction = min(friction, doubles(physics.geom_friction)[3 * geom])
            contact.friction[0] = contact.friction[1] = friction
            contact.friction[2] = friction * PAD_LEVER_M


_KERNEL = StepKernel(constants=[("takes_lower", "?")], touch=_touch)


def pad_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model, or none where it has no pad."""
    if PAD_PRIORITY not in model.geom_priority:
        return []
    part = Part(_KERNEL)
    part.record["takes_lower"] = model.opt.fricmix == mujoco.mjtFricMix.mjFRICMIX_MIN
    return [part]
