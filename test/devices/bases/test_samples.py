"""Public robots in their own worlds, and Gazebo's example worlds with the commands that their comments give."""

from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.vehicles import diff_drive, run, send, true_twist, twist, yaw

from sim_bridge import Simulation

NAV2, TURTLEBOT = "nav2/nav2_minimal_tb3_sim", "turtlebot3/turtlebot3_gazebo"
WAFFLE = (f"{NAV2}/worlds/tb3_sandbox.sdf.xacro", f"{NAV2}/urdf/gz_waffle.sdf.xacro", (-2, -0.5, 0.01), 0)
SITES = {
    "nav2": WAFFLE,
    **{
        f"{model}-{world}": (
            f"{TURTLEBOT}/worlds/turtlebot3_{world}.world",
            f"{TURTLEBOT}/models/turtlebot3_{model}/model.sdf",
            xyz,
            0,
        )
        for world, xyz in (("world", (-2, -0.5, 0.01)), ("house", (-3, 1, 0.01)))
        for model in ("burger", "waffle_pi")
    },
    "aws_house": ("aws_house/worlds/small_house.world", None, (1.1, 0, 0.12), np.pi / 2),
    "aws_warehouse": ("aws_warehouse/worlds/small_warehouse/small_warehouse.world", None, (1.1, 0, 0.15), -np.pi / 2),
}
"""A world, a robot or else the benchmark's rover, and a start that faces a wall."""


def spawned(shared, folder, world, description, xyz, heading):
    path = shared / "worlds" / (description or "")
    if description is None:
        drive = diff_drive(left_joint="left_wheel_joint", right_joint="right_wheel_joint")
        path = folder / "rover.urdf"
        path.write_text((shared / "bench/rover.urdf").read_text().replace("</robot>", f"{drive}</robot>"))
    sim = Simulation(shared / "worlds" / world)
    robot = sim.spawn(path, xyz=xyz, rpy=(0, 0, heading))
    run(sim, 0.5)
    return sim, robot, robot.link(robot.links[0])


@pytest.mark.parametrize("site", SITES)
def test_a_robot_covers_its_distance_and_its_turn_and_a_wall_stops_it(shared, tmp_path, site):
    sim, robot, base = spawned(shared, tmp_path, *SITES[site])
    start, ahead, heading = base.position, base.rotation[:, 0] * (1, 1, 0), yaw(base)

    def move(seconds, **command):
        robot.drive(**command)
        run(sim, seconds)
        robot.drive()
        run(sim, 1)

    move(5, linear=0.2)
    distance = (base.position - start) @ ahead
    move(2, angular=0.5)
    turn = yaw(base) - heading
    assert_allclose([distance, turn], 1, atol=0.05)

    sim.reset()
    eye = start + 0.4 * ahead + (0, 0, 0.04)
    wall = 0.4 + mujoco.mj_ray(sim.model, sim.data, eye, ahead, None, True, -1, None)
    robot.drive(linear=0.3)
    run(sim, wall / 0.3 + 3)
    assert wall - 0.45 < (base.position - start) @ ahead < wall


def test_nav2s_waffle_keeps_within_its_plugins_limits(shared, tmp_path):
    sim, robot, base = spawned(shared, tmp_path, *WAFFLE)
    for command, axis, acceleration, most in (({"linear": 5}, 0, 1, 0.46), ({"angular": -5}, 2, -2, -1.9)):
        sim.reset()
        run(sim, 0.3)
        robot.drive(**command)
        run(sim, 0.3)
        assert 0.9 < true_twist(base)[axis] / (0.3 * acceleration) <= 1
        run(sim, 1.2)
        assert true_twist(base)[axis] == pytest.approx(most, rel=0.02)


def example(shared, name):
    return Simulation(shared / "worlds/gazebo_examples" / f"{name}.sdf")


