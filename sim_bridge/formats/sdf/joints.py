"""SDFormat's `<joint>`."""

import math
from dataclasses import replace

from sim_bridge.common.errors import suggest
from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import NonNegative, Number, Settings, Vector
from sim_bridge.description.joints import Joint, Mimic
from sim_bridge.description.linkage import WORLD
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.values import unit
from sim_bridge.formats.urdf.joints import Limit, limited

_TYPES = ("fixed", "revolute", "continuous", "prismatic", "ball", "universal", "revolute2", "screw", "gearbox")


class _Axis(Settings):
    xyz: Vector = (0, 0, 1)
    initial_position: Number | None = None


class _Dynamics(Settings):
    damping: NonNegative = 0
    friction: NonNegative = 0
    spring_stiffness: NonNegative = 0
    spring_reference: Number = 0


class _Mimic(Settings):
    multiplier: Number = 1
    offset: Number = 0
    reference: Number = 0


class _Thread(Settings):
    screw_thread_pitch: Number | None = None
    """Metres for each turn of a right-handed thread."""
    thread_pitch: Number | None = None
    """Radians for each metre of a left-handed one."""


def read_joint(element: Element, scope: Scope, X_MS: Pose, notes: Notes) -> Joint | None:
    """X_MS is the frame of the joint's own model in that of the outermost, where the world's link is.

    None, with a note, for a joint that is not simulated.
    """
    name, kind = element.require("name"), element.require("type").strip().lower()
    if kind not in _TYPES:
        raise element.place.error(f"joint '{name}' has the unknown type '{kind}'. {suggest(kind, _TYPES)}")
    if kind == "gearbox":
        notes.add("not_simulated", element.place, f"gearbox joint '{name}' is not simulated. A <mimic> would be.")
        return None
    (parent, X_SP), (child, X_SC) = (_end(element.child(role), scope, X_MS) for role in ("parent", "child"))
    if element.text_of("parent") == element.text_of("child"):
        raise element.place.error(f"joint '{name}' has '{child}' as both its parent and its child.")
    if parent == child:
        notes.add("warning", element.place, f"joint '{name}' joins two frames of '{child}', so it does nothing.")
        return None
    X_SF = X_SC if child == WORLD else scope.frame(element.text_of("child"), element)
    X_SJ = X_SF @ scope.pose_in(X_SF, element)
    R_CS = X_SC.rotation.T
    joint = Joint(
        name=element.scope + name,
        place=element.place,
        type="universal" if kind == "revolute2" else kind,
        parent=parent,
        child=child,
        origin=X_SP.inverse() @ X_SC,
        axis=R_CS @ direction(element.first("axis") if kind not in ("fixed", "ball") else None, scope, X_SJ),
        frame=X_SC.inverse() @ X_SJ,
    )
    if joint.type == "universal":
        one, other = _crossed_axes(element, scope, X_SJ)
        joint = replace(joint, axis=R_CS @ one, second_axis=R_CS @ other)
        if tag := element.first("axis2/limit"):
            second = _limited(joint, tag)
            joint = replace(joint, second_limits=(second.lower, second.upper))
    if kind == "screw":
        joint = replace(joint, pitch=_pitch(element))
    axis = element.first("axis")
    return _with_axis(joint, axis) if axis and kind != "fixed" else joint


def direction(axis: Element | None, scope: Scope, X_SJ: Pose) -> Array:
    """In the scope's frame."""
    if axis is None:
        return X_SJ.rotation[:, 2]
    xyz = axis.first("xyz")
    X_SE = scope.frame(frame, xyz) if xyz and (frame := xyz.get("expressed_in").strip()) else X_SJ
    return X_SE.rotation @ unit(axis.leaves(_Axis).xyz, axis)


def _crossed_axes(joint: Element, scope: Scope, X_SJ: Pose) -> tuple[Array, Array]:
    """A universal joint's, in the scope's frame. As in Harmonic, those that it leaves out are its x and its y."""
    one, other = (
        direction(axis, scope, X_SJ) if (axis := joint.first(tag)) else X_SJ.rotation[:, index]
        for index, tag in enumerate(("axis", "axis2"))
    )
    if abs(one @ other) > 1 - 1e-9:
        raise joint.place.error(f"the two axes of joint '{joint.get('name')}' are parallel. Cross them.")
    return one, other


def _end(element: Element, scope: Scope, X_MS: Pose) -> tuple[str, Pose]:
    """The link that a `<parent>` or a `<child>` stands for, and X_SL."""
    link = scope.link_of(element.text, element)
    return (WORLD, X_MS.inverse()) if link == WORLD else (element.scope + link, scope.frame(link, element))


def _pitch(element: Element) -> float:
    thread = element.leaves(_Thread)
    if thread.screw_thread_pitch is not None or thread.thread_pitch is None:
        return (1 if thread.screw_thread_pitch is None else thread.screw_thread_pitch) / math.tau
    if abs(thread.thread_pitch) < 1e-9:
        raise element.child("thread_pitch").place.error("<thread_pitch> is 0. Give the radians for each metre.")
    return -1 / thread.thread_pitch


def _limited(joint: Joint, limit: Element) -> Joint:
    return limited(joint, limit.leaves(Limit, lower=-math.inf, upper=math.inf), limit.place)


def _with_axis(joint: Joint, axis: Element) -> Joint:
    if tag := axis.first("dynamics"):
        dynamics = tag.leaves(_Dynamics)
        spring = (dynamics.spring_stiffness, dynamics.spring_reference)
        joint = replace(joint, damping=dynamics.damping, friction=dynamics.friction, spring=spring)
    if tag := axis.first("limit"):
        joint = _limited(joint, tag)
    if not joint.is_scalar:
        return joint
    if tag := axis.first("mimic"):
        mimic = tag.leaves(_Mimic)
        offset = mimic.offset - mimic.multiplier * mimic.reference
        leader = tag.scope + tag.require("joint").strip()
        joint = replace(joint, mimic=Mimic.model_construct(joint=leader, multiplier=mimic.multiplier, offset=offset))
    return replace(joint, initial=axis.leaves(_Axis).initial_position)
