"""Between the ROS types that stand for one Gazebo message. `common.topics.CONVERSIONS` lists the pairs."""

from collections.abc import Callable
from typing import Any

_INFRARED = 1


def _pose(stamped: Any) -> dict[str, Any]:
    at, turn = stamped.transform.translation, stamped.transform.rotation
    return {"position": (at.x, at.y, at.z), "orientation": (turn.x, turn.y, turn.z, turn.w)}


def _transform(stamped: Any) -> dict[str, Any]:
    return dict(zip(("translation", "rotation"), _pose(stamped).values(), strict=True))


def _header(message: Any) -> dict[str, Any]:
    header = message.header
    return {"header": {"stamp": (header.stamp.sec, header.stamp.nanosec), "frame_id": header.frame_id}}


def _wrench(message: Any) -> list[dict[str, Any]]:
    force, torque = message.wrench.force, message.wrench.torque
    return [{"force": (force.x, force.y, force.z), "torque": (torque.x, torque.y, torque.z)}]


def _range(scan: Any) -> list[dict[str, Any]]:
    """As ros_gz_bridge has it, no return is 1 m beyond the longest range."""
    limits = {"min_range": scan.range_min, "max_range": scan.range_max}
    nearest, width = min(*scan.ranges, scan.range_max + 1), scan.angle_max - scan.angle_min
    return [_header(scan) | limits | {"radiation_type": _INFRARED, "field_of_view": width, "range": nearest}]


PUBLISHED: dict[str, Callable[[Any], list[dict[str, Any]]]] = {
    "sensor_msgs/Range": _range,
    "geometry_msgs/Wrench": _wrench,
    "geometry_msgs/PoseArray": lambda tf: [_header(tf.transforms[0]) | {"poses": list(map(_pose, tf.transforms))}],
    "geometry_msgs/Pose": lambda tf: list(map(_pose, tf.transforms)),
    "geometry_msgs/PoseStamped": lambda tf: [_header(each) | {"pose": _pose(each)} for each in tf.transforms],
    "geometry_msgs/Transform": lambda tf: list(map(_transform, tf.transforms)),
    "geometry_msgs/TransformStamped": lambda tf: [
        _header(each) | {"child_frame_id": each.child_frame_id, "transform": _transform(each)} for each in tf.transforms
    ],
}
"""By the type on the wire: the fields of the messages that one of the device's own becomes."""
