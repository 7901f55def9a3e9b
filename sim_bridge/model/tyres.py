"""Gives a wheeled robot surfaces that roll and slide as real ones do: tyres, rollers and skids."""

import mujoco
import numpy as np

from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.links import Grip, Link
from sim_bridge.description.robot import Description
from sim_bridge.model.contacts import cushion, cushion_roller, set_surface
from sim_bridge.model.names import added_name, body_name
from sim_bridge.model.shapes import HIDDEN_GROUP
from sim_bridge.model.wheels import SHOULDER, Wheel, along, outline

_GEOM = mujoco.mjtGeom
_SKID_CLEARANCE = 0.3
"""A shape that comes within this share of the wheel radius of the floor may drag on it."""
_ONE_WAY_BELOW, _ONE_WAY_BELOW_IN_SDF = 0.25, 0.01
"""A wheel whose smaller friction is below this share of its larger, and of 1, stands for one with rollers."""
_ROLLERS = 12
_ROLLER_OFFSET_M = 2e-3
"""From the wheel's centre. More makes the wheel bumpy, and less lets rollers touch that are not at the bottom."""
_ROLLER_MASS_KG = 1e-12
_ROLLER_INERTIA = 1e-4
"""As a share of the robot's mass, at the wheel's radius."""
_ROLLER_COAST_S = 0.1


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
    steering = {name for name in driven if description.joints[name].is_scalar and abs(data.joint(name).xaxis[2]) > 0.9}
    # Where nothing steers, an idle ball on one hinge is a caster that its file could not give a ball joint.
    may_have_balls = not steering and any(wheel.joint.name in driven for wheel in wheels)
    driven |= {wheel.joint.name for wheel in wheels if not (may_have_balls and _is_ball(model, wheel))}
    low = min(wheel.bottom + _SKID_CLEARANCE * wheel.radius for wheel in wheels)
    if _would_tip(model, data, wheels, low):
        low = min(wheel.bottom + wheel.radius for wheel in wheels)
        text = "it stands on one axle and has no caster, so it tips over unless a controller balances it."
        notes.add("info", description.place, text)
    for link in description.links.values():
        motors = driven.intersection(description.above[each].name for each in description.chains[link.name][1:])
        if motors - steering:
            continue
        for geom in np.flatnonzero(model.geom_bodyid == model.body(body_name(link.name)).id).tolist():
            if outline(model, data, geom)[:, 2].min() >= low:
                continue
            if link.friction is None and not (motors or _rolls(description, link)):
                set_surface(geoms[geom], 0.0)
                text = f"link '{link.name}' drags on the floor and declares no friction; it slides, as a caster."
                notes.add("repair", link.place, text)
            cushion(geoms[geom])


def fit_tyre(
    geoms: list[mujoco.MjsGeom],
    description: Description,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    wheel: Wheel,
    notes: Notes,
) -> None:
    """Gives a wheel a crowned tyre of its own radius and width, or rollers, in place of a cylinder or a mesh.

    A rigid cylinder stands on its two rims, which scrub in a turn and make the track uncertain by the wheel's width.
    A mesh rolls as a polygon. The crown touches at one point, in the middle of the tread.
    """
    first, body = geoms[wheel.geoms[0]], model.geom_bodyid[wheel.geoms[0]]
    link = next(each for each in description.links.values() if body_name(each.name) == first.parent.name)
    joint = data.joint(wheel.joint.name)
    X_WT = along(joint.xanchor + joint.xaxis * sum(wheel.tread) / 2, joint.xaxis)
    X_LT = Pose.of_body(data, body).inverse() @ X_WT  # T: amid the tread, z along the axis

    grip, grip_W = _one_way_grip(description, link), None
    if grip and not wheel.has_rollers:
        direction_W = Pose.of_body(data, model.body(body_name(grip.frame)).id).rotation @ grip.direction
        grip_W = np.cross(direction_W, (0, 0, 1)) if grip.along < grip.across else direction_W
        # A direction in the wheel's own frame turns with it, unless it is the axis.
        if grip.frame == link.name and abs(direction_W @ joint.xaxis) < 0.99:
            grip_W = None
    if grip_W is not None and np.linalg.norm(grip_W[:2]) > 0.5:
        inertia = _ROLLER_INERTIA * model.body_mass.sum() * wheel.radius**2
        _add_rollers(first, X_LT, X_WT, wheel.radius, grip_W, inertia)
        notes.add("info", link.place, f"link '{link.name}' grips in one direction only, so it gets free rollers.")
    elif wheel.has_rollers or _is_ball(model, wheel):
        for geom in wheel.geoms:
            (cushion_roller if wheel.has_rollers else cushion)(geoms[geom])
        return
    else:
        half_width = max((wheel.tread[1] - wheel.tread[0]) / 2, 0.02 * wheel.radius)
        crown = [wheel.radius, wheel.radius, min(half_width, 0.2 * wheel.radius)]
        cushion(_add_shape(first.parent, X_LT, _GEOM.mjGEOM_ELLIPSOID, crown, first))
        _add_shape(first.parent, X_LT, _GEOM.mjGEOM_CYLINDER, [SHOULDER * wheel.radius, half_width, 0], first)
    for geom in wheel.geoms:
        geoms[geom].contype = geoms[geom].conaffinity = 0


