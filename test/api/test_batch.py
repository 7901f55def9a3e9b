import numpy as np
import pytest
from support.machines import pendulum
from support.rover import CONFIG, drive, noisy_rover

from sim_bridge import Batch, SimBridgeError, Simulation


@pytest.mark.parametrize("threads", [1, 2])
def test_each_copy_matches_the_robot_run_alone(tmp_path, threads):
    path, world = noisy_rover(tmp_path), CONFIG / "workshop.xml"
    batch = Batch(path, copies=3, world=world, seed=10, threads=threads)
    assert batch.sensor("imu_link").read() is None
    batch.joint("left_wheel_joint").command(velocity=[1, 5, 8])
    batch.joint("right_wheel_joint").command(velocity=8)
    batch.thruster("thruster_link").force = [0, 3, 6]
    batch.step(800)
    for copy, speed in enumerate([1, 5, 8]):
        sim = Simulation(world, seed=10 + copy)
        rover = sim.spawn(path)
        drive(rover, speed, 8)
        rover.thruster("thruster_link").force = 3 * copy
        sim.step(800)
        for quantity in ("position", "rotation", "angular_velocity", "linear_velocity"):
            many, one = (getattr(each.link("lidar_link"), quantity) for each in (batch, rover))
            np.testing.assert_allclose(many[copy], one, rtol=0, atol=1e-14)
        assert batch.joint("left_wheel_joint").effort[copy] == rover.joint("left_wheel_joint").effort
        many, one = batch.sensor("imu_link").read([copy]), rover.sensor("imu_link").read()
        np.testing.assert_array_equal(np.array(list(many))[:, 0], list(one))
        assert many.stamp == one.stamp


def test_copies_have_their_own_noise_and_the_same_truth(tmp_path):
    batch = Batch(noisy_rover(tmp_path), copies=400)
    batch.step(20)
    imu = batch.sensor("imu_link")
    assert np.ptp(imu.read_ground_truth().lin_acc, axis=0).max() == 0
    np.testing.assert_allclose(imu.read().lin_acc.std(axis=0), 0.1, rtol=0.15)
    np.testing.assert_array_equal(imu.read(envs_idx=[7, 2]).lin_acc, imu.read().lin_acc[[7, 2]])


def test_reset_and_commands_can_select_copies(tmp_path):
    batch = Batch(pendulum(tmp_path), copies=3)
    hinge = batch.joint("hinge")
    hinge.command(position=[0.5, -0.5], envs_idx=[0, 2])
    batch.step(500)
    batch.reset([2])
    batch.step(100)
    assert (batch.time, *hinge.position) == pytest.approx((1.2, 0.5, 0, 0), abs=1e-6)


def test_diverged_copy_is_named_and_reset(tmp_path):
    batch = Batch(pendulum(tmp_path, "effort", lower=0, upper=0, effort=0), copies=3)
    batch.joint("hinge").command(effort=[0, 1e9, 0])
    with pytest.raises(SimBridgeError, match=r"in the copies \[1\]"):
        batch.step(5)
    batch.step(50)
    assert batch.joint("hinge").velocity == pytest.approx([1.96, 0, 1.96], abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"position": [1, 2]}, "one number, or 3"),
        ({"position": [0, np.nan, 0]}, "finite"),
        ({"envs_idx": [3]}, "0 to 2"),
    ],
)
def test_bad_command_is_refused(tmp_path, arguments, cause):
    with pytest.raises(SimBridgeError, match=cause):
        Batch(pendulum(tmp_path), copies=3).joint("hinge").command(**arguments)
