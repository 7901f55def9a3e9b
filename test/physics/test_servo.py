import math

import numpy as np
import pytest
from support.machines import G, cart, pendulum, run_for, trace

from sim_bridge import SimBridgeError, Simulation


def spawn_joint(path, **settings):
    sim = Simulation()
    robot = sim.spawn(path, **settings)
    return sim, robot.joint(robot.joints[0])


@pytest.mark.parametrize("goal", [1, -1])
@pytest.mark.parametrize("effort", [15, 100, 0])
@pytest.mark.parametrize("feedforward", [True, False])
def test_position_step_never_passes_the_velocity_limit(tmp_path, goal, effort, feedforward):
    sim, hinge = spawn_joint(pendulum(tmp_path, velocity=0.5, effort=effort), gravity_feedforward=feedforward)
    hinge.command(position=goal)
    speeds = np.abs(trace(sim, 2.5, lambda: hinge.velocity))
    assert 0.49 < speeds.max() < 0.525
    assert hinge.position == pytest.approx(goal, abs=0.01)


def test_only_the_claimed_interface_acts(tmp_path):
    sim, rail = spawn_joint(cart(tmp_path))
    rail.command(velocity=0.5)
    run_for(sim, 2)
    assert (rail.velocity, rail.position) == pytest.approx((0.5, 1), rel=0.01)
    rail.command(effort=-8)
    run_for(sim, 1)
    assert (rail.velocity, rail.effort) == pytest.approx((0.5 - 2, -8))


@pytest.mark.parametrize("command", [{"position": 50}, {"velocity": 50}, {"effort": 1e4}])
def test_reported_effort_is_mass_times_acceleration_and_within_the_limit(tmp_path, command):
    sim, rail = spawn_joint(cart(tmp_path, effort=20))
    rail.command(**command)
    velocities, efforts = trace(sim, 1, lambda: (rail.velocity, rail.effort)).T
    np.testing.assert_allclose(efforts, 4 * np.diff(velocities, prepend=0) / sim.timestep, atol=1e-6)
    np.testing.assert_allclose(efforts, 20, rtol=1e-5)


def test_saturated_stiff_velocity_servo_settles_without_chatter(tmp_path):
    sim, rail = spawn_joint(cart(tmp_path, "velocity", effort=20), joints={"rail": {"kv": 1e6}})
    rail.command(velocity=1)
    velocities, efforts = trace(sim, 1, lambda: (rail.velocity, rail.effort)).T
    assert velocities.max() < 1.0001
    assert np.abs(efforts).max() <= 20
    assert np.abs(efforts[250:]).max() < 1e-6


def test_feedforward_stays_inside_the_force_limit(tmp_path):
    sim, hinge = spawn_joint(pendulum(tmp_path, effort=G / 2), joints={"hinge": {"damping": 2}})
    hinge.command(position=0)
    run_for(sim, 10)
    assert (hinge.position, hinge.effort) == pytest.approx((math.pi / 3, -G / 2), abs=1e-3)


def test_feedforward_holds_exactly_but_never_adds_to_a_claimed_effort(tmp_path):
    sim, hinge = spawn_joint(pendulum(tmp_path, "position effort"))
    hinge.command(position=0.3)
    run_for(sim, 2)
    assert (hinge.position, hinge.effort) == pytest.approx((0.3, -G * math.cos(0.3)))
    hinge.command(effort=0)
    sim.step()
    assert (hinge.effort, hinge.velocity) == pytest.approx((0, G * math.cos(0.3) / 0.51 * sim.timestep))


def test_interfaces_add_up_with_commanded_gains(tmp_path):
    sim, rail = spawn_joint(cart(tmp_path, "position velocity effort kp kd"))
    rail.command(position=1, velocity=0.2, effort=3, kp=50, kd=30)
    run_for(sim, 8)
    assert rail.position == pytest.approx(1 + (30 * 0.2 + 3) / 50, abs=1e-5)


def test_acceleration_command_ramps_the_velocity(tmp_path):
    sim, rail = spawn_joint(cart(tmp_path, "acceleration"))
    rail.command(acceleration=0.25)
    run_for(sim, 2)
    assert rail.velocity == pytest.approx(0.5, rel=0.01)


@pytest.mark.parametrize("command", [{"position": 5}, {"velocity": 3}, {"effort": 200}])
def test_position_limit_binds_in_every_mode(tmp_path, command):
    sim, rail = spawn_joint(cart(tmp_path, upper=0.2, velocity=1))
    rail.command(**command)
    positions, velocities = trace(sim, 2, lambda: (rail.position, rail.velocity)).T
    assert positions[-1] == pytest.approx(0.2, abs=1e-4)
    assert positions.max() < 0.205
    assert velocities.max() < 1.05


def test_joint_keeps_its_initial_value_until_a_late_controller_takes_over(tmp_path):
    sim, hinge = spawn_joint(pendulum(tmp_path, start=1.0))
    before = trace(sim, 3, lambda: hinge.position)
    hinge.command(position=hinge.position)
    np.testing.assert_allclose([*before, *trace(sim, 1, lambda: hinge.position)], 1.0, atol=1e-6)


@pytest.mark.parametrize("feedforward", [True, False])
def test_arm_holds_when_its_effort_controller_stops(tmp_path, feedforward):
    sim, hinge = spawn_joint(pendulum(tmp_path, "effort"), gravity_feedforward=feedforward)
    hinge.command(effort=-G)
    run_for(sim, 0.5)
    hinge.command()
    assert np.abs(trace(sim, 3, lambda: hinge.position)).max() < 0.002


def test_released_joint_brakes_and_does_not_spring_back(tmp_path):
    sim, rail = spawn_joint(cart(tmp_path, effort=8))
    rail.command(velocity=1)
    run_for(sim, 1)
    released_at = rail.position
    rail.command()
    positions = trace(sim, 2, lambda: rail.position)
    assert positions[-1] - released_at == pytest.approx(0.25, abs=0.005)
    assert positions.max() - positions[-1] < 1e-4


def test_idle_joint_swings_freely_when_holding_is_off(tmp_path):
    sim, hinge = spawn_joint(pendulum(tmp_path), hold_idle_joints=False)
    run_for(sim, 0.1)
    assert (hinge.velocity, hinge.effort) == pytest.approx((G / 0.51 * 0.1, 0), rel=0.01)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ({"velocity": 1}, "no velocity command interface; it has position"),
        ({"position": math.nan}, "finite"),
        ({"position": math.inf}, "finite"),
        ({"position": "up"}, "finite"),
        ({"position": [1, 2]}, "finite"),
    ],
)
def test_bad_command_is_refused_and_the_last_one_holds(tmp_path, command, cause):
    sim, hinge = spawn_joint(pendulum(tmp_path))
    hinge.command(position=0.5)
    with pytest.raises(SimBridgeError, match=cause):
        hinge.command(**command)
    run_for(sim, 1)
    assert hinge.position == pytest.approx(0.5)
