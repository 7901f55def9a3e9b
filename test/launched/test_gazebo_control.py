"""Gazebo's plugins that lead to stock controllers."""

import numpy as np
import pytest
from support import sdf_parts as sdf
from support.steering import controller_states, follow, position, twist
from support.tf import Tf
from support.vehicles import classic_diff_drive, diff_drive, two_wheeler

pytestmark = pytest.mark.ros
CONTROLLERS = """
controller_manager:
  ros__parameters:
    update_rate: 100
    states: {type: joint_state_broadcaster/JointStateBroadcaster}
    mover: {type: joint_trajectory_controller/JointTrajectoryController}
mover:
  ros__parameters: {joints: [hinge], command_interfaces: [position], state_interfaces: [position, velocity]}
"""
BLOCK = """
<ros2_control name="GazeboSimSystem" type="system">
  <hardware><plugin>gz_ros2_control/GazeboSimSystem</plugin></hardware>
  <joint name="hinge">
    <command_interface name="position"/>
    <state_interface name="position"><param name="initial_value">0.2</param></state_interface>
    <state_interface name="velocity"/>
  </joint>
</ros2_control>
"""


def crane(folder, inside=""):
    """The boom's frame is 0.5 m beyond its hinge, which is 1 m above the post's."""
    (folder / "controllers.yaml").write_text(CONTROLLERS)
    axis = {"xyz": (0, -1, 0), "limit": {"lower": -2, "upper": 2, "effort": 50}}
    return sdf.model(
        "crane",
        sdf.link("post"),
        sdf.link("boom", pose=(0.5, 0, 1, 0, 0, 0)),
        sdf.joint("anchor", "fixed", "world", "post"),
        sdf.joint("hinge", "revolute", "post", "boom", pose=(-0.5, 0, 0, 0, 0, 0), axis=axis),
        BLOCK,
        '<plugin filename="gz_ros2_control-system" name="gz_ros2_control::GazeboSimROS2ControlPlugin">',
        f"<parameters>{folder / 'controllers.yaml'}</parameters>{inside}</plugin>",
        pose=sdf.SKEW,
    )


@pytest.mark.parametrize("role", ["robot", "world"])
def test_sdf_model_gets_the_controllers_that_its_plugin_names(graph, tmp_path, role):
    write = sdf.write if role == "robot" else sdf.write_world
    graph.launch(**{role: write(tmp_path, crane(tmp_path))})
    assert controller_states(graph) == {"states": "active", "mover": "active"}
    states = graph.listen("/joint_states", "sensor_msgs/JointState", keep=1)
    assert graph.wait(lambda: states)[0].position[0] == pytest.approx(0.2, abs=1e-3)
    assert graph.result(follow(graph, "mover", {"hinge": 0.9}, 1)).result.error_code == 0
    tf = Tf(graph)
    graph.pass_time(states, 0.5)
    assert tf.pose("boom", "post")[:3, 3] == pytest.approx((0.5 * np.cos(0.9), 0, 1 + 0.5 * np.sin(0.9)), abs=2e-3)


def test_plugins_namespace_and_remapping_apply(graph, tmp_path):
    names = "<ros><namespace>/yard</namespace><remapping>joint_states:=angles</remapping></ros>"
    graph.launch(robot=sdf.write(tmp_path, crane(tmp_path, names)))
    assert controller_states(graph, "/yard") == {"states": "active", "mover": "active"}
    states = graph.listen("/yard/angles", "sensor_msgs/JointState", keep=1)
    assert graph.result(follow(graph, "yard/mover", {"hinge": -0.6}, 1)).result.error_code == 0
    graph.pass_time(states, 0.5)
    assert states[-1].position[0] == pytest.approx(-0.6, abs=2e-3)


@pytest.mark.parametrize("drive", [diff_drive, classic_diff_drive])
def test_urdfs_drive_plugin_becomes_the_stock_controller(graph, tmp_path, drive):
    graph.launch(robot=two_wheeler(tmp_path, drive()))
    assert controller_states(graph) == {"joint_state_broadcaster": "active", "diff_drive_controller": "active"}
    odometry = graph.listen("/odom", "nav_msgs/Odometry", keep=1)
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry", keep=1)
    assert [each.node_name for each in graph.node.get_publishers_info_by_topic("/odom")] == ["diff_drive_controller"]
    graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=twist(0.3).linear, angular=twist(angular=0.4).angular)
    graph.wait(lambda: odometry and truth and position(odometry[-1])[1] > 0.2)
    speeds = truth[-1].twist.twist
    assert (speeds.linear.x, speeds.angular.z) == pytest.approx((0.3, 0.4), rel=0.03)
    assert Tf(graph).pose("base", "odom")[1, 3] > 0.2
