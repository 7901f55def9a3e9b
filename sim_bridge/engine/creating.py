"""From an order of `create` to a request, by Gazebo's rules for files, names and ros2_control."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.settings import RobotSettings
from sim_bridge.common.validation import Raw
from sim_bridge.description.robot import Description
from sim_bridge.engine.building import read_request
from sim_bridge.engine.core import Engine
from sim_bridge.formats.ros2_control import ADDED_BLOCK, with_blocks_of
from sim_bridge.formats.ros_gz.orders import Spawn
from sim_bridge.formats.source import Request, read_xml


class DescriptionNeededError(SimBridgeError):
    """The model leaves its `<ros2_control>` to the description on a topic, which is where gz_ros2_control reads it."""

    def __init__(self, topic: str) -> None:
        super().__init__(f"The model's ros2_control plugin needs the description on {topic}.")
        self.topic = topic


def spawn_request(task: Spawn, folder: Path, resource_paths: Sequence[Path], engine: Engine) -> Request:
    """`folder` is the tool's working folder. A name that is taken gets _0, _1 and so on, if the task allows it."""
    paths = tuple(dict.fromkeys((*resource_paths, *engine.run.package_paths)))
    source = task.source if task.text is not None else str(Packages(folder, paths).resolve_model(task.source))
    raw = Raw.at(Place("create"), {"description": source, "xyz": task.xyz, "rpy": task.rpy, "name": task.name or None})
    settings = raw.check(RobotSettings).model_copy(update={"package_paths": paths})
    request = Request(settings, raw.locate, task.text, folder, allow_xacro=engine.run.allow_xacro)
    description, notes = read_request(request)
    if description.manager.files and all(block.name == ADDED_BLOCK for block in description.control):
        description = _with_blocks(request, description, task.robot_description)
    name = wanted = task.name or description.name
    if task.allow_renaming and wanted in engine.instances:
        numbered = (f"{wanted}_{number}" for number in count())
        name = next(each for each in numbered if each not in engine.instances)
    return replace(request, settings=settings.model_copy(update={"name": name}), loaded=(description, notes))


def _with_blocks(request: Request, description: Description, given: str | None) -> Description:
    topic = topics.join(description.manager.namespace, "robot_description")
    if given is None:
        raise DescriptionNeededError(topic)
    labelled = request.settings.model_copy(update={"description": f"topic {topic}"})
    other, _ = read_xml(replace(request, settings=labelled, text=given), Notes())
    text = with_blocks_of(description.text, other)
    return read_request(replace(request, text=text, folder=description.packages.folder))[0]
