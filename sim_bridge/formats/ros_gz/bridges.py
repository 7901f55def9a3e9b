"""The arguments and parameters of `parameter_bridge` and `image_bridge`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import Raw, Settings
from sim_bridge.formats.gazebo.bridge_file import (
    MOST_QUEUED,
    BridgeEntry,
    BridgeService,
    read_bridge_file,
    read_entries,
)
from sim_bridge.formats.ros_gz.orders import Connect

BRIDGE_USAGE = """parameter_bridge [TOPIC@ROS_TYPE@GAZEBO_TYPE | SERVICE@ROS_TYPE]... [--ros-args -p config_file:=FILE]
In place of the second @, [ is from Gazebo to ROS alone, and ] is from ROS to Gazebo alone."""
IMAGE_USAGE = "image_bridge TOPIC ..."

_ARGUMENT = re.compile(r"(?P<topic>[^@]+)@(?P<ros>[^@\[\]]+)(?P<way>[@\[\]])(?P<gazebo>[^@]+)")
_DIRECTIONS = {"@": "BIDIRECTIONAL", "[": "GZ_TO_ROS", "]": "ROS_TO_GZ"}
_ENDPOINTS = {"publish": "publisher", "subscribe": "subscription"}


@dataclass(frozen=True)
class BridgeNode:
    """What ROS has made of a bridge's own arguments. `resolve` expands and remaps a topic's or a service's name."""

    name: str
    namespace: str
    parameters: Mapping[str, Any]
    resolve: Callable[[str], str]

    def below(self, prefix: str) -> dict[str, Any]:
        return {key.removeprefix(prefix): value for key, value in self.parameters.items() if key.startswith(prefix)}

    def check(self, kind: type[Settings], prefix: str = "") -> Any:
        values = {key: value for key, value in self.below(prefix).items() if key in kind.model_fields}
        return Raw.at(Place(f"{self.name}'s parameters {prefix}".strip(" .")), values).check(kind)


class _Bridge(Settings):
    config_file: str = ""
    expand_gz_topic_names: bool = False
    override_frame_id: str = ""
    override_timestamps_with_wall_time: bool = False
    bridge_names: tuple[str, ...] = ()


class _QosOverride(Settings):
    depth: int | None = Field(None, ge=0, le=MOST_QUEUED)
    reliability: str | None = None
    durability: str | None = None


class _ImageBridge(Settings):
    qos: Literal["default", "system_default", "sensor_data"] = "default"


def read_parameter_bridge(words: Sequence[str], node: BridgeNode, notes: Notes) -> Connect:
    """As in ros_gz_bridge, `expand_gz_topic_names` does not apply to the arguments."""
    given = node.check(_Bridge)
    if not (any(words) or given.config_file or given.bridge_names):
        raise SimBridgeError(f"parameter_bridge: no topic is given.\n{BRIDGE_USAGE}")
    if given.override_timestamps_with_wall_time:
        notes.add("not_simulated", Place(node.name), "override_timestamps_with_wall_time is not simulated.")
    services: list[BridgeService] = []
    entries = read_bridge_file(Path(given.config_file), notes, services) if given.config_file else []
    for name in given.bridge_names:
        values = {key: value for key, value in node.below(f"bridges.{name}.").items() if value not in ("", -1)}
        entries += read_entries(Raw.at(Place(f"{node.name}'s parameters bridges.{name}"), [values]), notes, services)
    if given.expand_gz_topic_names:
        entries = [replace(each, gazebo_name=_expanded(each.gazebo_name, node)) for each in entries]
    entries += read_entries(Raw.at(Place(node.name), [_argument(word) for word in words if word]), notes, services)
    if given.override_frame_id:
        entries = [replace(each, frame=each.frame or given.override_frame_id) for each in entries]
    services = [replace(each, ros_name=node.resolve(each.ros_name)) for each in services]
    return Connect(entries=list(_on_ros(entries, node, notes)), services=services)


def read_image_bridge(words: Sequence[str], node: BridgeNode, notes: Notes) -> Connect:
    if not any(words):
        raise SimBridgeError(f"image_bridge: no topic is given.\n{IMAGE_USAGE}")
    profile = {"qos_profile": "SENSOR_DATA"} if node.check(_ImageBridge).qos == "sensor_data" else {}
    values = [_argument(f"{word}@sensor_msgs/msg/Image[gz.msgs.Image") | profile for word in words if word]
    return Connect(entries=list(_on_ros(read_entries(Raw.at(Place(node.name), values), notes), node, notes)))


def _argument(word: str) -> dict[str, str]:
    """As an entry of a bridge file."""
    if "/srv/" in word.partition("@")[2]:
        return dict(zip(("service_name", "ros_type_name"), word.strip().split("@"), strict=False))
    if not (match := _ARGUMENT.fullmatch(word.strip())):
        raise SimBridgeError(f"parameter_bridge: '{word}' is not a topic with its two types.\n{BRIDGE_USAGE}")
    return {
        "topic_name": match["topic"],
        "ros_type_name": match["ros"],
        "gz_type_name": match["gazebo"],
        "direction": _DIRECTIONS[match["way"]],
    }


def _expanded(name: str, node: BridgeNode) -> str:
    return topics.join(node.namespace, re.sub("^~", node.name, name))


def _on_ros(entries: Sequence[BridgeEntry], node: BridgeNode, notes: Notes) -> Iterator[BridgeEntry]:
    """With the node's namespace, remappings and QoS overrides."""
    for entry in entries:
        try:
            name = node.resolve(entry.ros_name)
        except SimBridgeError as error:
            notes.add("warning", entry.place, f"the entry for {entry.gazebo_name} is ignored: {error}")
            continue
        profiles = {}
        for direction, qos in entry.qos.items():
            wanted = node.check(_QosOverride, f"qos_overrides.{name}.{_ENDPOINTS[direction]}.")
            profiles[direction] = qos._replace(
                depth=wanted.depth or qos.depth,
                is_best_effort=wanted.reliability == "best_effort" if wanted.reliability else qos.is_best_effort,
                is_latched=wanted.durability == "transient_local" if wanted.durability else qos.is_latched,
            )
        yield replace(entry, ros_name=name, qos=profiles)
