#!/usr/bin/env python3
"""Writes docs/tags.md and docs/settings.md from the settings' declarations, or into the folder that is given."""

import inspect
import os
import sys
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo

os.environ["SIM_BRIDGE_DOCUMENTING"] = "1"

from sim_bridge.common.settings import (
    AddedSensor,
    JointSettings,
    LockstepRule,
    RobotSettings,
    RunInputs,
    RunSettings,
    SphericalCoordinates,
    Water,
)
from sim_bridge.common.validation import Settings, nested_settings
from sim_bridge.devices.lidar.profile import LidarProfile
from sim_bridge.engine.catalog import built_in
from sim_bridge.plugin import Commanded, Sensor, SensorSettings

DOCS = Path(__file__).resolve().parents[1] / "docs"
_NOTICE = "<!-- Written by scripts/reference.py from the declarations in the code. Edit those, then run it. -->"
_OWN_SECTION = (LidarProfile, RobotSettings, JointSettings, AddedSensor, LockstepRule, Water, SphericalCoordinates)
_PLUGINS_BY_TAGS = ("propeller", "detachable_joint", "vacuum_gripper")
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}
_NO_REAL_BOUND = 1e15
_FORMATS = {"path": "path", "uri-reference": "path or URI"}
_SIMPLE_TYPES = {"number": "number", "integer": "integer", "boolean": "true or false", "string": "text"}

_TAGS_INTRODUCTION = """\
Devices are declared in an `<isaac>` block directly under `<robot>`. `name` is the link that a device is on.
[Sensors and devices](sensors.md) describes how they behave.

```xml
<isaac>
  <sensor name="camera_link" type="camera">
    <update_rate>10</update_rate>
    <image><width>320</width><height>240</height></image>
  </sensor>
  <thruster name="thruster_link"/>
</isaac>
```

In the tables, `image/width` means `<width>` inside `<image>`. Several numbers are separated by spaces. A bad value is
an error with its file and line. An unknown tag is a warning that names the nearest known one.

The last sections are for Gazebo's plugins. There, `{model}` is the model's name."""

_SETTINGS_INTRODUCTION = """\
A [config file](worlds.md#the-config-file) holds the settings of a run, among them a list of robots. Each is also
[a flag, a launch argument and a ROS parameter](running.md#options). `Simulation.spawn` takes a robot's as keywords."""


def describe(schema: dict[str, Any]) -> str:
    """The values that a JSON schema allows, in words."""
    if "anyOf" in schema:
        return "; or ".join(describe(each) for each in schema["anyOf"] if each.get("type") != "null")
    if "enum" in schema or "const" in schema:
        return ", ".join(f"`{each}`" for each in schema.get("enum") or [schema["const"]])
    if "$ref" in schema:
        return "see below"
    if schema["type"] == "object":
        return f"by name: {describe(schema['additionalProperties'])}"
    if schema["type"] == "array":
        kinds = dict.fromkeys(map(describe, schema.get("prefixItems") or [schema["items"]]))
        return f"list: {', then '.join(kinds).replace('then number', 'then')}"
    bounds = [
        f"{sign} {schema[key]:,.10g}"
        for key, sign in _BOUNDS.items()
        if abs(schema.get(key, _NO_REAL_BOUND)) < _NO_REAL_BOUND
    ]
    kind = _FORMATS.get(schema.get("format", "")) or _SIMPLE_TYPES[schema["type"]]
    return f"{kind} {' and '.join(bounds)}".strip()


def _counts(field: FieldInfo) -> tuple[int, ...]:
    """The lengths that the field's `counted` allows, if it has one."""
    inner = (note for each in typing.get_args(field.annotation) for note in getattr(each, "__metadata__", ()))
    checks = (note.func for note in (*field.metadata, *inner) if inspect.isfunction(getattr(note, "func", None)))
    return next(filter(None, (inspect.getclosurevars(check).nonlocals.get("counts") for check in checks)), ())


def _default(field: FieldInfo, separator: str) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, (), {}):
        return ""
    items = field.default if isinstance(field.default, tuple) else [field.default]
    texts = (f"{each:.10g}" if isinstance(each, float) else str(each) for each in items)
    text = separator.join(texts).replace("True", "true").replace("False", "false")
    return f"`[{text}]`" if "," in text else f"`{text}`"


