"""A device as a description declares it."""

import copy
from dataclasses import dataclass, field
from typing import Any, get_origin

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import KeyPath, Raw, S, Settings, nested_settings


@dataclass(frozen=True)
class DeviceTag:
    """`kind` names the class of device, which checks `raw` against its own settings."""

    kind: str
    link: str
    place: Place
    raw: Raw
    name: str | None = None
    """A device that has one, as Gazebo's do, has its topics in the robot's namespace, not under its link's prefix."""
    further_topics: dict[str, str] = field(default_factory=dict)
    """A second name for some of the topics that its settings name."""
    is_added: bool = False
    """Whether a setting declares it, and no file."""

    @classmethod
    def implied(cls, kind: str, link: str, place: Place, **values: Any) -> "DeviceTag":
        """For a device that no tag of its robot's declares."""
        return cls(kind, link, place, Raw.at(place, values))

    def settings(self, model: type[S], notes: Notes) -> S:
        """A bad value is an error. An unknown tag is a warning in a file, and an error in a setting."""
        values = copy.deepcopy(self.raw.values)

        def drop_unknown(values: dict[str, Any], model: type[Settings], keys: KeyPath) -> None:
            for key in list(values):
                if key not in model.model_fields:
                    del values[key]
                    text = f"<{key}> is not a tag of a {self.kind}, and is ignored. {suggest(key, model.model_fields)}"
                    notes.add("warning", self.raw.locate((*keys, key)), text)
                elif (inner := nested_settings(model.model_fields[key].annotation)) and isinstance(values[key], dict):
                    if get_origin(model.model_fields[key].annotation) is not dict:
                        drop_unknown(values[key], inner, (*keys, key))
                        continue
                    for name, group in values[key].items():
                        drop_unknown(group if isinstance(group, dict) else {}, inner, (*keys, key, name))

        if not self.is_added:
            drop_unknown(values, model, ())
        return Raw(values, self.raw.locate).check(model)
