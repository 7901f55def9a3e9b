"""Links as bodies and joints as joints. Every link keeps a body of its own, in its own frame."""

import math

import mujoco
import numpy as np

from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import JointSettings
from sim_bridge.description.joints import Joint
from sim_bridge.description.robot import Description
from sim_bridge.model.contacts import make_rigid
from sim_bridge.model.names import added_name, body_name

_HINGE, _SLIDE, _BALL = mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE, mujoco.mjtJoint.mjJNT_BALL
_FAR = 1e12
"""Stands for the missing side of a limit."""


def held_roots(description: Description, is_fixed: bool | None) -> list[str]:
    """The links that hang from nothing and do not move. `is_fixed` is the user's word on the root link."""
    roots = [description.root, *description.free_links]
    if description.is_static and is_fixed is not False:
        return roots
    kinematic = {description.anchor(name)[0] for name, link in description.links.items() if link.is_kinematic}
    held = {name: name == "world" or name in kinematic for name in roots}
    if is_fixed is not None:
        held[description.root] = is_fixed
    return [name for name in roots if held[name]]


def zero_poses(description: Description) -> dict[str, Pose]:
    """Each link in the root's frame, with every joint at 0."""
    X_RL = {description.root: Pose(), **description.free_links}
    for link in description.links:
        if joint := description.above.get(link):
            X_RL[link] = X_RL[joint.parent] @ joint.origin
    return X_RL


def build_skeleton(description: Description, overrides: dict[str, JointSettings], held: list[str]) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    bodies: dict[str, mujoco.MjsBody] = {}
    for name, link in description.links.items():
        joint = description.above.get(name)
        parent, X_PL = (bodies[joint.parent], joint.origin) if joint else (spec.worldbody, Pose())
        X_PL = description.free_links.get(name, X_PL)
        body = bodies[name] = parent.add_body(name=body_name(name), pos=X_PL.position, quat=X_PL.wxyz)
        body.gravcomp = float(not link.has_gravity)
        if joint:
            add_joint(spec, body, joint, overrides.get(joint.name, JointSettings()))
        elif name not in held:
            body.add_joint(name=added_name(name, "free"), type=mujoco.mjtJoint.mjJNT_FREE, align=False)
    return spec


def add_joint(spec: mujoco.MjSpec, child: mujoco.MjsBody, joint: Joint, override: JointSettings) -> None:
    if joint.is_scalar:
        _add_scalar(spec, child, joint, override)
        return
    for role, kind, axis, limits in _freedoms(joint):
        added = child.add_joint(name=added_name(joint.name, role), type=kind, axis=axis, pos=joint.frame.position)
        added.damping[0], added.frictionloss = joint.damping, joint.friction
        _limit(added, *limits)


def keep_awake(parent: mujoco.MjsBody) -> None:
    """A world with scenery enables MuJoCo's sleep, to pass over what is static. Only a crowd may sleep besides."""
    for body in parent.bodies:
        if body.joints:
            body.sleep = mujoco.mjtSleepPolicy.mjSLEEP_NEVER
        else:
            keep_awake(body)


def coupled(description: Description, joint: str) -> dict[str, float]:
    """MuJoCo's joints that move with a scalar joint, itself included, with how far each does when it moves by 1."""
    shares = description.moved_by(joint)
    screws = (description.joints[name] for name in shares if description.joints[name].type == "screw")
    return shares | {_advance(screw): shares[screw.name] * screw.pitch for screw in screws}


def start_positions(description: Description, notes: Notes) -> dict[str, float]:
    """For each scalar joint: its `initial_value`, else its file's start or 0, within its limits. Followers follow."""
    joints = [joint for joint in description.joints.values() if joint.is_scalar]
    positions = {}
    for joint in joints:
        given = [each for each in description.components("joint", joint.name) if "position" in each.initial]
        wanted = given[0].initial["position"] if given else joint.initial or 0.0
        positions[joint.name] = min(max(wanted, joint.lower), joint.upper)
        if given and not joint.mimic and positions[joint.name] != wanted:
            text = f"joint '{joint.name}' starts at its limit {positions[joint.name]:g}, not at {wanted:g} beyond it."
            notes.add("repair", given[0].place, text)
    return with_followers(description, positions)


