"""The kernel that gives a model a velocity, with no wheels.

Gazebo writes the velocity before each step. Here an impulse in each step does the same, so that contacts are solved
knowing of it. In both, gravity and friction then act for one step.
"""

import math

from sim_bridge.devices.bases import motion
from sim_bridge.devices.bases.motion import observe
from sim_bridge.plugin import (
    TABLE,
    Record,
    StepKernel,
    add_wrench,
    cross,
    dot,
    doubles,
    in_frame,
    inline,
    ints,
    plus,
    vector,
    velocity_at,
)

Triple = tuple[float, float, float]
TWIST = ("linear", "lateral", "vertical", "roll", "pitch", "angular")
LINK_COMMAND = 7
"""Numbers for each link: whether it has had a command, and that twist."""


@inline
def _in_world(rotations: int, row: int, v_B: Triple) -> Triple:
    return (
        dot(vector(rotations, 3 * row), v_B),
        dot(vector(rotations, 3 * row + 1), v_B),
        dot(vector(rotations, 3 * row + 2), v_B),
    )


@inline
def _impel(physics: Record, root: int, end: int, v_W: Triple, w_W: Triple) -> None:
    """Gives a tree's root body that velocity in this step, and leaves its joints' velocities as they are."""
    origin, rate, zero = vector(physics.xpos, root), 1e9 / physics.step_ns, (0.0, 0.0, 0.0)
    acceleration = plus(zero, plus(v_W, velocity_at(physics, root, origin), -1.0), rate)
    spin_up = plus(zero, plus(w_W, vector(physics.cvel, 2 * root), -1.0), rate)
    for body in range(root, end):
        at_centre = plus(acceleration, cross(spin_up, plus(vector(physics.xipos, body), origin, -1.0)), 1.0)
        moments, local = vector(physics.body_inertia, body), in_frame(physics.ximat, body, spin_up)
        torque = _in_world(physics.ximat, body, (moments[0] * local[0], moments[1] * local[1], moments[2] * local[2]))
        add_wrench(physics, body, plus(zero, at_centre, doubles(physics.body_mass)[body]), torque)


def _glide(physics: Record, base: Record) -> None:
    """A link's command moves its whole tree, in that link's axes, and wins over the model's."""
    trees, links = ints(base.trees.first), ints(base.links.first)
    for tree in range(base.trees.count):
        root, is_wanted = trees[2 * tree], base.is_commanded
        v_W = _in_world(physics.site_xmat, base.site, (base.linear, base.lateral, base.vertical))
        w_W = _in_world(physics.site_xmat, base.site, (base.roll, base.pitch, base.angular))
        for link in range(base.links.count):
            row = base.link_commands.first + 8 * LINK_COMMAND * link
            if doubles(row)[0] and ints(physics.body_rootid)[links[link]] == root:
                is_wanted = True
                v_W = _in_world(physics.xmat, links[link], vector(row + 8, 0))
                w_W = _in_world(physics.xmat, links[link], vector(row + 8, 1))
        if is_wanted:
            _impel(physics, root, trees[2 * tree + 1], v_W, w_W)


def _glide_level(physics: Record, base: Record) -> None:
    """Along the ground. Rising, rolling and pitching are stopped only once in each period."""
    if not base.is_commanded:
        return
    trees, axes = ints(base.trees.first), doubles(physics.site_xmat + 72 * base.site)
    yaw = math.atan2(axes[3], axes[0])
    x = base.linear * math.cos(yaw) - base.lateral * math.sin(yaw)
    y = base.linear * math.sin(yaw) + base.lateral * math.cos(yaw)
    kept = 0.0 if base.steps % base.period_steps == 0 else 1.0
    base.steps += 1
    for tree in range(base.trees.count):
        root = trees[2 * tree]
        v_W, w_W = velocity_at(physics, root, vector(physics.xpos, root)), vector(physics.cvel, 2 * root)
        _impel(physics, root, trees[2 * tree + 1], (x, y, kept * v_W[2]), (kept * w_W[0], kept * w_W[1], base.angular))


def _observe(physics: Record, base: Record) -> None:
    observe(physics, base)


_STATE = [*motion.STATE, ("is_commanded", "?")]
_CONSTANTS = [*motion.CONSTANTS, ("trees", TABLE)]  # each free tree's first body and the one past its last, as int32
FREE = StepKernel(
    state=[*_STATE, *((name, "f8") for name in TWIST[2:5])],
    constants=[*_CONSTANTS, ("links", TABLE), ("link_commands", TABLE)],  # their bodies as int32, and a buffer
    force=_glide,
    sense=_observe,
)
LEVEL = StepKernel(
    state=[*_STATE, ("steps", "i8")],
    constants=[*_CONSTANTS, ("period_steps", "i8")],
    force=_glide_level,
    sense=_observe,
)
