"""Finds the devices that a robot's `<isaac>` and Gazebo tags declare. The devices themselves say which those are."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Protocol

from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import AddedSensor
from sim_bridge.common.validation import Raw
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.plugins import GazeboPlugin, not_simulated
from sim_bridge.formats.gazebo.sensors import GazeboSensor, MountedSensor, sensor_type
from sim_bridge.formats.source import Request


class Catalog(Protocol):
    """What the readers need to know of the kinds of device."""

    def isaac_tags(self, *, sensors: bool) -> Collection[str]:
        """The types of `<sensor>`, or the other tags. Another package's are among both."""

    def check_isaac_tag(self, tag: DeviceTag, *, is_sensor: bool) -> None:
        """Raises SimBridgeError unless its class can be had, and is written in that form."""

    def reads_sensor(self, gazebo_type: str) -> bool:
        """Whether a device stands for that type of Gazebo sensor."""

    def read_sensor(self, sensor: GazeboSensor) -> list[DeviceTag]:
        """For one that `reads_sensor`."""

    def read_plugin(self, plugin: GazeboPlugin) -> list[DeviceTag] | None:
        """None where no device stands for it."""

    def commanded_joints(self, tag: DeviceTag, notes: Notes) -> Mapping[str, Sequence[str]]:
        """The command interfaces that the device needs, by joint."""


def read_isaac(robot: Element, catalog: Catalog, notes: Notes) -> Iterator[DeviceTag]:
    """An unknown type of sensor is an error, and another unknown tag a warning."""
    for element in robot.all("isaac/*"):
        is_sensor = element.tag == "sensor"
        kind = element.require("type").strip() if is_sensor else element.tag
        choices = catalog.isaac_tags(sensors=is_sensor)
        if kind in choices:
            tag = DeviceTag(kind, element.require("name"), element.place, element.contents())
            catalog.check_isaac_tag(tag, is_sensor=is_sensor)
            yield tag
        elif is_sensor:
            raise element.place.error(f"'{kind}' is not a type of sensor. {suggest(kind, choices)}")
        else:
            text = f"<{kind}> is not a tag of <isaac>, and is ignored. {suggest(kind, ['sensor', *choices])}"
            notes.add("warning", element.place, text)


def read_added_sensors(request: Request, catalog: Catalog) -> Iterator[DeviceTag]:
    """Those of the setting `sensors`, as if `<isaac>` had them."""
    for index, sensor in enumerate(request.settings.sensors):
        raw = _tags_of(sensor, request, index)
        if sensor.type not in (choices := catalog.isaac_tags(sensors=True)):
            raise raw.locate(("type",)).error(
                f"'{sensor.type}' is not a type of sensor. {suggest(sensor.type, choices)}"
            )
        tag = DeviceTag(sensor.type, sensor.link, raw.locate(()), raw, is_added=True)
        catalog.check_isaac_tag(tag, is_sensor=True)
        yield tag


def _tags_of(sensor: AddedSensor, request: Request, index: int) -> Raw:
    given = (sensor.model_extra or {}).items()
    values = {key: str(value.absolute()) if isinstance(value, Path) else value for key, value in given}
    raw = Raw(values, lambda keys: request.locate(("sensors", index, *keys)))
    if any(pose := (*sensor.xyz, *sensor.rpy)) and values.setdefault("pose", pose) is not pose:
        raise raw.locate(("pose",)).error(f"the {sensor.type} has a pose, and xyz or rpy too. Keep one.")
    return raw


def read_gazebo_sensors(
    sensors: list[MountedSensor], links: dict[str, Link], catalog: Catalog, notes: Notes
) -> Iterator[DeviceTag]:
    """One that no device stands for is listed in the notes."""
    for sensor in sensors:
        element, kind = sensor.element, sensor_type(sensor.element)
        if sensor.link in links and catalog.reads_sensor(kind):
            yield from catalog.read_sensor(GazeboSensor(sensor, links[sensor.link], notes))
        else:
            not_simulated(notes, element.place, f"sensor '{element.get('name')}' of type '{kind}' on '{sensor.link}'")
