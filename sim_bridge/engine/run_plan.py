"""What a run is asked to do: the command line, over ROS parameters, over the config file. All use the same names."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes, log
from sim_bridge.common.setting_names import SINGULARS
from sim_bridge.common.setting_syntax import SYNTAX
from sim_bridge.common.settings import RobotSettings, RunInputs, RunSettings, read_config
from sim_bridge.common.validation import KeyPath, Raw, S, Settings
from sim_bridge.formats.kinds import is_world
from sim_bridge.formats.maps import is_map
from sim_bridge.formats.source import Request, declared_arguments, read_xml

DEMOS = Path(__file__).parents[1] / "demos"

_SYNONYMS = {singular: name for name, singular in SINGULARS.items()} | {"description": "robot"}
_ROS_OWN = ("use_sim_time", "qos_overrides.", "start_type_description_service")
_OPTIONS = Place("options")


@dataclass(frozen=True)
class Plan:
    """`run.robots` is not used: `requests` has them, with the options applied."""

    run: RunSettings
    requests: list[Request]


@dataclass
class _Given:
    """The options that were given, unchecked, and the flag or parameter that gave each."""

    values: dict[str, Any]
    places: dict[KeyPath, Place]

    def of(self, group: type[Settings]) -> dict[str, Any]:
        return {name: value for name, value in self.values.items() if SYNTAX[name].group == group.__name__}

    def over(self, settings: S, values: dict[str, Any]) -> S:
        """Search paths and values by name add to those of `settings`. Other values replace theirs."""
        after = Raw.at(_OPTIONS, dict(settings) | values, self.places).check(type(settings))
        added: dict[str, Any] = {}
        for name in values:
            old, new = getattr(settings, name), getattr(after, name)
            if isinstance(old, dict) and isinstance(new, dict):
                added[name] = old | new
            elif SYNTAX[name].form == "paths":
                added[name] = tuple(dict.fromkeys((*new, *(old or ()))))
        return after.model_copy(update=added)

    def applied(self, request: Request, values: dict[str, Any]) -> Request:
        def locate(keys: KeyPath) -> Place:
            return self.places[keys[:1]] if keys and keys[0] in values else request.locate(keys)

        return replace(request, settings=self.over(request.settings, values), locate=locate)


def plan(
    flags: Mapping[str, Any], parameters: Mapping[str, Any] | None = None, fetch: Callable[[str], str] | None = None
) -> Plan:
    """Options for a robot apply to the one that `robot` names, or else to the config's first.

    That one takes the place of a config entry with the same file. The flag `files` lists a world, a robot or both.
    `fetch` gives the text on a topic.
    """
    files = list(flags.get("files", ()))
    given = _merged({name: value for name, value in flags.items() if name != "files"}, parameters or {})
    inputs = given.over(RunInputs(), given.of(RunInputs))
    config, topic = inputs.config, inputs.description_topic
    if inputs.demo or not (files or inputs.robot or config or topic or "world" in given.values):
        config = _demo(inputs.demo or "rover")
    run, raw = read_config(config) if config else (RunSettings(), Raw.at(_OPTIONS, {}))
    run = given.over(run, given.of(RunSettings))
    world, robot = _world_and_robot(files, run)
    if inputs.robot and (flags.get("robot") or not robot):  # a parameter yields to the command line
        world, robot = _world_and_robot([*files, inputs.robot], run)
    if world and flags.get("world"):
        raise SimBridgeError(f"Both {world} and {run.world} are given as the world. Name one world, and one robot.")
    run = run.model_copy(update={"world": world or run.world})

    requests = Request.listed(run, raw)
    same = (index for index, each in enumerate(requests) if robot and _same_file(each.settings.description, robot))
    chosen = next(same, None) if robot or topic else 0
    if chosen is None:
        options = Raw.at(_OPTIONS, {"description": robot or topic, "namespace": None if requests else ""})
        text = fetch(topic) if fetch and topic and not robot else None
        chosen = 0
        requests.insert(chosen, Request(options.check(RobotSettings), options.locate, text, allow_xacro=text is None))
    if "package_paths" in given.values:
        requests = [given.applied(each, {"package_paths": given.values["package_paths"]}) for each in requests]
    if requests:
        requests[chosen] = given.applied(requests[chosen], given.of(RobotSettings))
    elif names := list(given.of(RobotSettings)):
        raise given.places[(names[0],)].error("it applies to a robot, and none is given.")

    if requests and "xacro_args" in given.values:
        run, requests[chosen] = _share_xacro_arguments(given, run, requests[chosen])
    return Plan(run, requests)


def _merged(flags: Mapping[str, Any], parameters: Mapping[str, Any]) -> _Given:
    given = _Given({}, {})
    sources = [(name, None if value in ("", []) else value, f"parameter {name}") for name, value in parameters.items()]
    sources += [(name, value, f"--{SINGULARS.get(name, name).replace('_', '-')}") for name, value in flags.items()]
    for name, value, label in sources:
        key = _SYNONYMS.get(name, name)
        if key not in SYNTAX:
            if not name.startswith(_ROS_OWN) and ".joints." not in name:
                log.warning("The %s is not a setting, and is ignored. %s", label, suggest(name, SYNTAX))
        elif value is not None:
            given.places[(key,)] = Place(label)
            given.values[key] = SYNTAX[key].to_setting(value, Place(label))
    return given


def _world_and_robot(files: list[str], run: RunSettings) -> tuple[str | None, str | None]:
    """Tells them apart by their content."""
    worlds = [file for file in files if is_world(_as_request(file, run))]
    robots = [file for file in files if file not in worlds]
    if len(worlds) > 1:
        raise SimBridgeError(f"Both {worlds[0]} and {worlds[1]} are worlds. Name one world, and one robot.")
    if len(robots) > 1:
        for file in robots:  # one may be a world that cannot be read
            read_xml(_as_request(file, run), Notes())
        raise SimBridgeError(
            f"Both {robots[0]} and {robots[1]} are robots. List several in a --config, or give one as the --world."
        )
    return next(iter(worlds), None), next(iter(robots), None)


def _as_request(location: str, run: RunSettings) -> Request:
    """For reading a file that may be the world."""
    options = Raw.at(_OPTIONS, {"description": location, "xacro_args": run.xacro_args})
    return Request(run.handed_down(options.check(RobotSettings)), options.locate)


def _share_xacro_arguments(given: _Given, run: RunSettings, robot: Request) -> tuple[RunSettings, Request]:
    """The world keeps those that it declares. The robot gets all, and warns of those that neither declares."""
    arguments = given.values["xacro_args"]
    path = run.world_file()
    try:
        is_xml = path and (path.is_dir() or (path.is_file() and not is_map(path)))
        declared = frozenset(declared_arguments(_as_request(str(path), run)) if is_xml else ())
    except SimBridgeError:  # loading the world, with the same arguments, will say what is wrong
        declared = frozenset(arguments)
    kept = {name: text for name, text in run.xacro_args.items() if name in declared or name not in arguments}
    robot = replace(robot, known_elsewhere=declared.difference(robot.settings.xacro_args))
    return run.model_copy(update={"xacro_args": kept}), given.applied(robot, {"xacro_args": arguments})


def _demo(name: str) -> Path:
    names = [path.stem for path in DEMOS.glob("*.yaml") if not path.stem.endswith("_controllers")]
    if name not in names:
        raise SimBridgeError(f"There is no demo '{name}'. {suggest(name, names)}")
    return DEMOS / f"{name}.yaml"


def _same_file(one: str, other: str) -> bool:
    return one == other or os.path.realpath(one) == os.path.realpath(other)
