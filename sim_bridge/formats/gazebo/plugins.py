"""Gazebo's plugins: the differential drive, the topics of Classic ones, and those that are not simulated."""

import re
from dataclasses import dataclass
from typing import Any

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.values import located_text, raw_settings

_PLUGINS_BUILT_IN = (
    "ros2_control",
    "jointstate",
    "joint_state",
    "sensors-system",
    "imu-system",
    "forcetorque",
    "contact-",
)


@dataclass(frozen=True)
class DiffDrive:
    """A differential-drive plugin. `plugin` holds its dimensions, topics and frames."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    plugin: Element


def is_classic(plugin: Element) -> bool:
    return "gazebo_ros" in plugin.get("filename")


def remap(plugin: Element | None, topic: str) -> str:
    """`topic` as a Gazebo Classic plugin's `<ros>` namespace and remappings make it, without a leading slash."""
    if plugin is None:
        return topic.lstrip("/")
    namespace = plugin.text_of("ros/namespace", "robotNamespace").strip("/")

    def expand(name: str) -> str:
        name = name.strip().replace("~", plugin.get("name"), 1)
        return name.strip("/") if name.startswith("/") else f"{namespace}/{name}".strip("/")

    for rule in [*plugin.all("ros/remapping"), *plugin.all("ros/argument")]:
        source, arrow, target = rule.text.partition(":=")
        if arrow and expand(source) == expand(topic):
            return expand(target)
    return expand(topic)


def not_simulated(notes: Notes, place: Place, what: str) -> None:
    notes.add("not_simulated", place, f"Gazebo {what} is not simulated.")


def plain_name(text: str) -> str:
    """A plugin's file or class name, without what Gazebo's generations put around it: `diffdrive` for all of theirs."""
    core = re.sub(r"^lib(?=.*\.so$)|\.so$", "", text.strip().lower().rpartition("::")[2].rpartition("/")[2])
    return re.sub(r"^(gz-sim\d*-|ignition-gazebo\d*-|gazebo_ros_)|-system$|[-_]", "", core)


class GazeboPlugin:
    """A model's `<plugin>`, for a device to turn into its own settings. `links` has the root first."""

    def __init__(self, element: Element, links: dict[str, Link], joints: dict[str, Joint], notes: Notes) -> None:
        self.element, self.links, self.joints, self.notes = element, links, joints, notes
        self.name = element.get("name")
        self.is_classic = is_classic(element)
        self.names = [plain_name(element.get("filename")), *([plain_name(self.name)] if "::" in self.name else [])]
        """By which a device claims it."""

    def value(self, *paths: str, default: str = "") -> str:
        """The text at the first path that exists. An error in the setting that it becomes points at its line."""
        return located_text(self.element, *paths, default=default)

    def remap(self, topic: str) -> str:
        """As the namespace and the remappings of a Classic plugin make it."""
        return remap(self.element if self.is_classic else None, topic)

    def not_simulated(self, detail: str = "") -> None:
        not_simulated(self.notes, self.element.place, f"plugin '{self.name}' ({self.element.get('filename')}){detail}")

    def tag(self, kind: str, contents: Element | None = None, /, *, link: str = "", **values: Any) -> DeviceTag:
        """With these settings, and those that `contents` holds as tags. By default on `<link_name>`, or the root."""
        link = link or self.element.text_of("link_name", default=next(iter(self.links)))
        raw = raw_settings(self.element, values, contents, skipped=("link_name",))
        return DeviceTag(kind, link, self.element.place, raw, self.name or kind)


def read_plugins(plugins: list[GazeboPlugin]) -> DiffDrive | None:
    """The differential drive among those that no device claims. The others are listed in the notes."""
    drive = None
    for plugin in plugins:
        title = f"{plugin.element.get('filename')} {plugin.name}".lower()
        if drive is None and "diffdrive" in title.replace("_", "").replace("-", ""):
            drive = _read_drive(plugin.element, plugin.joints, plugin.notes)
        elif not any(known in title for known in _PLUGINS_BUILT_IN):
            plugin.not_simulated()
    return drive


def _read_drive(plugin: Element, joints: dict[str, Joint], notes: Notes) -> DiffDrive | None:
    """None, with a note, for a drive whose wheels the robot lacks."""
    moving = [name for name, joint in joints.items() if joint.is_scalar]
    sides = []
    for side in ("left", "right"):
        elements = [*plugin.all(f"{side}_joint"), *plugin.all(f"{side}Joint")]
        if not elements:
            not_simulated(notes, plugin.place, f"differential drive, which has no <{side}_joint>,")
            return None
        if wrong := next((each for each in elements if each.text not in moving), None):
            text = f"the differential drive is not simulated: '{wrong.text}' is not a moving joint."
            notes.add("not_simulated", wrong.place, f"{text} {suggest(wrong.text, moving)}")
            return None
        sides.append(tuple(each.text for each in elements))
    return DiffDrive(sides[0], sides[1], plugin)
