"""What each geom is part of, and the class that its file gives it."""

import mujoco
import numpy as np

_MARK = 1_000_003.0
"""Starts a geom's user data where its label follows. An MJCF world may keep numbers of its own there."""


def mark_label(geom: mujoco.MjsGeom, label: int | None) -> None:
    if label is not None:
        geom.userdata = [_MARK, label]


def labels_of(model: mujoco.MjModel) -> np.ndarray:
    """By geom, with 0 for none."""
    if model.nuser_geom < 2:
        return np.zeros(model.ngeom, int)
    return np.where(model.geom_user[:, 0] == _MARK, model.geom_user[:, 1], 0).astype(int)


def things_of(model: mujoco.MjModel) -> list[str]:
    """By geom, the name of its robot, its model or its MJCF tree of bodies. One of MJCF's world body has its own."""
    roots = model.body_rootid[model.geom_bodyid].tolist()
    names = {root: model.body(root).name.partition("/")[0] for root in set(roots)}
    return [names[root] if root else model.geom(geom).name or f"geom {geom}" for geom, root in enumerate(roots)]