def _would_tip(model: mujoco.MjModel, data: mujoco.MjData, wheels: list[Wheel], low: float) -> bool:
    """Whether its wheels are on one axle, and nothing else reaches below that height."""
    first, *others = (data.joint(wheel.joint.name) for wheel in wheels)
    offsets = (np.linalg.norm(np.cross(each.xanchor - first.xanchor, first.xaxis)) for each in others)
    if max(offsets, default=0) > _SKID_CLEARANCE * wheels[0].radius:
        return False
    of_wheels = {model.jnt_bodyid[model.joint(wheel.joint.name).id] for wheel in wheels}
    rest = (geom for geom in range(model.ngeom) if model.body_weldid[model.geom_bodyid[geom]] not in of_wheels)
    return bool(others) and all(outline(model, data, geom)[:, 2].min() >= low for geom in rest)


def _one_way_grip(description: Description, link: Link) -> Grip | None:
    grip = link.grip
    if grip is None:
        return None
    share = _ONE_WAY_BELOW_IN_SDF if description.has_gazebo_names else _ONE_WAY_BELOW
    return grip if min(grip.along, grip.across) < share * min(max(grip.along, grip.across), 1) else None


def _rolls(description: Description, link: Link) -> bool:
    """Whether it is on a ball joint, as a caster."""
    joint = description.above.get(description.anchor(link.name)[0])
    return joint is not None and joint.type == "ball"


def _is_ball(model: mujoco.MjModel, wheel: Wheel) -> bool:
    return not wheel.has_rollers and any(model.geom_type[geom] == _GEOM.mjGEOM_SPHERE for geom in wheel.geoms)


def _add_rollers(tread: mujoco.MjsGeom, X_LT: Pose, X_WT: Pose, radius: float, grip_W: Array, inertia: float) -> None:
    """Makes a mecanum or an omni wheel.

    Each roller is a ball almost as large as the wheel, so together they are round. The lowest turns about `grip_W`.
    """
    down_T, grip_T = X_WT.rotation.T @ (0, 0, -1), X_WT.rotation.T @ (grip_W * (1, 1, 0))
    offset = min(_ROLLER_OFFSET_M, radius / 10)
    hub = tread.parent
    for index, angle in enumerate(np.linspace(0, 2 * np.pi, _ROLLERS, endpoint=False)):
        X_LR = X_LT @ Pose.from_rpy((0, 0, 0), (0, 0, angle))
        roller = hub.add_body(pos=X_LR.apply(offset * down_T), quat=X_LR.wxyz, explicitinertial=True, ipos=[0] * 3)
        roller.mass, roller.inertia = _ROLLER_MASS_KG, [_ROLLER_MASS_KG] * 3
        roller.name = added_name(hub.name, f"roller {index}")
        roller.add_joint(name=roller.name, axis=grip_T, armature=inertia).damping[0] = inertia / _ROLLER_COAST_S
        cushion_roller(_add_shape(roller, Pose(), _GEOM.mjGEOM_SPHERE, [radius - offset, 0, 0], tread))


def _add_shape(
    body: mujoco.MjsBody, pose: Pose, kind: mujoco.mjtGeom, size: list[float], like: mujoco.MjsGeom
) -> mujoco.MjsGeom:
    geom = body.add_geom(type=kind, size=size, pos=pose.position, quat=pose.wxyz, density=0, group=HIDDEN_GROUP)
    set_surface(geom, like.friction[0] if like.condim > 1 else 0.0)
    geom.contype, geom.conaffinity = like.contype, like.conaffinity
    return geom
