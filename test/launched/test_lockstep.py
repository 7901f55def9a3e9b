"""Controllers, across pauses, resets, bad input and fleets."""

import math
import sys

import numpy as np
import pytest
from support.graph import stamps
from support.machines import pendulum
from support.rover import CONFIG
from support.steering import controller_states, follow, position, steer

pytestmark = pytest.mark.ros
CONTROLLERS = """
controller_manager:
  ros__parameters:
    update_rate: 50
    states: {type: joint_state_broadcaster/JointStateBroadcaster}
    mover: {type: joint_trajectory_controller/JointTrajectoryController}
    direct: {type: forward_command_controller/ForwardCommandController}
mover:
  ros__parameters: {joints: [hinge], command_interfaces: [position], state_interfaces: [position, velocity]}
direct:
  ros__parameters: {joints: [hinge], interface_name: position}
"""


@pytest.fixture
def files(tmp_path):
    (tmp_path / "c.yaml").write_text(CONTROLLERS)
    return pendulum(tmp_path, start=1.0), "--controllers", tmp_path / "c.yaml"


def test_spawner_finishes_while_paused_and_a_goal_succeeds_afterwards(graph, files):
    graph.run(*files, "--paused", "--start-controllers", " ")
    clock = graph.listen("/clock", "rosgraph_msgs/Clock")
    graph.finish("ros2", "run", "controller_manager", "spawner", "states", "mover")
    graph.wait(lambda: len(clock) > 100)  # ten a second
    assert {(each.clock.sec, each.clock.nanosec) for each in clock} == {(0, 0)}
    assert controller_states(graph) == {"states": "active", "mover": "active"}
    states = graph.listen("/joint_states", "sensor_msgs/JointState")
    graph.pause(False)
    graph.pass_time(states, 0.5)
    assert [each.position[0] for each in states] == pytest.approx([1] * len(states))
    assert graph.result(follow(graph, "mover", {"hinge": -0.5}, 1)).result.error_code == 0


@pytest.mark.parametrize(("rate", "period_ns"), [(50, 20_000_000), (60, 16_666_668)])
def test_every_period_is_exact_with_both_cores_busy(graph, files, rate, period_ns):
    files[2].write_text(CONTROLLERS.replace("50", str(rate)))
    graph.run(*files, "--paused", "--real-time-factor", 4)
    graph.await_controllers()
    states = graph.listen("/joint_states", "sensor_msgs/JointState")
    for _ in range(2):
        graph.start(sys.executable, "-c", "while True: pass")
    graph.pause(False)
    graph.wait(lambda: len(states) > 1000)
    gaps = np.diff(stamps(states))
    assert (np.median(gaps), set(gaps % period_ns)) == (period_ns, {0})  # the broadcaster may drop a message


def test_reset_in_mid_trajectory_twenty_times(graph, files):
    graph.run(*files, "--real-time-factor", 4)
    graph.await_controllers()
    states = graph.listen("/pendulum/joint_states", "sensor_msgs/JointState", keep=1)
    for attempt in range(20):
        follow(graph, "mover", {"hinge": -2}, 6)
        graph.wait(lambda: states and states[-1].position[0] < 0.9)
        assert (
            graph.call(
                "reset_simulation", "simulation_interfaces/srv/ResetSimulation", scope=255 if attempt % 4 else 2
            ).result.result
            == 1
        )
        graph.wait(lambda: states[-1].position[0] == pytest.approx(1))
        graph.pass_time(states, 0.3)
        assert states[-1].position[0] == pytest.approx(1)
    assert graph.result(follow(graph, "mover", {"hinge": 0}, 1)).result.error_code == 0


def test_claimed_joint_ignores_the_topic_and_non_finite_commands(graph, files):
    simulator = graph.run(*files, "--start-controllers", "direct")
    graph.await_controllers()
    states = graph.listen("/pendulum/joint_states", "sensor_msgs/JointState", keep=1)
    graph.repeat("/direct/commands", "std_msgs/Float64MultiArray", data=[0.5])
    graph.wait(lambda: states and states[-1].position[0] == pytest.approx(0.5))
    graph.publish("/pendulum/joint_command", "sensor_msgs/JointState", name=["hinge"], position=[2.0])
    graph.wait(lambda: "claimed by a controller" in simulator.output)
    for value in (math.inf, math.nan, -1e300):
        graph.repeat("/direct/commands", "std_msgs/Float64MultiArray", data=[value])
        graph.pass_time(states, 0.3)
        assert states[-1].position[0] == pytest.approx(0.5)


@pytest.mark.parametrize(
    ("old", "new", "more", "message"),
    [
        ("[hinge]", "[hing]", ["--start-controllers", "mover"], "mover names the joint 'hing'"),
        ("", "", ["--start-controllers", "movr"], "Did you mean 'mover'"),
        ("", "", ["--timestep", "0.003"], "update_rate is 50 Hz, and the timestep of 0.003 s"),
        ("rate: 50", "rate: [50", [], "c.yaml:5: not valid YAML"),
        ("  ros__parameters:\n    update", "  parameters:\n    update", [], "ROS cannot read these parameters"),
        ("forward_command_controller/", "absent/", ["--start-controllers", "direct"], "direct cannot be loaded"),
        ("name: position", "name: effort", ["--start-controllers", "direct"], "direct cannot be activated"),
    ],
)
def test_bad_controllers_get_a_message_that_names_the_cause(graph, files, old, new, more, message):
    files[2].write_text(CONTROLLERS.replace(old, new))
    process = graph.start(sys.executable, "-m", "sim_bridge", "run", *files, *more)
    assert (process.wait(120), message in process.output, "Traceback" in process.output) == (2, True, False)


def test_two_robots_follow_their_own_controllers(graph, tmp_path):
    entry = f"description: {CONFIG / 'rover.urdf'}, controllers: {CONFIG / 'rover_controllers.yaml'}"
    (tmp_path / "fleet.yaml").write_text(
        f"robots:\n- {{{entry}, name: a, namespace: a}}\n- {{{entry}, name: b, namespace: b, xyz: [0, 2, 0]}}\n"
    )
    graph.launch(config=tmp_path / "fleet.yaml")
    graph.await_controllers(managers=2)
    a, b = (graph.listen(f"/{name}/ground_truth", "nav_msgs/Odometry", keep=1) for name in "ab")
    odometry = graph.listen("/b/diff_drive_controller/odom", "nav_msgs/Odometry", keep=1)
    steer(graph, "/a/diff_drive_controller/cmd_vel", a, lambda: position(a[-1])[0] > 0.5, linear=0.5)
    assert position(b[-1]) == pytest.approx((0, 2, 0), abs=1e-3)
    assert graph.call("delete_entity", "simulation_interfaces/srv/DeleteEntity", entity="a").result.result == 1
    steer(graph, "/b/diff_drive_controller/cmd_vel", b, lambda: position(b[-1])[0] < -0.5, linear=-0.5)
    assert (odometry[-1].header.frame_id, odometry[-1].child_frame_id) == ("b/odom", "b/base_link")
