"""Gazebo's joint plugins on a pendulum, against its equation of motion."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.urdf import joint, link, write_robot
from support.vehicles import plugin, run, send, topics_of

from sim_bridge import Batch, SimBridgeError, Simulation

INERTIA = 0.01 + 2 * 0.1**2
WEIGHT_TORQUE = 2 * 9.81 * 0.1
VELOCITY, POSITION = "gz-sim-joint-controller-system", "gz-sim-joint-position-controller-system"
FORCE = "gz-sim-apply-joint-force-system"


def arms(folder, *plugins, effort=100):
    """Two, each of which gravity turns forward from 0 with WEIGHT_TORQUE."""
    parts = [link("world")]
    for index, name in enumerate("ab"):
        parts.append(link(name, mass=2, centre=(0.1, 0, 0)))
        at = {"xyz": (0, index, 1), "rpy": (0, 0, 0.4), "axis": (0, 1, 0)}
        parts.append(joint(name, "continuous", "world", name, **at, effort=effort, velocity=100))
    return write_robot(folder, *parts, *plugins, name="rig")


def started(path, gravity=0.0):
    sim = Simulation(gravity=(0, 0, -gravity), timestep=0.001)
    robot = sim.spawn(path)
    return sim, robot, robot.joint("a")


def test_a_velocity_is_had_at_once_by_every_joint_whatever_the_load(tmp_path):
    sim, robot, a = started(arms(tmp_path, plugin(VELOCITY, joint_name=["a", "b"], initial_velocity=2)), 9.81)
    run(sim, 1)
    assert_allclose([a.position, robot.joint("b").position], 2, atol=2e-3)
    send(robot, "/model/rig/joint/a/cmd_vel", SimpleNamespace(data=1.0))
    sim.step(2)
    assert robot.joint("b").velocity == pytest.approx(1, abs=1e-3)
    sim.reset()
    sim.step(2)
    assert a.velocity == pytest.approx(2, abs=1e-3)


def test_the_joints_effort_limit_still_holds(tmp_path):
    sim, _, a = started(arms(tmp_path, plugin(VELOCITY, joint_name="a", initial_velocity=50), effort=0.3))
    run(sim, 0.5)
    assert a.velocity == pytest.approx(0.3 / INERTIA * 0.5, rel=1e-3)


def test_a_velocity_by_force_rises_with_the_time_constant_of_its_gain(tmp_path):
    sim, _, a = started(arms(tmp_path, plugin(VELOCITY, joint_name="a", use_force_commands="true", p_gain=0.06)))
    a.set_target(velocity=3)
    run(sim, INERTIA / 0.06)
    assert a.velocity == pytest.approx(3 * (1 - 1 / np.e), rel=2e-3)


def test_the_pid_follows_gazebos_law_step_by_step(tmp_path):
    gains = {"p_gain": 3, "i_gain": 8, "d_gain": 0.2, "i_max": 0.5, "i_min": -0.4, "cmd_max": 2.5, "cmd_offset": -0.3}
    sim, _, a = started(arms(tmp_path, plugin(POSITION, joint_name="a", initial_position=1, **gains)), 9.81)
    h, position, velocity, integral, last_error = 0.001, 0.0, 0.0, 0.0, 0.0
    for step in range(3000):
        target = 1.0 if step < 1500 else -0.2
        if step == 1500:
            a.set_target(position=target)
        error = position - target
        integral = np.clip(integral + 8 * h * error, -0.4, 0.5)
        effort = np.clip(-0.3 - 3 * error - integral - 0.2 * (error - last_error) / h, -100, 2.5)
        last_error = error
        velocity += h * (effort + WEIGHT_TORQUE * np.cos(position)) / INERTIA
        position += h * velocity
        sim.step()
        assert a.position == pytest.approx(position, abs=0.02)


def test_gains_that_are_far_too_stiff_for_the_step_are_stable(tmp_path):
    sim, _, a = started(arms(tmp_path, plugin(POSITION, joint_name="a", p_gain=1e6, d_gain=1e4, i_gain=0)), 9.81)
    a.set_target(position=0.2)
    run(sim, 1)
    assert_allclose([a.position, a.velocity], [0.2, 0], atol=1e-4)


def test_velocity_commands_go_straight_to_the_position_at_cmd_max(tmp_path):
    values = {"use_velocity_commands": "true", "cmd_max": 0.5, "initial_position": -0.4}
    sim, _, a = started(arms(tmp_path, plugin(POSITION, joint_name="a", **values)), 9.81)
    for position in (-0.25, -0.4, -0.4):
        run(sim, 0.5)
        assert a.position == pytest.approx(position, abs=5e-4)


def test_a_force_accelerates_a_joint_that_is_otherwise_limp(tmp_path):
    sim, robot, a = started(arms(tmp_path, plugin(FORCE, joint_name="a"), effort=0.5), 9.81)
    sim.step(10)
    assert a.velocity == pytest.approx(WEIGHT_TORQUE / INERTIA * 0.01, rel=1e-3)
    sim.reset()
    send(robot, "/model/rig/joint/a/cmd_force", SimpleNamespace(data=-3.0))
    sim.step(10)
    assert (a.effort, a.velocity) == pytest.approx((-0.5, (WEIGHT_TORQUE - 0.5) / INERTIA * 0.01), rel=1e-3)


def test_a_force_adds_to_a_controllers(tmp_path):
    spring = plugin(POSITION, joint_name="a", p_gain=10, i_gain=0, d_gain=1)
    sim, _, a = started(arms(tmp_path, plugin(FORCE, joint_name="a"), spring))
    a.set_target(effort=2)
    run(sim, 2)
    assert a.position == pytest.approx(2 / 10, rel=1e-3)


def test_a_direct_command_takes_the_joint_until_the_next_target(tmp_path):
    sim, _, a = started(arms(tmp_path, plugin(POSITION, joint_name="a", p_gain=10, d_gain=1, i_gain=0, cmd_max=0.01)))
    a.command(position=0.5)
    run(sim, 0.5)
    assert a.position == pytest.approx(0.5, abs=1e-3)
    a.set_target(position=1)
    sim.step(5)
    assert a.effort == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("filename", "values", "topic", "kind"),
    [
        (POSITION, {}, "/model/rig/joint/a/_0/cmd_pos", "std_msgs/Float64"),
        (POSITION, {"sub_topic": "up"}, "/model/rig/up", "std_msgs/Float64"),
        (VELOCITY, {"sub_topic": "up", "topic": "/spin"}, "/spin", "std_msgs/Float64"),
        (VELOCITY, {"use_actuator_msg": "true", "actuator_number": 0}, "/actuators", "actuator_msgs/Actuators"),
        (VELOCITY, {"use_actuator_msg": "true"}, "/model/rig/joint/a/cmd_vel", "std_msgs/Float64"),
    ],
)
def test_topics_are_gazebos(tmp_path, filename, values, topic, kind):
    _, robot, _ = started(arms(tmp_path, plugin(filename, joint_name="a", **values)))
    assert topics_of(robot) == {topic: (kind, None)}


def test_plugins_share_an_actuators_message(tmp_path):
    plugins = [plugin(VELOCITY, joint_name=x, use_actuator_msg="true", actuator_number=n) for n, x in enumerate("ab")]
    sim, robot, a = started(arms(tmp_path, *plugins))
    send(robot, "/actuators", SimpleNamespace(velocity=[1.0, -2.0]))
    sim.step(5)
    assert_allclose([a.velocity, robot.joint("b").velocity], [1, -2], atol=1e-3)
    with pytest.raises(SimBridgeError, match="is actuator 1, of only 1 sent"):
        send(robot, "/actuators", SimpleNamespace(velocity=[1.0]))


def test_mistakes_are_named(tmp_path, caplog):
    plugins = plugin(VELOCITY, joint_name=["a", "c"]), plugin(POSITION, joint_name="b", joint_index=1)
    _, _, a = started(arms(tmp_path, *plugins))
    assert "'c' is not a moving joint" in caplog.text
    assert "whose <joint_index> is not 0, is not simulated" in caplog.text
    with pytest.raises(SimBridgeError, match="no plugin that takes a target position; its plugins take velocity"):
        a.set_target(position=1)
    with pytest.raises(SimBridgeError, match="exactly one target"):
        a.set_target()
    with pytest.raises(SimBridgeError, match="velocity is inf"):
        a.set_target(velocity=np.inf)


def test_a_batch_and_a_snapshot_repeat_a_run_exactly(tmp_path):
    path = arms(tmp_path, plugin(POSITION, joint_name="a", i_gain=5, initial_position=0.3))
    sim, _, a = started(path, 9.81)
    batch = Batch(path, copies=2, gravity=(0, 0, -9.81), timestep=0.001)
    a.set_target(position=-1)
    batch.joint("a").set_target(position=-1, envs_idx=1)
    sim.step(100)
    sim.save(tmp_path / "snapshot")
    sim.step(100)
    batch.step(200)
    expected = a.position
    sim.restore(tmp_path / "snapshot")
    sim.step(100)
    assert_array_equal([a.position, batch.joint("a").position[1]], expected)
    assert batch.joint("a").position[0] > expected + 0.5
