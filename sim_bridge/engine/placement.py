"""Finds how high a floating robot must start to overlap nothing, and tells of one that starts inside something."""

from collections.abc import Iterable

import mujoco
import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.engine.instance import Instance, place_root
from sim_bridge.model.names import scoped
from sim_bridge.model.scenery import owners
from sim_bridge.plugin.scene import Scene

_PRECISION_M = 1e-6
_LEAST_RISE_M = 1e-3
_MOST_RISES = 10_000
_NOTICEABLE_OVERLAP_M = 0.01


def raise_clear(instance: Instance) -> None:
    """Raises the robot, and its start, just enough."""
    model, data = instance.scene.model, instance.scene.data
    lowest, roots = instance.start, _roots(instance)

    def overlap_at(height: float) -> float:
        instance.start = Pose(np.array([0.0, 0.0, height])) @ lowest
        for body, X_RB in zip(roots, instance.blueprint.roots.values(), strict=True):
            place_root(instance.scene, body, instance.start @ X_RB)
        mujoco.mj_fwdKinematics(model, data)
        mujoco.mj_collision(model, data)
        return float(_depths(instance).max(initial=0.0))

    blocked = clear = 0.0
    for _ in range(_MOST_RISES):
        if not (depth := overlap_at(clear)):
            break
        blocked, clear = clear, clear + max(depth, _LEAST_RISE_M)
    while clear - blocked > _PRECISION_M * max(clear, 1):
        middle = (blocked + clear) / 2
        blocked, clear = (middle, clear) if overlap_at(middle) else (blocked, middle)
    overlap_at(clear)


def note_overlaps(scene: Scene, instances: Iterable[Instance]) -> None:
    """Gives a warning to each of these robots that is deep inside something else."""
    model, data = scene.model, scene.data
    mujoco.mj_fwdKinematics(model, data)
    mujoco.mj_collision(model, data)
    touching = np.where(data.contact.geom >= 0, model.body_rootid[model.geom_bodyid[data.contact.geom]], -1)
    is_deep = -data.contact.dist > _NOTICEABLE_OVERLAP_M
    suspects = set(touching[is_deep].ravel().tolist())
    for instance in (each for each in instances if suspects.intersection(_roots(each))):
        depths = _depths(instance)
        if depths.max(initial=0.0) > _NOTICEABLE_OVERLAP_M:
            geoms = data.contact.geom[depths.argmax()]
            names = " and ".join(f"'{model.body(owners(model)[geom]).name}'" for geom in geoms if geom >= 0)
            text = f"{names} start {depths.max():.2f} m inside each other, and will be pushed apart. Change xyz."
            instance.notes.add("warning", instance.description.place, text)


def _roots(instance: Instance) -> list[int]:
    return [instance.scene.model.body(scoped(instance.name, name)).id for name in instance.blueprint.roots]


def _depths(instance: Instance) -> np.ndarray:
    """How deep each contact is that lies between the robot and something else. The others have 0."""
    model, contacts = instance.scene.model, instance.scene.data.contact
    own = np.isin(model.body_rootid[model.geom_bodyid[contacts.geom]], _roots(instance)) & (contacts.geom >= 0)
    return np.where(own[:, 0] != own[:, 1], -contacts.dist, 0.0)
