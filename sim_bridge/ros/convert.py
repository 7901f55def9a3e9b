"""Between plain values and ROS's: small messages, and parameters."""

import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs import msg as geometry
from rclpy.node import Node
from std_msgs.msg import Header

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array, Pose, xyzw_from_wxyz
from sim_bridge.common.limits import MAX_DISTANCE_M

Numbers = Sequence[float] | Array
_UNIT_TOLERANCE = 0.01


def stamp(time_ns: int) -> Time:
    """A simulated time."""
    return Time(sec=time_ns // 10**9, nanosec=time_ns % 10**9)


def header(time_ns: int, frame: str) -> Header:
    """A simulated time and a frame."""
    return Header(stamp=stamp(time_ns), frame_id=frame)


def vector(xyz: Numbers, kind: Any = geometry.Vector3) -> Any:
    """A Vector3, or a Point."""
    return kind(x=float(xyz[0]), y=float(xyz[1]), z=float(xyz[2]))


def quaternion(xyzw: Numbers) -> geometry.Quaternion:
    """From ROS's order."""
    return geometry.Quaternion(**dict(zip("xyzw", map(float, xyzw), strict=True)))


def pose(values: Numbers) -> geometry.Pose:
    """From `seven` numbers."""
    return geometry.Pose(position=vector(values, geometry.Point), orientation=quaternion(values[3:7]))


def twist(angular_then_linear: Numbers) -> geometry.Twist:
    """From MuJoCo's order."""
    return geometry.Twist(angular=vector(angular_then_linear), linear=vector(angular_then_linear[3:]))


def from_vector(message: Any) -> Array:
    """From a Vector3 or a Point."""
    return np.array([message.x, message.y, message.z])


def from_pose(position: Any, rotation: geometry.Quaternion) -> Pose:
    """Raises SimBridgeError for one that is no pose."""
    xyz, wxyz = from_vector(position), np.array([rotation.w, rotation.x, rotation.y, rotation.z])
    if not np.all(np.abs(xyz) <= MAX_DISTANCE_M):
        raise SimBridgeError(f"The position is {xyz.tolist()}: it should be within {MAX_DISTANCE_M:g} m of the origin.")
    if not (np.all(np.abs(wxyz) <= 2) and abs(np.linalg.norm(wxyz) - 1) <= _UNIT_TOLERANCE):
        raise SimBridgeError(f"The orientation is {xyzw_from_wxyz(wxyz).tolist()}: it should be a unit quaternion.")
    return Pose.from_wxyz(xyz, wxyz / np.linalg.norm(wxyz))


def parameter_values(node: Node) -> dict[str, Any]:
    """All of a node's parameters, with arrays as lists."""
    values = {name: parameter.value for name, parameter in node.get_parameters_by_prefix("").items()}
    return {name: list(value) if isinstance(value, array.array) else value for name, value in values.items()}
