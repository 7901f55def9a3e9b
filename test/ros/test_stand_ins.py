"""`gz sim` and ros_gz's tools, over DDS. Launch files are in stacks/."""

import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String
from support.gazebo import ball, sdf_joint, sdf_link, system, write_model
from support.graph import START_PATIENCE_S, nanoseconds
from support.screens import count_pixels, press, virtual_screen
from support.stand_ins import SIM_BRIDGE, await_text, impatient, newest, refusal
from support.steering import position, twist
from support.urdf import control
from support.vehicles import RADIUS, diff_drive, two_wheeler

COMMAND = "/model/{}/cmd_vel@geometry_msgs/msg/Twist]gz.msgs.Twist"
ODOMETRY = "/model/{}/odometry@nav_msgs/msg/Odometry[gz.msgs.Odometry"


def gz_sim(graph, *words, command=SIM_BRIDGE):
    graph.simulator = graph.start("env", "-u", "DISPLAY", *command, "gz", "sim", *words)
    return await_text(graph, graph.simulator, "Simulating")


def bridge(graph, *words):
    return await_text(graph, graph.start(*SIM_BRIDGE, "parameter_bridge", *words), "serves these")


def publishers(graph, topic):
    return [each.node_name for each in graph.node.get_publishers_info_by_topic(topic)]


def latch(graph, topic, text):
    qos = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    graph.node.create_publisher(String, topic, qos).publish(String(data=text))


def test_a_script_written_for_gazebo_drives_two_robots_and_ends_on_ctrl_c(graph, tmp_path):
    """The tools start before the server, and the world is written after it has looked."""
    rover = two_wheeler(tmp_path, diff_drive(topic="NAME/cmd_vel", odom_topic="NAME/odom"))
    entries = [
        {"topic_name": name, "ros_type_name": kind, "gz_type_name": "any"}
        for name, kind in (("cmd_vel", "geometry_msgs/msg/Twist"), ("odom", "nav_msgs/msg/Odometry"))
    ]
    (tmp_path / "bridge.yaml").write_text(json.dumps(entries))
    (tmp_path / "script.sh").write_text(f"""
        tools=${{AMENT_PREFIX_PATH%%:*}}/lib
        echo $tools > tools.txt
        for y in 1 2; do
          $tools/ros_gz_bridge/parameter_bridge --ros-args -r __ns:=/r$y -r odom:=wheels \\
            -p config_file:=bridge.yaml -p expand_gz_topic_names:=true &
          $tools/ros_gz_sim/create -name r$y -string "$(sed s/NAME/r$y/ {rover})" -y $y -z {RADIUS} -Y 3.14159 &
        done
        trap 'wait; exit 0' INT
        gz sim -r -s -v4 late.sdf &
        wait
    """)
    graph.simulator = script = graph.start(*SIM_BRIDGE, "gazebo", "--real-time-factor", 2, "--", "sh", "script.sh")
    await_text(graph, script, "The world late.sdf was not found")
    floor = "<include><uri>model://ground_plane</uri></include>"
    (tmp_path / "late.sdf").write_text(f'<sdf version="1.9"><world name="late">{floor}</world></sdf>')
    await_text(graph, script, "[sim_bridge]: Created", 2)

    truths = [newest(graph, f"/r{y}/ground_truth") for y in (1, 2)]
    odometry = newest(graph, "/r2/wheels")
    graph.publish("/r2/cmd_vel", "geometry_msgs/Twist", linear=twist(0.5).linear)
    graph.wait(lambda: position(odometry[-1])[0] > 0.5)
    graph.publish("/r2/cmd_vel", "geometry_msgs/Twist")
    graph.wait(lambda: abs(truths[1][-1].twist.twist.linear.x) < 1e-3)
    graph.pass_time(odometry, 0.2)
    assert position(truths[0][-1]) == pytest.approx((0, 1, RADIUS), abs=0.01)
    assert position(truths[1][-1]) == pytest.approx((-position(odometry[-1])[0], 2, RADIUS), abs=0.05)
    assert publishers(graph, "/r2/wheels") == ["sim_bridge"]
    assert not any(publishers(graph, topic) for topic in ("/r2/odom", "/tf", "/robot_description", "/model/r2/tf"))
    answer = graph.call("get_parameters", "rcl_interfaces/srv/GetParameters", names=["real_time_factor"])
    assert answer.values[0].double_value == 2

    os.killpg(script.pid, signal.SIGINT)
    assert script.wait(60) == 0
    assert "Traceback" not in script.output
    graph.simulator = None
    graph.wait(lambda: not Path((tmp_path / "tools.txt").read_text().strip()).parent.exists())
    with pytest.raises(ProcessLookupError):
        os.killpg(script.pid, 0)


