"""Says which joint blew up, and the likely cause."""

from collections.abc import Sequence

import numpy as np

from sim_bridge.engine.instance import Instance
from sim_bridge.model.scenery import owners
from sim_bridge.plugin.scene import Scene

_DEEP_OVERLAP_M = 0.02


def explain(scene: Scene, instances: Sequence[Instance], velocities: np.ndarray, time_s: float) -> str:
    """`scene` holds the state before the failed step, and `velocities` those after it."""
    model, data = scene.model, scene.data
    is_broken = ~np.isfinite(data.qvel)
    speeds = np.abs(data.qvel) if np.isnan(velocities).any() else np.abs(velocities)
    dof = int(np.argmax(is_broken if is_broken.any() else speeds))
    body = model.dof_bodyid[dof]
    joint = model.joint(model.dof_jntid[dof]).name
    culprit = f"joint '{joint}'" if joint else f"the free joint of '{model.body(body).name}'"
    return (
        f"The physics diverged at {time_s:.3f} s, at {culprit}. The likely cause is {_cause(scene, instances, body)}. "
        "The state is that of the last good step."
    )


def _cause(scene: Scene, instances: Sequence[Instance], body: int) -> str:
    model, data = scene.model, scene.data
    if not all(np.isfinite(each).all() for each in (data.qpos, data.qvel, data.xfrc_applied, data.qfrc_applied)):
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
