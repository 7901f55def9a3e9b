"""Loads that friction alone holds, on carriers that move."""

import math

import numpy as np
import pytest
from support.machines import G, run_for
from support.urdf import box, control, joint, link, write_robot, write_world

from sim_bridge import Batch, Simulation

RADIUS_M = 0.3


def load(xyz, half_sizes=(0.02, 0.02, 0.02), mass=0.1):
    shape = f'<geom type="box" size="{" ".join(map(str, half_sizes))}" mass="{mass}"/>'
    return f'<body name="load" pos="{" ".join(map(str, xyz))}"><freejoint/>{shape}</body>'


def turntable(folder):
    """The robot and the world. The axis is off the origin, and the load is not square to it."""
    table = link("table", box((1, 1, 0.1)), mass=5, inertia=1)
    spin = joint("spin", "continuous", "world", "table", xyz=(1, -2, 0.5), rpy=(0, 0, 0.4), effort=50)
    robot = write_robot(folder, link("world"), table, spin, control(spin="velocity"))
    return robot, write_world(folder, load((1 + 0.6 * RADIUS_M, -2 + 0.8 * RADIUS_M, 0.57)))


def spin_up(sim, spin, speed):
    for each in np.linspace(0, speed, 200):
        spin.command(velocity=each)
        run_for(sim, 0.01)


def place_on(carrier, body):
    return carrier.rotation.T @ (body.position - carrier.position)


@pytest.mark.parametrize("timestep", [0.001, 0.002, 0.005])
@pytest.mark.parametrize(("share_of_friction", "stays"), [(0.5, True), (1.2, False)])
def test_box_stays_on_a_turntable_for_as_long_as_friction_can_hold_it(tmp_path, timestep, share_of_friction, stays):
    table, world = turntable(tmp_path)
    sim = Simulation(world, timestep=timestep)
    robot = sim.spawn(table)
    start = place_on(robot.link("table"), sim.body("load"))
    spin_up(sim, robot.joint("spin"), math.sqrt(share_of_friction * G / RADIUS_M))
    run_for(sim, 10)
    moved = math.dist(place_on(robot.link("table"), sim.body("load")), start)
    uncorrected = 10 * share_of_friction * G * (0.0025 + timestep / 2)
    assert moved < 0.02 * uncorrected if stays else moved > 0.5


def test_copies_of_a_batch_carry_as_a_simulation_does(tmp_path):
    table, world = turntable(tmp_path)
    sim, batch = Simulation(world), Batch(table, copies=2, world=world)
    alone = sim.spawn(table).joint("spin")
    alone.command(velocity=2)
    batch.joint("spin").command(velocity=2)
    sim.step(1000)
    batch.step(1000)
    assert batch.joint("spin").position.tolist() == [alone.position] * 2


def gripping(folder):
    """Two jaws, one a mimic, closed on a cube of 100 g at the end of an arm of two links."""
    jaw = {"lower": 0, "upper": 0.04, "effort": 20, "velocity": 0.2}
    parts = [
        link("world"),
        link("upper", mass=2, inertia=0.05),
        joint("shoulder", "revolute", "world", "upper", xyz=(0, 0, 1), lower=-3, upper=3, effort=200),
        link("hand", mass=1, inertia=0.01),
        joint("elbow", "revolute", "upper", "hand", xyz=(0.1, 0, 0), lower=-3, upper=3, effort=200),
        control({"left": 0.02}, shoulder="position", elbow="position", left="position"),
    ]
    for name, side, inside in (("left", 1, ""), ("right", -1, '<mimic joint="left"/>')):
        parts += [
            link(name, box((0.03, 0.01, 0.03)), mass=0.03, inertia=1e-5, centre=(0, side * 0.005, 0)),
            joint(name, "prismatic", "hand", name, xyz=(0.2, 0, 0), axis=(0, side, 0), inside=inside, **jaw),
        ]
    sim = Simulation(write_world(folder, load((RADIUS_M, 0, 1))))
    robot = sim.spawn(write_robot(folder, *parts))
    robot.joint("left").command(position=0)
    run_for(sim, 0.5)
    return sim, robot


@pytest.mark.parametrize("bend_rad", [0, 0.4])
def test_gripped_cube_stays_in_place_through_twenty_swings(tmp_path, bend_rad):
    sim, robot = gripping(tmp_path)
    start = place_on(robot.link("hand"), sim.body("load"))
    for phase in 2 * math.pi * np.arange(0, 20, sim.model.opt.timestep):  # coarser commands would jerk it loose
        robot.joint("shoulder").command(position=(1 - math.cos(phase)) / 2)
        robot.joint("elbow").command(position=bend_rad * (1 - math.cos(phase / 2)) / 2)
        sim.step()
    moved = math.dist(place_on(robot.link("hand"), sim.body("load")), start)
    assert moved < 0.001
