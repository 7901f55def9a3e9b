"""Many loose things, which sleep while they rest."""

import copy

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.machines import cart, cube, run_for
from support.urdf import FLOOR, words, write_world

from sim_bridge import Batch, SimBridgeError, Simulation


def crowd(folder, *others, count=24):
    """Cubes that tumble onto the floor, along the cart's rail."""
    cubes = (
        f'<body name="cube{n}" pos="{0.3 + 0.25 * n} 0 {0.1 + 0.01 * n}" euler="{words([7 * n, 11 * n, 0])}">'
        '<freejoint/><geom type="box" size="0.05 0.05 0.05" mass="0.1"/></body>'
        for n in range(count)
    )
    return write_world(folder, FLOOR, *cubes, *others)


def sleepers(sim):
    return np.count_nonzero(sim.data.tree_asleep >= 0)


def ploughing(folder):
    sim = Simulation(crowd(folder))
    rail = sim.spawn(cart(folder), xyz=(0, 0, -0.94)).joint("rail")
    rail.command(velocity=0.3)
    return sim


@pytest.mark.parametrize(("count", "asleep"), [(19, 0), (20, 20)])
def test_only_a_crowd_sleeps(tmp_path, count, asleep):
    sim = Simulation(crowd(tmp_path, count=count))
    run_for(sim, 2)
    assert sleepers(sim) == asleep


def test_spawned_things_sleep_and_fall_when_their_support_goes(tmp_path):
    sim = Simulation(crowd(tmp_path))
    low, high = (sim.spawn(cube(tmp_path), xyz=(0, 1, z)) for z in (0.05, 0.15))
    run_for(sim, 2)
    assert sleepers(sim) == 26
    low.set_pose((0, 2, 0.05), (0, 0, 0))
    run_for(sim, 0.5)
    assert high.link("body").position[2] == pytest.approx(0.05, abs=1e-3)


def test_a_robot_and_a_force_wake_what_they_push(tmp_path):
    sim = ploughing(tmp_path)
    run_for(sim, 2)
    assert 15 < sleepers(sim) < 24
    assert sim.body("cube0").position[0] > 0.68
    sim.data.body("cube20").xfrc_applied[2] = 2
    sim.data.qfrc_applied[6 * 22 + 2] = 2
    sim.step()
    rises = [sim.body(name).linear_velocity[2] for name in ("cube20", "cube22")]
    assert rises == pytest.approx([(20 - 9.81) * sim.timestep] * 2, rel=0.01)


def test_a_snapshot_goes_on_with_the_same_bits_whoever_sleeps(tmp_path):
    sim, states = ploughing(tmp_path), []
    for number in range(12):
        sim.step(131)
        sim.save(tmp_path / f"{number}")
        states.append((sim.data.qpos.copy(), sim.data.tree_asleep.copy()))
    other = Simulation(crowd(tmp_path))
    for number, (qpos, tree_asleep) in enumerate(states[1:]):
        other.restore(tmp_path / f"{number}")
        other.step(131)
        assert_array_equal(other.data.qpos, qpos)
        assert_array_equal(other.data.tree_asleep, tree_asleep)
    assert sleepers(other) > 10


def test_a_snapshot_whose_sleepers_are_damaged_is_refused(tmp_path):
    sim = ploughing(tmp_path)
    sim.save(tmp_path / "good.npz")
    arrays = dict(np.load(tmp_path / "good.npz"))
    arrays["physics/tree_asleep"][3] = 99
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(SimBridgeError, match=r"bad\.npz.*damaged"):
        sim.restore(tmp_path / "bad.npz")


def test_copies_of_a_batch_sleep_as_a_simulation_does(tmp_path):
    sim = ploughing(tmp_path)
    batch = Batch(cart(tmp_path), copies=3, world=crowd(tmp_path), xyz=(0, 0, -0.94), threads=1)
    batch.joint("rail").command(velocity=[0.6, 0.3, 0])
    for _ in range(30):
        sim.step(53)
        batch.step(53)
    assert_array_equal(batch._copies.arrays["qpos"][1], sim.data.qpos)


def heap(folder):
    """Blocks that fall into a bin."""
    places = np.random.default_rng(0).uniform(0, 90, (36, 3))
    blocks = (
        f'<body pos="{words(0.075 * np.array([n % 3, n // 3 % 3, 0.5 + n // 9]))}" euler="{words(euler)}">'
        '<freejoint/><geom type="box" size="0.025 0.02 0.015"/></body>'
        for n, euler in enumerate(places)
    )
    sides = [(size, at * np.less(size, 0.1)) for size in ((0.01, 0.3, 0.3), (0.3, 0.01, 0.3)) for at in (-0.07, 0.22)]
    walls = (f'<geom type="box" size="{words(size)}" pos="{words(at)}"/>' for size, at in sides)
    return write_world(folder, FLOOR, *walls, *blocks)


@pytest.mark.parametrize("timestep", [0.001, 0.002, 0.004])
def test_a_heap_in_a_bin_falls_asleep(tmp_path, timestep):
    sim = Simulation(heap(tmp_path), timestep=timestep)
    run_for(sim, 6)
    assert sleepers(sim) == 36


def test_a_heap_has_the_same_bits_however_it_is_stepped_and_leaves_the_options_alone(tmp_path):
    whole, single = Simulation(heap(tmp_path)), Simulation(heap(tmp_path))
    options = copy.copy(whole.model.opt)
    whole.step(400)
    for _ in range(400):
        single.step()
    assert whole.data.island_ntree.max() >= 20
    assert_array_equal(whole.data.qpos, single.data.qpos)
    assert whole.model.opt == options


@pytest.mark.parametrize("timestep", [0.001, 0.004])
def test_a_ball_that_starts_rolling_slowly_does_not_fall_asleep(tmp_path, timestep):
    """On a slope of a tenth of a degree."""
    ball = '<body name="ball" pos="0 2 0.05"><freejoint/><geom size="0.05"/></body>'
    sim = Simulation(crowd(tmp_path, ball), timestep=timestep, gravity=(0.017, 0, -9.81))
    run_for(sim, 3)
    assert sleepers(sim) == 24
    assert sim.body("ball").linear_velocity[0] == pytest.approx(5 / 7 * 0.017 * 3, rel=0.02)
