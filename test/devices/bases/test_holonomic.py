"""Bases that can move sideways: on mecanum wheels, or on none."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support.urdf import FLOOR, box, joint, link, write_robot, write_world
from support.vehicles import (
    CORNERS,
    RADIUS,
    SEPARATION,
    WHEELBASE,
    arc,
    diff_drive,
    four_wheeler,
    plugin,
    run,
    send,
    started,
    topics_of,
    true_twist,
    twist,
    two_wheeler,
)

from sim_bridge import Batch, Simulation

TILTED = {"xyz": (1, 2, 3), "rpy": (0.3, -0.5, 0.9)}


def mecanum(folder, **values):
    rollers = [
        f'<gazebo reference="{name}"><collision><surface><friction><ode><mu>1</mu><mu2>0</mu2>'
        f'<fdir1 xmlns:gz="http://gazebosim.org/schema" gz:expressed_in="base">1 {-np.sign(x * y)} 0</fdir1>'
        "</ode></friction></surface></collision></gazebo>"
        for name, (x, y) in CORNERS.items()
    ]
    sizes = {"wheelbase": WHEELBASE, "wheel_separation": SEPARATION, "wheel_radius": RADIUS}
    drive = plugin("gz-sim-mecanum-drive-system", **{f"{name}_joint": name for name in CORNERS} | sizes | values)
    return four_wheeler(folder, *rollers, drive)


def flier(folder, *plugins):
    """With its centre of mass off its origin, and an arm that swings freely."""
    body = link("base", box((0.3, 0.2, 0.1)), mass=3, inertia=(0.02, 0.03, 0.04), centre=(0.1, 0.05, 0))
    arm = link("arm", mass=0.5, centre=(0.2, 0, 0)) + joint("swing", "continuous", "base", "arm", rpy=(0, 0, np.pi / 2))
    return write_robot(folder, body, arm, *plugins, name="flier")


def test_mecanum_wheels_follow_a_twist_in_any_direction(tmp_path):
    sim, robot = started(mecanum(tmp_path))
    base = robot.link("base")
    position, rotation = base.position, base.rotation
    robot.drive(linear=0.2, lateral=-0.3, angular=0.4)
    run(sim, 3)
    assert_allclose(robot.odometry.position[:2], arc(0.2, -0.3, 0.4, 3), atol=0.015)
    assert_allclose(((base.position - position) @ rotation)[:2], arc(0.2, -0.3, 0.4, 3), atol=0.05)


def test_mecanum_limits_bound_the_sideways_command_too(tmp_path):
    sim, robot = started(mecanum(tmp_path, max_velocity=0.2))
    send(robot, "/model/rover/cmd_vel", twist((0.1, 1, 0)))
    run(sim, 1)
    assert_allclose(robot.odometry.linear_velocity, [0.1, 0.2, 0], atol=0.005)


def test_velocity_control_gives_all_six_velocities_in_the_models_axes(tmp_path):
    sim = Simulation(gravity=(0, 0, 0))
    initial = {"initial_linear": "0.1 0.2 0.3", "initial_angular": "0.3 -0.2 0.5"}
    robot = sim.spawn(flier(tmp_path, plugin("gz-sim-velocity-control-system", **initial)), **TILTED)
    base = robot.link("base")

    def velocities():
        run(sim, 0.5)
        return [*(base.linear_velocity @ base.rotation), *(base.angular_velocity @ base.rotation)]

    assert_allclose(velocities(), [0.1, 0.2, 0.3, 0.3, -0.2, 0.5], atol=2e-3)
    robot.drive(lateral=0.4)
    assert_allclose(velocities(), [0, 0.4, 0, 0, 0, 0], atol=2e-3)
    send(robot, "/model/flier/cmd_vel", twist((0, 0, 1), (-1, 0, 0)))
    assert_allclose(velocities(), [0, 0, 1, -1, 0, 0], atol=4e-3)
    sim.reset()
    assert_allclose(velocities(), [0.1, 0.2, 0.3, 0.3, -0.2, 0.5], atol=2e-3)
    assert_allclose(robot.odometry.position, base.position)


def test_velocity_control_lets_gravity_act_for_one_step(tmp_path):
    sim = Simulation()
    robot = sim.spawn(flier(tmp_path, plugin("gz-sim-velocity-control-system")), **TILTED)
    run(sim, 1)
    assert_allclose(robot.link("base").linear_velocity, [0, 0, -9.81 * sim.model.opt.timestep], atol=1e-6)


def test_a_links_twist_is_in_its_own_axes_and_wins(tmp_path, caplog):
    sim = Simulation(gravity=(0, 0, 0))
    robot = sim.spawn(flier(tmp_path, plugin("gz-sim-velocity-control-system", link_name=["arm", "am"])), **TILTED)
    assert "cannot move 'am', which is not a link. Did you mean 'arm'?" in caplog.text
    send(robot, "/model/flier/link/arm/cmd_vel", twist((0.5, 0, 0)))
    robot.drive(linear=1.0)
    run(sim, 0.5)
    base = robot.link("base")
    assert_allclose(base.linear_velocity @ base.rotation, [0, 0.5, 0], atol=1e-6)


@pytest.mark.parametrize("filename", ["gz-sim-velocity-control-system", "libgazebo_ros_planar_move.so"])
def test_a_wall_stops_a_model_that_is_given_its_velocity(tmp_path, filename):
    sim = Simulation(write_world(tmp_path, FLOOR, '<geom type="box" size="0.02 2 1" pos="1.02 0 1"/>'))
    robot = sim.spawn(write_robot(tmp_path, link("base", box((0.2, 0.2, 0.2)), mass=5), plugin(filename)))
    robot.drive(linear=1.0)
    run(sim, 0.5)
    assert robot.link("base").position[0] == pytest.approx(0.5, rel=0.03)
    run(sim, 2)
    assert robot.link("base").position[0] == pytest.approx(0.9, abs=0.005)
    assert_allclose(robot.odometry.linear_velocity, 0, atol=0.01)


def test_planar_move_follows_an_arc_and_repeats_it_in_a_batch(tmp_path):
    slippery = '<gazebo reference="base"><mu1>0</mu1><mu2>0</mu2></gazebo>'
    path = flier(tmp_path, slippery, plugin("libgazebo_ros_planar_move.so"))
    start = {"xyz": (1, 2, 0.05), "rpy": (0, 0, np.pi / 2)}
    sim, batch = Simulation(), Batch(path, copies=2, **start)
    robot = sim.spawn(path, **start)
    for each in (robot, batch):
        each.drive(linear=0.2, lateral=0.3, angular=-0.5)
    for each in (sim, batch):
        each.step(round(2 / sim.model.opt.timestep))
    x, y = arc(0.2, 0.3, -0.5, 2)
    assert_allclose(robot.odometry.position, [1 - y, 2 + x, 0.05], atol=0.005)
    assert_array_equal(batch.odometry.position[1], robot.odometry.position)
    assert topics_of(robot)["/odom"] == ("nav_msgs/Odometry", 20)


def test_a_robot_with_motors_is_left_to_them_until_the_first_twist(tmp_path):
    path = two_wheeler(tmp_path, plugin("libgazebo_ros_planar_move.so"))
    sim, robot = started(path, actuate={"left": "velocity", "right": "velocity"})
    for name in robot.joints:
        robot.joint(name).command(velocity=5.0)
    run(sim, 1)
    assert true_twist(robot.link("base"))[0] == pytest.approx(0.5, rel=0.01)
    robot.drive()
    run(sim, 1)
    assert abs(true_twist(robot.link("base"))[0]) < 0.03


def test_a_fixed_model_is_listed_as_not_moved(tmp_path, caplog):
    sim, robot = started(two_wheeler(tmp_path, plugin("gz-sim-velocity-control-system"), diff_drive()), fixed=True)
    robot.drive(linear=0.5)
    run(sim, 0.2)
    assert "cannot move a model that is fixed" in caplog.text
    assert robot.joint("left").velocity == pytest.approx(5, rel=0.02)
