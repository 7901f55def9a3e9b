"""Steers the rover around obstacles, from its point cloud. Start `ros2 launch sim_bridge world.launch.py` first."""

from contextlib import suppress

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.time import Time
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import PointCloud2
from sensor_msgs_py.point_cloud2 import read_points
from tf2_ros import Buffer, TransformException, TransformListener

SPEED_M_S, TURN_RAD_S = 0.5, 1.0
LOOK_AHEAD_M, HALF_WIDTH_M = 1.1, 0.45


class Avoider(Node):
    """Goes straight while the way is clear, and else turns on the spot, away from what is in it."""

    def __init__(self) -> None:
        super().__init__("avoid_obstacles", parameter_overrides=[Parameter("use_sim_time", value=True)])
        self.frames = Buffer()
        self.listener = TransformListener(self.frames, self)
        self.commands = self.create_publisher(TwistStamped, "/diff_drive_controller/cmd_vel", 1)
        self.create_subscription(PointCloud2, "/rover/Geometry/base_link/lidar_link/points", self.steer, 1)
        self.turn = 0.0

    def steer(self, cloud: PointCloud2) -> None:
        try:
            mount = self.frames.lookup_transform("base_link", cloud.header.frame_id, Time()).transform
        except TransformException:
            return
        points, shift, turn = read_points(cloud, ["x", "y", "z"]), mount.translation, mount.rotation
        in_sensor = np.column_stack([points[axis] for axis in "xyz"])
        x, y, z = (
            Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).apply(in_sensor)
            + np.array([shift.x, shift.y, shift.z])
        ).T
        in_the_way = (x > 0.25) & (x < LOOK_AHEAD_M) & (np.abs(y) < HALF_WIDTH_M) & (z > 0.05) & (z < 0.6)
        self.turn = (self.turn or -np.copysign(TURN_RAD_S, y[in_the_way].mean())) if in_the_way.any() else 0.0

        command = TwistStamped()
        command.header.stamp = self.get_clock().now().to_msg()
        command.twist.linear.x, command.twist.angular.z = 0.0 if self.turn else SPEED_M_S, float(self.turn)
        self.commands.publish(command)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Avoider())
