"""Gazebo's topics of small models, over DDS."""

import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from std_msgs.msg import String
from support.gazebo import ball, sdf_joint, sdf_link, sensor, system, write_model
from support.graph import interface
from support.tf import Tf
from support.vehicles import diff_drive, plugin, two_wheeler

from sim_bridge.common.topics import CONVERSIONS

POSE_TYPES = CONVERSIONS["tf2_msgs/TFMessage"]


def bridge(folder, *entries):
    """Each is a Gazebo name, a ROS name, a type and further keys."""
    lines = (
        f"- {{gz_topic_name: {old}, ros_topic_name: {new}, ros_type_name: {kind}, gz_type_name: x, {', '.join(keys)}}}"
        for old, new, kind, *keys in entries
    )
    (folder / "bridge.yaml").write_text("\n".join(lines))
    return "--bridge-config", folder / "bridge.yaml"


def test_a_bridge_file_gives_names_types_frames_and_qos(graph, tmp_path):
    poses = plugin(
        "gz-sim-pose-publisher-system", publish_link_pose="false", publish_model_pose="true", update_frequency=20
    )
    wrist = f'<gazebo reference="left">{sensor("force_torque", topic="load")}</gazebo>'
    entries = [
        ("/model/rover/cmd_vel", "steer", "geometry_msgs/msg/TwistStamped", "direction: ROS_TO_GZ"),
        ("/model/rover/odometry", "odom", "nav_msgs/msg/Odometry", "frame_id: start"),
        ("/model/rover/odometry", "lossy", "nav_msgs/msg/Odometry", "qos_profile: SENSOR_DATA"),
        ("/model/rover/tf", "tf", "tf2_msgs/msg/TFMessage"),
        ("load", "load", "geometry_msgs/msg/Wrench"),
        *(("/model/rover/pose", kind, kind) for kind in POSE_TYPES),
    ]
    graph.run(two_wheeler(tmp_path, diff_drive(), poses, wrist), *bridge(tmp_path, *entries))
    odometry, tf = graph.listen("/odom", "nav_msgs/Odometry"), Tf(graph)
    graph.publish("/steer", "geometry_msgs/TwistStamped", twist=Twist(linear=Vector3(x=0.5)))
    graph.wait(lambda: odometry and odometry[-1].pose.pose.position.x > 0.5)
    graph.publish("/steer", "geometry_msgs/TwistStamped")
    graph.pass_time(odometry, 1)
    x = odometry[-1].pose.pose.position.x
    assert odometry[-1].header.frame_id == "start"
    assert tf.pose("left", "rover/odom")[:2, 3] == pytest.approx((x, 0.2), abs=0.01)
    (lossy,) = graph.node.get_publishers_info_by_topic("/lossy")
    assert lossy.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT

    inboxes = [graph.listen(f"/{kind}", kind) for kind in POSE_TYPES]
    loads = graph.listen("/load", "geometry_msgs/Wrench")
    graph.wait(lambda: all(inboxes) and loads)
    array, pose, stamped, transform, both = (inbox[-1] for inbox in inboxes)
    found = (
        array.poses[0].position,
        pose.position,
        stamped.pose.position,
        transform.translation,
        both.transform.translation,
    )
    assert [each.x for each in found] == pytest.approx([x] * 5, abs=0.1)
    assert (stamped.header.frame_id, both.child_frame_id) == ("default", "rover")
    assert 20 < np.linalg.norm([getattr(loads[-1].force, axis) for axis in "xyz"]) < 50


def test_tf_hangs_from_the_odometrys_child_and_gives_way_to_a_state_publisher(graph, tmp_path):
    parts = (
        sdf_link("base", ball("hull", (0, 0, 0)), sensor("imu", pose=(0, 0, 0.3, 0, 0, 0))),
        sdf_link("footprint", pose=(0.2, 0, 0, 0, 0, 0)),
        sdf_joint("j", "fixed", "base", "footprint"),
        system("odometry-publisher", odom_frame="odom", robot_base_frame="footprint", tf_topic="/tf"),
    )
    graph.run(write_model(tmp_path, *parts), "--fixed")
    tf = Tf(graph)
    assert tf.pose("bot/base/eye", "odom")[:3, 3] == pytest.approx((-0.2, 0, 0.3))

    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    rivals = [
        graph.node.create_publisher(String, "/robot_description", latched),
        graph.node.create_publisher(interface("tf2_msgs/TFMessage"), "/tf_static", latched),
    ]
    graph.wait(lambda: len(tf.still) == 2 and graph.node.count_publishers("/robot_description") == 1)
    assert [each.child_frame_id for each in tf.still[-1].transforms] == ["bot/base/eye"]
    for each in rivals:
        graph.node.destroy_publisher(each)
    graph.wait(lambda: len(tf.still) == 3)
    assert {each.child_frame_id for each in tf.still[-1].transforms} == {"bot/base/eye", "base"}


def test_a_topic_whose_type_is_not_installed_is_left_out(graph, tmp_path):
    """As beside a real ROS that lacks the package, where nothing is built."""
    motor = plugin("gz-sim-joint-controller-system", joint_name="left", use_actuator_msg="true", actuator_number=0)
    imports = "import sys, sim_bridge.ros.standalone as s, sim_bridge.app.cli as c"
    program = f"{imports}; s._is_from_wheel = lambda _: False; sys.modules['actuator_msgs'] = None; c.main()"
    simulator = graph._await_ready(graph.start(sys.executable, "-c", program, "run", two_wheeler(tmp_path, motor)))
    assert "actuator_msgs/Actuators, which is not installed. So there is no" in simulator.output
