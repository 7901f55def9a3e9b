"""Says which joint blew up, and the likely cause."""

from collections.abc import Sequence

import numpy as np

from sim_bridge.common.errors import DivergedError, PhysicsError
from sim_bridge.engine.instance import Instance
from sim_bridge.model.scenery import owners
from sim_bridge.plugin.scene import Scene

_DEEP_OVERLAP_M = 0.02


def explain(scene: Scene, instances: Sequence[Instance], velocities: np.ndarray, time_s: float) -> str:
    """`scene` holds the state before the failed step, and `velocities` those after it."""
    model, data = scene.model, scene.data
    speeds = np.abs(data.qvel) if np.isnan(velocities).any() else np.abs(velocities)
    dof = int(np.argmax(speeds))
    body = model.dof_bodyid[dof]
    culprit = _joint_called(scene, model.dof_jntid[dof])
    return (
        f"The physics diverged at {time_s:.3f} s, at {culprit}. The likely cause is {_cause(scene, instances, body)}. "
        "The state is that of the last good step."
    )


def refusal(scene: Scene, step_ns: int) -> PhysicsError:
    """Why no step was taken from what was written to the model or to its data."""
    model, data = scene.model, scene.data
    if model.opt.timestep != step_ns / 1e9:
        return PhysicsError(
            f"sim.model.opt.timestep is {model.opt.timestep:g}, but the clock goes in steps of {step_ns / 1e9:g} s. "
            "Set it back, and give the Simulation a timestep."
        )
    joints = [*np.searchsorted(model.jnt_qposadr, np.flatnonzero(~np.isfinite(data.qpos)), "right") - 1]
    joints += [*model.dof_jntid[~np.isfinite(data.qvel)]]
    if joints:
        culprit = _joint_called(scene, joints[0])
    else:
        mocap = np.isfinite(np.hstack([data.mocap_pos, data.mocap_quat])).all(axis=1).argmin()
        culprit = f"'{model.body(np.argmax(model.body_mocapid == mocap)).name}'"
    return DivergedError(f"No step was taken: {culprit} has a value that is not finite, written to sim.data.")


def _joint_called(scene: Scene, joint: int) -> str:
    name, body = scene.model.joint(joint).name, scene.model.body(scene.model.jnt_bodyid[joint]).name
    return f"joint '{name}'" if name else f"the free joint of '{body}'"


def _cause(scene: Scene, instances: Sequence[Instance], body: int) -> str:
    model, data = scene.model, scene.data
    if not all(np.isfinite(each).all() for each in (data.xfrc_applied, data.qfrc_applied)):
        return "a value that is not finite, written to sim.data"
    for instance in (each for each in instances if model.body_rootid[body] in each.roots):
        forces = {f"joint '{name}'": float(servo.record["piece_push"]) for name, servo in instance.servos.items()}
        forces |= {str(each): each.exerted_effort() for each in instance.devices}
        strongest = max(forces, key=lambda name: abs(forces[name]), default=None)
        if strongest and abs(forces[strongest]) > 1e3 * instance.blueprint.mass:
            return (
                f"an effort of {forces[strongest]:.3g} from {strongest}: lower the command, or give it an effort limit"
            )
    if data.ncon and data.contact.dist.min() < -_DEEP_OVERLAP_M:
        geoms = data.contact.geom[np.argmin(data.contact.dist)]
        first, second = (model.body(owners(model)[geom]).name for geom in geoms)
        return f"a deep overlap of '{first}' and '{second}': start them apart"
    return f"a speed or a force too great for steps of {model.opt.timestep:g} s: check the masses, or shorten the step"
