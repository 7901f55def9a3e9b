"""A device as a description declares it, and the `<isaac>` tags that declare one."""

import copy
from dataclasses import dataclass
from typing import Any

from sim_bridge.description.elements import Element
from sim_bridge.errors import suggest
from sim_bridge.files import Place
from sim_bridge.notes import Notes
from sim_bridge.settings import KeyPath, Raw, S, Settings, nested_settings

_ACTUATOR_TAGS = ("surface_gripper", "thruster")


@dataclass(frozen=True)
class DeviceTag:
    """`kind` is a sensor's type, or an actuator's tag. Its device class checks `raw` against its own settings."""

    kind: str
    link: str
    place: Place
    raw: Raw
    is_sensor: bool = True
    gazebo_name: str | None = None
    """Set for a `<gazebo>` sensor, whose topics are in the robot's namespace and not under the link's prefix."""

    def settings(self, model: type[S], notes: Notes) -> S:
        """A bad value is an error, and an unknown tag a warning."""
        values = copy.deepcopy(self.raw.values)

        def drop_unknown(values: dict[str, Any], model: type[Settings], keys: KeyPath) -> None:
            for key in list(values):
                if key not in model.model_fields:
                    del values[key]
                    text = f"<{key}> is not a tag of a {self.kind}, and is ignored. {suggest(key, model.model_fields)}"
                    notes.add("warning", self.raw.locate((*keys, key)), text)
                elif (inner := nested_settings(model.model_fields[key].annotation)) and isinstance(values[key], dict):
                    drop_unknown(values[key], inner, (*keys, key))

        drop_unknown(values, model, ())
        return Raw(values, self.raw.locate).check(model)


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
