"""ros_gz's launch actions. Each starts a stand-in as a process of its own, even where composition is asked for."""

from typing import Any

import yaml
from launch import Action, LaunchContext
from launch.frontend import Entity, Parser, expose_action
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import ComposableNodeContainer, Node
from launch_ros.parameter_descriptions import ParameterValue

_COMPOSITION = {"container_name": "ros_gz_container", "create_own_container": "False", "use_composition": "False"}
_RESPAWN_DELAY_S = 2.0
_ENTRY_KEYS = (
    *("ros_topic_name", "gz_topic_name", "service_name", "ros_type_name", "gz_type_name", "direction"),
    *("publisher_queue", "subscriber_queue", "qos_profile", "frame_id"),
)


def as_texts(values: dict[str, str]) -> dict[str, ParameterValue]:
    """Parameters that launch must not read as YAML."""
    return {name: ParameterValue(text, value_type=str) for name, text in values.items() if text}


def is_set(text: str | None) -> bool:
    return (text or "").lower() not in ("", "false", "0")


class _Tool(Action):
    defaults: dict[str, str]
    """Of its arguments, which are also its attributes in XML."""

    def __init__(self, **arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in self.defaults if name in arguments}
        self._arguments = self.defaults | {name: value for name, value in given.items() if value is not None}
        super().__init__(**arguments)

    @classmethod
    def parse(cls, entity: Entity, parser: Parser) -> tuple[type, dict[str, Any]]:
        _, arguments = super().parse(entity, parser)
        return cls, arguments | _attributes(entity, parser, tuple(cls.defaults))

    def execute(self, context: LaunchContext) -> list[Action]:
        texts = {}
        for name, value in self._arguments.items():
            parts = normalize_to_list_of_substitutions(str(value) if isinstance(value, int | float) else value)
            texts[name] = perform_substitutions(context, parts)
        if is_set(texts.get("use_composition")) and is_set(texts.get("create_own_container")):  # for the user's nodes
            where = {"name": texts["container_name"], "namespace": "", "output": "screen"}
            container = ComposableNodeContainer(package="rclcpp_components", executable="component_container", **where)
            return [container, self._node(texts)]
        return [self._node(texts)]

    def _node(self, texts: dict[str, str]) -> Node:
        raise NotImplementedError


def _attributes(entity: Entity, parser: Parser, names: tuple[str, ...]) -> dict[str, Any]:
    texts = {name: entity.get_attr(name, data_type=str, optional=True) for name in names}
    return {name: parser.parse_substitution(text) for name, text in texts.items() if text}


@expose_action("gz_server")
class GzServer(_Tool):
    defaults = _COMPOSITION | {
        "world_sdf_file": "",
        "world_sdf_string": "",
        "initial_sim_time": "0.0",
        "verbosity_level": "4",
    }

    def _node(self, texts: dict[str, str]) -> Node:
        return Node(package="ros_gz_sim", executable="gzserver", output="screen", parameters=[as_texts(texts)])


@expose_action("gz_spawn_model")
class GzSpawnModel(_Tool):
    defaults = dict.fromkeys(("world", "file", "model_string", "topic", "entity_name"), "")
    defaults |= dict.fromkeys(("x", "y", "z", "roll", "pitch", "yaw"), "0.0") | {"allow_renaming": "False"}
    _PARAMETERS = {"model_string": "string", "entity_name": "name", "roll": "R", "pitch": "P", "yaw": "Y"}

    def _node(self, texts: dict[str, str]) -> Node:
        parameters = as_texts({self._PARAMETERS.get(name, name): text for name, text in texts.items()})
        return Node(package="ros_gz_sim", executable="create", output="screen", parameters=[parameters])


@expose_action("ros_gz_bridge")
class RosGzBridge(_Tool):
    defaults = _COMPOSITION | {
        "bridge_name": "ros_gz_bridge",
        "config_file": "",
        "namespace": "",
        "use_respawn": "False",
        "log_level": "info",
        "bridge_params": "",
    }

    def __init__(self, *, extra_bridge_params: dict[str, Any] | None = None, **arguments: Any) -> None:
        self._extra = extra_bridge_params or {}
        if isinstance(arguments.get("bridge_params"), dict):
            self._extra = arguments.pop("bridge_params") | self._extra
        super().__init__(**arguments)

    @classmethod
    def parse(cls, entity: Entity, parser: Parser) -> tuple[type, dict[str, Any]]:
        _, arguments = super().parse(entity, parser)
        bridges = {}
        for tag in ("topic", "service"):
            for index, child in enumerate(entity.get_attr(tag, data_type=list[Entity], optional=True) or ()):
                bridges[f"{tag}_{index}"] = _attributes(child, parser, _ENTRY_KEYS)
                _attributes(child, parser, ("lazy", "gz_req_type_name", "gz_rep_type_name"))  # or launch refuses them
        if bridges:
            arguments["extra_bridge_params"] = {"bridges": bridges, "bridge_names": list(bridges)}
        return cls, arguments

    def _node(self, texts: dict[str, str]) -> Node:
        pairs = (pair.partition(":") for pair in texts["bridge_params"].strip("{}[] ").split(",") if pair.strip())
        further = {name.strip("'\" "): yaml.safe_load(value) for name, _, value in pairs}
        return Node(
            package="ros_gz_bridge",
            executable="bridge_node",
            name=texts["bridge_name"],
            namespace=texts["namespace"],
            output="screen",
            parameters=[as_texts({"config_file": texts["config_file"]}) | further | self._extra],
            respawn=is_set(texts["use_respawn"]),
            respawn_delay=_RESPAWN_DELAY_S,
            ros_arguments=["--log-level", texts["log_level"]],
        )
