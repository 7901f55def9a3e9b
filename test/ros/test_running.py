"""How the node starts, is steered, copes with bad traffic, and ends."""

import math
import signal
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile
from support import sdf
from support.graph import interface, nanoseconds, stamps
from support.machines import G, cart, pendulum
from support.rover import CONFIG
from support.urdf import actuator, link, mount, sensor, write_robot

from sim_bridge import Simulation
from sim_bridge.control.host import missing_packages

STATES, COMMAND = (
    ("/pendulum/joint_states", "sensor_msgs/JointState"),
    ("/pendulum/joint_command", "sensor_msgs/JointState"),
)
LISTENER = """
import rclpy, sensor_msgs.msg
rclpy.init()
node = rclpy.create_node("stalled")
topic = "/rover/Geometry/base_link/camera_link/image_raw"
node.create_subscription(sensor_msgs.msg.Image, topic, lambda _: print("got", flush=True), 5)
rclpy.spin(node)
"""


def set_parameter(graph, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return graph.call("set_parameters", "rcl_interfaces/srv/SetParameters", parameters=parameters).results[0]


def get_parameter(graph, name):
    return parameter_value_to_python(
        graph.call("get_parameters", "rcl_interfaces/srv/GetParameters", names=[name]).values[0]
    )


def shared_memory_of(pid):
    lines = Path(f"/proc/{pid}/maps").read_text().splitlines()
    return {Path(line.split()[5]) for line in lines if "/dev/shm/fastrtps_" in line and "_port" not in line}


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_ends_it_cleanly_and_leaves_no_shared_memory(graph, number):
    ours = shared_memory_of("self")
    simulator = graph.run("--real-time-factor", 0)
    images = graph.listen("/rover/Geometry/base_link/camera_link/image_raw", "sensor_msgs/Image", raw=True, keep=1)
    graph.wait(lambda: images)
    segments = shared_memory_of(simulator.pid) - ours
    simulator.send_signal(number)
    assert simulator.wait(30) == 0
    assert "Traceback" not in simulator.output
    assert segments
    assert not [path for path in segments if path.exists()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.urdf"], "absent.urdf: cannot be read"),
        (["--timestep", "-1"], "--timestep: timestep is -1.0"),
        (["--ros-args", "-p", "seed:=many"], "parameter seed: seed is 'many'"),
        (["--ros-args", "--nonsense"], "ROS cannot start with these arguments"),
        (["--demo", "army"], "Did you mean 'arm'"),
        (["--clock-period", "0.01", "--lockstep", "[{after: /a, wait_for: /b}]"], "must be 0 with lockstep"),
        (["--viewer"], "The viewer needs a display"),
        (["--controllers", CONFIG / "rover_controllers.yaml"], "these controllers need ros2_control"),
    ],
)
def test_bad_input_is_one_message_and_exit_code_2(ros_env, tmp_path, arguments, message):
    environment = ros_env | {"DISPLAY": "", "WAYLAND_DISPLAY": ""}
    if "--controllers" in arguments and not missing_packages():
        pytest.skip("needs a ROS without ros2_control")
    command = [sys.executable, "-m", "sim_bridge", "run", "--duration=0", *arguments]
    done = subprocess.run(
        command, env=environment, cwd=tmp_path, capture_output=True, text=True, check=False, timeout=300
    )
    assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr


def test_pause_reset_and_snapshots(graph, tmp_path):
    graph.run(pendulum(tmp_path), "--paused")
    clock, states = graph.listen("/clock", "rosgraph_msgs/Clock"), graph.listen(*STATES)
    graph.publish(*COMMAND, name=["hinge"], position=[1.0])
    graph.wait(lambda: len(clock) > 2)
    assert ({nanoseconds(each.clock) for each in clock}, states) == ({0}, [])
    graph.pause(False)
    graph.pass_time(states, 1)
    assert states[-1].position[0] == pytest.approx(1)
    assert stamps(states[:3]) == [10**7, 2 * 10**7, 3 * 10**7]

    snapshot = "sim_bridge_msgs/srv/Snapshot"
    assert graph.call("save_snapshot", snapshot, path="up").success
    assert graph.call("reset", "std_srvs/srv/Trigger").success
    graph.pass_time(states, 0.5)
    assert states[-1].position[0] == pytest.approx(0)
    assert stamps(states) == sorted(set(stamps(states)))
    refused = graph.call("restore_snapshot", snapshot, path="absent")
    assert (refused.success, refused.message) == (False, "absent: cannot be read: No such file or directory.")
    other = Simulation()
    other.spawn(cart(tmp_path), name="n" * 300)
    other.save(tmp_path / "long")
    assert "ROS allows 247" in graph.call("restore_snapshot", snapshot, path="long").message
    graph.pass_time(states, 0.1)
    assert graph.call("restore_snapshot", snapshot, path="up").success
    graph.wait(lambda: states[-1].position[0] == pytest.approx(1))


