"""Takes the demo submarine to 4 m, and cruises on a heading of 30°. Start `sim_bridge run --demo submarine` first."""

import math
from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu
from std_msgs.msg import Float64

DEPTH_M, HEADING_RAD, CRUISE_N = 4.0, math.radians(30), 3.0
PERIOD_S = 0.05
"""The IMU's."""


class Pid:
    """It integrates only near its target, so that a long way there winds nothing up."""

    def __init__(self, p: float, i: float, d: float, *, near: float) -> None:
        self.p, self.i, self.d, self.near = p, i, d, near
        self.integral = 0.0

    def effort(self, error: float, rate: float) -> float:
        self.integral += error * PERIOD_S if abs(error) < self.near else 0.0
        return self.p * error + self.i * self.integral - self.d * rate


class Helm(Node):
    def __init__(self) -> None:
        super().__init__("hold_depth")
        names = ("port", "starboard", "vertical")
        self.thrusters = [self.create_publisher(Float64, f"/submarine/{name}", 10) for name in names]
        self.create_subscription(Float64, "/submarine/pressure/depth", self.note_depth, 1)
        self.create_subscription(Imu, "/submarine/imu", self.steer, 10)
        self.diving, self.turning = Pid(40, 8, 40, near=0.3), Pid(20, 6, 14, near=0.3)
        self.depth_m = self.smoothed_m = 0.0

    def note_depth(self, depth: Float64) -> None:
        self.depth_m = depth.data

    def steer(self, imu: Imu) -> None:
        sinking_m_s = (self.depth_m - self.smoothed_m) / 0.2
        self.smoothed_m += sinking_m_s * PERIOD_S
        down_n = self.diving.effort(min(DEPTH_M - self.depth_m, 0.5), sinking_m_s)
        heading = Rotation.from_quat([getattr(imu.orientation, axis) for axis in "xyzw"]).as_euler("xyz")[2]
        left_n = self.turning.effort(math.remainder(HEADING_RAD - heading, math.tau), imu.angular_velocity.z)
        for thruster, newtons in zip(self.thrusters, (CRUISE_N - left_n, CRUISE_N + left_n, -down_n), strict=True):
            thruster.publish(Float64(data=newtons))
        self.get_logger().info(
            f"{self.depth_m:.2f} m deep, heading {math.degrees(heading):.1f}°", throttle_duration_sec=2
        )


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Helm())
