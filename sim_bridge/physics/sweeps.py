"""Has MuJoCo look along the path of a loose body that is fast enough to pass through a thin shape in one step.

Its speculative contacts are on only while there is such a body. They search without the bounding-volume trees, and
would also do so for every thin tyre, which makes a step in a large world many times slower.
"""

import math

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import Record, ints, layout, record_at
from sim_bridge.physics.vectors import dot, vector

LOOSE = layout(("dof", "i8"), ("reach", "f8"), ("safe_m", "f8"))
"""A free joint, how far its body's shapes reach from it, and how far they may move in a step unwatched."""
_LOOSE_BYTES = LOOSE.itemsize
_SPECULATIVE = int(mujoco.mjtEnableBit.mjENBL_SPECULATIVE)


@inline
def switch(physics: Record, loose: Record, enable_flags: int) -> None:
    """From a TABLE of LOOSE. `enable_flags` is the address of the model's."""
    if not loose.count:
        return
    is_fast = False
    for index in range(loose.count):
        body = record_at(loose.first + index * _LOOSE_BYTES, LOOSE)
        linear, angular = vector(physics.qvel + 8 * body.dof, 0), vector(physics.qvel + 8 * body.dof, 1)
        speed = math.sqrt(dot(linear, linear)) + body.reach * math.sqrt(dot(angular, angular))
        is_fast |= speed * physics.step_ns / 1e9 > body.safe_m
    others = ints(enable_flags)[0] & ~_SPECULATIVE
    ints(enable_flags)[0] = others | _SPECULATIVE if is_fast else others


def loose_bodies(model: mujoco.MjModel) -> np.ndarray:
    """A rigid thing is as safe as its thinnest shape, and a jointed one as its thickest.

    There are none in a world that asks for speculative contacts itself, where they stay on.
    """
    rows = []
    solid = np.flatnonzero(model.geom_contype | model.geom_conaffinity)
    roots = model.body_rootid[model.geom_bodyid[solid]]
    for joint in np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_FREE):
        body = model.jnt_bodyid[joint]
        geoms = solid[roots == body]
        if geoms.size and not model.opt.enableflags & _SPECULATIVE:
            halves = model.geom_aabb[geoms, 3:].min(axis=1)
            is_rigid = model.tree_dofnum[model.body_treeid[body]] == 6
            reach = (np.linalg.norm(model.geom_pos[geoms], axis=1) + model.geom_rbound[geoms]).max()
            rows.append((model.jnt_dofadr[joint], reach, halves.min() if is_rigid else halves.max()))
    return np.array(rows, LOOSE)
