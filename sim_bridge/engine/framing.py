"""Chooses where a spectator stands, so that the robots fill the picture and nothing hides them."""

import itertools
import math
from collections.abc import Sequence

import mujoco
import numpy as np

from sim_bridge.common.frames import Array
from sim_bridge.engine.instance import Instance, is_object
from sim_bridge.model.shapes import HIDDEN_GROUP

FIELD_OF_VIEW_RAD = math.radians(45)
"""Across a picture's shorter side."""

_CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)))
_SHOWN_GROUPS = (np.arange(mujoco.mjNGROUP) < HIDDEN_GROUP).astype(np.uint8)
_LEAST_RADIUS_M = 0.1
_MARGIN = 1.3
_NEARER = (1.0, 0.7, 0.45)
_ELEVATIONS_RAD = np.radians([28, 50, 12, 80])
_AZIMUTHS_RAD = np.radians([-45, 45, -135, 135, 0, -90, 90, 180])
_MOST_PROBES = 12


def subjects(instances: Sequence[Instance]) -> list[Instance]:
    """The robots, or with none, the loose objects."""
    return [each for each in instances if not is_object(each.description)] or list(instances)


def frame(
    model: mujoco.MjModel, data: mujoco.MjData, roots: Sequence[int], *, margin: float = 1.0
) -> tuple[Array, Array]:
    """An eye and a target for these trees of bodies, or with none for the whole world.

    `data` needs only its poses. They fill the picture, or with a `margin` of 2 half of it.
    """
    shown = (model.geom_group < HIDDEN_GROUP) & (model.geom_type != mujoco.mjtGeom.mjGEOM_PLANE)
    own = np.isin(model.body_rootid[model.geom_bodyid], roots)
    geoms = np.flatnonzero(shown & own if len(roots) else shown)
    if not geoms.size:
        return aim(model, data, data.xpos[list(roots) or [0]].mean(axis=0), 1.0, own)
    corners_G = model.geom_aabb[geoms, np.newaxis, :3] + _CORNERS * model.geom_aabb[geoms, np.newaxis, 3:]
    corners_W = corners_G @ data.geom_xmat[geoms].reshape(-1, 3, 3).transpose(0, 2, 1)
    corners_W += data.geom_xpos[geoms, np.newaxis]
    low, high = corners_W.min(axis=(0, 1)), corners_W.max(axis=(0, 1))
    probes = corners_W.mean(axis=1)[:: len(geoms) // _MOST_PROBES + 1] if len(roots) else np.zeros((0, 3))
    return aim(model, data, (low + high) / 2, margin * float(np.linalg.norm(high - low)) / 2, own, probes)


def aim(
    model: mujoco.MjModel,
    data: mujoco.MjData,
    target: Array,
    radius: float,
    own: np.ndarray,
    probes: Array | None = None,
) -> tuple[Array, Array]:
    """Of the usual places around a sphere, the first from which only the geoms in the mask `own` hide any probe."""
    points = target[np.newaxis] if probes is None else probes
    distance = _MARGIN * max(radius, _LEAST_RADIUS_M) / math.sin(FIELD_OF_VIEW_RAD / 2)
    best, fewest = target, math.inf
    for share, elevation, azimuth in itertools.product(_NEARER, _ELEVATIONS_RAD, _AZIMUTHS_RAD):
        level = math.cos(elevation)
        direction = np.array([level * math.cos(azimuth), level * math.sin(azimuth), math.sin(elevation)])
        eye = target + share * distance * direction
        hidden = sum(_is_hidden(model, data, eye, point, own) for point in points)
        if hidden < fewest:
            best, fewest = eye, hidden
        if not hidden:
            break
    return best, target


def _is_hidden(model: mujoco.MjModel, data: mujoco.MjData, eye: Array, point: Array, own: np.ndarray) -> bool:
    geom = np.zeros(1, np.int32)
    share = mujoco.mj_ray(model, data, eye, point - eye, _SHOWN_GROUPS, True, -1, geom)
    return bool(0 <= share < 0.99 and not own[geom[0]])
