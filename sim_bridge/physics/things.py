"""Which bodies belong to loose, rigid things."""

import mujoco
import numpy as np


def thing_dofs(model: mujoco.MjModel) -> np.ndarray:
    """For each body, the first dof of its tree if that has a free joint and no other. Else -1."""
    first_dofs = np.full(model.nbody, -1, np.int64)
    for joint in np.flatnonzero(model.jnt_type == mujoco.mjtJoint.mjJNT_FREE):
        tree = model.body_treeid[model.jnt_bodyid[joint]]
        if model.tree_dofnum[tree] == 6:
            first_dofs[model.body_treeid == tree] = model.jnt_dofadr[joint]
    return first_dofs
