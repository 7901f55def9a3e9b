"""Constraints beside the trees: joints that close a loop, and links that no force moves."""

import mujoco

from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import JointSettings
from sim_bridge.description.robot import Description
from sim_bridge.model.contacts import make_rigid
from sim_bridge.model.names import added_name, body_name
from sim_bridge.model.skeleton import add_joint


def close_loops(spec: mujoco.MjSpec, description: Description, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """`model` is `spec` compiled, and `data` has it where every joint is at 0.

    MuJoCo's joints make trees. So the child is split in two: one half hangs from the parent by the loop's joint, and
    is welded to the other. Each half has half the mass, since a weld is only as stiff as its lighter side.
    """
    masses = model.body_mass.copy()
    for joint in description.loops.values():
        parent, child = (model.body(body_name(link)).id for link in (joint.parent, joint.child))
        if joint.type == "fixed":
            _weld(spec, joint.name, model.body(parent).name, model.body(child).name, joint.frame)
            continue
        # A half of a child that cannot move adds nothing to what moves, and may have any mass.
        is_held = model.body_dofnum[model.body_weldid[child]] == 0
        part = model.body_weldid == model.body_weldid[parent if is_held else child]
        donor = int((masses * part).argmax())
        if not (masses * part).any():
            continue
        X_WC = Pose.of_body(data, child)
        X_PC = Pose.of_body(data, parent).inverse() @ X_WC
        half = spec.body(model.body(parent).name).add_body(name=added_name(joint.name, "half"))
        half.pos, half.quat = X_PC.position, X_PC.wxyz
        share = masses[donor] / 2 / model.body_mass[donor]
        X_CI = X_WC.inverse() @ Pose(data.xipos[donor], data.ximat[donor].reshape(3, 3))
        _set_inertia(half, model, donor, share, X_CI)
        if not is_held:
            masses[donor] /= 2
            X_DI = Pose.from_wxyz(model.body_ipos[donor], model.body_iquat[donor])
            _set_inertia(spec.body(model.body(donor).name), model, donor, share, X_DI)
        half.gravcomp = spec.body(model.body(donor).name).gravcomp
        add_joint(spec, half, joint, JointSettings())
        _weld(spec, joint.name, model.body(child).name, half.name, joint.frame)


def pin(spec: mujoco.MjSpec, link: str, X_RL: Pose) -> str:
    """Holds a link that hangs from a joint where it starts. Returns the name of the body that it is held to."""
    holder = spec.worldbody.add_body(name=added_name(link, "holder"), pos=X_RL.position, quat=X_RL.wxyz, mocap=True)
    _weld(spec, link, holder.name, body_name(link), Pose())
    return str(holder.name)


def _set_inertia(body: mujoco.MjsBody, model: mujoco.MjModel, donor: int, share: float, X_BI: Pose) -> None:
    body.explicitinertial, body.ipos, body.iquat = True, X_BI.position, X_BI.wxyz
    body.mass, body.inertia = share * model.body_mass[donor], share * model.body_inertia[donor]


def _weld(spec: mujoco.MjSpec, owner: str, one: str, other: str, X_OJ: Pose) -> None:
    """As they are placed, at a frame J of the other."""
    weld = spec.add_equality(type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, name1=one, name2=other)
    weld.name = added_name(owner, "weld")
    weld.data[:11] = [*X_OJ.position, *[0] * 7, 1]
    make_rigid(weld.solref, weld.solimp)
