"""Between the ROS types that stand for one Gazebo message. `common.topics.CONVERSIONS` lists the pairs."""

from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Point, Pose, PoseArray, PoseStamped
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Range

from sim_bridge.common.topics import Topic
from sim_bridge.ros.encoders import message_class


def _pose(stamped: Any) -> Pose:
    moved = stamped.transform.translation
    return Pose(position=Point(x=moved.x, y=moved.y, z=moved.z), orientation=stamped.transform.rotation)


def _pose_array(message: Any) -> list[PoseArray]:
    return [PoseArray(header=message.transforms[0].header, poses=[_pose(each) for each in message.transforms])]


def _range(scan: Any) -> list[Range]:
    """As ros_gz_bridge has it, no return is 1 m beyond the longest range."""
    limits = {"min_range": scan.range_min, "max_range": scan.range_max}
    nearest, width = min(*scan.ranges, scan.range_max + 1), scan.angle_max - scan.angle_min
    return [Range(header=scan.header, radiation_type=Range.INFRARED, field_of_view=width, range=nearest, **limits)]


_PUBLISHED: dict[str, Callable[[Any], list[Any]]] = {
    "sensor_msgs/Range": _range,
    "geometry_msgs/Wrench": lambda message: [message.wrench],
    "geometry_msgs/PoseArray": _pose_array,
    "geometry_msgs/Pose": lambda message: [_pose(each) for each in message.transforms],
    "geometry_msgs/PoseStamped": lambda message: [
        PoseStamped(header=each.header, pose=_pose(each)) for each in message.transforms
    ],
    "geometry_msgs/Transform": lambda message: [each.transform for each in message.transforms],
    "geometry_msgs/TransformStamped": lambda message: message.transforms,
}
"""By the type on the wire: the messages that one of the device's own becomes."""
_RECEIVED = {"geometry_msgs/TwistStamped": "twist"}
"""By the type on the wire: the field that holds the device's own."""


class ConvertingPublisher:
    """Takes messages of a topic's own type, serialized or not."""

    def __init__(self, publisher: Any, topic: Topic) -> None:
        self._publisher = publisher
        self._kind = message_class(topic.own_type)
        self._convert = _PUBLISHED[topic.type]
        self.get_subscription_count = publisher.get_subscription_count

    def publish(self, message: Any) -> None:
        for each in self._convert(deserialize_message(message, self._kind) if isinstance(message, bytes) else message):
            self._publisher.publish(each)


def converting_callback(callback: Callable[[Any], None], topic: Topic) -> Callable[[Any], None]:
    """For one that takes messages of the topic's own type."""
    field = _RECEIVED[topic.type]
    return lambda message: callback(getattr(message, field))
