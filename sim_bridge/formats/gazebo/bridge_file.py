"""A ros_gz_bridge YAML file: the ROS name, type, frame and QoS of each Gazebo topic."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, model_validator

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.common.topics import Qos
from sim_bridge.common.validation import Raw, SettingError, Settings, TopicName
from sim_bridge.common.yaml_file import read_yaml

_PROFILES = {
    "CLOCK": Qos(1, is_best_effort=True),
    "SENSOR_DATA": Qos(5, is_best_effort=True),
    "PARAMETERS": Qos(1000),
    "SERVICES": Qos(10),
    "PARAMETER_EVENTS": Qos(1000),
    "ROSOUT": Qos(1000, is_latched=True),
    "SYSTEM_DEFAULT": Qos(),
    "BEST_AVAILABLE": Qos(10),
}
MOST_QUEUED = 100_000
_Depth = Annotated[int, Field(ge=0, le=MOST_QUEUED)]


class _Entry(Settings):
    topic_name: TopicName | None = None
    ros_topic_name: TopicName | None = None
    gz_topic_name: TopicName | None = None
    ros_type_name: str
    gz_type_name: str
    direction: Literal["BIDIRECTIONAL", "GZ_TO_ROS", "ROS_TO_GZ"] = "BIDIRECTIONAL"
    publisher_queue: _Depth | None = None
    subscriber_queue: _Depth | None = None
    qos_profile: str | None = None
    frame_id: str | None = None
    lazy: bool = False

    @model_validator(mode="after")
    def _check(self) -> "_Entry":
        if bool(self.topic_name) == bool(self.ros_topic_name or self.gz_topic_name):
            cause = "an entry takes either topic_name, or one or both of ros_topic_name and gz_topic_name"
            raise SettingError("topic_name", cause)
        if self.qos_profile and self.qos_profile not in _PROFILES:
            cause = f"qos_profile is '{self.qos_profile}'. {suggest(self.qos_profile, _PROFILES)}"
            raise SettingError("qos_profile", cause.rstrip("."))
        return self


@dataclass(frozen=True)
class BridgeEntry:
    """`type` is spelt as `Topic.type` is. `qos` has an item for each direction, ours, that the entry lets through."""

    place: Place
    gazebo_name: str
    ros_name: str
    type: str
    frame: str | None
    qos: dict[str, Qos]


@dataclass(frozen=True)
class BridgeService:
    """`type` is spelt as in ROS."""

    place: Place
    gazebo_name: str
    ros_name: str
    type: str


def read_bridge_file(path: Path, notes: Notes, services: list[BridgeService] | None = None) -> list[BridgeEntry]:
    """Raises SimBridgeError for an entry that ros_gz_bridge would refuse. A key that it would ignore is a warning."""
    raw = read_yaml(path)
    if not isinstance(raw.values, list):
        raise raw.locate(()).error("this is no ros_gz_bridge file: it should be a list, such as '- topic_name: scan'.")
    return read_entries(raw, notes, services)


def read_entries(raw: Raw, notes: Notes, services: list[BridgeService] | None = None) -> list[BridgeEntry]:
    """From a list like a bridge file's. Its services are added to `services`, or else listed as not simulated."""
    entries = (_read_entry(raw, index, notes, services) for index in range(len(raw.values)))
    return [entry for entry in entries if entry]


def _read_entry(file: Raw, index: int, notes: Notes, services: list[BridgeService] | None) -> BridgeEntry | None:
    values, place = file.values[index], file.locate((index,))
    if not isinstance(values, dict):
        raise place.error(f"the entry is {str(values)[:80]!r}: it should hold keys such as topic_name.")
    if "service_name" in values:
        name = str(values["service_name"])
        if services is None:
            notes.add("not_simulated", place, f"the Gazebo service {name} is not simulated.")
        else:
            services.append(BridgeService(place, name, name, str(values.get("ros_type_name", ""))))
        return None
    unknown = {key: suggest(str(key), _Entry.model_fields) for key in values if key not in _Entry.model_fields}
    for key, hint in unknown.items():
        notes.add("warning", file.locate((index, key)), f"'{key}' is no key of a bridge entry, and is ignored. {hint}")
    known = {key: value for key, value in values.items() if key not in unknown}
    entry = Raw(known, lambda keys: file.locate((index, *keys))).check(_Entry)
    profile = _PROFILES.get(entry.qos_profile or "", Qos())
    depths = {"publish": entry.publisher_queue, "subscribe": entry.subscriber_queue}
    depths.pop({"GZ_TO_ROS": "subscribe", "ROS_TO_GZ": "publish"}.get(entry.direction, ""), None)
    name = entry.topic_name or entry.gz_topic_name or entry.ros_topic_name or ""
    if entry.ros_topic_name and (forbidden := re.search(r"[^\w/~]", entry.ros_topic_name, re.ASCII)):
        text = f"ROS allows no '{forbidden[0]}' in a name, so in '{entry.ros_topic_name}' it becomes _."
        notes.add("warning", file.locate((index, "ros_topic_name")), text)
    return BridgeEntry(
        place=place,
        gazebo_name=name,
        ros_name=entry.ros_topic_name or name,
        type=entry.ros_type_name.replace("/msg/", "/"),
        frame=entry.frame_id,
        qos={direction: profile._replace(depth=depth or profile.depth) for direction, depth in depths.items()},
    )
