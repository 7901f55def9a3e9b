"""What the tools tell the node, and what it answers. Both travel as JSON in a string message."""

import os
import uuid
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field

from sim_bridge.common.packages import resource_paths
from sim_bridge.formats.gazebo.bridge_file import MOST_QUEUED, BridgeEntry, BridgeService


def _checked(entry: BridgeEntry) -> BridgeEntry:
    if not entry.ros_name.startswith("/"):
        raise ValueError("a ROS name is not absolute")
    if not all(0 <= (qos.depth or 0) <= MOST_QUEUED for qos in entry.qos.values()):
        raise ValueError(f"a queue holds from 0 to {MOST_QUEUED} messages")
    return entry


class Spawn(BaseModel):
    """The model is `text`, which `source` then labels, or else the file or URI `source`."""

    kind: Literal["spawn"] = "spawn"
    source: str
    text: str | None = None
    robot_description: str | None = None
    """For a model with gz_ros2_control and no `<ros2_control>`: the description that has those blocks."""
    world: str = ""
    name: str = ""
    allow_renaming: bool = False
    xyz: tuple[float, float, float] = (0.0, 0.0, 0.0)
    rpy: tuple[float, float, float] = (0.0, 0.0, 0.0)


class Remove(BaseModel):
    kind: Literal["remove"] = "remove"
    name: str
    world: str = ""


class Connect(BaseModel):
    """It holds until it is withdrawn."""

    kind: Literal["connect"] = "connect"
    entries: list[Annotated[BridgeEntry, AfterValidator(_checked)]]
    services: list[BridgeService] = []


class Show(BaseModel):
    """For the viewer. It holds until it is withdrawn, or until the window is closed."""

    kind: Literal["show"] = "show"


Task = Spawn | Remove | Connect | Show


class Order(BaseModel):
    """One with no task withdraws the earlier one of its `id`. By default, the places are this process's own."""

    task: Annotated[Task, Field(discriminator="kind")] | None
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    folder: Path = Field(default_factory=lambda: Path(os.getcwd()))
    resource_paths: list[Path] = Field(default_factory=resource_paths)


class Answer(BaseModel):
    """`ended` comes after `done`, for an order that has held until then.

    With `needs_description`, `text` is the topic of the `robot_description` that a `Spawn` lacks.
    """

    id: str
    outcome: Literal["done", "refused", "needs_description", "ended"]
    text: str = ""
