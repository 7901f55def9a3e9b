"""A script: `waffle_drive.py SIM_BRIDGE NAV2_MINIMAL_TB3_SIM` runs Nav2's waffle in its sandbox with that command.

It drives towards a pillar over DDS, stops, and prints what it then sees as JSON. It needs nothing of the checkout.
"""

import importlib.metadata
import json
import statistics
import subprocess
import sys
import time

import rclpy
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

import sim_bridge

PATIENCE_S = 800
DISTANCE_M = 0.35
SCANS = 9


def drive(simulator):
    node = rclpy.create_node("driver")
    odometry, truth, scans = [], [], []
    node.create_subscription(Odometry, "/odom", odometry.append, 1)
    node.create_subscription(Odometry, "/turtlebot3_waffle/ground_truth", truth.append, 1)
    node.create_subscription(LaserScan, "/scan", scans.append, 1)
    commands = node.create_publisher(Twist, "/cmd_vel", 1)
    deadline = time.monotonic() + PATIENCE_S

    def hold(speed, until):
        while not until():
            assert simulator.poll() is None, "the simulator has ended"
            assert time.monotonic() < deadline, "the condition never came true"
            commands.publish(Twist(linear=Vector3(x=speed)))
            rclpy.spin_once(node, timeout_sec=0.1)

    hold(0.0, lambda: odometry and truth and scans)
    hold(0.1, lambda: odometry[-1].pose.pose.position.x > DISTANCE_M)
    hold(0.0, lambda: abs(truth[-1].twist.twist.linear.x) < 0.001)
    scans.clear()
    hold(0.0, lambda: len(scans) >= SCANS)
    return {
        "true_x": truth[-1].pose.pose.position.x,
        "odometry_x": odometry[-1].pose.pose.position.x,
        "range_ahead": statistics.median(scan.ranges[0] for scan in scans),
    }


def main(command, files):
    world, robot = f"{files}/worlds/tb3_sandbox.sdf.xacro", f"{files}/urdf/gz_waffle.sdf.xacro"
    options = ("--xyz", "-2", "0", "0.01", "--bridge-config", f"{files}/configs/turtlebot3_waffle_bridge.yaml")
    rclpy.init(args=[])
    with subprocess.Popen([command, "run", world, robot, *options], stdout=sys.stderr) as simulator:
        try:
            seen = drive(simulator)
        finally:
            simulator.terminate()
    assert simulator.returncode == 0
    print(json.dumps(seen | {"package": sim_bridge.__file__, "version": importlib.metadata.version("sim_bridge")}))


if __name__ == "__main__":
    main(*sys.argv[1:])
