"""The record through which kernels see one MjModel and MjData."""

import mujoco
import numpy as np

from sim_bridge.physics.native import ADDRESS, Record, address, layout

DATA_ARRAYS = (
    *("qpos", "qvel", "qacc", "ctrl", "xfrc_applied", "eq_active", "sensordata", "xpos", "xquat", "xipos", "xmat"),
    *("xanchor", "xaxis", "subtree_com", "cdof", "cdof_dot", "cvel", "site_xpos", "site_xmat"),
    *("actuator_force", "qfrc_actuator"),
)
STEERED_ARRAYS = ("actuator_biasprm", "actuator_forcelimited")
"""Those of the model that kernels write to."""
_MODEL_ARRAYS = (*STEERED_ARRAYS, "actuator_gainprm", "body_subtreemass", "jnt_bodyid", "jnt_type", "dof_parentid")

PHYSICS = layout(
    ("time_ns", "i8"),
    ("step_ns", "i8"),
    ("nv", "i8"),
    ("nq", "i8"),
    *((name, ADDRESS) for name in ("gravity", *DATA_ARRAYS, *_MODEL_ARRAYS)),
)


def bind_physics(physics: Record, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Points the record at these two."""
    physics["nq"], physics["nv"], physics["gravity"] = model.nq, model.nv, address(model.opt.gravity)
    for owner, names in ((data, DATA_ARRAYS), (model, _MODEL_ARRAYS)):
        for name in names:
            physics[name] = address(np.asarray(getattr(owner, name)))
