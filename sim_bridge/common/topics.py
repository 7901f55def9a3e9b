"""ROS names, worked out without ROS so that `check` can list them."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sim_bridge.common.files import Place

LONGEST_TOPIC = 247
"""Characters, as the ROS middleware interface allows."""

Direction = Literal["publish", "subscribe", "serve"]

CONVERSIONS = {
    "sensor_msgs/LaserScan": ("sensor_msgs/Range",),
    "geometry_msgs/Twist": ("geometry_msgs/TwistStamped",),
    "geometry_msgs/WrenchStamped": ("geometry_msgs/Wrench",),
    "tf2_msgs/TFMessage": tuple(
        f"geometry_msgs/{name}" for name in ("PoseArray", "Pose", "PoseStamped", "Transform", "TransformStamped")
    ),
}
"""The types that a topic may have in place of its device's own: ros_gz_bridge pairs them with one Gazebo message."""


class Qos(NamedTuple):
    """With no depth, the usual one for the type."""

    depth: int | None = None
    is_best_effort: bool = False
    is_latched: bool = False


@dataclass(frozen=True)
class Topic:
    """`name` is absolute, before remapping. `owner` and `place` say what declared it."""

    name: str
    type: str
    direction: Direction
    owner: str
    place: Place
    rate_hz: float | None = None
    frame: str | None = None
    """Replaces the frame in its messages' header."""
    qos: Qos = field(default_factory=Qos)
    made_as: str | None = None

    @property
    def own_type(self) -> str:
        """The type that its device makes or takes."""
        return self.made_as or self.type


def role_of(key: str) -> str:
    """For a key of `Device.topics`. A role that has several topics has the keys `main`, `main+` and so on."""
    return key.rstrip("+")


def token(text: str) -> str:
    """One part of a topic's name. What ROS forbids becomes `_`, and a leading digit gets one before it."""
    return re.sub(r"[^A-Za-z0-9_]|^(?=[0-9])", "_", text)


def join(*paths: str) -> str:
    """An absolute name. A path that starts with a slash replaces those before it."""
    tokens: list[str] = []
    for path in paths:
        tokens = [*([] if path.startswith("/") else tokens), *map(token, filter(None, path.split("/")))]
    return "/" + "/".join(tokens)


def beside(name: str, sibling: str) -> str:
    """The topic `sibling` in the same namespace as `name`."""
    return join(name.rpartition("/")[0], sibling)


def checked_name(name: str) -> str:
    """With a leading slash. Raises ValueError for a name that ROS would refuse."""
    absolute = "/" + name.removeprefix("/")
    if absolute == "/" or absolute != join(absolute) or len(absolute) > LONGEST_TOPIC:
        raise ValueError("it should be a topic's full name, such as /robot1/scan")
    return absolute


def check_length(topic: Topic) -> None:
    """Refuses a name that ROS would."""
    if len(topic.name) > LONGEST_TOPIC:
        raise topic.place.error(
            f"the topic of {topic.owner} has {len(topic.name)} characters, and ROS allows {LONGEST_TOPIC}. "
            "Give it a <topic> that starts with '/'."
        )
