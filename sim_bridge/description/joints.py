"""URDF's `<joint>`, and the tree that the joints make of the links."""

import math
from dataclasses import dataclass, replace

import numpy as np

from sim_bridge.config import JointSettings
from sim_bridge.description.elements import Element
from sim_bridge.description.links import Link, read_origin
from sim_bridge.errors import suggest
from sim_bridge.files import Place
from sim_bridge.frames import Array, Pose
from sim_bridge.limits import MAX_CHAIN_LINKS
from sim_bridge.notes import Notes
from sim_bridge.settings import NonNegative, Number, Settings, Vector

_TYPES = ("revolute", "continuous", "prismatic", "fixed", "planar", "floating")
_BEYOND_ANY_LIMIT = 1e12


class _Axis(Settings):
    xyz: Vector = (1, 0, 0)


class _Limit(Settings, allow_inf_nan=True):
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


class Mimic(Settings):
    joint: str
    multiplier: Number = 1
    offset: Number = 0


@dataclass(frozen=True)
class Joint:
    """Limits that the file does not give are infinite. `kp` and `kv` are `<isaac_drive_api>`'s, in SI units."""

    name: str
    place: Place
    type: str
    parent: str
    child: str
    origin: Pose
    axis: Array
    lower: float = -math.inf
    upper: float = math.inf
    effort: float = math.inf
    velocity: float = math.inf
    damping: float = 0.0
    friction: float = 0.0
    spring: tuple[float, float] = (0.0, 0.0)
    """Stiffness, and the position at which it is relaxed."""
    mimic: Mimic | None = None
    kp: float | None = None
    kv: float | None = None

    @property
    def is_scalar(self) -> bool:
        """Whether one number gives its position."""
        return self.type in ("revolute", "continuous", "prismatic")

    @property
    def turns_freely(self) -> bool:
        """Whether it is a hinge with no limit, or with limits at least two turns apart."""
        return self.type in ("continuous", "revolute") and self.upper - self.lower >= 4 * math.pi

    def resistance(self, override: JointSettings) -> tuple[float, float]:
        """The damping and the friction in force: the override's, or else the file's."""
        damping = self.damping if override.damping is None else override.damping
        return damping, self.friction if override.friction is None else override.friction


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
        joint = _limited(joint, tag)
    if tag := element.first("mimic"):
        joint = replace(joint, mimic=tag.attributes(Mimic))
    if tag := element.first("isaac_drive_api"):
        drive = tag.attributes(_IsaacDrive)
        per_unit = 1.0 if kind == "prismatic" else math.degrees(1)
        kp, kv = (gain and gain * per_unit for gain in (drive.stiffness, drive.damping))
        joint = replace(joint, kp=kp, kv=kv)
    return joint


def _limited(joint: Joint, tag: Element) -> Joint:
    limit = tag.attributes(_Limit)
    if any(map(math.isnan, limit.model_dump().values())):
        raise tag.place.error(f"a limit of joint '{joint.name}' is not a number.")
    effort, velocity = (
        value if 0 < value < _BEYOND_ANY_LIMIT else math.inf for value in (limit.effort, limit.velocity)
    )
    joint = replace(joint, effort=effort, velocity=velocity)
    if joint.type == "continuous" or limit.lower == limit.upper == 0:
        return joint
    if limit.lower > limit.upper or limit.lower > _BEYOND_ANY_LIMIT or limit.upper < -_BEYOND_ANY_LIMIT:
        raise tag.place.error(
            f"joint '{joint.name}' has no position between lower {limit.lower} and upper {limit.upper}."
        )
    if limit.lower < -_BEYOND_ANY_LIMIT and limit.upper > _BEYOND_ANY_LIMIT:
        return joint
    return replace(joint, lower=max(limit.lower, -_BEYOND_ANY_LIMIT), upper=min(limit.upper, _BEYOND_ANY_LIMIT))


def chains(links: dict[str, Link], joints: dict[str, Joint]) -> dict[str, tuple[str, ...]]:
    """For each link, the links from the root down to it. Parents come before their children."""
    above: dict[str, Joint] = {}
    below: dict[str, list[str]] = {name: [] for name in links}
    for joint in joints.values():
        for role, link in (("parent", joint.parent), ("child", joint.child)):
            if link not in links:
                raise joint.place.error(
                    f"the {role} of joint '{joint.name}' is '{link}', which is not a link. {suggest(link, links)}"
                )
        if above.setdefault(joint.child, joint) is not joint:
            raise joint.place.error(
                f"link '{joint.child}' is the child of both '{above[joint.child].name}' and '{joint.name}'. "
                "A URDF is a tree: open the loop, and let a <mimic> close it."
            )
        below[joint.parent].append(joint.child)

    roots = [link for link in links.values() if link.name not in above]
    if len(roots) > 1:
        raise roots[1].place.error(f"no joint connects link '{roots[1].name}' to '{roots[0].name}'. Add one.")
    found: dict[str, tuple[str, ...]] = {}
    pending: list[tuple[str, ...]] = [(root.name,) for root in roots]
    while pending:
        chain = pending.pop()
        if len(chain) > MAX_CHAIN_LINKS:
            raise links[chain[-1]].place.error(
                f"the chain to '{chain[-1]}' is past the limit of {MAX_CHAIN_LINKS} links."
            )
        found[chain[-1]] = chain
        pending.extend((*chain, child) for child in reversed(below[chain[-1]]))
    for joint in joints.values():
        if joint.child not in found:
            raise joint.place.error(f"joint '{joint.name}' is part of a loop, or hangs from one. A URDF is a tree.")
    return found


def with_direct_mimics(joints: dict[str, Joint], notes: Notes) -> dict[str, Joint]:
    """Each follower then names a joint that follows none. One with no usable leader becomes passive."""
    usable = dict(joints)
    for joint in joints.values():
        if joint.mimic and not (joint.mimic.joint in joints and joints[joint.mimic.joint].is_scalar):
            text = f"joint '{joint.name}' mimics '{joint.mimic.joint}', which is not a moving joint; it is passive."
            notes.add("warning", joint.place, text)
            usable[joint.name] = replace(joint, mimic=None)
    for joint in list(usable.values()):
        mimic, seen = joint.mimic, {joint.name}
        while mimic and (further := usable[mimic.joint].mimic):
            if mimic.joint in seen:
                raise joint.place.error(f"joint '{joint.name}' mimics in a circle. One joint must lead.")
            seen.add(mimic.joint)
            multiplier, offset = mimic.multiplier * further.multiplier, mimic.multiplier * further.offset + mimic.offset
            mimic = Mimic.model_construct(joint=further.joint, multiplier=multiplier, offset=offset)
        usable[joint.name] = replace(joint, mimic=mimic)
    return usable
