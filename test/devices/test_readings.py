"""What holds for every sensor: when samples come, that they never change, and where their noise comes from."""

import copy
import dataclasses

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_equal
from support.rigs import ROOM, carriage, run, stand
from support.urdf import box, joint, link, mount, sensor, write_robot, write_world

from sim_bridge import Simulation

SMALL = {"width": 16, "height": 12}
PROFILE = {"columns": 60, "rows": 4, "vertical_deg": (-10, 10), "range_m": (0.1, 30)}
NOISY = {
    "scan": ("lidar", {"profile": PROFILE, "sensor_dimension_num": 2, "noise": 0.01}),
    "cloud": ("lidar", {"profile": PROFILE, "noise": 0.01}),
    "camera": ("camera", {"image": SMALL, "noise": 0.05}),
    "depth": ("depth_camera", {"image": SMALL, "noise": 0.01}),
    "imu": ("imu", {"acc_noise": 0.1, "gyro_random_walk": 0.01, "delay": 0.02, "jitter": 0.01}),
    "force_torque": ("force_torque", {"force_noise": 0.1}),
}
ALL = NOISY | {"contact": ("contact", {})}


def turning(folder, name, **options):
    """A noisy 10 Hz sensor on a turntable in a room."""
    kind, tags = ALL[name]
    parts = link("probe", box(), mass=0.2), joint("fix", "fixed", "head", "probe")
    tag = sensor(kind, "probe", update_rate=10, **tags)
    sim, robot = carriage(folder, "continuous", *parts, tag, scenery=[ROOM], **options)
    robot.joint("drive").command(velocity=2)
    return sim, robot, robot.sensor("probe")


def values(reading):
    return copy.deepcopy({field.name: getattr(reading, field.name) for field in dataclasses.fields(reading)})


def are_same(one, other):
    return all(np.array_equal(value, values(other)[key]) for key, value in values(one).items())


def pebble(folder):
    """Out of sight."""
    return write_robot(folder, link("pebble", box(), mass=1, centre=(50, 0, 0)), name="pebble")


@pytest.mark.parametrize("name", ALL)
def test_none_before_the_first_sample_then_the_same_one_until_the_next(tmp_path, name):
    sim, _, handle = turning(tmp_path, name)
    sim.step(49)
    assert (handle.read(), handle.read_ground_truth()) == (None, None)
    sim.step()
    first, truth = handle.read(), handle.read_ground_truth()
    sim.step(49)
    assert handle.read() is first
    assert handle.read_ground_truth() is truth
    sim.step()
    assert handle.read().stamp == pytest.approx(first.stamp + 0.1)
    sim.reset()
    assert handle.read() is None


@pytest.mark.parametrize("name", ALL)
def test_nothing_that_happens_later_changes_a_reading(tmp_path, name):
    sim, robot, handle = turning(tmp_path, name)
    run(sim, 0.1)
    sim.save(tmp_path / "early")
    kept = []
    for change in (
        lambda: sim.spawn(pebble(tmp_path)),
        lambda: sim.delete("pebble"),
        lambda: robot.set_pose((1, 0, 0), (0.2, 0, 0)),
        lambda: sim.restore(tmp_path / "early"),
        sim.reset,
    ):
        kept += [(each, values(each)) for each in (handle.read(), handle.read_ground_truth())]
        change()
        run(sim, 0.2)
    handle.read()
    sim.close()
    for reading, then in kept:
        assert_equal(values(reading), then)


@pytest.mark.parametrize("name", ALL)
def test_a_sample_that_is_first_read_after_the_world_changed_shows_the_world_it_was_taken_in(tmp_path, name):
    (calm, _, expected), (sim, robot, handle) = turning(tmp_path, name), turning(tmp_path, name)
    run(calm, 0.15)
    run(sim, 0.15)
    sim.spawn(write_robot(tmp_path, link("crate", box((1, 1, 1))), name="crate"), fixed=True)
    sim.spawn(pebble(tmp_path))
    sim.delete("pebble")
    robot.set_pose((1, 1, 0))
    assert are_same(handle.read(), expected.read())
    assert are_same(handle.read_ground_truth(), expected.read_ground_truth())


@pytest.mark.parametrize("name", ALL)
def test_a_snapshot_in_mid_sweep_goes_on_with_the_same_readings_under_any_seed(tmp_path, name):
    sim, _, handle = turning(tmp_path, name, seed=5)
    run(sim, 0.25)
    sim.save(tmp_path / "saved")
    other = Simulation(write_world(tmp_path, ROOM), seed=6)
    other.restore(tmp_path / "saved")
    for _ in range(3):
        assert are_same(other.robot("robot").sensor("probe").read(), handle.read())
        run(sim, 0.06)
        run(other, 0.06)


@pytest.mark.parametrize("name", NOISY)
def test_noise_depends_on_the_seed_and_not_on_who_reads_or_what_else_is_there(tmp_path, name):
    (busy, _, watched), (quiet, _, unwatched), (other, _, reseeded) = (
        turning(tmp_path, name, seed=seed) for seed in (1, 1, 2)
    )
    busy.spawn(pebble(tmp_path), fixed=True)
    for _ in range(150):
        busy.step()
        watched.read()
    quiet.step(150)
    other.step(150)
    assert are_same(watched.read(), unwatched.read())
    assert not are_same(watched.read(), reseeded.read())
    assert are_same(watched.read_ground_truth(), reseeded.read_ground_truth())


@pytest.mark.parametrize("name", NOISY)
def test_each_robot_sensor_and_sample_has_its_own_noise(tmp_path, name):
    kind, tags = NOISY[name]
    sim = Simulation(write_world(tmp_path, ROOM))
    parts = [mount(each, "world") + sensor(kind, each, update_rate=10, **tags) for each in "ab"]
    robots = [sim.spawn(write_robot(tmp_path, link("world"), *parts)) for _ in range(2)]
    readings = []
    for _ in range(2):
        run(sim, 0.1)
        readings += [dataclasses.replace(robot.sensor(each).read(), stamp=0) for robot in robots for each in "ab"]
    assert sum(are_same(one, other) for one in readings for other in readings) == 8


def test_a_30_hz_camera_on_10_ms_steps_gives_300_images_in_10_s(tmp_path):
    sim, robot = stand(tmp_path, sensor("camera", "head", image=SMALL, update_rate=30), timestep=0.01)
    stamps = set()
    for _ in range(1000):
        sim.step()
        if image := robot.sensor("head").read():
            stamps.add(image.stamp)
    assert_allclose(sorted(stamps), np.ceil(np.arange(1, 301) * 10 / 3) / 100)


def test_a_rate_above_the_steps_gives_a_sample_a_step_and_a_warning(tmp_path, caplog):
    sim, robot = stand(tmp_path, sensor("imu", "head", update_rate=800))
    assert "asks for 800 Hz, and gets one sample a step: 500 Hz" in caplog.text
    for _ in range(5):
        sim.step()
        assert robot.sensor("head").read().stamp == sim.time


@pytest.mark.parametrize("name", ["scan", "depth", "imu"])
def test_a_late_robot_has_no_stamp_from_before_it_was_there(tmp_path, name):
    kind, tags = NOISY[name]
    sim = Simulation(write_world(tmp_path, ROOM))
    run(sim, 1.05)
    handle = sim.spawn(write_robot(tmp_path, link("world"), sensor(kind, "world", update_rate=10, **tags))).sensor(
        "world"
    )
    while handle.read() is None and sim.time < 2:
        sim.step()
    assert 1.05 <= handle.read().stamp <= sim.time <= 1.2
