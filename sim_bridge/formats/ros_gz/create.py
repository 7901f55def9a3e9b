"""The flags and parameters of ros_gz_sim's `create` and `remove`."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import log
from sim_bridge.common.validation import Number, Raw, Settings
from sim_bridge.formats.ros_gz.orders import Remove, Spawn

USAGE = """create (-file FILE | -string XML | -topic TOPIC | -param PARAMETER) [-name NAME] [-allow_renaming]
       [-world WORLD] [-x X] [-y Y] [-z Z] [-R ROLL] [-P PITCH] [-Y YAW]"""

_SOURCES = ("file", "param", "string", "topic")
"""Of several, the first counts."""


class _Create(Settings):
    world: str = ""
    file: str = ""
    param: str = ""
    string: str = ""
    topic: str = ""
    name: str = ""
    allow_renaming: bool = False
    x: Number = 0.0
    y: Number = 0.0
    z: Number = 0.0
    R: Number = 0.0
    P: Number = 0.0
    Y: Number = 0.0


def read_create(words: Sequence[str], parameters: Mapping[str, Any], fetch: Callable[[str], str]) -> Spawn:
    """A parameter that is not empty or zero wins over its flag. `fetch` gives the text on a topic."""
    known = {name: value for name, value in parameters.items() if name in _Create.model_fields and value != ""}
    preferred = Raw.at(Place("create's parameters"), known).check(_Create).model_dump(exclude_defaults=True)
    flags = _flags(words)
    if not preferred.keys().isdisjoint(_SOURCES):
        flags = {name: value for name, value in flags.items() if name not in _SOURCES}
    given = Raw.at(Place("create"), flags | preferred).check(_Create)
    source, text = _model(given, parameters, fetch)
    return Spawn(
        source=source,
        text=text,
        world=given.world,
        name=given.name,
        allow_renaming=given.allow_renaming,
        xyz=(given.x, given.y, given.z),
        rpy=(given.R, given.P, given.Y),
    )


def read_remove(parameters: Mapping[str, Any]) -> Remove:
    if not (name := parameters.get("entity_name")):
        raise SimBridgeError("remove: name the model in the parameter entity_name.")
    return Remove(name=str(name), world=str(parameters.get("world", "")))


def _flags(words: Sequence[str]) -> dict[str, Any]:
    """As gflags reads them: one dash or two, and a switch takes a value only after `=`. Bare words are skipped."""
    flags: dict[str, Any] = {}
    remaining = iter(words)
    for word in remaining:
        spelt, has_value, value = word.lstrip("-").partition("=")
        name = spelt.replace("-", "_")
        if not (word.startswith("-") and name[:1].isalpha()):
            continue
        if name in ("allow_renaming", "noallow_renaming"):
            flags["allow_renaming"] = value if has_value else name == "allow_renaming"
        elif name not in _Create.model_fields:
            log.warning("-%s is no flag of create, and is ignored. %s", spelt, suggest(name, _Create.model_fields))
        elif (argument := value if has_value else next(remaining, None)) is None:
            raise SimBridgeError(f"create: {word} needs a value.")
        else:
            flags[name] = argument
    return flags


def _model(given: _Create, parameters: Mapping[str, Any], fetch: Callable[[str], str]) -> tuple[str, str | None]:
    if given.file:
        return (os.path.abspath(given.file) if os.path.exists(given.file) else given.file), None
    if given.param:
        if not isinstance(text := parameters.get(given.param), str):
            raise SimBridgeError(f"create: it has no text in a parameter '{given.param}'.")
        return f"parameter {given.param}", text
    if given.string:
        return "create's string", given.string
    if given.topic:
        return f"topic {given.topic}", fetch(given.topic)
    raise SimBridgeError(f"create: no model is given.\n{USAGE}")
