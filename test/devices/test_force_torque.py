import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.rigs import RPY, XYZ, G, carriage, rotation, run, stand
from support.urdf import FLOOR, actuator, box, control, joint, link, sensor, write_robot, write_world

from sim_bridge import Simulation

CENTRE = np.array([0.02, -0.03, 0.1])
TOOL = link("tool", mass=1, centre=CENTRE) + joint("flange", "fixed", "head", "tool")
R_WL = rotation(RPY)


def assert_wrench(reading, force, lever, atol=1e-6):
    assert_allclose(reading.force, force, atol=atol)
    assert_allclose(reading.torque, np.cross(lever, force), atol=atol)


@pytest.mark.parametrize(("tags", "sign"), [({}, 1), ({"measure_direction": "parent_to_child"}, -1)])
def test_the_weight_of_a_hanging_tool_points_down(tmp_path, tags, sign):
    sim, robot = carriage(tmp_path, "continuous", TOOL, sensor("force_torque", "head", **tags))
    run(sim, 0.1)
    assert_wrench(robot.sensor("head").read(), R_WL.T @ (0, 0, -sign * G), CENTRE)


def test_it_reads_about_its_own_pose_on_a_link_fixed_to_the_world(tmp_path):
    pose = np.array([0.1, 0, -0.05, 0.7, 0.1, -2])
    sim, robot = stand(tmp_path, TOOL, sensor("force_torque", "head", pose=pose, frame_id="cell"))
    sim.step()
    R_LS = rotation(pose[3:])
    assert_wrench(robot.sensor("head").read(), (R_WL @ R_LS).T @ (0, 0, -G), R_LS.T @ (CENTRE - pose[:3]))


def test_a_spinning_tool_pulls_outward(tmp_path):
    sim, robot = carriage(tmp_path, "continuous", TOOL, sensor("force_torque", "head"))
    robot.joint("drive").command(velocity=3)
    run(sim, 1)
    x, y, _ = XYZ + R_WL @ CENTRE
    assert_wrench(robot.sensor("head").read(), R_WL.T @ (9 * x, 9 * y, -G), CENTRE, atol=1e-5)


def test_it_feels_a_thruster_beyond_it(tmp_path):
    parts = TOOL, sensor("force_torque", "head"), actuator("thruster", "tool")
    sim, robot = carriage(tmp_path, "continuous", *parts, gravity=(0, 0, 0))
    robot.thruster("tool").force = 5
    run(sim, 1)
    assert_wrench(robot.sensor("head").read(), (0, 0, 5), (0, 0, 0), atol=1e-4)


def test_pressing_on_the_floor_reads_the_push_back(tmp_path):
    sim = Simulation(write_world(tmp_path, FLOOR))
    path = write_robot(
        tmp_path,
        link("world"),
        link("ram", mass=2),
        joint("press", "prismatic", "world", "ram", xyz=(0, 0, 0.05), lower=-1, upper=1),
        link("tool", box(), mass=1),
        joint("flange", "fixed", "ram", "tool", rpy=(np.pi / 2, 0, 0)),
        control(press="effort"),
        sensor("force_torque", "tool"),
    )
    robot = sim.spawn(path)
    robot.joint("press").command(effort=-30)
    run(sim, 0.5)
    assert_allclose(robot.sensor("tool").read().force, (0, 30 + 2 * G, 0), atol=1e-3)


def test_noise_has_each_axis_deviation(tmp_path):
    sim, robot = stand(tmp_path, TOOL, sensor("force_torque", "head", force_noise=(1, 2, 3), torque_noise=0.1))
    handle, errors = robot.sensor("head"), []
    for _ in range(1500):
        sim.step()
        measured, truth = handle.read(), handle.read_ground_truth()
        errors.append([*(measured.force - truth.force), *(measured.torque - truth.torque)])
    assert_wrench(truth, R_WL.T @ (0, 0, -G), CENTRE)
    assert_allclose(np.std(errors, axis=0), (1, 2, 3, 0.1, 0.1, 0.1), rtol=0.07)