def test_parameters_add_interfaces_a_sensor_and_a_start_position(graph):
    given = {
        "actuate": "position",
        "sensors": "'[{type: imu, link: hand, xyz: [0, 0, 0.1], topic: /imu}]'",
        "arm.joints.elbow.initial": 1.2,
    }
    arm = Path(__file__).parents[2] / "examples/tutorial/arm.urdf"
    graph.run(
        arm, "--fixed", "--ros-args", *(word for name, text in given.items() for word in ("-p", f"{name}:={text}"))
    )
    imu = graph.listen("/imu", "sensor_msgs/Imu", keep=1)
    frames = graph.listen("/tf_static", "tf2_msgs/TFMessage", latched=True)
    graph.pass_time(imu, 0.5)
    felt = imu[-1].linear_acceleration
    assert (felt.x, felt.z) == pytest.approx((-G * math.sin(1.2), G * math.cos(1.2)), abs=0.01)
    graph.wait(lambda: any(each.child_frame_id == "hand_imu" for message in frames for each in message.transforms))
    assert (imu[-1].header.frame_id, get_parameter(graph, "arm.joints.elbow.initial")) == ("hand_imu", 1.2)
    assert "within its limits" in set_parameter(graph, "arm.joints.elbow.initial", 9.0).reason


def test_gains_change_live_and_the_computed_ones_stay_visible(graph, tmp_path):
    (tmp_path / "run.yaml").write_text(
        f"robots: [{{description: {pendulum(tmp_path).name}, gravity_feedforward: false}}]"
    )
    graph.run(
        "--config", "run.yaml", "--ros-args", "-p", "pendulum.joints.hinge.damping:=2", "-p", "real_time_factor:=3"
    )
    states, prefix = graph.listen(*STATES, keep=1), "pendulum.joints.hinge"
    graph.publish(*COMMAND, name=["hinge"], position=[0.0])
    assert set_parameter(graph, f"{prefix}.kp", 100).successful
    graph.pass_time(states, 3)
    assert 100 * states[-1].position[0] == pytest.approx(G * math.cos(states[-1].position[0]), rel=1e-4)
    shown = [get_parameter(graph, f"{prefix}.{name}") for name in ("kp", "kv", "computed.kp", "damping")]
    assert shown == pytest.approx([100, 2 * math.sqrt(51), 2500 * 0.51, 2])
    for name, value, reason in (("kp", -1.0, "greater than or equal to 0"), ("computed.kp", 1.0, "cannot be set")):
        assert reason in set_parameter(graph, f"{prefix}.{name}", value).reason
    assert set_parameter(graph, f"{prefix}.force_range", [-2.0, 2.0]).successful
    graph.pass_time(states, 0.3)
    assert abs(states[-1].effort[0]) <= 2
    assert (get_parameter(graph, "real_time_factor"), set_parameter(graph, "seed", 3).successful) == (3, False)


def test_clock_period_thins_the_clock_which_catches_up_in_a_pause(graph, tmp_path):
    graph.run(cart(tmp_path), "--paused", "--timestep", 0.002, "--clock-period", 0.049)
    clock = graph.listen("/clock", "rosgraph_msgs/Clock")
    graph.wait(lambda: clock)
    graph.pause(False)
    graph.wait(lambda: nanoseconds(clock[-1].clock) > 10**9)
    times = sorted({nanoseconds(each.clock) for each in clock})
    assert min(later - earlier for earlier, later in pairwise(times)) == 50 * 10**6
    states = graph.listen("/cart/joint_states", "sensor_msgs/JointState")
    graph.wait(lambda: states)
    graph.pause()
    clock.clear()
    graph.wait(lambda: len(clock) > 1 and clock[-1] == clock[-2])
    assert nanoseconds(clock[-1].clock) >= stamps(states)[-1]


def test_floods_of_bad_commands_neither_stop_nor_corrupt_it(graph, tmp_path):
    path = cart(tmp_path)
    path.write_text(path.read_text().replace("</robot>", actuator("thruster", "cart") + "</robot>"))
    simulator = graph.run(path)
    states = graph.listen("/cart/joint_states", "sensor_msgs/JointState", keep=1)
    graph.publish("/cart/joint_command", "sensor_msgs/JointState", name=["rail"], velocity=[0.25])
    graph.pass_time(states, 0.2)
    message, force = interface("sensor_msgs/JointState"), interface("std_msgs/Float64")
    joints = graph.node.create_publisher(message, "/cart/joint_command", 10)
    thruster = graph.node.create_publisher(force, "/cart/Geometry/world/cart/force", 10)
    end = stamps(states)[0] + 10**9

    def flood():
        for number in range(50):
            joints.publish(message(name=["rail"], position=[math.inf], velocity=[math.nan]))
            joints.publish(message(name=["rail"], velocity=[1.0, 2.0]))
            joints.publish(message(name=[f"{number}%s{{}}"], effort=[1e300 * (number % 2)]))
            thruster.publish(force(data=math.nan))
        return stamps(states)[0] > end

    graph.wait(flood)
    assert states[-1].velocity[0] == pytest.approx(0.25)
    assert 4 <= simulator.output.count("[WARN]") < 40


