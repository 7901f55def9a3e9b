import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.rigs import RPY, XYZ, rotation, run
from support.urdf import actuator, joint, link, mount, sensor, write_robot, write_world

from sim_bridge import SimBridgeError, Simulation

MASS, INERTIA, CENTRE = 3.0, np.array([0.2, 0.3, 0.4]), np.array([0.05, 0.02, -0.1])


def craft(folder, *parts, rpy=(0, 0, 0), gravity=(0, 0, 0)):
    sim = Simulation(write_world(folder), gravity=gravity)
    hull = link("hull", mass=MASS, inertia=INERTIA, centre=CENTRE)
    return sim, sim.spawn(write_robot(folder, hull, *parts), rpy=rpy)


@pytest.mark.parametrize("newtons", [7.0, -7.0])
def test_the_lever_arm_runs_through_empty_links(tmp_path, newtons):
    reach, turn, attitude = np.array([0.3, 0.1, 0]), (1.0, 0.2, 0), (0.5, -1, 2)
    parts = mount("boom", "hull", XYZ, RPY), mount("nozzle", "boom", reach, turn), actuator("thruster", "nozzle")
    sim, robot = craft(tmp_path, *parts, rpy=attitude)
    robot.thruster("nozzle").force = newtons
    sim.step()
    force_B = rotation(RPY) @ rotation(turn) @ (0, 0, newtons)
    alpha_B = np.cross(XYZ + rotation(RPY) @ reach - CENTRE, force_B) / INERTIA
    acceleration_B = force_B / MASS - np.cross(alpha_B, CENTRE)
    hull = robot.link("hull")
    assert_allclose(hull.angular_velocity / sim.timestep, rotation(attitude) @ alpha_B, atol=1e-6)
    assert_allclose(hull.linear_velocity / sim.timestep, rotation(attitude) @ acceleration_B, atol=1e-6)


def test_an_opposed_pair_turns_with_the_body_and_only_spins_it(tmp_path):
    parts = [mount("a", "hull", CENTRE + np.array([0, 0.5, 0])), mount("b", "hull", CENTRE - (0, 0.5, 0))]
    sim, robot = craft(tmp_path, *parts, actuator("thruster", "a"), actuator("thruster", "b"))
    robot.thruster("a").force, robot.thruster("b").force = 1.0, -1.0
    run(sim, 1)
    assert_allclose(robot.link("hull").angular_velocity, (1 / INERTIA[0], 0, 0), atol=1e-6)


def test_it_hovers_beside_a_sensor_on_the_same_link_and_leaves_applied_forces_alone(tmp_path):
    rotor = link("rotor", mass=1) + joint("fix", "fixed", "hull", "rotor", xyz=CENTRE)
    parts = rotor, actuator("thruster", "rotor"), sensor("imu", "rotor")
    sim, robot = craft(tmp_path, *parts, gravity=(0, 0, -10))
    sim.data.body("robot/rotor").xfrc_applied[2] = 10
    robot.thruster("rotor").force = 30
    run(sim, 1)
    assert_allclose(robot.link("hull").linear_velocity, 0, atol=1e-9)
    assert_allclose(robot.sensor("rotor").read().lin_acc, (0, 0, 10), atol=1e-9)
    assert_allclose(sim.data.body("robot/rotor").xfrc_applied, (0, 0, 10, 0, 0, 0))


def test_the_last_usable_value_holds_until_a_reset(tmp_path, caplog):
    sim, robot = craft(tmp_path, mount("keel", "hull", CENTRE), actuator("thruster", "keel"))
    thruster = robot.thruster("keel")
    thruster.force = 6
    for bad in (np.nan, np.inf, -np.inf):
        thruster.force = bad
    assert "ignores a force of nan" in caplog.text
    with pytest.raises(SimBridgeError, match="'full': it should be a number"):
        thruster.force = "full"
    sim.spawn(write_robot(tmp_path, link("buoy", mass=1), name="buoy"))
    run(sim, 0.5)
    assert robot.link("hull").linear_velocity[2] == pytest.approx(6 / MASS * 0.5)
    sim.reset()
    run(sim, 0.1)
    assert thruster.force == 0
    assert_allclose(robot.link("hull").linear_velocity, 0)
