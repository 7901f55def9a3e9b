"""What a run is asked to do: the command line, over ROS parameters, over the config file. All use the same names."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import log
from sim_bridge.common.settings import RobotSettings, RunSettings, read_config
from sim_bridge.common.validation import KeyPath, Raw, S
from sim_bridge.formats.source import Request

DEMOS = Path(__file__).parents[1] / "demos"
READY = "Simulating"
"""How the line starts that the node logs once its topics and services are there."""

_RUN_KEYS = RunSettings.model_fields.keys() - {"robots", "version", "xacro_args", "package_paths"}
_ROBOT_KEYS = RobotSettings.model_fields.keys() - {"description", "renderer"}
_SOURCE_KEYS = ("robot", "config", "demo", "description_topic")
_SYNONYMS = {"package_path": "package_paths", "xacro_arg": "xacro_args", "description": "robot"}
_ROS_OWN = ("use_sim_time", "qos_overrides.", "start_type_description_service")


@dataclass(frozen=True)
class Plan:
    """`run.robots` is not used: `requests` has them, with the options applied."""

    run: RunSettings
    requests: list[Request]


def plan(
    flags: Mapping[str, Any], parameters: Mapping[str, Any] | None = None, fetch: Callable[[str], str] | None = None
) -> Plan:
    """Options for a robot apply to the one that `robot` names, or else to the config's first.

    That one takes the place of a config entry with the same file. `fetch` gives the text on a topic.
    """
    given, places = _merged(flags, parameters or {})
    robot, config, demo, topic = (given.pop(key, None) for key in _SOURCE_KEYS)
    if demo or not (robot or config or topic or "world" in given):
        config = _demo(demo or "rover")
    run, raw = read_config(Path(config)) if config else (RunSettings(), Raw.at(Place("options"), {}))
    run = _overridden(run, {key: given.pop(key) for key in _RUN_KEYS & given.keys()}, places)
    requests = Request.listed(run, raw)

    index = 0
    if robot or topic:
        same = (i for i, each in enumerate(requests) if robot and _same_file(each.settings.description, str(robot)))
        index = next(same, -1)
    if index < 0:
        options = Raw.at(Place("options"), {"description": robot or topic, "namespace": None if requests else ""})
        text = fetch(topic) if fetch and not robot else None
        requests.insert(
            index := 0, Request(options.check(RobotSettings), options.locate, text, allow_xacro=text is None)
        )
    if given and not requests:
        raise places[(next(iter(given)),)].error("it applies to a robot, and none is given.")
    if paths := given.get("package_paths"):
        requests = [_with_options(each, {"package_paths": paths}, places) for each in requests]
    if requests:
        requests[index] = _with_options(
            requests[index], {k: v for k, v in given.items() if k != "package_paths"}, places
        )
    return Plan(run, requests)


def _merged(flags: Mapping[str, Any], parameters: Mapping[str, Any]) -> tuple[dict[str, Any], dict[KeyPath, Place]]:
    known = {*_RUN_KEYS, *_ROBOT_KEYS, *_SOURCE_KEYS, *_SYNONYMS}
    given: dict[str, Any] = {}
    places: dict[KeyPath, Place] = {}
    sources = [(name, value, f"parameter {name}") for name, value in parameters.items()]
    sources += [(name, value, f"--{name.replace('_', '-')}") for name, value in flags.items()]
    for name, value, label in sources:
        key = _SYNONYMS.get(name, name)
        if name not in known:
            if not name.startswith(_ROS_OWN) and ".joints." not in name:
                log.warning("The %s is not a setting, and is ignored. %s", label, suggest(name, known))
        elif value not in (None, "", [], ()):
            places[(key,)] = Place(label)
            given[key] = _pairs(value, Place(label)) if key in ("xacro_args", "actuate") else value
    return given, places


def _pairs(items: Any, place: Place) -> dict[str, str]:
    pairs = [str(item).partition(":=") for item in (items if isinstance(items, list | tuple) else [items])]
    for name, arrow, _ in pairs:
        if not (name and arrow):
            raise place.error(f"'{name}' should have the form NAME:=VALUE.")
    return {name: value for name, _, value in pairs}


def _demo(name: str) -> Path:
    names = [path.stem for path in DEMOS.glob("*.yaml") if not path.stem.endswith("_controllers")]
    if name not in names:
        raise SimBridgeError(f"There is no demo '{name}'. {suggest(name, names)}")
    return DEMOS / f"{name}.yaml"


def _same_file(one: str, other: str) -> bool:
    return one == other or os.path.realpath(one) == os.path.realpath(other)


def _overridden(settings: S, values: dict[str, Any], places: dict[KeyPath, Place]) -> S:
    return Raw.at(Place("options"), dict(settings) | values, places).check(type(settings))


def _with_options(request: Request, values: dict[str, Any], places: dict[KeyPath, Place]) -> Request:
    """Search paths, xacro arguments and actuated joints add to the config's."""
    before = request.settings
    after = _overridden(before, values, places)
    added = {key: getattr(before, key) | getattr(after, key) for key in ("xacro_args", "actuate")}
    added["package_paths"] = tuple(dict.fromkeys((*after.package_paths, *before.package_paths)))

    def locate(keys: KeyPath) -> Place:
        return places[keys[:1]] if keys and keys[0] in values else request.locate(keys)

    return replace(request, settings=after.model_copy(update=added), locate=locate)
