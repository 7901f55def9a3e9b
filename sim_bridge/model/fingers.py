"""Finds a gripper's fingers, which must press with their whole force on whatever stops them."""

import math
import re
from dataclasses import replace

import mujoco
import numpy as np

from sim_bridge.common.notes import Notes
from sim_bridge.description.joints import Joint
from sim_bridge.description.robot import Description
from sim_bridge.model.contacts import make_pad
from sim_bridge.model.names import body_name
from sim_bridge.model.wheels import outline

_NAME = re.compile("finger|grip|jaw|claw|thumb|knuckle", re.IGNORECASE)
_LONGEST_M = 0.25
_HEAVIEST_KG = 2.0
_ASSUMED_FORCE_N = 100.0
_ASSUMED_SPEED_M_S = 0.2
_FASTEST_JAW_M_S, _FASTEST_HINGED_M_S = 0.2, 0.5
"""A tip that is faster strikes deep into its load within a step, and knocks it away."""


def finger_lever(description: Description, model: mujoco.MjModel, data: mujoco.MjData, joint: Joint) -> float | None:
    """How far its tip moves when the joint moves by 1, or None if it is no finger.

    A finger is small and light, has a limited stroke, and has an opponent or a name that says so.
    """
    is_named = bool(_NAME.search(f"{joint.name} {joint.child}"))
    if not math.isfinite(joint.upper - joint.lower) or not (is_named or _has_opponent(description, joint)):
        return None
    bodies = [model.body(body_name(link)).id for link, chain in description.chains.items() if joint.child in chain]
    geoms = np.flatnonzero(np.isin(model.geom_bodyid, bodies)).tolist()
    if not geoms or model.body_mass[bodies].sum() > _HEAVIEST_KG:
        return None
    points, frame = np.concatenate([outline(model, data, geom) for geom in geoms]), data.joint(joint.name)
    if joint.type == "prismatic":
        return 1.0 if max(*np.ptp(points, axis=0), joint.upper - joint.lower) <= _LONGEST_M else None
    lever = float(np.linalg.norm(np.cross(points - frame.xanchor, frame.xaxis), axis=1).max())
    return lever if 0 < lever <= _LONGEST_M else None


def _has_opponent(description: Description, joint: Joint) -> bool:
    """Another joint of its type on the same part. Hinges on a floating base are legs, unless one mimics the other."""
    palm, followers = description.anchor(joint.parent)[0], description.moved_by(joint.name)
    may_be_leg = joint.type != "prismatic" and palm == description.root != "world"
    return any(
        each.name != joint.name and each.type == joint.type and (each.name in followers or not may_be_leg)
        for each in description.joints_beyond()[palm]
    )


def fit_pads(spec: mujoco.MjSpec, description: Description, finger: Joint) -> None:
    """On all that it and its followers move."""
    children = {description.joints[name].child for name in description.moved_by(finger.name)}
    for link in (link for link, chain in description.chains.items() if children.intersection(chain)):
        for geom in spec.body(body_name(link)).geoms:
            make_pad(geom)


def jaw_strength(description: Description, finger: Joint) -> float:
    """Its force and that of the sliding jaws that mimic it, over its own. Each presses with its own limit, at most."""
    palm, strength = description.anchor(finger.parent)[0], 0.0
    for name, share in description.moved_by(finger.name).items():
        jaw = description.joints[name]
        if jaw.type == finger.type == "prismatic" and description.anchor(jaw.parent)[0] == palm:
            strength += abs(share) * (jaw.effort / finger.effort if jaw.effort < finger.effort < math.inf else 1.0)
    return max(strength, 1.0)


def with_assumed_limits(finger: Joint, lever: float, notes: Notes, *, has_own_force: bool) -> Joint:
    """CAD exporters write 0 for both. A finger with no limit would crush its load, or pass through it."""
    force_unit, speed_unit = ("N", "m/s") if finger.type == "prismatic" else ("N·m", "rad/s")
    fastest = _FASTEST_JAW_M_S if finger.type == "prismatic" else _FASTEST_HINGED_M_S / lever
    assumed = []
    if math.isinf(finger.effort) and not has_own_force:
        finger = replace(finger, effort=_ASSUMED_FORCE_N * lever)
        assumed.append(f"an effort of {finger.effort:.3g} {force_unit}")
    if math.isinf(finger.velocity):
        finger = replace(finger, velocity=_ASSUMED_SPEED_M_S / lever)
        assumed.append(f"a velocity of {finger.velocity:.3g} {speed_unit}")
    elif finger.velocity > fastest:
        finger = replace(finger, velocity=fastest)
        text = f"joint '{finger.name}' is a finger, so it moves at no more than {finger.velocity:.3g} {speed_unit}."
        notes.add("info", finger.place, text)
    if assumed:
        text = f"joint '{finger.name}' is a finger that lacks a limit: {' and '.join(assumed)} is assumed."
        notes.add("warning", finger.place, f"{text} Give the real one in its <limit>.")
    return finger
