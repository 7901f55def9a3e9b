"""Links as bodies and joints as joints. Every link keeps a body of its own, in its own frame."""

import math

import mujoco
import numpy as np

from sim_bridge.common.frames import Array
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import JointSettings
from sim_bridge.description.joints import Joint
from sim_bridge.description.robot import Description
from sim_bridge.model.contacts import make_rigid
from sim_bridge.model.names import body_name

_HINGE, _SLIDE, _BALL = mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE, mujoco.mjtJoint.mjJNT_BALL


def build_skeleton(description: Description, overrides: dict[str, JointSettings], *, fixed: bool) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    bodies = {description.root: spec.worldbody.add_body(name=body_name(description.root))}
    if not fixed:
        bodies[description.root].add_joint(type=mujoco.mjtJoint.mjJNT_FREE, align=False)
    for link in list(description.links)[1:]:
        joint = description.above[link]
        body = bodies[joint.parent].add_body(name=body_name(link), pos=joint.origin.position, quat=joint.origin.wxyz)
        bodies[link] = body
        if joint.is_scalar:
            _add_scalar(spec, body, joint, overrides.get(joint.name, JointSettings()))
        elif joint.type != "fixed":
            for kind, axis in _freedoms(joint):
                body.add_joint(type=kind, axis=axis, frictionloss=joint.friction).damping[0] = joint.damping
    return spec


def start_positions(description: Description, notes: Notes) -> dict[str, float]:
    """For each scalar joint: its `initial_value`, else the allowed position nearest 0. Followers follow."""
    joints = [joint for joint in description.joints.values() if joint.is_scalar]
    positions = {}
    for joint in joints:
        given = [each for each in description.components("joint", joint.name) if "position" in each.initial]
        wanted = given[0].initial["position"] if given else 0.0
        positions[joint.name] = min(max(wanted, joint.lower), joint.upper)
        if given and not joint.mimic and positions[joint.name] != wanted:
            text = f"joint '{joint.name}' starts at its limit {positions[joint.name]:g}, not at {wanted:g} beyond it."
            notes.add("repair", given[0].place, text)
    for joint in joints:
        if joint.mimic:
            positions[joint.name] = joint.mimic.multiplier * positions[joint.mimic.joint] + joint.mimic.offset
    return positions


def _add_scalar(spec: mujoco.MjSpec, body: mujoco.MjsBody, joint: Joint, override: JointSettings) -> None:
    added = body.add_joint(name=joint.name, type=_SLIDE if joint.type == "prismatic" else _HINGE, axis=joint.axis)
    added.damping[0], added.frictionloss = joint.resistance(override)
    added.stiffness[0], added.springref = joint.spring
    make_rigid(added.solref_limit, added.solimp_limit)
    make_rigid(added.solref_friction, added.solimp_friction)
    if joint.mimic:
        # A follower has no limits of its own, which could only fight its leader.
        equality = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=joint.name, name2=joint.mimic.joint)
        equality.data[:5] = [joint.mimic.offset, joint.mimic.multiplier, 0, 0, 0]
        make_rigid(equality.solref, equality.solimp)
    elif math.isfinite(joint.lower):
        added.limited = mujoco.mjtLimited.mjLIMITED_TRUE
        added.range = [joint.lower, max(joint.upper, joint.lower + 1e-9 * max(1, abs(joint.lower)))]


def _freedoms(joint: Joint) -> list[tuple[mujoco.mjtJoint, Array]]:
    """MuJoCo has no planar joint, and a free one only under the world."""
    if joint.type == "floating":
        return [*((_SLIDE, axis) for axis in np.eye(3)), (_BALL, joint.axis)]
    least_aligned = np.eye(3)[np.argmin(np.abs(joint.axis))]
    second = np.cross(joint.axis, least_aligned)
    return [(_SLIDE, np.cross(second, joint.axis)), (_SLIDE, second), (_HINGE, joint.axis)]