@pytest.mark.parametrize(
    ("world", "angular", "in_gazebo"),
    [
        ("diff_drive", 0.05, (4.613, 2.852, 0.499)),
        ("diff_drive_skid", 0.05, (4.517, 3.225, 0.499)),
        ("ackermann_steering", 0.1, (3.938, 4.221, 0.901)),
        ("skid_steer_mecanum", 0.05, (4.785, 2.566, 0.225)),
        ("velocity_control", 0.05, (4.688, 3.068, 0.459)),
    ],
)
def test_an_example_vehicle_ends_where_it_does_in_gazebo(shared, world, angular, in_gazebo):
    """The figures are the chassis's x, y and yaw after 10 s in Gazebo Harmonic."""
    sim = example(shared, world)
    robot = sim.robot("vehicle_blue")
    send(robot, "/model/vehicle_blue/cmd_vel", twist((0.5, 0, 0), (0, 0, angular)))
    run(sim, 10)
    chassis = robot.link("chassis")
    scrubs = world == "ackermann_steering"  # its steering lags, and its axles work against each other
    assert_allclose(chassis.position[:2], in_gazebo[:2], atol=0.1 if scrubs else 0.05)
    assert yaw(chassis) == pytest.approx(in_gazebo[2], rel=0.02)


@pytest.mark.parametrize(("world", "speed"), [("diff_drive", 0.5), ("velocity_control", 1.0)])
def test_the_second_example_vehicle_has_its_own_topic(shared, world, speed):
    sim = example(shared, world)
    green, blue = sim.robot("vehicle_green"), sim.robot("vehicle_blue")
    send(green, "/model/vehicle_green/cmd_vel", twist((1.0, 0, 0), (0, 0, -0.1)))
    run(sim, 2)
    assert_allclose(true_twist(green.link("chassis"))[[0, 2]], [speed, -0.1], atol=0.01)
    assert_allclose(true_twist(blue.link("chassis")), 0, atol=1e-3)


def test_the_example_pendulum_follows_a_links_twist_as_in_gazebo(shared):
    sim = example(shared, "pendulum_links")
    robot = sim.robot("double_pendulum_with_base")
    send(robot, "/model/double_pendulum_with_base/link/upper_link/cmd_vel", twist((0.2, 0, 0), (0.5, 0, 0)))
    run(sim, 2)
    assert_allclose(robot.link("base").position, [0.238, -0.232, 0.549], atol=0.03)


@pytest.mark.parametrize("model", ["joint_controller_demo", "joint_controller_demo_2"])
def test_an_example_joint_reaches_its_velocities(shared, model):
    sim = example(shared, "joint_controller")
    robot = sim.robot(model)
    for target in (-1.0, 10.0):
        send(robot, f"/model/{model}/joint/j1/cmd_vel", SimpleNamespace(data=target))
        run(sim, 3)
        assert robot.joint("j1").velocity == pytest.approx(target, rel=0.01)


def test_the_example_rotor_approaches_its_position_as_in_gazebo(shared):
    sim = example(shared, "joint_position_controller")
    robot = sim.robot("joint_position_controller_demo")
    send(robot, "/rotor_cmd", SimpleNamespace(data=-1.0))
    for in_gazebo in (-0.8907, -1.0226, -1.0392):
        run(sim, 1)
        assert robot.joint("j1").position == pytest.approx(in_gazebo, abs=1e-3)


def test_the_example_force_spins_a_joint_up_which_then_coasts(shared):
    sim = example(shared, "apply_joint_force")
    robot = sim.robot("joint_force_example")
    velocities = []
    for newton_metres in (0.001, 0.0):
        send(robot, "/model/joint_force_example/joint/j1/cmd_force", SimpleNamespace(data=newton_metres))
        run(sim, 1)
        velocities.append(robot.joint("j1").velocity)
    damping, inertia = 1e-4, 1.2e-4
    decay = np.exp(-damping / inertia)
    assert_allclose(velocities, 0.001 / damping * (1 - decay) * np.array([1, decay]), rtol=1e-3)