def test_divergence_pauses_and_says_why(graph, tmp_path):
    simulator = graph.run(pendulum(tmp_path, "effort", lower=0, upper=0, effort=0))
    states, reports = graph.listen(*STATES, keep=1), graph.listen("/diagnostics", "diagnostic_msgs/DiagnosticArray")
    graph.publish(*COMMAND, name=["hinge"], effort=[1e9])
    graph.wait(lambda: reports and "joint 'pendulum/hinge'" in reports[-1].status[0].message)
    assert "The simulation is paused" in simulator.output
    assert get_parameter(graph, "paused") is True
    assert graph.call("reset", "std_srvs/srv/Trigger").success
    graph.pause(False)
    graph.pass_time(states, 0.2)


def test_diagnostics_name_what_slows_it(graph, tmp_path):
    camera = sensor("camera", "eye", update_rate=500, image={"width": 2000, "height": 1500})
    graph.run(write_robot(tmp_path, link("world"), mount("eye", "world", xyz=(0, 0, 1)), camera))
    topic = "/robot/Geometry/world/eye/image_raw"
    reports = graph.listen("/diagnostics", "diagnostic_msgs/DiagnosticArray")
    graph.listen(topic, "sensor_msgs/Image", raw=True, keep=1)
    graph.wait(lambda: reports and reports[-1].status[0].message == f"slower than asked, mostly because of {topic}")
    overall, cost = ({each.key: float(each.value) for each in status.values} for status in reports[-1].status)
    assert 0 < overall["real_time_factor"] < 1
    assert cost["samples"] * cost["milliseconds_per_sample"] > 0


def test_stalled_or_killed_subscriber_holds_nobody_up(graph):
    graph.run()
    listener = graph.start(sys.executable, "-c", LISTENER)
    graph.wait(lambda: "got" in listener.output)
    images = graph.listen("/rover/Geometry/base_link/camera_link/image_raw", "sensor_msgs/Image", keep=1)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        listener.send_signal(number)
        graph.pass_time(images, 3)
    assert graph.simulator.poll() is None


@pytest.mark.parametrize(("topic", "kind"), [("laser_link/scan", "LaserScan"), ("lidar_link/points", "PointCloud2")])
def test_error_in_a_sensor_ends_the_node_from_either_thread(graph, topic, kind):
    imports = "import sim_bridge.devices.lidar as s, sim_bridge.app.cli as c"
    sabotage = imports + "; s.Lidar.measure = lambda *_, **__: 1 / 0; c.main()"
    simulator = graph.start(sys.executable, "-c", sabotage, "run")
    graph.listen(f"/rover/Geometry/base_link/{topic}", f"sensor_msgs/{kind}")
    assert simulator.wait(120) == 1
    assert "ZeroDivisionError" in simulator.output


def test_robot_can_come_from_a_topic(graph, tmp_path):
    text = interface("std_msgs/String")
    publisher = graph.node.create_publisher(
        text, "/given", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    )
    publisher.publish(text(data=pendulum(tmp_path, start=0.7).read_text()))
    graph.run("--description-topic", "given")
    states = graph.listen(*STATES)
    assert graph.wait(lambda: states)[0].position[0] == pytest.approx(0.7)


def test_an_sdf_robot_from_a_topic_finds_what_it_includes(graph, tmp_path):
    eye = sdf.element("sensor", "<topic>imu</topic><update_rate>50</update_rate>", name="imu", type="imu")
    sdf.write_model(tmp_path, "head", sdf.link("skull", sdf.pose(f"0 0 0 {sdf.QUARTER} 0 0"), eye))
    robot = sdf.write_model(tmp_path, "statue", sdf.STATIC, sdf.include("model://head", merge="true"))
    text = interface("std_msgs/String")
    publisher = graph.node.create_publisher(
        text, "/given", QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    )
    publisher.publish(text(data=robot.read_text()))
    graph.run("--description-topic", "given", "--package-path", tmp_path)
    readings = graph.listen("/imu", "sensor_msgs/Imu")
    assert graph.wait(lambda: readings)[0].linear_acceleration.y == pytest.approx(G)
