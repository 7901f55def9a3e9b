"""Flies the demo drone around a square of 5 m by its GPS, and lands. docs/demos.md has the command that starts it."""

import math
from contextlib import suppress

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from scipy.spatial.transform import Rotation
from sensor_msgs.msg import Imu, NavSatFix
from std_msgs.msg import Float64

CORNERS = np.array([(0, 0, 0), (0, 0, 3), (5, 0, 3), (5, 5, 3), (0, 5, 3), (0, 0, 3), (0, 0, -0.1)], float)
"""East, north and up from where it starts."""
LEG_S = 5.0
MASS_KG, INERTIA_KG_M2, GRAVITY = 1.2, np.array([0.012, 0.012, 0.022]), np.array([0, 0, 9.81])
ROTORS = {"front_left": (1, 1, 1), "front_right": (1, -1, -1), "rear_right": (-1, -1, 1), "rear_left": (-1, 1, -1)}
"""The signs of each one's x, y and reaction torque."""
MIXER = np.linalg.inv(np.array([(1, 0.16 * y, -0.16 * x, 0.016 * turn) for x, y, turn in ROTORS.values()]).T)
"""From the thrust and the three torques to each rotor's force."""
METRES_IN_A_DEGREE = 111_412.0
"""Of latitude, at 60°."""


def wanted(seconds: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Position, velocity and acceleration. It comes to rest at each corner."""
    leg, share = divmod(seconds / LEG_S, 1)
    start, way, angle = CORNERS[int(leg)], CORNERS[int(leg) + 1] - CORNERS[int(leg)], math.tau * share
    along = share - math.sin(angle) / math.tau
    return start + along * way, way * (1 - math.cos(angle)) / LEG_S, way * math.tau * math.sin(angle) / LEG_S**2


class Pilot(Node):
    def __init__(self) -> None:
        super().__init__("fly_square")
        self.rotors = [self.create_publisher(Float64, f"/drone/{name}", 10) for name in ROTORS]
        self.create_subscription(NavSatFix, "/drone/fix", self.note_position, 1)
        self.create_subscription(TwistStamped, "/drone/fix/velocity", self.note_velocity, 1)
        self.create_subscription(Imu, "/drone/imu", self.fly, 1)
        self.home: np.ndarray | None = None
        self.position, self.velocity, self.trim = np.zeros((3, 3))
        self.seconds, self.last_s = 0.0, math.inf
        self.has_landed = False

    def note_position(self, fix: NavSatFix) -> None:
        place = np.array([fix.longitude, fix.latitude, fix.altitude])
        self.home = place if self.home is None else self.home
        self.position = (place - self.home) * (
            METRES_IN_A_DEGREE * math.cos(math.radians(fix.latitude)),
            METRES_IN_A_DEGREE,
            1,
        )

    def note_velocity(self, message: TwistStamped) -> None:
        self.velocity = np.array([getattr(message.twist.linear, axis) for axis in "xyz"])

    def fly(self, imu: Imu) -> None:
        now_s = imu.header.stamp.sec + imu.header.stamp.nanosec / 1e9
        period_s, self.last_s = max(now_s - self.last_s, 0.0), now_s
        self.seconds += period_s if self.home is not None else 0.0
        self.has_landed = self.seconds >= LEG_S * (len(CORNERS) - 1)
        forces = np.zeros(4) if self.has_landed or self.home is None else self.forces(imu, period_s)
        for rotor, newtons in zip(self.rotors, forces.tolist(), strict=True):
            rotor.publish(Float64(data=newtons))

    def forces(self, imu: Imu, period_s: float) -> np.ndarray:
        """It leans toward the acceleration that it wants. The trim learns the wind."""
        position, velocity, acceleration = wanted(self.seconds)
        self.trim += 1.5 * (position - self.position) * period_s
        push = GRAVITY + acceleration + 3 * (position - self.position) + 2.5 * (velocity - self.velocity) + self.trim
        attitude = Rotation.from_quat([getattr(imu.orientation, axis) for axis in "xyzw"])
        leaning, _ = Rotation.align_vectors([push], [(0, 0, 1)])
        spin = np.array([getattr(imu.angular_velocity, axis) for axis in "xyz"])
        torque = INERTIA_KG_M2 * ((64, 64, 9) * (attitude.inv() * leaning).as_rotvec() - (12, 12, 5) * spin)
        return MIXER @ [MASS_KG * push @ attitude.apply((0, 0, 1)), *torque]


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        pilot = Pilot()
        while not pilot.has_landed:
            rclpy.spin_once(pilot)
        print(f"Came down {math.hypot(*pilot.position[:2]):.2f} m from the start.")
