"""Robots that start inside the floor, or fall on it limp."""

import mujoco
import numpy as np
import pytest
from support.machines import G, cube, run_for, trace
from support.urdf import box, joint, link, write_robot

from sim_bridge import Batch, Simulation


def whip(folder):
    """A level chain with no damping, 1 m up. Each link has a fifth of the mass of the one before."""
    parts, parent, reach = [link("world")], "world", 0.0
    for index in range(7):
        name, length, mass = f"link{index}", 0.8 * 0.6**index, 20 * 0.2**index
        shape = box((length, length / 8, length / 8))
        parts.append(link(name, shape, mass=mass, inertia=mass * length**2 / 50, centre=(length / 2, 0, 0)))
        place = (reach, 0, 0 if index else 1)
        parts.append(
            joint(f"j{index}", "revolute", parent, name, xyz=place, axis=(0, 1, index % 2 / 2), lower=-3, upper=3)
        )
        parent, reach = name, length
    return write_robot(folder, *parts)


def test_a_limp_chain_that_cracks_like_a_whip_gains_no_energy(tmp_path):
    sim = Simulation()
    robot = sim.spawn(whip(tmp_path))

    def energy():
        mujoco.mj_energyVel(sim.model, sim.data)
        return sim.data.energy[1] + G * sim.model.body_mass @ sim.data.xipos[:, 2], np.abs(sim.data.qvel).max()

    joules, speeds = trace(sim, 3, energy).T
    assert 125 < speeds.max() < 1000
    assert joules.max() < 1.01 * robot.mass * G


def test_a_batch_slows_limp_joints_as_one_robot_does(tmp_path):
    path, sim = whip(tmp_path), Simulation()
    robot, batch = sim.spawn(path), Batch(path, copies=2)
    for each in (sim, batch):
        each.step(500)
    assert [batch.joint(name).position[1] for name in robot.joints] == [robot.joint(x).position for x in robot.joints]


@pytest.mark.parametrize(("kind", "speed"), [("continuous", 400), ("revolute", 125)])
def test_only_a_rotor_may_spin_at_any_speed(tmp_path, kind, speed):
    sim = Simulation()
    parts = link("world"), link("rotor", mass=1), joint("spin", kind, "world", "rotor", lower=-3, upper=3)
    robot = sim.spawn(write_robot(tmp_path, *parts))
    sim.data.qvel[0] = 400
    sim.step()
    assert robot.joint("spin").velocity == pytest.approx(speed)


def test_a_box_that_starts_half_sunk_is_warned_of_and_rises_without_being_thrown(tmp_path, caplog):
    sim = Simulation()
    body = sim.spawn(cube(tmp_path, side=0.2), xyz=(0, 0, 0)).link("body")
    assert "'world' and 'cube/body' start 0.10 m inside each other" in caplog.text
    assert trace(sim, 1, lambda: body.position[2]).max() < 0.12
    run_for(sim, 1)
    assert body.position[2] == pytest.approx(0.1, abs=1e-4)


def test_a_robot_that_starts_clear_is_not_warned_of(tmp_path, caplog):
    sim = Simulation()
    for xyz in (None, None, (1, 0, 0.049)):
        sim.spawn(cube(tmp_path), xyz=xyz)
    assert caplog.text == ""


def test_a_floating_robot_with_no_collision_is_told_that_it_will_fall(tmp_path, caplog):
    path = write_robot(tmp_path, link("ghost", box(), mass=1, solid=False))
    with caplog.at_level("INFO"):
        Simulation().spawn(path, fixed=True)
        assert caplog.text == ""
        Simulation().spawn(path)
    assert "falls through the floor" in caplog.text
