"""Finds a mobile robot's wheels and skids by their shape and place, and makes them roll and slide."""

import itertools
import math
from dataclasses import dataclass

import mujoco
import numpy as np

from sim_bridge.description.joints import Joint
from sim_bridge.description.robot import Description
from sim_bridge.frames import Array, Pose
from sim_bridge.model.contacts import set_surface
from sim_bridge.model.names import body_name
from sim_bridge.model.shapes import HIDDEN_GROUP
from sim_bridge.notes import Notes

_GEOM = mujoco.mjtGeom
_ANGLES = np.linspace(0, 2 * np.pi, 32, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), np.zeros_like(_ANGLES)])
_BALL = np.concatenate(
    [_CIRCLE * np.cos(tilt) + [0, 0, np.sin(tilt)] for tilt in np.linspace(-np.pi / 2, np.pi / 2, 17)]
)
_ROUND = 0.94
"""A wheel reaches at least this share of its radius in every direction."""
_SHOULDER = 0.97
"""Share of the radius at which a tyre has its full width."""
_SKID_CLEARANCE = 0.3
"""A shape that comes within this share of the wheel radius of the floor may drag on it."""


@dataclass(frozen=True)
class Wheel:
    """`tread` is the span along the axis, from the joint, where the wheel has its full radius."""

    joint: Joint
    radius: float
    tread: tuple[float, float]
    bottom: float
    geoms: tuple[int, ...]
    """Those that reach the tread."""


def find_wheels(description: Description, model: mujoco.MjModel, data: mujoco.MjData) -> list[Wheel]:
    """Round parts that turn freely about a level axis, at the bottom of the robot as `data` poses it."""
    if not model.ngeom:
        return []
    floor = min(_outline(model, data, geom)[:, 2].min() for geom in range(model.ngeom))
    wheels = []
    for joint in description.joints.values():
        if joint.type not in ("continuous", "revolute") or joint.upper - joint.lower < 4 * math.pi:
            continue
        index = model.joint(joint.name).id
        axis, anchor = data.xaxis[index], data.xanchor[index]
        geoms = np.flatnonzero(model.body_weldid[model.geom_bodyid] == model.jnt_bodyid[index])
        if abs(axis[2]) > 0.5 or not geoms.size:
            continue
        rotation = np.empty(4)
        mujoco.mju_quatZ2Vec(rotation, axis)
        X_AW = Pose.from_wxyz(anchor, rotation).inverse()  # A: at the joint, z along its axis
        outlines = {int(geom): X_AW.apply(_outline(model, data, int(geom))) for geom in geoms}
        points = np.concatenate(list(outlines.values()))
        radial = np.hypot(points[:, 0], points[:, 1])
        radius = float(radial.max())
        if (points @ _CIRCLE.T).max(axis=0).min() < _ROUND * radius or anchor[2] - radius > floor + radius:
            continue
        tread = points[radial > _SHOULDER * radius, 2]
        reaching = (geom for geom, each in outlines.items() if np.hypot(*each.T[:2]).max() > _SHOULDER * radius)
        wheels.append(Wheel(joint, radius, (tread.min(), tread.max()), anchor[2] - radius, tuple(reaching)))
    return wheels


def let_skids_slide(
    geoms: list[mujoco.MjsGeom],
    description: Description,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    wheels: list[Wheel],
    notes: Notes,
) -> None:
    """Takes the friction off shapes that have none declared, and that a robot on wheels drags along the floor.

    Shapes that a motor moves, such as feet and fingers, keep theirs. `geoms` are `model`'s, in the same order.
    """
    driven = {each.name for each in description.components("joint") if each.commands}
    driven |= {name for name, joint in description.joints.items() if joint.mimic and joint.mimic.joint in driven}
    driven |= {wheel.joint.name for wheel in wheels}
    low = min(wheel.bottom + _SKID_CLEARANCE * wheel.radius for wheel in wheels)
    for link in description.links.values():
        above = (description.above[each].name for each in description.chains[link.name][1:])
        if link.friction is not None or driven.intersection(above):
            continue
        for geom in np.flatnonzero(model.geom_bodyid == model.body(body_name(link.name)).id).tolist():
            if _outline(model, data, geom)[:, 2].min() < low:
                set_surface(geoms[geom], 0.0)
                text = f"link '{link.name}' drags on the floor and declares no friction; it slides, as a caster."
                notes.add("repair", link.place, text)


def fit_tyre(geoms: list[mujoco.MjsGeom], model: mujoco.MjModel, data: mujoco.MjData, wheel: Wheel) -> None:
    """Gives a wheel a crowned tyre of its own radius and width, in place of a cylinder or a mesh.

    A rigid cylinder stands on its two rims, which scrub in a turn and make the track uncertain by the wheel's width.
    A mesh rolls as a polygon. The crown touches at one point, in the middle of the tread.
    """
    if any(model.geom_type[geom] == _GEOM.mjGEOM_SPHERE for geom in wheel.geoms):
        return
    index, first = model.joint(wheel.joint.name).id, geoms[wheel.geoms[0]]
    X_LW = Pose.of_body(data, model.geom_bodyid[wheel.geoms[0]]).inverse()
    centre_L = X_LW.apply(data.xanchor[index] + data.xaxis[index] * sum(wheel.tread) / 2)
    rotation = np.empty(4)
    mujoco.mju_quatZ2Vec(rotation, X_LW.rotation @ data.xaxis[index])
    half_width = max((wheel.tread[1] - wheel.tread[0]) / 2, 0.02 * wheel.radius)
    for kind, size in (
        (_GEOM.mjGEOM_ELLIPSOID, [wheel.radius, wheel.radius, min(half_width, 0.2 * wheel.radius)]),
        (_GEOM.mjGEOM_CYLINDER, [_SHOULDER * wheel.radius, half_width, 0]),
    ):
        tyre = first.parent.add_geom(type=kind, size=size, pos=centre_L, quat=rotation, density=0, group=HIDDEN_GROUP)
        set_surface(tyre, first.friction[0] if first.condim > 1 else 0.0)
    for geom in wheel.geoms:
        geoms[geom].contype = geoms[geom].conaffinity = 0


def _outline(model: mujoco.MjModel, data: mujoco.MjData, geom: int) -> Array:
    """World points whose hull is, or is close to, the geom."""
    kind, size = model.geom_type[geom], model.geom_size[geom]
    ends = np.array([[[0, 0, -size[1]]], [[0, 0, size[1]]]])
    if kind == _GEOM.mjGEOM_MESH:
        mesh = model.geom_dataid[geom]
        points = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
    elif kind == _GEOM.mjGEOM_BOX:
        points = np.array(list(itertools.product((-1, 1), repeat=3))) * size
    else:
        points = ((_CIRCLE if kind == _GEOM.mjGEOM_CYLINDER else _BALL) * size[0] + ends).reshape(-1, 3)
    return Pose(data.geom_xpos[geom], data.geom_xmat[geom].reshape(3, 3)).apply(points)
