"""SDFormat's plain values: flags, colours and poses."""

from collections.abc import Iterable
from typing import Annotated, Literal

import numpy as np

from sim_bridge.common.frames import Array, Pose, xyzw_from_wxyz
from sim_bridge.common.validation import Number, Raw, Settings, Vector, counted
from sim_bridge.formats.elements import Element

Colour = Annotated[tuple[Number, ...], counted(3, 4)]
Pair = Annotated[tuple[Number, Number], counted(2)]

IDENTITY = Pose()
_PLACEHOLDER = "__default__"


class _Flags(Settings):
    static: bool = False
    self_collide: bool = False
    enable_wind: bool = False
    shadows: bool = False
    merge: bool = False
    auto: bool = False
    degrees: bool = False
    default: bool = False
    use_parent_model_frame: bool = False


class _Notation(Settings):
    rotation_format: Literal["euler_rpy", "quat_xyzw"] = "euler_rpy"
    degrees: bool = False


class _Angles(Settings):
    pose: Annotated[tuple[Number, ...], counted(6)]


class _Quaternion(Settings):
    pose: Annotated[tuple[Number, ...], counted(7)]


def flag(element: Element, name: str, default: bool = False) -> bool:
    """A child or an attribute that is true or false."""
    child = element.first(name)
    if not (text := (child.text or child.get("value")) if child else element.get(name).strip()):
        return default
    return bool(getattr(Raw.at((child or element).place, {name: text}).check(_Flags), name))


def given(element: Element, *paths: str) -> str:
    """The text there. It is empty for the placeholder that Gazebo saves in place of nothing."""
    text = element.text_of(*paths)
    return "" if text == _PLACEHOLDER else text


def read_pose(parent: Element) -> Pose:
    """What its `<pose>` says, whichever frame that is relative to."""
    element = parent.first("pose")
    if element is None or not element.text:
        return IDENTITY
    raw = Raw.at(element.place, {"pose": element.text})
    notation = element.attributes(_Notation) if len(element.node.attrib) else None
    if notation is None or notation.rotation_format == "euler_rpy":
        numbers = raw.check(_Angles).pose
        return Pose.from_rpy(numbers[:3], np.radians(numbers[3:]) if notation and notation.degrees else numbers[3:])
    if notation.degrees:
        raise element.place.error("a <pose> in quat_xyzw cannot be in degrees. Remove one of the two attributes.")
    numbers = raw.check(_Quaternion).pose
    length = np.linalg.norm(numbers[3:])
    return Pose.from_wxyz(numbers[:3], np.roll(numbers[3:], 1) / length if length > 1e-9 else (1, 0, 0, 0))


def relative_to(parent: Element) -> str:
    """The frame that its `<pose>` names, if any."""
    element = parent.first("pose")
    return element.get("relative_to").strip() if element else ""


def write_pose(parent: Element, pose: Pose) -> None:
    """Replaces its `<pose>` with one in the default frame."""
    parent.put("pose", written([*pose.position, *xyzw_from_wxyz(pose.wxyz)]), rotation_format="quat_xyzw")


def written(numbers: Iterable[float]) -> str:
    return " ".join(repr(float(each)) for each in numbers)


def unit(vector: Vector, element: Element) -> Array:
    length = np.linalg.norm(vector)
    if length < 1e-9:
        raise element.place.error(f"<{element.tag}> has a direction of length 0. Give it one, such as '0 0 1'.")
    return np.divide(vector, length)
