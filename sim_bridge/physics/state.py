"""The record through which kernels see one MjModel and MjData. An array's field holds its address."""

import mujoco
import numpy as np

from sim_bridge.physics.native import ADDRESS, Record, address, layout

_DATA_ARRAYS = (
    *(
        "qpos",
        "qvel",
        "qacc",
        "ctrl",
        "xfrc_applied",
        "qfrc_applied",
        "eq_active",
        "sensordata",
        "xpos",
        "xquat",
        "xipos",
        "xmat",
    ),
    *("xanchor", "xaxis", "subtree_com", "cdof", "cdof_dot", "cvel", "site_xpos", "site_xmat"),
    *("actuator_force", "qfrc_actuator", "qfrc_gravcomp", "ximat", "qacc_warmstart", "geom_xpos", "geom_xmat"),
    *("M", "mocap_pos", "mocap_quat"),
)
_MODEL_ARRAYS = (
    *("actuator_biasprm", "actuator_forcelimited", "actuator_gainprm", "body_inertia"),
    *("body_mass", "body_subtreemass", "body_rootid", "jnt_bodyid", "jnt_type", "jnt_dofadr", "dof_parentid"),
    *(
        "geom_bodyid",
        "geom_priority",
        "geom_friction",
        "body_weldid",
        "body_dofadr",
        "body_dofnum",
        "eq_obj1id",
        "eq_obj2id",
        "geom_aabb",
    ),
    *("M_rowadr", "M_rownnz", "M_colind"),
)

PHYSICS = layout(
    ("time_ns", "i8"),
    ("step_ns", "i8"),
    ("attempt", "i8"),  # how often the present step has been taken again
    ("data", ADDRESS),  # the MjData itself
    ("nv", "i8"),
    ("nq", "i8"),
    ("nC", "i8"),  # the entries of M
    ("added_M", ADDRESS),  # what kernels add to those in this step
    ("has_added_inertia", "?"),
    ("is_elliptic", "?"),  # whether friction cones are
    ("is_sparse", "?"),  # whether the constraints' Jacobian is
    *((name, ADDRESS) for name in ("gravity", *_DATA_ARRAYS, *_MODEL_ARRAYS)),
)


def bind_physics(physics: Record, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """Points the record at these two."""
    physics["nq"], physics["nv"], physics["gravity"] = model.nq, model.nv, address(model.opt.gravity)
    physics["data"], physics["nC"] = data._address, model.nC
    physics["is_elliptic"] = model.opt.cone == mujoco.mjtCone.mjCONE_ELLIPTIC
    physics["is_sparse"] = mujoco.mj_isSparse(model)
    for owner, names in ((data, _DATA_ARRAYS), (model, _MODEL_ARRAYS)):
        for name in names:
            physics[name] = address(np.asarray(getattr(owner, name)))