def with_followers(description: Description, leaders: dict[str, float]) -> dict[str, float]:
    """The positions of all MuJoCo's scalar joints, from those of the joints that mimic none."""
    joints, positions = [joint for joint in description.joints.values() if joint.is_scalar], dict(leaders)
    for joint in joints:
        if joint.mimic:
            positions[joint.name] = joint.mimic.multiplier * positions[joint.mimic.joint] + joint.mimic.offset
    return positions | {_advance(each): each.pitch * positions[each.name] for each in joints if each.type == "screw"}


def _advance(screw: Joint) -> str:
    return added_name(screw.name, "advance")


def _add_scalar(spec: mujoco.MjSpec, body: mujoco.MjsBody, joint: Joint, override: JointSettings) -> None:
    placed = {"axis": joint.axis, "pos": joint.frame.position}
    if joint.type == "screw":
        body.add_joint(name=_advance(joint), type=_SLIDE, **placed)
        _follow(spec, _advance(joint), joint.name, joint.pitch, 0.0)
    added = body.add_joint(name=joint.name, type=_SLIDE if joint.type == "prismatic" else _HINGE, **placed)
    added.damping[0], added.frictionloss = joint.resistance(override)
    added.stiffness[0], added.springref = joint.spring
    make_rigid(added.solref_friction, added.solimp_friction)
    if joint.mimic:  # A follower has no limits of its own, which could only fight its leader.
        _follow(spec, joint.name, joint.mimic.joint, joint.mimic.multiplier, joint.mimic.offset)
    else:
        _limit(added, joint.lower, joint.upper)


def _follow(spec: mujoco.MjSpec, follower: str, leader: str, multiplier: float, offset: float) -> None:
    equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=follower, name2=leader)
    equality.name = added_name(follower, "follows")
    equality.data[:5] = [offset, multiplier, 0, 0, 0]
    make_rigid(equality.solref, equality.solimp)


def _limit(joint: mujoco.MjsJoint, lower: float, upper: float) -> None:
    make_rigid(joint.solref_limit, joint.solimp_limit)
    if math.isfinite(lower) or math.isfinite(upper):
        lower, upper = max(lower, -_FAR), min(upper, _FAR)
        joint.limited = mujoco.mjtLimited.mjLIMITED_TRUE
        joint.range = [lower, max(upper, lower + 1e-9 * max(1, abs(lower)))]


def _freedoms(joint: Joint) -> list[tuple[str, mujoco.mjtJoint, Array, tuple[float, float]]]:
    """Each one's role, type, axis and limits. MuJoCo has no planar joint, and a free one only under the world."""
    free = (-math.inf, math.inf)
    if joint.type == "fixed":
        return []
    if joint.type == "universal":
        assert joint.second_axis is not None
        first = ("axis 1", _HINGE, joint.axis, (joint.lower, joint.upper))
        return [first, ("axis 2", _HINGE, joint.second_axis, joint.second_limits)]
    if joint.type == "planar":
        second = np.cross(joint.axis, np.eye(3)[np.argmin(np.abs(joint.axis))])
        slides = [("x", _SLIDE, np.cross(second, joint.axis), free), ("y", _SLIDE, second, free)]
        return [*slides, ("turn", _HINGE, joint.axis, free)]
    slides = [(role, _SLIDE, axis, free) for role, axis in zip("xyz", np.eye(3), strict=True)]
    return [*(slides if joint.type == "floating" else ()), ("ball", _BALL, np.array([0.0, 0.0, 1.0]), free)]
