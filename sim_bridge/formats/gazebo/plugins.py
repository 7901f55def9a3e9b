"""Gazebo's plugins: their settings, the topics of Classic ones, and those that are not simulated."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import NonNegativeInt

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import Settings
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.values import located, located_text, raw_settings

_PLUGINS_BUILT_IN = (
    "sensors-system",
    "imu-system",
    "forcetorque",
    "contact-",
)


class _Actuator(Settings):
    use_actuator_msg: bool = False
    actuator_number: NonNegativeInt | None = None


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
        is_called_a_drive = "diffdrive" in re.sub("[-_]", "", f"{element.get('filename')} {self.name}".lower())
        if is_called_a_drive and element.first("left_joint", "leftJoint"):  # a maker's own build of Gazebo's
            self.names.append("diffdrive")

    def value(self, *paths: str, default: str = "") -> str:
        """The text at the first path that exists. An error in the setting that it becomes points at its line."""
        return located_text(self.element, *paths, default=default)

    def values(
        self, *, repeated: Collection[str] = (), renamed: Mapping[str, str] | None = None, without: Collection[str] = ()
    ) -> dict[str, Any]:
        """Its tags' texts, for `tag`. Of several with one name Gazebo reads the first, unless that is `repeated`."""
        found: dict[str, list[str]] = {}
        for child in (each for each in self.element.all() if each.tag not in without):
            if child.tag == "link":  # `tag` has a keyword of that name
                self.notes.add("warning", child.place, f"<link> is not a tag of '{self.name}', and is ignored.")
            elif child.tag != "ros" and (child.text or child.first("*")):
                found.setdefault((renamed or {}).get(child.tag, child.tag), []).append(located(child))
        return {key: texts if key in repeated else texts[0] for key, texts in found.items()}

    def moving_joints(self, *tags: str, default: str = "") -> list[str]:
        """Those that these tags name and a motor can turn. Others get a note, as does a lack of any."""
        usable = [name for name, joint in self.joints.items() if joint.is_scalar and not joint.mimic]
        given = [(each.text, each.place) for tag in tags for each in self.element.all(tag) if each.text]
        if not (given or default):
            self.not_simulated(f", which has no <{tags[0]}>,")
            return []
        found = []
        for text, place in given or [(default, self.element.place)]:
            name = self.element.scope + text
            if name in usable:
                found.append(name)
                continue
            is_mimic = name in self.joints and self.joints[name].mimic
            cause = "mimics another joint." if is_mimic else f"is not a moving joint. {suggest(name, usable)}"
            self.notes.add("not_simulated", place, f"Gazebo plugin '{self.name}' cannot drive it: '{name}' {cause}")
        return list(dict.fromkeys(found))

    def link(self, tag: str) -> str:
        """The link that this tag names. Raises SimBridgeError unless there is one."""
        return self._named(tag, "link", self.links)

    def joint(self, tag: str) -> Joint:
        """As `link`, for a joint that turns or slides."""
        return self.joints[self._named(tag, "moving joint", [x for x, joint in self.joints.items() if joint.is_scalar])]

    def _named(self, tag: str, what: str, choices: Collection[str]) -> str:
        """The name may start with its model's, as Gazebo Classic's do."""
        given = self.element.child(tag)
        for name in (given.text, given.text.partition("::")[2]):
            if self.element.scope + name in choices:
                return self.element.scope + name
        raise given.place.error(f"{tag} is '{given.text}', which is not a {what}. {suggest(given.text, choices)}")

    def own(self, default: str) -> str:
        """A default topic or frame. For a nested model's plugin, `{model}` becomes that model's name."""
        return default.replace("{model}", self.element.scope.removesuffix("::").rpartition("::")[2] or "{model}")

    def target_topic(self, default: str) -> dict[str, Any]:
        """The settings `topic` and `actuator_number` of a plugin that follows one number, from its tags for them."""
        given = self.element.leaves(_Actuator)
        number = given.actuator_number if given.use_actuator_msg else None
        if given.use_actuator_msg and number is None:
            self.notes.add("warning", self.element.place, "<use_actuator_msg> has no effect without <actuator_number>.")
        if below := self.element.text_of("sub_topic"):
            default = f"/model/{{model}}/{below}"
        elif number is not None:
            default = "/actuators"
        return {"topic": self.remap(self.value("topic", default=self.own(default))), "actuator_number": number}

    @property
    def model_link(self) -> str:
        """The highest link of the model, perhaps a nested one, that has it."""
        return next((name for name in self.links if name.startswith(self.element.scope)), next(iter(self.links)))

    def remap(self, topic: str) -> str:
        """As the namespace and the remappings of a Classic plugin make it."""
        return remap(self.element if self.is_classic else None, topic)

    def not_simulated(self, detail: str = "") -> None:
        """Lists the plugin as not simulated, with `detail` after its name."""
        not_simulated(self.notes, self.element.place, f"plugin '{self.name}' ({self.element.get('filename')}){detail}")

    def tag(self, kind: str, contents: Element | None = None, /, *, link: str = "", **values: Any) -> DeviceTag:
        """With these settings, and those that `contents` holds as tags. By default on `<link_name>`, or the root."""
        link = link or self.element.text_of("link_name", default=next(iter(self.links)))
        raw = raw_settings(self.element, values, contents, skipped=("link_name",))
        return DeviceTag(kind, link, self.element.place, raw, self.name or kind)


def note_unclaimed(plugin: GazeboPlugin) -> None:
    """Lists one that no device stands for, unless its work is done anyway."""
    title = f"{plugin.element.get('filename')} {plugin.name}".lower()
    if not any(known in title for known in _PLUGINS_BUILT_IN):
        plugin.not_simulated()
