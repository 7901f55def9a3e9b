"""Keeps limp joints from turning faster than a step can follow.

When a limp arm hits the floor, its light fingers crack like a whip. MuJoCo takes the forces of that motion as constant
over a step, which then adds energy, and the speed runs away within a few steps.
"""

import math

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import Record, doubles, longs

RUNAWAY_VELOCITY = 1e6
"""From this speed on, the physics has diverged."""

_LARGEST_TURN_RAD = 0.25
"""In one step."""


@inline
def restrain(physics: Record, dofs: Record) -> bool:
    """Slows those in a TABLE of dofs that are too fast, and returns whether any was. It hides no divergence."""
    limit, was_slowed = _LARGEST_TURN_RAD * 1e9 / physics.step_ns, False
    for index in range(dofs.count):
        dof = longs(dofs.first)[index]
        velocity = doubles(physics.qvel)[dof]
        if limit < abs(velocity) < RUNAWAY_VELOCITY:
            doubles(physics.qvel)[dof], was_slowed = math.copysign(limit, velocity), True
    return was_slowed
