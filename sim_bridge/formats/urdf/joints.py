"""URDF's `<joint>`."""

import math
from dataclasses import replace

import numpy as np

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.validation import NonNegative, Settings, Vector
from sim_bridge.description.joints import Joint, Mimic
from sim_bridge.formats.elements import Element
from sim_bridge.formats.urdf.links import read_origin

_TYPES = ("revolute", "continuous", "prismatic", "fixed", "planar", "floating")
_BEYOND_ANY_LIMIT = 1e12


class _Axis(Settings):
    xyz: Vector = (1, 0, 0)


class Limit(Settings, allow_inf_nan=True):
    lower: float = 0
    upper: float = 0
    effort: float = 0
    velocity: float = 0


class _Dynamics(Settings):
    damping: NonNegative = 0
    friction: NonNegative = 0


class _IsaacDrive(Settings):
    stiffness: NonNegative | None = None
    damping: NonNegative | None = None


def read_joint(element: Element) -> Joint:
    name, kind = element.require("name"), element.require("type").strip()
    if kind not in _TYPES:
        raise element.place.error(f"joint '{name}' has the unknown type '{kind}'. {suggest(kind, _TYPES)}")
    parent, child = element.child("parent").require("link"), element.child("child").require("link")
    joint = Joint(name, element.place, kind, parent, child, read_origin(element), np.array([1.0, 0.0, 0.0]))
    if kind == "fixed":
        return joint
    if kind != "floating" and (tag := element.first("axis")):
        axis = np.array(tag.attributes(_Axis).xyz, dtype=float)
        if np.linalg.norm(axis) < 1e-9:
            raise tag.place.error(f"joint '{name}' has an axis of length 0. Give it a direction, such as '0 0 1'.")
        joint = replace(joint, axis=axis / np.linalg.norm(axis))
    if tag := element.first("dynamics"):
        dynamics = tag.attributes(_Dynamics)
        joint = replace(joint, damping=dynamics.damping, friction=dynamics.friction)
    if not joint.is_scalar:
        return joint
    if tag := element.first("limit"):
        limit = tag.attributes(Limit)
        if limit.lower == limit.upper == 0:
            limit = limit.model_copy(update={"lower": -math.inf, "upper": math.inf})
        joint = limited(joint, limit, tag.place)
    if tag := element.first("mimic"):
        joint = replace(joint, mimic=tag.attributes(Mimic))
    if tag := element.first("isaac_drive_api"):
        drive = tag.attributes(_IsaacDrive)
        per_unit = 1.0 if kind == "prismatic" else math.degrees(1)
        kp, kv = (gain and gain * per_unit for gain in (drive.stiffness, drive.damping))
        joint = replace(joint, kp=kp, kv=kv)
    return joint


def limited(joint: Joint, limit: Limit, place: Place) -> Joint:
    """An effort or a velocity that is not positive is no limit."""
    if any(map(math.isnan, limit.model_dump().values())):
        raise place.error(f"a limit of joint '{joint.name}' is not a number.")
    effort, velocity = (
        value if 0 < value < _BEYOND_ANY_LIMIT else math.inf for value in (limit.effort, limit.velocity)
    )
    joint = replace(joint, effort=effort, velocity=velocity)
    if joint.type == "continuous":
        return joint
    if limit.lower > limit.upper or limit.lower > _BEYOND_ANY_LIMIT or limit.upper < -_BEYOND_ANY_LIMIT:
        raise place.error(f"joint '{joint.name}' has no position between lower {limit.lower} and upper {limit.upper}.")
    if limit.lower < -_BEYOND_ANY_LIMIT and limit.upper > _BEYOND_ANY_LIMIT:
        return joint
    return replace(joint, lower=max(limit.lower, -_BEYOND_ANY_LIMIT), upper=min(limit.upper, _BEYOND_ANY_LIMIT))
