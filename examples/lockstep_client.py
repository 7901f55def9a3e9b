"""Drives the demo rover, and turns it left where its laser scan shows little room. See docs/lockstep.md."""

from contextlib import suppress

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import JointState, LaserScan

SCANS = "/rover/Geometry/base_link/laser_link/scan"
COMMANDS = "/rover/joint_command"
WHEELS = ["left_wheel_joint", "right_wheel_joint"]
FULL_SPEED_RAD_S = 5.0
STOP_M, FAR_M = 0.7, 2.0


class Wanderer(Node):
    """It knows nothing of lockstep. It only publishes once for each scan, and at no other time."""

    def __init__(self) -> None:
        super().__init__("wanderer")
        self.commands = self.create_publisher(JointState, COMMANDS, 10)
        self.create_subscription(LaserScan, SCANS, self.steer, 10)

    def steer(self, scan: LaserScan) -> None:
        ranges = np.fmin(np.abs(scan.ranges), FAR_M)
        angles = scan.angle_min + scan.angle_increment * np.arange(len(ranges))
        room_m = ranges[np.cos(angles) > 0.8].min()
        forward = float(np.clip((room_m - STOP_M) / STOP_M, 0, 1))
        turn = (1 - forward) / 2
        speeds = [FULL_SPEED_RAD_S * (forward - turn), FULL_SPEED_RAD_S * (forward + turn)]
        self.commands.publish(JointState(header=scan.header, name=WHEELS, velocity=speeds))


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Wanderer())
