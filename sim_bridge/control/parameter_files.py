"""The parameter files of a robot's controller manager: ours, then the user's, moved into the robot's namespace."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode, Node

from sim_bridge.common import topics
from sim_bridge.common.files import Place, read_bytes
from sim_bridge.common.yaml_file import explained
from sim_bridge.control import diff_drive, timing
from sim_bridge.engine.instance import Instance

_DEEPEST_NAME = 4


def write_users(source: Path, namespace: str, target: Path) -> list[str]:
    """Returns its keys at every level, in order. Only nodes' names change: ROS's parser merges repeated keys."""
    content = read_bytes(source)
    with explained(source, content):
        document = YAML().compose(io.BytesIO(content))
    if not isinstance(document, MappingNode):
        raise Place(str(source)).error("this is not a ROS parameter file: it should start with 'controller_manager:'.")
    for key, _ in document.value:
        name = str(key.value).strip("/")
        if namespace and not name.startswith("*") and not f"{name}/".startswith(f"{namespace}/"):
            key.value = f"/{namespace}/{name}"
    with target.open("w", encoding="utf-8") as file:
        YAML().serialize(document, file)
    return list(_keys(document, 0))


def _keys(node: Node, depth: int) -> Iterator[str]:
    for key, value in node.value if isinstance(node, MappingNode) and depth < _DEEPEST_NAME else ():
        yield str(key.value).rpartition("/")[2]
        yield from _keys(value, depth + 1)


def write_types(manager: str, types: dict[str, str], target: Path) -> None:
    """Tells the manager of each controller's type, as the stock spawner does for one that has it in its own section."""
    parameters = {f"{name}.type": kind for name, kind in types.items()} | {"use_sim_time": True}
    YAML().dump({manager: {"ros__parameters": parameters}}, target)


def write_ours(instance: Instance, drive: diff_drive.Translation | None, target: Path) -> None:
    """Defaults that the user's file may override."""
    shared: dict[str, Any] = {"use_sim_time": True}
    if not instance.context.as_gazebo:
        shared["tf_frame_prefix_enable"] = bool(instance.context.frame_prefix)
    if instance.context.frame_prefix:
        shared["tf_frame_prefix"] = instance.context.frame_prefix
    nodes = {"/**": shared}
    if drive:
        nodes[topics.join(instance.manager_namespace, diff_drive.CONTROLLER)] = drive.parameters
        nodes[instance.manager_node] = {
            "update_rate": timing.fitting_rate_hz(instance.context.step_ns),
            "joint_state_broadcaster.type": "joint_state_broadcaster/JointStateBroadcaster",
            f"{diff_drive.CONTROLLER}.type": "diff_drive_controller/DiffDriveController",
        }
    YAML().dump({name: {"ros__parameters": parameters} for name, parameters in nodes.items()}, target)
