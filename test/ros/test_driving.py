"""Bases and joint plugins over real DDS, with no ros2_control."""

import numpy as np
import pytest
from geometry_msgs.msg import Vector3
from support.graph import stamps
from support.steering import position
from support.vehicles import car, classic_ackermann, classic_diff_drive, diff_drive, plugin, two_wheeler

from sim_bridge.control.host import missing_packages

pytestmark = pytest.mark.skipif(not missing_packages(), reason="with ros2_control, a URDF gets the stock controller")


def test_a_twist_drives_the_base_and_odometry_and_its_transform_follow(graph, tmp_path):
    names = {"topic": "cmd_vel", "odom_topic": "odom", "tf_topic": "/tf", "frame_id": "odom", "child_frame_id": "base"}
    simulator = graph.run(two_wheeler(tmp_path, diff_drive(max_velocity=0.4, odom_publish_frequency=25, **names)))
    odometry = graph.listen("/odom", "nav_msgs/Odometry")
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry")
    tf = graph.listen("/tf", "tf2_msgs/TFMessage")
    graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=Vector3(x=float("nan")))
    graph.wait(lambda: "linear is nan" in simulator.output)
    graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=Vector3(x=1.0))
    graph.wait(lambda: odometry and position(odometry[-1])[0] > 0.5)
    last = odometry[-1]
    graph.pass_time(odometry, 0.2)
    assert (last.header.frame_id, last.child_frame_id) == ("odom", "base")
    assert last.twist.twist.linear.x == pytest.approx(0.4, rel=0.01)
    assert set(np.diff(stamps(odometry))) == {40_000_000}
    (true,) = [each for each in truth if each.header.stamp == last.header.stamp]
    assert position(true)[0] == pytest.approx(position(last)[0], abs=0.02)
    (sent,) = [each for message in tf for each in message.transforms if each.header == last.header]
    assert (sent.child_frame_id, sent.transform.translation.x) == ("base", position(last)[0])


def test_classic_states_its_covariance_and_a_joint_plugin_takes_a_wheel(graph, tmp_path):
    drive = classic_diff_drive(publish_odom=1, publish_odom_tf=1, publish_wheel_tf=1, covariance_yaw=0.5)
    graph.run(two_wheeler(tmp_path, drive, plugin("gz-sim-joint-controller-system", joint_name="left")))
    odometry = graph.listen("/odom", "nav_msgs/Odometry")
    graph.publish("/model/rover/joint/left/cmd_vel", "std_msgs/Float64", data=2.0)
    graph.wait(lambda: odometry and odometry[-1].twist.twist.angular.z == pytest.approx(-0.5, rel=0.02))
    assert odometry[-1].child_frame_id == "base_footprint"
    assert odometry[-1].pose.covariance[::7].tolist() == [1e-5, 1e-5, 1e12, 1e12, 1e12, 0.5]


def test_classics_car_publishes_its_steering_angle_and_its_wheels(graph, tmp_path):
    graph.run(car(tmp_path, classic_ackermann(publish_steerangle=1, publish_wheel_tf=1)))
    angles, tf = graph.listen("/steerangle", "std_msgs/Float32"), graph.listen("/tf", "tf2_msgs/TFMessage")
    graph.publish("/cmd_vel", "geometry_msgs/Twist", angular=Vector3(z=0.1))
    graph.wait(lambda: angles and angles[-1].data == pytest.approx(0.1, abs=0.002))
    wheel = next(each for message in tf for each in message.transforms if each.child_frame_id == "back_left")
    assert (wheel.header.frame_id, wheel.transform.translation.y) == ("base", pytest.approx(0.2))
