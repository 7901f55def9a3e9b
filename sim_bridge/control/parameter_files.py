"""The parameter files of a robot's controller manager: ours, then the user's, moved into the robot's namespace."""

import io
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.nodes import MappingNode

from sim_bridge import topics
from sim_bridge.control import diff_drive
from sim_bridge.engine.instance import Instance
from sim_bridge.files import Place, read_bytes
from sim_bridge.yaml_file import explained

DEFAULT_RATE_HZ = 100


def write_users(source: Path, namespace: str, target: Path) -> str:
    """Returns the text. Only the nodes' names change: repeated keys stay, since ROS's parser merges them."""
    yaml = YAML()
    with explained(source):
        document = yaml.compose(io.BytesIO(read_bytes(source)))
    if not isinstance(document, MappingNode):
        raise Place(str(source)).error("this is not a ROS parameter file: it should start with 'controller_manager:'.")
    for key, _ in document.value:
        name = str(key.value).strip("/")
        if namespace and not name.startswith("*") and not f"{name}/".startswith(f"{namespace}/"):
            key.value = f"/{namespace}/{name}"
    text = io.StringIO()
    YAML().serialize(document, text)
    target.write_text(text.getvalue(), encoding="utf-8")
    return text.getvalue()


def write_ours(instance: Instance, drive: diff_drive.Translation | None, target: Path) -> None:
    """Defaults that the user's file may override."""
    shared: dict[str, Any] = {"use_sim_time": True, "tf_frame_prefix_enable": bool(instance.frame_prefix)}
    if instance.frame_prefix:
        shared["tf_frame_prefix"] = instance.frame_prefix
    nodes = {"/**": shared}
    if drive:
        nodes[topics.join(instance.namespace, diff_drive.CONTROLLER)] = drive.parameters
        nodes[topics.join(instance.namespace, "controller_manager")] = {
            "joint_state_broadcaster.type": "joint_state_broadcaster/JointStateBroadcaster",
            f"{diff_drive.CONTROLLER}.type": "diff_drive_controller/DiffDriveController",
        }
    YAML().dump({name: {"ros__parameters": parameters} for name, parameters in nodes.items()}, target)
