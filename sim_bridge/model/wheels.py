"""Finds a mobile robot's wheels by their shape and place."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import mujoco
import numpy as np

from sim_bridge.common.frames import Array, Pose
from sim_bridge.description.joints import Joint
from sim_bridge.description.robot import Description
from sim_bridge.model.names import body_name

_GEOM = mujoco.mjtGeom
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)])
_BALL = np.concatenate(
    [_CIRCLE * np.cos(tilt) + [0, 0, np.sin(tilt)] for tilt in np.linspace(-np.pi / 2, np.pi / 2, 17)]
)
_MOST_JOINTS_TO_A_WHEEL = 5
"""Its own included. A leg with a wheel has no more, and an arm with a round wrist has."""
_FEWEST_ROLLERS = 4
_ROUND = 0.94
"""A wheel reaches at least this share of its radius in every direction."""
_ROUND_WITH_ROLLERS = 0.8
SHOULDER = 0.97
"""Share of the radius at which a tyre has its full width."""


@dataclass(frozen=True)
class Wheel:
    """`tread` is the span along the axis, from the joint, where the wheel has its full radius."""

    joint: Joint
    radius: float
    tread: tuple[float, float]
    bottom: float
    geoms: tuple[int, ...]
    """Those that reach the tread."""
    has_rollers: bool
    """Whether the file gives it rollers on joints of their own."""


def find_wheels(description: Description, model: mujoco.MjModel, data: mujoco.MjData) -> list[Wheel]:
    """Round parts that turn freely about a level axis, at the bottom of the robot as `data` poses it."""

    @cache
    def floor_of(root: int) -> float:
        geoms = np.flatnonzero(model.body_rootid[model.geom_bodyid] == root).tolist()
        return float(min(outline(model, data, geom)[:, 2].min() for geom in geoms))

    wheels = []
    for joint, carried in _axles(description):
        index = model.joint(joint.name).id
        axis, anchor = data.xaxis[index], data.xanchor[index]
        bodies = [model.body(body_name(each.child)).id for each in (joint, *carried)]
        geoms = np.flatnonzero(np.isin(model.body_weldid[model.geom_bodyid], bodies))
        if abs(axis[2]) > 0.5 or not geoms.size:
            continue
        X_AW = along(anchor, axis).inverse()
        outlines = {int(geom): X_AW.apply(outline(model, data, int(geom))) for geom in geoms}
        points = np.concatenate(list(outlines.values()))
        radial = np.hypot(points[:, 0], points[:, 1])
        radius, least = float(radial.max()), _ROUND_WITH_ROLLERS if carried else _ROUND
        floor = floor_of(int(model.body_rootid[bodies[0]]))
        if (points @ _CIRCLE.T).max(axis=0).min() < least * radius or anchor[2] - radius > floor + radius:
            continue
        tread = points[radial > SHOULDER * radius, 2]
        reaching = (geom for geom, each in outlines.items() if np.hypot(*each.T[:2]).max() > SHOULDER * radius)
        span = (tread.min(), tread.max())
        wheels.append(Wheel(joint, radius, span, anchor[2] - radius, tuple(reaching), has_rollers=bool(carried)))
    return wheels


def _axles(description: Description) -> Iterator[tuple[Joint, list[Joint]]]:
    """The joints that could be a wheel's by their place in the tree, each with those of its rollers."""
    beyond = description.joints_beyond()
    level = [joint for root in (description.root, *description.free_links) for joint in beyond.get(root, [])]
    for _ in range(_MOST_JOINTS_TO_A_WHEEL):
        further = []
        for joint in level:
            carried = beyond.get(joint.child, [])
            are_rollers = len(carried) >= _FEWEST_ROLLERS and all(each.turns_freely for each in carried)
            if joint.turns_freely and (are_rollers or not carried):
                yield joint, carried
            else:
                further += carried
        level = further


def along(origin: Array, axis: Array) -> Pose:
    """A frame there, whose z is that axis."""
    rotation = np.empty(4)
    mujoco.mju_quatZ2Vec(rotation, axis)
    return Pose.from_wxyz(origin, rotation)


def outline(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Array:
    """World points whose hull is, or is close to, the geom."""
    kind, size = _GEOM(int(model.geom_type[geom])), model.geom_size[geom]
    ends = np.array([[[0, 0, -size[1]]], [[0, 0, size[1]]]])
    if kind == _GEOM.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    elif kind == _GEOM.mjGEOM_ELLIPSOID:
        points = _BALL * size
    elif kind in (_GEOM.mjGEOM_BOX, _GEOM.mjGEOM_PLANE, _GEOM.mjGEOM_HFIELD):
        points = np.array(list(itertools.product((-1, 1), repeat=3))) * size
    else:
        points = ((_CIRCLE if kind == _GEOM.mjGEOM_CYLINDER else _BALL) * size[0] + ends).reshape(-1, 3)
    return Pose(data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3)).apply(points)
