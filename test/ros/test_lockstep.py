"""Time waits for a client, over real DDS."""

import signal
import sys

import numpy as np
import pytest
from geometry_msgs.msg import Twist, TwistStamped
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Empty
from support import scan_client
from support.graph import ROOT, interface, nanoseconds, stamps
from support.lockstep import SCANS_HZ, room, rule, run_with_sleepy_client, scanning_base
from support.steering import position, twist
from support.vehicles import diff_drive

from sim_bridge import Simulation
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.engine import run_plan

BRIDGE = """
- {ros_topic_name: cmd_vel, gz_topic_name: /model/NAME/cmd_vel, direction: ROS_TO_GZ,
   ros_type_name: geometry_msgs/msg/Twist, gz_type_name: gz.msgs.Twist}
"""
SCAN_NS = [-(-round(number * 1e9 / SCANS_HZ) // 2_000_000) * 2_000_000 for number in range(100)]
"""When time stands for each scan, the first being number 1."""


def bridge_file(folder, name="rover"):
    """It gives the drive's topic its ROS name, and keeps the drive where ros2_control is installed."""
    (folder / f"{name}.yaml").write_text(BRIDGE.replace("NAME", name))
    return folder / f"{name}.yaml"


@pytest.fixture
def scene(tmp_path):
    return scanning_base(tmp_path, diff_drive()), room(tmp_path), "--bridge-config", bridge_file(tmp_path)


@pytest.fixture
def start(graph, scene):
    return lambda *rules: graph.run(*scene, "--real-time-factor", 0, "--lockstep", f"[{', '.join(rules)}]")


class Watch:
    """The clock and the diagnostics."""

    def __init__(self, graph):
        self._graph = graph
        self._clock = graph.listen("/clock", "rosgraph_msgs/Clock")
        self._diagnostics = graph.listen("/diagnostics", "diagnostic_msgs/DiagnosticArray", keep=1)

    def standing_ns(self):
        """The time at which the clock stands. It is then repeated ten times a wall second."""
        self._clock.clear()
        self._graph.wait(lambda: len(self._clock) > 3 and all(each == self._clock[-1] for each in self._clock[-4:]))
        return nanoseconds(self._clock[-1].clock)

    def status(self, name):
        self._diagnostics.clear()
        self._graph.wait(lambda: self._diagnostics)
        (status,) = [each for each in self._diagnostics[-1].status if name in each.name]
        return status.level, status.message, {each.key: each.value for each in status.values}


def join(graph, namespace=""):
    """The test's node becomes a client that answers by hand. Returns once it has a scan."""
    commands = graph.node.create_publisher(Twist, f"{namespace}/cmd_vel", 10)
    scans = graph.listen(f"{namespace}/scan", "sensor_msgs/LaserScan")
    graph.wait(lambda: scans)
    return scans, commands


def answer(graph, scans, commands, message=None):
    count = len(scans)
    commands.publish(message or Twist())
    graph.wait(lambda: len(scans) > count)


def test_a_sleepy_client_under_load_gets_the_bits_of_a_python_loop(graph, scene):
    """The loop commands straight after each scan's step, so this also shows that an answer acts on the next one."""
    sim = Simulation(scene[1])
    robot, expected = sim.spawn(scene[0]), []
    for number in range(1, 31):
        sim.step((SCAN_NS[number] - SCAN_NS[number - 1]) // 2_000_000)
        ranges = robot.sensor("laser").read().ranges
        expected.append(scan_client.digest(ranges))
        linear, angular = scan_client.velocities(ranges)
        robot.drive(linear=linear, angular=angular)
    assert np.linalg.norm(robot.link("base").position[:2]) > 0.3

    graph.start(sys.executable, "-c", "while True: pass")
    assert run_with_sleepy_client(graph, *scene, seconds=2.01) == expected


def test_services_pause_reset_and_a_signal_work_while_time_stands(graph, start, tmp_path):
    simulator = start(rule())
    watch = Watch(graph)
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry", keep=1)
    assert watch.standing_ns() == 0
    assert "until a client subscribes to /scan and publishes /cmd_vel" in watch.status("lockstep")[1]
    scans, commands = join(graph)
    assert watch.standing_ns() == SCAN_NS[1]
    assert graph.call("save_snapshot", "sim_bridge_msgs/srv/Snapshot", path=str(tmp_path / "saved")).success

    graph.pause()
    commands.publish(twist(0.5))
    assert watch.standing_ns() == SCAN_NS[1]
    graph.pause(False)
    graph.wait(lambda: len(scans) == 2)
    assert watch.standing_ns() == SCAN_NS[2]
    assert truth[-1].twist.twist.linear.x > 0.1

    # The answer that is due is to the state before. Time waits for it, and it does not act.
    assert graph.call("reset", "std_srvs/srv/Trigger").success
    assert watch.standing_ns() == SCAN_NS[2]
    answer(graph, scans, commands, twist(0.5))
    assert watch.standing_ns() > SCAN_NS[2]
    assert position(truth[-1])[0] == pytest.approx(0, abs=1e-3)

    assert graph.call("restore_snapshot", "sim_bridge_msgs/srv/Snapshot", path=str(tmp_path / "saved")).success
    answer(graph, scans, commands, twist(0.5))
    assert watch.standing_ns() == SCAN_NS[2]
    assert position(truth[-1])[0] == pytest.approx(0, abs=1e-3)
    assert watch.status("lockstep")[:2] == (b"\0", "in step")

    simulator.send_signal(signal.SIGINT)
    assert simulator.wait(30) == 0
    assert "Traceback" not in simulator.output


def test_a_timeout_names_the_topic_and_time_goes_on(graph, start):
    simulator = start(rule(timeout=0.2))
    watch = Watch(graph)
    scans, _ = join(graph)
    graph.wait(lambda: len(scans) > 3)
    assert "no answer came on /cmd_vel within 0.2 s, at a simulated time of 0.068 s" in simulator.output
    level, message, figures = watch.status("lockstep")
    assert (level, message, int(figures["timeouts"]) >= 3) == (b"\1", "timed out waiting for /cmd_vel.", True)
    assert "the wait for /cmd_vel" in watch.status("simulation")[1]


def test_several_rules_each_get_their_answers_on_any_topic(graph, start):
    """Nothing takes /done as a command, and it is best-effort. At 0.2 s both of its rules fall due."""
    start(rule(), rule(wait_for="/done"), rule("/rover/ground_truth", "/done"))
    watch = Watch(graph)
    done = graph.node.create_publisher(Empty, "/done", qos_profile_sensor_data)
    truth = []

    def acknowledge(message):
        truth.append(message)
        if stamps([message]) != [SCAN_NS[3]]:
            done.publish(Empty())

    graph.node.create_subscription(interface("nav_msgs/Odometry"), "/rover/ground_truth", acknowledge, 10)
    scans, commands = join(graph)
    commands.publish(Twist())
    assert watch.standing_ns() == SCAN_NS[1]
    answer(graph, scans, done, Empty())
    done.publish(Empty())
    assert watch.standing_ns() == SCAN_NS[2]
    answer(graph, scans, commands)
    commands.publish(Twist())
    done.publish(Empty())
    assert watch.standing_ns() == SCAN_NS[3]
    answer(graph, scans, done, Empty())
    assert stamps(truth)[:10] == list(range(20_000_000, 200_000_001, 20_000_000))


def test_the_clock_can_be_answered_step_by_step(graph, start):
    start(rule("/clock", "/done"))
    done = graph.node.create_publisher(Empty, "/done", 10)
    clock = graph.listen("/clock", "rosgraph_msgs/Clock")
    graph.wait(lambda: clock)
    for _ in range(20):
        answer(graph, clock, done, Empty())
    graph.pause()
    assert [nanoseconds(each.clock) for each in clock] == list(range(2_000_000, 42_000_001, 2_000_000))


def test_a_robot_that_comes_later_is_waited_for_in_its_namespace(graph, tmp_path):
    """A snapshot spawns and deletes it, since that needs no simulation_interfaces."""
    world, files = room(tmp_path), {name: str(tmp_path / name) for name in ("empty", "manned")}
    sim = Simulation(world)
    sim.save(files["empty"])
    base = scanning_base(tmp_path, diff_drive(topic="cmd_vel"), topic="/a/scan")
    sim.spawn(base, name="a", namespace="a")
    sim.save(files["manned"])

    simulator = graph.run(world, "--real-time-factor", 0, "--lockstep", rule("a/scan", "a/cmd_vel"))
    watch = Watch(graph)
    assert watch.standing_ns() == 0
    assert "the simulation does not publish /a/scan" in simulator.output
    assert graph.call("restore_snapshot", "sim_bridge_msgs/srv/Snapshot", path=files["manned"]).success
    assert watch.standing_ns() == 0
    scans, commands = join(graph, "/a")
    answer(graph, scans, commands)
    assert watch.standing_ns() == SCAN_NS[2]

    assert graph.call("restore_snapshot", "sim_bridge_msgs/srv/Snapshot", path=files["empty"]).success
    clock = graph.listen("/clock", "rosgraph_msgs/Clock", keep=1)
    graph.wait(lambda: clock and clock[-1].clock.sec > 1)


def test_it_says_why_the_run_does_not_start(graph, start):
    simulator = start(rule("/joint_state"), rule(), rule(wait_for="/cmd_vell"))

    def await_words(text):
        graph.wait(lambda: text in simulator.output)

    await_words("does not publish /joint_state, so its rule waits for a robot that does. Did you mean '/rover/joint_s")
    await_words("Nothing takes /cmd_vell as a command so far. Did you mean '/cmd_vel'?")
    stamped = graph.node.create_publisher(TwistStamped, "/cmd_vel", 10)
    await_words("/test publishes /cmd_vel as geometry_msgs/msg/TwistStamped, but its type here is geometry_msgs/msg/Tw")
    graph.node.destroy_publisher(stamped)
    graph.node.create_publisher(Twist, "/cmd_vel", qos_profile_sensor_data)
    await_words(
        "/test publishes /cmd_vel with a QoS that does not fit: best effort publisher and reliable subscription"
    )
    assert Watch(graph).standing_ns() == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{after: /scan}", "wait_for is missing"),
        ("{after: /scan, waitfor: /a}", "Did you mean 'wait_for'"),
        (rule("/my scan"), "it should be a topic's full name"),
        (rule(wait_for="scan"), "/scan cannot be its own answer"),
        (rule(timeout=0), "timeout is 0: it should be greater than 0"),
        (f"[{rule()}, {rule(timeout=1)}]", "two rules have the same topics"),
        ("/scan", "it should hold named settings"),
    ],
)
def test_a_bad_rule_is_refused(text, message):
    with pytest.raises(SimBridgeError, match=f"--lockstep: .*{message}"):
        run_plan.plan({"lockstep": text})


def test_the_example_drives_the_demo(graph):
    scan = "/rover/Geometry/base_link/laser_link/scan"
    simulator = graph.run("--real-time-factor", 0, "--lockstep", rule(scan, "/rover/joint_command"))
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry", keep=1)
    graph.start(sys.executable, ROOT / "examples/lockstep_client.py")
    graph.wait(lambda: truth and truth[-1].header.stamp.sec >= 4)
    assert np.linalg.norm(position(truth[-1])[:2]) > 0.5
    assert "WARN" not in simulator.output