def test_bad_orders_change_nothing_and_topics_last_as_long_as_their_bridge(graph, tmp_path):
    gz_sim(graph, "-r", "empty.sdf", command=impatient("server", "_SETTLING_S"))
    assert "needs a display" in graph.simulator.output
    create = (*SIM_BRIDGE, "create", "-file", two_wheeler(tmp_path, diff_drive()), "-z", RADIUS)
    graph.finish(*create)
    truth = newest(graph, "/rover/ground_truth")
    typo = ODOMETRY.format("rover").replace("odometry", "odometri")
    first = bridge(graph, COMMAND.format("rover"), ODOMETRY.format("rover"), typo)
    odometry = newest(graph, "/model/rover/odometry")
    await_text(graph, graph.simulator, "Did you mean '/model/rover/odometry'?")

    assert "the name 'rover' is taken" in refusal(graph, *create)
    assert "The one that runs is 'empty'" in refusal(graph, *create, "-world", "moon", "-name", "other")
    assert "absent.sdf" in refusal(graph, *SIM_BRIDGE, "create", "-file", "absent.sdf")
    code = '<robot name="r" xmlns:xacro="http://ros.org/wiki/xacro"><xacro:property name="a" value="1"/></robot>'
    assert "set allow_xacro" in refusal(graph, *SIM_BRIDGE, "create", "-string", code)
    clash = (ODOMETRY.format("rover"), "--ros-args", "-r", "/model/rover/odometry:=/clock")
    assert "already carries Clock" in refusal(graph, *SIM_BRIDGE, "parameter_bridge", *clash)
    graph.pass_time(odometry, 0.1)
    assert position(truth[-1]) == pytest.approx((0, 0, RADIUS), abs=0.01)

    assert "Created 'rover_0'" in graph.finish(*create, "-allow_renaming", "true", "-x", 3)
    assert graph.call("save_snapshot", "sim_bridge_msgs/srv/Snapshot", path=str(tmp_path / "two")).success
    graph.finish(*SIM_BRIDGE, "remove", "--ros-args", "-p", "entity_name:=rover")
    graph.wait(lambda: not publishers(graph, "/model/rover/odometry"))
    assert graph.call("restore_snapshot", "sim_bridge_msgs/srv/Snapshot", path=str(tmp_path / "two")).success
    graph.publish("/model/rover/cmd_vel", "geometry_msgs/Twist", linear=twist(-0.5).linear)
    graph.wait(lambda: position(truth[-1])[0] < -0.2 and position(odometry[-1])[0] < -0.2)

    first.end()
    assert first.returncode == 0
    graph.wait(lambda: not publishers(graph, "/model/rover/odometry"))


