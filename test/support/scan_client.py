"""A scan-to-velocity node that sleeps at random, and prints a digest of each scan.

Arguments: the command's topic, its type, and the longest sleep in seconds.
"""

import hashlib
import random
import sys
import time
from contextlib import suppress

import numpy as np


def digest(ranges):
    return hashlib.sha256(np.asarray(ranges, np.float32).tobytes()).hexdigest()


def velocities(ranges):
    """Linear and angular. Any change to a range changes them, so that a command one step late shows for ever."""
    total = float(np.fmin(np.abs(np.asarray(ranges, np.float32)), 9).sum(dtype=float))
    return 0.3 + 0.1 * float(np.sin(total)), 0.8 + 0.5 * float(np.cos(total))


def main(topic, kind, longest_sleep_s):
    import rclpy
    from geometry_msgs.msg import Twist, TwistStamped, Vector3
    from rclpy.executors import ExternalShutdownException
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import LaserScan

    def answer(scan):
        print("scan", digest(scan.ranges), flush=True)
        time.sleep(random.uniform(0, float(longest_sleep_s)))
        linear, angular = velocities(scan.ranges)
        twist = Twist(linear=Vector3(x=linear), angular=Vector3(z=angular))
        commands.publish(twist if kind == "Twist" else TwistStamped(header=scan.header, twist=twist))

    rclpy.init()
    node = rclpy.create_node("scan_client")
    commands = node.create_publisher(Twist if kind == "Twist" else TwistStamped, topic, 1)
    node.create_subscription(LaserScan, "/scan", answer, qos_profile_sensor_data)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main(*sys.argv[1:])
