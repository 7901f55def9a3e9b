"""Finds how high a floating robot must start to overlap nothing."""

import mujoco
import numpy as np

from sim_bridge.engine.instance import Instance, place_root
from sim_bridge.frames import Pose

_PRECISION_M = 1e-6
_LEAST_RISE_M = 1e-3
_MOST_RISES = 10_000


def raise_clear(instance: Instance) -> None:
    """Raises the robot, and its start, just enough."""
    model, data = instance.stage.model, instance.stage.data
    is_own = model.body_rootid[model.geom_bodyid] == instance.root

    def overlap_at(height: float) -> float:
        instance.start = Pose(np.array([0.0, 0.0, height]), instance.start.rotation)
        place_root(instance.stage, instance.root, instance.start)
        mujoco.mj_fwdKinematics(model, data)
        mujoco.mj_collision(model, data)
        own = is_own[data.contact.geom] & (data.contact.geom >= 0)
        return -float(data.contact.dist[own[:, 0] != own[:, 1]].min(initial=0.0))

    blocked = clear = 0.0
    for _ in range(_MOST_RISES):
        if not (depth := overlap_at(clear)):
            break
        blocked, clear = clear, clear + max(depth, _LEAST_RISE_M)
    while clear - blocked > _PRECISION_M * max(clear, 1):
        middle = (blocked + clear) / 2
        blocked, clear = (middle, clear) if overlap_at(middle) else (blocked, middle)
    overlap_at(clear)
