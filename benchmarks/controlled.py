"""Prints a step's microseconds with diff_drive_controller at 100 Hz, and bare. It needs ros2_control."""

import json
import tempfile
from functools import partial
from pathlib import Path

import rclpy
from geometry_msgs.msg import TwistStamped
from rclpy.node import Node

from benchmarks.node import ROVER
from benchmarks.stepping import HALL, SHORT_TURN, bare, paired_us
from sim_bridge import Simulation
from sim_bridge.ros.bridge import Bridge

CONTROLLERS = """
controller_manager: {ros__parameters: {update_rate: 100, drive: {type: diff_drive_controller/DiffDriveController}}}
drive:
  ros__parameters:
    left_wheel_names: [left_wheel_joint]
    right_wheel_names: [right_wheel_joint]
    wheel_separation: 0.4
    wheel_radius: 0.1
    cmd_vel_timeout: 1000000.0
"""


def main() -> None:
    """The times are the whole process's CPU time, so they count the controller's own threads."""
    rclpy.init()
    node, sim = Node("sim_bridge"), Simulation(HALL)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "controllers.yaml").write_text(CONTROLLERS)
        rover = sim.spawn(ROVER, controllers=Path(folder, "controllers.yaml"))
        bridge = Bridge(node, sim._engine)
        bridge.changed()
    commands, command = node.create_publisher(TwistStamped, "/drive/cmd_vel", 1), TwistStamped()
    command.header.stamp.nanosec, command.twist.linear.x, command.twist.angular.z = 1, 0.4, 0.5
    while bridge.tend(is_paused=False) or rover.joint("left_wheel_joint").velocity < 2.9:
        commands.publish(command)
        sim.step(5)
        rclpy.spin_once(node, timeout_sec=0.005)

    times = paired_us(partial(sim.step, SHORT_TURN), partial(bare(sim.model, sim.data), SHORT_TURN))
    assert abs(rover.joint("right_wheel_joint").velocity - 5) < 0.1
    print(json.dumps(times))
    bridge.close()


if __name__ == "__main__":
    main()
