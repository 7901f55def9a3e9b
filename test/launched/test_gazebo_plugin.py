"""Robots written for Gazebo, with ros2_control and robot_state_publisher."""

import json

import numpy as np
import pytest
from support.gazebo import sdf_joint, sdf_link, sensor, write_model
from support.graph import stamps
from support.machines import pendulum
from support.steering import controller_states
from support.urdf import link, mount

pytestmark = pytest.mark.ros
MANAGER = """
controller_manager:
  ros__parameters:
    update_rate: 60
    states: {type: joint_state_broadcaster/JointStateBroadcaster}
    direct: {type: forward_command_controller/ForwardCommandController}
"""
DIRECT = "/**/direct:\n  ros__parameters: {joints: [hinge], interface_name: position}\n"


def robot(folder, filename="gz_ros2_control-system", inside=""):
    (folder / "manager.yaml").write_text(MANAGER)
    (folder / "direct.yaml").write_text(DIRECT)
    files = f"<parameters>{folder / 'manager.yaml'}</parameters><parameters>direct.yaml</parameters>"
    return pendulum(folder, extra=f'<gazebo><plugin name="c" filename="{filename}">{files}{inside}</plugin></gazebo>')


@pytest.mark.parametrize("filename", ["gz_ros2_control-system", "libgazebo_ros2_control.so"])
def test_its_parameters_namespace_and_remappings_apply(graph, tmp_path, filename):
    ros = "<ros><namespace>/lab</namespace><remapping>/lab/direct/commands:=/angle</remapping></ros>"
    graph.run(robot(tmp_path, filename, ros))
    graph.await_controllers()
    assert controller_states(graph, "/lab") == {"states": "active", "direct": "active"}
    states = graph.listen("/lab/joint_states", "sensor_msgs/JointState")
    graph.repeat("/angle", "std_msgs/Float64MultiArray", data=[0.7])
    graph.wait(lambda: len(states) > 20 and abs(states[-1].position[0] - 0.7) < 0.01)
    assert np.median(np.diff(stamps(states))) == 16_000_000  # the nearest whole number of steps


def test_a_joint_command_takes_over_from_its_controllers(graph, tmp_path):
    graph.run(robot(tmp_path))
    graph.await_controllers()
    states = graph.listen("/pendulum/joint_states", "sensor_msgs/JointState")
    graph.publish("/pendulum/joint_command", "sensor_msgs/JointState", name=["hinge"], position=[-0.4])
    graph.wait(lambda: states and abs(states[-1].position[0] + 0.4) < 0.01)
    assert "runs without its plugin's controllers" in graph.simulator.output


def test_a_fault_in_its_file_leaves_the_robot_running(graph, tmp_path):
    path = robot(tmp_path)
    (tmp_path / "manager.yaml").write_text(MANAGER.replace("60", "fast"))
    assert "update_rate is 'fast'" in graph.run(path).output
    states = graph.listen("/pendulum/joint_states", "sensor_msgs/JointState")
    graph.wait(lambda: states)


def test_a_model_leaves_its_tf_to_the_stock_state_publisher(graph, tmp_path):
    urdf = f'<robot name="bot">{link("base")}{mount("tip", "base", (0, 0, 2))}</robot>'
    (tmp_path / "p.yaml").write_text(f"/**:\n  ros__parameters:\n    robot_description: {json.dumps(urdf)}\n")
    arguments = "--ros-args", "--params-file", tmp_path / "p.yaml", "-r", "__node:=renamed"
    graph.start("ros2", "run", "robot_state_publisher", "robot_state_publisher", *arguments)
    graph.wait(lambda: graph.node.count_publishers("/tf_static"))
    parts = sdf_link("base", sensor("imu")), sdf_link("tip"), sdf_joint("j", "fixed", "base", "tip")
    graph.run(write_model(tmp_path, *parts), "--fixed")
    graph.wait(lambda: "left to it" in graph.simulator.output)
    # On a busy machine it is found late, and the simulator has published the links meanwhile.
    graph.call("list_parameters", "rcl_interfaces/srv/ListParameters")
    still = graph.listen("/tf_static", "tf2_msgs/TFMessage", latched=True)
    graph.wait(lambda: len(still) > 1)
    heights = [(each.child_frame_id, each.transform.translation.z) for message in still for each in message.transforms]
    assert sorted(heights) == [("bot/base/eye", 0), ("tip", 2)]