def test_a_model_comes_from_a_topic_or_takes_its_ros2_control_from_one(graph, tmp_path):
    gz_sim(graph, "-s", "--initial-sim-time", 100)
    latch(graph, "/lab/model", write_model(tmp_path, sdf_link("body", ball("ball", (0, 0, 0)))).read_text())
    graph.finish(*SIM_BRIDGE, "create", "-topic", "model", "-z", 2, "--ros-args", "-r", "__ns:=/lab", "-p", "x:=1.5")

    (tmp_path / "manager.yaml").write_text("controller_manager: {ros__parameters: {update_rate: 100}}")
    plugin = '<plugin name="c" filename="gz_ros2_control-system"><parameters>manager.yaml</parameters>'
    plugin += "<ros><namespace>lab</namespace></ros></plugin>"
    hinge = sdf_joint("hinge", "revolute", "world", "arm", "<axis><xyz>0 0 1</xyz></axis>")
    model = write_model(tmp_path, sdf_link("arm"), hinge, plugin, system("joint-state-publisher"), name="arm")
    create = await_text(graph, graph.start(*SIM_BRIDGE, "create", "-file", model), "on /lab/robot_description")
    latch(graph, "/lab/robot_description", f'<robot name="arm">{control({"hinge": 0.4}, hinge="position")}</robot>')
    await_text(graph, create, "Created 'arm'")

    clock = newest(graph, "/clock", "rosgraph_msgs/Clock")
    assert nanoseconds(clock[-1].clock) == 100e9, "without -r it is paused"
    truth = graph.listen("/bot/ground_truth", "nav_msgs/Odometry")
    joints = graph.listen("/arm/ground_truth/joint_states", "sensor_msgs/JointState")
    graph.pause(False)
    graph.wait(lambda: truth and joints)
    assert position(truth[-1])[:2] == pytest.approx((1.5, 0))
    assert np.array(joints[0].position) == pytest.approx([0.4], abs=1e-3)


def test_the_gui_alone_says_why_not_and_stays_until_the_end(graph):
    window = graph.start("env", "-u", "DISPLAY", *SIM_BRIDGE, "gz", "sim", "-g", "-v4")
    gz_sim(graph, "-r", "-s")
    await_text(graph, window, "needs a display")
    graph.pause()
    assert window.poll() is None


def test_the_gui_shows_a_distant_model_and_space_starts_the_world(graph, tmp_path):
    red = "<material><diffuse>1 0 0 1</diffuse><emissive>1 0 0 1</emissive></material>"
    look = f'<visual name="look"><geometry><sphere><radius>0.1</radius></sphere></geometry>{red}</visual>'
    model = write_model(tmp_path, sdf_link("body", ball("ball", (0, 0, 0)), look))
    with virtual_screen() as display:
        graph.environment["DISPLAY"] = display
        graph.simulator = await_text(graph, graph.start(*SIM_BRIDGE, "gz", "sim", "-s"), "It starts paused")
        graph.finish(*SIM_BRIDGE, "create", "-file", model, "-x", 30, "-z", 0.1)
        window = await_text(graph, graph.start(*SIM_BRIDGE, "gz", "sim", "-g"), "The viewer is open")
        graph.wait(lambda: count_pixels(display, reddish=True) > 200)
        clock = newest(graph, "/clock", "rosgraph_msgs/Clock")
        assert nanoseconds(clock[-1].clock) == 0
        press(display, " ")
        graph.wait(lambda: nanoseconds(clock[-1].clock) > 0)
        window.end()
        graph.wait(lambda: count_pixels(display, reddish=True) == 0)
        graph.simulator.end()
        assert (window.returncode, graph.simulator.returncode) == (0, 0)


def test_iterations_end_the_server(graph):
    server = gz_sim(graph, "-s", "--iterations", 250, "-z", 5000)
    clock = graph.listen("/clock", "rosgraph_msgs/Clock")
    graph.wait(lambda: clock)
    graph.simulator = None
    graph.pause(False)
    graph.wait(lambda: nanoseconds(clock[-1].clock) == 250e6)
    assert server.wait(START_PATIENCE_S) == 0


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ((*impatient("world", "_PATIENCE_IF_MISSING_S"), "gz", "sim", "absent.sdf"), "absent.sdf was not found"),
        ((*impatient("tools", "_PATIENCE_S"), "create", "-string", "<sdf/>"), "No simulator runs"),
        ((*SIM_BRIDGE, "parameter_bridge", "/scan@sensor_msgs/msg/LaserScan"), "is not a topic with its two types"),
    ],
    ids=["world", "simulator", "argument"],
)
def test_what_is_missing_is_named(graph, command, cause):
    assert cause in refusal(graph, *command)
