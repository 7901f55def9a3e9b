"""The devices of an `<isaac>` block."""

from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.description.devices import DeviceTag
from sim_bridge.formats.elements import Element

_ACTUATOR_TAGS = ("surface_gripper", "thruster")


def read_isaac(robot: Element, notes: Notes) -> list[DeviceTag]:
    tags = []
    for element in robot.all("isaac/*"):
        is_sensor = element.tag == "sensor"
        if is_sensor or element.tag in _ACTUATOR_TAGS:
            kind = element.require("type").strip() if is_sensor else element.tag
            tags.append(DeviceTag(kind, element.require("name"), element.place, element.contents(), is_sensor))
        else:
            choices = suggest(element.tag, ("sensor", *_ACTUATOR_TAGS))
            notes.add("warning", element.place, f"<{element.tag}> is not a tag of <isaac>, and is ignored. {choices}")
    return tags
