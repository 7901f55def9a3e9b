"""The demos under `ros2 launch`, with stock controllers, tf2_ros, sensor_msgs_py and the ros2 command."""

import re
import shlex
import sys

import numpy as np
import pytest
from support.graph import ROOT, stamps
from support.steering import controller_states, position, steer

pytestmark = pytest.mark.ros
ROVER = "/rover/Geometry/base_link"


def test_diff_drive_is_true_to_two_percent_over_five_metres(graph):
    graph.launch(xyz="-4 0.3 0", real_time_factor=2)
    assert controller_states(graph) == dict.fromkeys(
        ("joint_state_broadcaster", "diff_drive_controller", "lift_controller"), "active"
    )
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry")
    odometry = graph.listen("/diff_drive_controller/odom", "nav_msgs/Odometry")
    steer(graph, "/diff_drive_controller/cmd_vel", truth, lambda: position(truth[-1])[0] > 1.1, linear=0.5)
    assert np.mean([each.twist.twist.linear.x for each in truth[-100:]]) == pytest.approx(0.5, rel=0.02)
    true_at = dict(zip(stamps(truth), map(position, truth), strict=True))
    stamp, last = next(
        (stamp, each)
        for stamp, each in zip(stamps(odometry)[::-1], odometry[::-1], strict=True)
        if stamp in true_at or stamp + 10**7 in true_at
    )
    travelled = true_at.get(stamp, true_at.get(stamp + 10**7)) - (-4, 0.3, 0)
    assert travelled[0] > 5
    assert np.linalg.norm(position(last) - travelled) < 0.02 * 5


def test_tf2_resolves_every_frame_and_sensor_msgs_py_reads_the_cloud(graph):
    from rclpy.time import Time
    from sensor_msgs_py.point_cloud2 import read_points
    from tf2_ros import Buffer, TransformListener

    graph.launch(xyz="-1 0.2 0", rpy="0 0 0.5")
    frames = Buffer()
    listener = TransformListener(frames, graph.node)
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry", keep=1)
    steer(graph, "/diff_drive_controller/cmd_vel", truth, lambda: position(truth[-1])[0] > -0.8, linear=0.3)
    kinds = {name: kinds[0] for name, kinds in graph.node.get_topic_names_and_types() if name.startswith(ROVER)}
    stamped = {name: kind for name, kind in kinds.items() if "std_msgs" not in kind}
    streams = {name: graph.listen(name, kind, keep=1, latched="state" in name) for name, kind in stamped.items()}
    graph.wait(lambda: all(streams.values()))
    named = {stream[0].header.frame_id for stream in streams.values()}
    assert len(named) == 6
    graph.wait(lambda: all(frames.can_transform("world", frame, Time()) for frame in named))
    graph.wait(lambda: abs(truth[-1].twist.twist.linear.x) < 1e-3)
    graph.pass_time(truth, 0.5)
    base = frames.lookup_transform("world", "base_link", Time()).transform.translation
    assert (base.x, base.y) == pytest.approx(position(truth[-1])[:2], abs=2e-3)

    points = read_points(streams[f"{ROVER}/lidar_link/points"][-1])
    assert points.dtype.names == ("x", "y", "z", "intensity", "ring", "time")
    assert (points["z"].min(), points["ring"].min()) == (pytest.approx(-0.52, abs=2e-3), 0)
    listener.unregister()


def test_manuals_commands_close_the_gripper_and_fire_the_thruster(graph):
    page = (ROOT / "docs/demos.md").read_text().replace("\\\n", "")
    commands = re.findall(r"^ros2 topic pub .*$", page, re.MULTILINE)
    graph.launch(xyz="0.75 0 0")
    grip = graph.listen(f"{ROVER}/lift_link/gripper_link/gripper_state", "sim_bridge_msgs/GripperState", latched=True)
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry", keep=1)
    for ending, done in (
        ("/toggle ", lambda: grip and grip[-1].held_body == "red_box"),
        ("/cmd_vel ", lambda: position(truth[-1])[0] > 0.85),
        ("/force ", lambda: truth[-1].twist.twist.linear.x > 0.7),
    ):
        process = graph.start(*shlex.split(next(command for command in commands if ending in command), comments=True))
        graph.wait(lambda done=done: truth and done())
        process.end()


def test_manuals_parameter_and_service_commands(graph):
    pages = "".join((ROOT / "docs" / name).read_text() for name in ("controllers.md", "worlds.md"))
    graph.launch()
    graph.finish("ros2", "daemon", "start")
    try:
        graph.wait(lambda: "/sim_bridge" in graph.finish("ros2", "node", "list"))
        commands = re.findall(r"^ros2 (?:param|service) .*$", pages, re.MULTILINE)
        answers = [graph.finish(*shlex.split(command)) for command in commands]
    finally:
        graph.finish("ros2", "daemon", "stop")
    expected = ("Set parameter successful", "Double value is: 625", "success=True", "result=1", "Point(x=1.09")
    assert [part in answer for part, answer in zip(expected, answers, strict=True)] == [True] * 5


def test_example_steers_around_obstacles(graph):
    graph.launch(xyz="1 1.9 0", real_time_factor=1.5)
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry")
    bumps = graph.listen(f"{ROVER}/bumper_link/contact", "std_msgs/Bool")
    graph.start(sys.executable, ROOT / "examples/avoid_obstacles.py")
    graph.wait(lambda: truth and position(truth[-1])[0] > 1.1)
    graph.pass_time(truth, 15)
    assert np.linalg.norm(np.diff(list(map(position, truth)), axis=0), axis=1).sum() > 3
    assert not any(each.data for each in bumps)


def test_arm_picks_and_places(graph):
    graph.launch(demo="arm", real_time_factor=4)
    assert graph.finish(sys.executable, ROOT / "examples/pick_and_place.py").count("_cube") == 3
    for name, x in (("red_cube", 0.35), ("green_cube", 0.45), ("blue_cube", 0.55)):
        state = graph.call("get_entity_state", "simulation_interfaces/srv/GetEntityState", entity=name).state
        assert (state.pose.position.x, state.pose.position.y, state.pose.position.z) == pytest.approx(
            (x, 0.3, 0.036), abs=0.003
        )


def test_launch_file_can_be_included_and_takes_the_robot_from_a_topic(graph, tmp_path):
    (tmp_path / "mine.launch.py").write_text(f"""
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

def generate_launch_description():
    urdf = open({str(ROOT / "config/arm.urdf")!r}).read()
    arguments = {{"description_topic": "robot_description", "rviz": "false", "name": "mine"}}
    publisher, world = "robot_state_publisher", [FindPackageShare("sim_bridge"), "/launch/world.launch.py"]
    return LaunchDescription([
        Node(package=publisher, executable=publisher, parameters=[{{"robot_description": urdf}}]),
        IncludeLaunchDescription(world, launch_arguments=arguments.items()),
    ])
""")
    graph.simulator = graph.start("ros2", "launch", tmp_path / "mine.launch.py")
    states = graph.listen("/mine/joint_states", "sensor_msgs/JointState")
    assert list(graph.wait(lambda: states)[0].position) == pytest.approx([0, 0.2, 1.5, 1.44])
    answer = graph.call("get_parameters", "rcl_interfaces/srv/GetParameters", names=["use_sim_time"])
    assert answer.values[0].bool_value
