"""A Gazebo `<sensor>`, Classic or current, for a device to turn into its own settings."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from sim_bridge.common.frames import Pose, rpy_from_rotation
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import NonNegative, Number, Settings, counted
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.plugins import is_classic, not_simulated, remap
from sim_bridge.formats.gazebo.values import located_text, raw_settings


@dataclass(frozen=True)
class MountedSensor:
    """A `<sensor>`, and the link that it is on."""

    element: Element
    link: str
    X_LS: Pose | None = None
    """Its pose in that link, where the format has frames to resolve. By default what its `<pose>` says."""


class _Common(Settings):
    update_rate: NonNegative = 0
    pose: Annotated[tuple[Number, ...], counted(6)] = (0, 0, 0, 0, 0, 0)


def sensor_type(element: Element) -> str:
    """Of a custom sensor, its `gz:type`."""
    return next((str(value) for key, value in element.node.items() if key.endswith("}type")), element.get("type"))


class GazeboSensor:
    """What all kinds have in common, worked out. `plugin` is its Gazebo Classic ROS plugin, if it has one."""

    def __init__(self, mounted: MountedSensor, link: Link, notes: Notes) -> None:
        element, X_LS = mounted.element, mounted.X_LS
        self.element, self.link, self.notes = element, link, notes
        self.type = sensor_type(element)
        self.name = element.get("name") or link.name
        self.plugin = next(filter(is_classic, element.all("plugin")), None)
        common = element.pick(_Common, update_rate="update_rate", pose="" if X_LS else "pose")
        self.rate = common.update_rate or None
        in_degrees = (tag := element.first("pose")) and tag.get("degrees").lower() in ("true", "1")
        self.pose = (*common.pose[:3], *(np.radians(common.pose[3:]) if in_degrees else common.pose[3:]))
        if X_LS:
            self.pose = (*X_LS.position.tolist(), *rpy_from_rotation(X_LS.rotation))
        self.frame = element.text_of(
            "plugin/frame_name", "plugin/frameName", "gz_frame_id", "ignition_frame_id", "frame_id"
        )

    def topic(self, classic: str, current: str) -> str:
        """The plugin's topic `classic` after remapping; else the sensor's own, or `current` under its name."""
        if self.plugin:
            remapped = self.plugin.first("ros")
            return remap(self.plugin, classic if remapped else self.plugin.text_of("topicName", default=classic))
        return self.own_topic("topic") or f"{self.name}/{current}".strip("/")

    def own_topic(self, path: str) -> str:
        """The text there, or nothing for SDFormat's placeholders."""
        topic = self.element.text_of(path).strip("/")
        return "" if topic in ("__default__", "__default_topic__") else topic

    def remap(self, topic: str) -> str:
        """As the namespace and the remappings of its Classic plugin make it."""
        return remap(self.plugin, topic)

    def value(self, *paths: str, default: str = "") -> str:
        """The text at the first path that exists. An error in the setting that it becomes points at its line."""
        return located_text(self.element, *paths, default=default)

    def not_simulated(self, detail: str) -> None:
        not_simulated(self.notes, self.element.place, f"sensor '{self.name}'{detail}")

    def tag(self, kind: str, contents: Element | None = None, /, **values: Any) -> DeviceTag:
        """A sensor with this one's rate, pose and frame, these settings, and those that `contents` holds as tags."""
        moved = not Pose.from_rpy(self.pose[:3], self.pose[3:]).is_near(Pose())
        frame = self.frame or (f"{self.link.name}_{self.name}_frame" if moved else None)
        common = {"update_rate": self.rate, "pose": self.pose, "frame_id": frame}
        raw = raw_settings(self.element, common | values, contents)
        return DeviceTag(kind, self.link.name, self.element.place, raw, self.name)