def rows(model: type[Settings], *, without: type[Settings], separator: str, prefix: str = "") -> Iterator[str]:
    """One for each field that `without` lacks. Nested groups are spelled out."""
    schemas = model.model_json_schema()["properties"]
    for name, field in model.model_fields.items():
        inner = nested_settings(field.annotation)
        if name in without.model_fields and field.description == without.model_fields[name].description:
            continue
        if inner and inner not in _OWN_SECTION:
            yield from rows(inner, without=Settings, separator=separator, prefix=f"{prefix}{name}/")
            continue
        if not field.description:
            raise SystemExit(f"{model.__name__}.{name} has no docstring.")
        values = describe(schemas[name])
        if counts := _counts(field):
            lengths = " or ".join(filter(None, [", ".join(map(str, counts[:-1])), str(counts[-1])]))
            values = values.replace("list: number", f"{lengths} numbers{':' * ('then' in values)}")
        yield f"| `{prefix}{name}` | {values} | {_default(field, separator)} | {' '.join(field.description.split())} |"


def section(title: str, model: type[Settings], *, without: type[Settings] = Settings, is_xml: bool = True) -> str:
    """A heading, the model's docstring and its table."""
    lines = list(rows(model, without=without, separator=" " if is_xml else ", "))
    heading = [f"| {'Tag' if is_xml else 'Setting'} | Values | Default | Meaning |", "|---|---|---|---|"]
    table = "\n".join([*heading, *lines]) if lines else "It has no further tags."
    return f"## {title}\n\n{inspect.cleandoc(model.__doc__ or '')}\n\n{table}"


def plugin_sections() -> Iterator[str]:
    """For Gazebo's plugins whose settings are their tags. Those that several share come first."""
    told: list[type[Settings]] = [Settings]
    for device in built_in().values():
        if (issubclass(device, Commanded) and device.gazebo_plugins) or device.kind in _PLUGINS_BY_TAGS:
            shared: Any = device.Settings.__base__
            shared = shared if "title" in shared.model_config else Settings
            if shared not in told:
                told.append(shared)
                yield section(shared.model_config["title"], shared)
            title = (device.__doc__ or "").split()[0].rstrip(".")
            yield section(title, device.Settings, without=shared)


def _told_base(model: Any) -> type[Settings]:
    """The settings that it shares with a sensor that has a section of its own."""
    bases = (each.Settings for each in built_in().values())
    return model.__base__ if model.__base__ in bases else SensorSettings


def pages() -> dict[str, str]:
    """The text of each page, by its file name."""
    tags = [section("Every sensor", SensorSettings)]
    devices = {kind: device for kind, device in built_in().items() if device.has_isaac_tag}
    for kind, device in devices.items():
        if issubclass(device, Sensor):
            tags.append(section(f'`<sensor type="{kind}">`', device.Settings, without=_told_base(device.Settings)))
    tags += [section(f"`<{kind}>`", each.Settings) for kind, each in devices.items() if not issubclass(each, Sensor)]
    tags.append(section("Lidar profile", LidarProfile))
    tags += plugin_sections()
    groups: dict[str, type[Settings]] = {"Run": RunSettings, "Robot": RobotSettings, "Joint": JointSettings}
    groups |= {"Added sensor": AddedSensor, "Water": Water, "Spherical coordinates": SphericalCoordinates}
    groups |= {"Lockstep rule": LockstepRule, "Choosing what to run": RunInputs}
    settings = [section(title, model, is_xml=False) for title, model in groups.items()]
    return {
        "tags.md": "\n\n".join([_NOTICE, "# Device tags", _TAGS_INTRODUCTION, *tags]) + "\n",
        "settings.md": "\n\n".join([_NOTICE, "# Settings", _SETTINGS_INTRODUCTION, *settings]) + "\n",
    }


if __name__ == "__main__":
    for file_name, page in pages().items():
        Path(sys.argv[1] if len(sys.argv) > 1 else DOCS, file_name).write_text(page, encoding="utf-8")
