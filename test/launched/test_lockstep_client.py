"""A client's answers go to stock controllers in the process, and the standard services meet a standing clock."""

import sys

import pytest
from support.graph import interface, stamps
from support.lockstep import room, rule, run_with_sleepy_client, scanning_base
from support.steering import twist
from support.urdf import control
from support.vehicles import RADIUS, SEPARATION, diff_drive

pytestmark = pytest.mark.ros
CONTROLLERS = f"""
controller_manager:
  ros__parameters:
    update_rate: 500
    base: {{type: diff_drive_controller/DiffDriveController}}
base:
  ros__parameters:
    {{left_wheel_names: [left], right_wheel_names: [right], wheel_separation: {SEPARATION}, wheel_radius: {RADIUS}}}
"""


@pytest.fixture
def controlled(tmp_path):
    (tmp_path / "c.yaml").write_text(CONTROLLERS)
    base = scanning_base(tmp_path, control(left="velocity", right="velocity"))
    return base, room(tmp_path), "--controllers", tmp_path / "c.yaml"


def test_a_controllers_own_topic_repeats_under_load(graph, controlled):
    graph.start(sys.executable, "-c", "while True: pass")
    options = {"seconds": 3.01, "topic": "/base/cmd_vel", "kind": "TwistStamped"}
    first, second = (run_with_sleepy_client(graph, *controlled, **options) for _ in range(2))
    assert (len(first), first) == (45, second)


def test_a_drive_plugins_stand_in_controller_repeats_under_load(graph, tmp_path):
    graph.start(sys.executable, "-c", "while True: pass")
    scene = scanning_base(tmp_path, diff_drive(topic="cmd_vel")), room(tmp_path)
    first, second = (run_with_sleepy_client(graph, *scene, seconds=3.01) for _ in range(2))
    assert "active controllers" in graph.simulator.output
    assert (len(first), first) == (45, second)


def test_the_controller_uses_an_answer_in_the_very_next_step(graph, controlled):
    graph.run(*controlled, "--real-time-factor", 0, "--lockstep", rule("/clock", "/base/cmd_vel"))
    commands = graph.node.create_publisher(interface("geometry_msgs/TwistStamped"), "/base/cmd_vel", 1)
    clock = graph.listen("/clock", "rosgraph_msgs/Clock")
    states = graph.listen("/rover/joint_states", "sensor_msgs/JointState")
    for step in range(1, 51):  # joint states follow each fifth step, and only those steps turn the wheels
        graph.wait(lambda step=step: len(clock) == step)
        commands.publish(commands.msg_type(twist=twist(0.01 * (step % 5 == 4))))
    graph.wait(lambda: len(states) == 10)
    assert [each.velocity[0] for each in states[3:]] == pytest.approx([0.01 / RADIUS] * 7, rel=0.5)


def test_steps_wait_for_the_client_and_can_be_cancelled(graph, controlled):
    from rclpy.action import ActionClient

    graph.run(*controlled, "--paused", "--real-time-factor", 0, "--lockstep", rule(wait_for="/base/cmd_vel"))
    commands = graph.node.create_publisher(interface("geometry_msgs/TwistStamped"), "/base/cmd_vel", 1)
    scans = graph.listen("/scan", "sensor_msgs/LaserScan")

    def time_ns():
        state = graph.call("get_entity_state", "simulation_interfaces/srv/GetEntityState", entity="rover").state
        return stamps([state])[0]

    # The last of these steps has the scan, and the caller is free to answer it.
    assert graph.call("step_simulation", "simulation_interfaces/srv/StepSimulation", steps=34).result.result == 1
    graph.wait(lambda: scans)
    kind = interface("simulation_interfaces/action/SimulateSteps")
    action = ActionClient(graph.node, kind, "/sim_bridge/simulate_steps")
    graph.wait(action.server_is_ready)
    goal = graph.result(action.send_goal_async(kind.Goal(steps=1000)))
    assert time_ns() == 68_000_000
    commands.publish(commands.msg_type())
    graph.wait(lambda: len(scans) == 2)
    graph.result(goal.cancel_goal_async())
    assert "cancelled" in graph.result(goal.get_result_async()).result.result.error_message
    assert time_ns() == 134_000_000
