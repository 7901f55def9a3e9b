"""A Gazebo `<sensor>`, Classic or current, for a device to turn into its own settings."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from sim_bridge.common.frames import Pose, rpy_from_rotation
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import NonNegative, Number, Raw, Settings
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.leftovers import note_leftovers
from sim_bridge.formats.gazebo.plugins import is_classic, not_simulated, plain_name, remap
from sim_bridge.formats.gazebo.values import located_text, raw_settings
from sim_bridge.formats.sdf.values import read_pose

_COMMON = """always_on alwaysOn update_rate visualize topic enable_metrics pose gz_frame_id ignition_frame_id frame_id
    plugin/ros/namespace plugin/ros/remapping plugin/ros/argument plugin/robotNamespace plugin/topicName
    plugin/frame_name plugin/frameName plugin/alwaysOn plugin/always_on plugin/updateRate* plugin/update_rate"""
_SWITCHES = ("sensors", "imu", "contact", "forcetorque")
"""Plugins that only switch Gazebo's own sensors on."""


@dataclass(frozen=True)
class MountedSensor:
    """A `<sensor>`, and the link that it is on."""

    element: Element
    link: str
    X_LS: Pose | None = None
    """Its pose in that link, where the format has frames to resolve. By default what its `<pose>` says."""
    lump: str | None = None
    """The link into which Gazebo merges that one."""


class _Common(Settings):
    update_rate: NonNegative = 0


class _Kind(Settings):
    type: Literal["none", "gaussian", "gaussian_quantized"]


class Noise(Settings):
    """SDFormat's `<noise>`."""

    mean: Number = 0
    stddev: NonNegative = 0
    bias_mean: Number = 0
    bias_stddev: NonNegative = 0
    dynamic_bias_stddev: NonNegative = 0
    dynamic_bias_correlation_time: NonNegative = 0
    precision: NonNegative = 0


def sensor_type(element: Element) -> str:
    """Of a custom sensor, its `gz:type`."""
    return next((str(value) for key, value in element.node.items() if key.endswith("}type")), element.get("type"))


class GazeboSensor:
    """What all kinds have in common, worked out. `plugin` is its Gazebo Classic ROS plugin, if it has one."""

    def __init__(self, mounted: MountedSensor, link: Link, notes: Notes) -> None:
        element = mounted.element
        self.element, self.link, self.notes = element, link, notes
        self.type = sensor_type(element)
        self.name = element.get("name") or link.name
        self.plugin = next(filter(is_classic, element.all("plugin")), None)
        self.rate = element.pick(_Common, update_rate="update_rate").update_rate or None
        self.X_LS = mounted.X_LS or read_pose(element)
        self.is_in_sdf = any(each.tag == "model" for each in element.node.iterancestors())
        self.frame = element.text_of(
            "plugin/frame_name", "plugin/frameName", "gz_frame_id", "ignition_frame_id", "frame_id"
        )
        self._holder = self._find_holder(mounted.lump or link.name)
        self._sensor = element
        self._further_topics: dict[str, str] = {}

    @property
    def X_LH(self) -> Pose:
        """The link or the joint H that holds it, in its link's frame."""
        return self.X_LS @ read_pose(self._sensor).inverse() if self._holder[0] == "joint" else Pose()

    @property
    def default_frame(self) -> str | None:
        """Gazebo's, in SDFormat. In a URDF none, so that it is one of the URDF's own."""
        if not self.is_in_sdf:
            return None
        return self.link.name if self.plugin else f"{{model}}/{self._holder[1]}/{self.name}"

    def default_topic(self, suffix: str) -> str:
        """The one that Gazebo makes of the names of the world, the model, the link and the sensor."""
        kind, holder = self._holder
        *models, own = holder.split("::")
        nested = "".join(f"/model/{name}" for name in models)
        return f"/world/{{world}}/model/{{model}}{nested}/{kind}/{own}/sensor/{self.name}/{suffix}".rstrip("/")

    def topic_names(self, classic: str, short: str, suffix: str | None = None) -> list[str]:
        """The plugin's topic `classic` after remapping; else the sensor's own; else `default_topic`.

        In a URDF, `short` under the sensor's name comes before that last one. It is the suffix too, by default.
        """
        if self.plugin:
            remapped = self.plugin.first("ros")
            return [remap(self.plugin, classic if remapped else self.plugin.text_of("topicName", default=classic))]
        if own := self.own_topic("topic"):
            return [own]
        default = self.default_topic(short if suffix is None else suffix)
        return [default] if self.is_in_sdf else [f"{self.name}/{short}".strip("/"), default]

    def named(self, names: Sequence[str]) -> str:
        """The first, for a setting. The topic gets a second name too, if there is one."""
        if names[-1] != names[0]:
            self._further_topics[names[0]] = names[-1]
        return names[0]

    def topic(self, classic: str, short: str, suffix: str | None = None) -> str:
        """`topic_names`, for a setting."""
        return self.named(self.topic_names(classic, short, suffix))

    def own_topic(self, path: str) -> str:
        """The text there, or nothing for SDFormat's placeholders."""
        topic = self._sensor.text_of(path).strip("/")
        return "" if topic in ("__default__", "__default_topic__") else topic

    def remap(self, topic: str) -> str:
        """As the namespace and the remappings of its Classic plugin make it."""
        return remap(self.plugin, topic)

    def value(self, *paths: str, default: str = "") -> str:
        """The text at the first path that exists. An error in the setting that it becomes points at its line."""
        return located_text(self.element, *paths, default=default)

    def plugin_value(self, *paths: str) -> str:
        """As `value`, in its Classic plugin."""
        return located_text(self.plugin, *paths) if self.plugin else ""

    def within(self, part: Element) -> "GazeboSensor":
        """The same sensor, whose `element` and values are those of a part of it, and whose pose is that part's."""
        inner = copy.copy(self)
        if part.node is not self.element.node:
            inner.element, inner.X_LS = part, self.X_LS @ read_pose(part)
        return inner

    def noise(self, element: Element | None, *, default_type: str) -> Noise:
        """What a `<noise>` says. SDFormat's default for its type depends on where it is."""
        if element is None:
            return Noise()
        given = element.get("type") or element.text_of("type")
        noise = element.leaves(Noise)
        if Raw.at(element.place, {"type": given or default_type}).check(_Kind).type != "none":
            return noise
        if not given and noise != Noise():
            text = f"this <noise> of sensor '{self.name}' has no type, so there is none. Give it type=\"gaussian\"."
            self.notes.add("warning", element.place, text)
        return Noise()

    def not_simulated(self, detail: str) -> None:
        """Lists the sensor as not simulated, with `detail` after its name."""
        not_simulated(self.notes, self.element.place, f"sensor '{self.name}'{detail}")

    def account_for(self, handled: str, neutral: Mapping[str, str] | None = None) -> None:
        """Lists as not simulated whatever else the sensor holds.

        `handled` has the paths that are simulated or of no bearing, with `*` for any text. Those in `neutral` pass
        while they have that value.
        """
        note_leftovers(self.element, f"{_COMMON} {handled}", neutral or {}, self.notes, self.plugin)
        for plugin in self.element.all("plugin"):
            is_read = self.plugin is not None and plugin.node is self.plugin.node
            if not is_read and plain_name(plugin.get("filename")) not in _SWITCHES:
                not_simulated(self.notes, plugin.place, f"plugin '{plugin.get('name')}' ({plugin.get('filename')})")

    def tag(self, kind: str, contents: Element | None = None, /, **values: Any) -> DeviceTag:
        """A sensor with this one's rate, pose and frame, these settings, and those that `contents` holds as tags."""
        off_its_link = None if self.X_LS.is_near(Pose()) else f"{self.link.name}_{self.name}_frame"
        pose = (*self.X_LS.position.tolist(), *rpy_from_rotation(self.X_LS.rotation))
        common = {"update_rate": self.rate, "pose": pose, "frame_id": self.frame or self.default_frame or off_its_link}
        raw = raw_settings(self.element, common | values, contents)
        return DeviceTag(kind, self.link.name, self._sensor.place, raw, self.name, dict(self._further_topics))

    def _find_holder(self, link: str) -> tuple[str, str]:
        """Whether Gazebo has it on a link or on a joint, and which."""
        parent = self.element.parent
        if parent.tag == "joint":
            return "joint", self.element.scope + parent.get("name")
        is_on_joint = parent.tag == "gazebo" and self.type == "force_torque"
        return ("joint", self.element.scope + parent.get("reference")) if is_on_joint else ("link", link)
