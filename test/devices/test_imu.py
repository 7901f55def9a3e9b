import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from support.rigs import RPY, XYZ, G, carriage, frame_pose, rotation, run, stand
from support.urdf import box, link, mount, sensor, write_robot, write_world

from sim_bridge import Simulation
from sim_bridge.devices.imu.imu import debug_arrows

R_WL = rotation(RPY)
CHANNELS = {"acc": "lin_acc", "gyro": "ang_vel", "mag": "mag"}


def imu(**tags):
    return sensor("imu", "head", **tags)


def record(sim, handle, count, steps=1):
    """(count, 3 channels, 3 axes) of what was measured, and the same of the truth."""
    samples = []
    for _ in range(count):
        sim.step(steps)
        samples.append([[*handle.read()], [*handle.read_ground_truth()]])
    return np.swapaxes(samples, 0, 1)


def spinning(folder, **tags):
    sim, robot = carriage(folder, "continuous", imu(**tags))
    robot.joint("drive").command(velocity=3.0)
    run(sim, 1)
    return sim, robot


def speeding_up(folder, **tags):
    """At 20 rad/s², so that the rate of turn tells the time."""
    sim, robot = carriage(folder, "continuous", imu(**tags), rpy=(0, 0, 0))
    robot.joint("drive").command(effort=0.05 * 20)
    return sim, robot


def test_fixed_to_the_world_it_reads_gravity_and_the_field(tmp_path):
    sim, robot = stand(tmp_path, imu(), gravity=(1, 2, -3))
    sim.step()
    reading = robot.sensor("head").read()
    lin_acc, ang_vel, mag = reading
    assert_allclose(lin_acc, R_WL.T @ (-1, -2, 3), atol=1e-12)
    assert_array_equal(ang_vel, 0)
    assert_allclose(mag, R_WL.T @ (0, 0, 0.5), atol=1e-12)
    assert_allclose(Rotation.from_quat(reading.orientation).as_matrix(), R_WL, atol=1e-12)


def test_on_a_turntable_it_feels_the_pull_toward_the_axis(tmp_path):
    field = (2e-5, 1e-5, -4e-5)
    _, robot = spinning(tmp_path, magnetic_field=field)
    reading, R_WS = robot.sensor("head").read(), rotation((0, 0, robot.joint("drive").position)) @ R_WL
    assert_allclose(reading.lin_acc, R_WL.T @ (-9 * XYZ[0], -9 * XYZ[1], G), atol=1e-6)
    assert_allclose(reading.ang_vel, R_WL.T @ (0, 0, 3), atol=1e-6)
    assert_allclose(reading.mag, R_WS.T @ field, atol=1e-15)
    assert_allclose(Rotation.from_quat(reading.orientation).as_matrix(), R_WS, atol=1e-9)


def test_offsets_add_the_tangential_and_centripetal_terms(tmp_path):
    offset, degrees, pose = np.array([0.2, 0.1, -0.3]), (10, 70, -130), (0.05, 0, 0.1, 0.5, 0, 0.2)
    tags = {"pos_offset": offset, "euler_offset": degrees, "pose": pose, "frame_id": "chip"}
    sim, robot = carriage(tmp_path, "continuous", imu(**tags))
    robot.joint("drive").command(effort=0.05 * 4)
    run(sim, 0.5)
    arm = XYZ + R_WL @ (pose[:3] + rotation(pose[3:]) @ offset)
    R_TS = R_WL @ rotation(pose[3:]) @ rotation(np.radians(degrees))
    alpha, omega = np.array([0, 0, 4.0]), np.array([0, 0, 2.0])
    felt_T = np.cross(alpha, arm) + np.cross(omega, np.cross(omega, arm)) + (0, 0, G)
    reading, R_WT = robot.sensor("head").read(), robot.link("table").rotation
    assert_allclose(reading.lin_acc, R_TS.T @ felt_T, atol=1e-6)
    assert_allclose(reading.ang_vel, R_TS.T @ omega, atol=1e-6)
    assert_allclose(Rotation.from_quat(reading.orientation).as_matrix(), R_WT @ R_TS, atol=1e-9)
    name, position, R_WF = frame_pose(sim, robot, robot.sensor("head"))
    assert name == "chip"
    assert_allclose(position, R_WT @ arm, atol=1e-9)
    assert_allclose(R_WF, R_WT @ R_TS, atol=1e-9)


def test_a_tumbling_body_in_free_fall_feels_only_its_rotation(tmp_path):
    inertia, centre = np.array([0.02, 0.03, 0.04]), np.array([0.05, 0.1, 0])
    sim = Simulation(write_world(tmp_path), timestep=1e-4)
    body = link("body", mass=1, inertia=inertia, centre=centre)
    robot = sim.spawn(write_robot(tmp_path, body, mount("head", "body", XYZ, RPY), imu()), rpy=(1, 0.5, 2))
    robot.set_twist((1, 2, 3), (2, -3, 1))
    run(sim, 0.2)
    omega = robot.link("body").angular_velocity @ robot.link("body").rotation
    alpha, arm = -np.cross(omega, inertia * omega) / inertia, XYZ - centre
    reading = robot.sensor("head").read()
    assert_allclose(R_WL @ reading.ang_vel, omega, atol=1e-9)
    assert_allclose(R_WL @ reading.lin_acc, np.cross(alpha, arm) + np.cross(omega, np.cross(omega, arm)), atol=2e-3)


def test_the_accelerometer_adds_up_to_the_change_of_velocity_through_a_landing(tmp_path):
    sim = Simulation()
    path = write_robot(tmp_path, link("body", box(), mass=1), mount("head", "body", rpy=RPY), imu())
    handle = sim.spawn(path, xyz=(0, 0, 0.3)).sensor("head")
    upward = (record(sim, handle, 500)[0, :, 0] @ R_WL.T)[:, 2]
    assert_allclose(upward[:100], 0, atol=1e-9)
    assert upward.max() > 10 * G
    assert upward[-1] == pytest.approx(G, abs=1e-3)
    assert upward.mean() == pytest.approx(G, abs=1e-3)


@pytest.mark.parametrize("channel", CHANNELS)
@pytest.mark.parametrize(
    ("coupling", "matrix"),
    [
        (0.1, [[1, 0.1, 0.1], [0.1, 1, 0.1], [0.1, 0.1, 1]]),
        ((0.1, 0.2, 0.3), [[1, 0.2, 0.3], [0.1, 1, 0.3], [0.1, 0.2, 1]]),
        (np.arange(9) / 10, np.arange(9).reshape(3, 3) / 10),
    ],
)
def test_coupling_then_bias_then_rounding_change_only_their_channel(tmp_path, channel, coupling, matrix):
    bias, step = np.array([0.013, -0.2, 0.37]), np.array([0.01, 0.004, 0.03])
    tags = {"cross_axis_coupling": coupling, "bias": bias, "resolution": step}
    _, robot = spinning(tmp_path, **{f"{channel}_{key}": value for key, value in tags.items()})
    measured, truth = robot.sensor("head").read(), robot.sensor("head").read_ground_truth()
    assert_allclose(truth.ang_vel, R_WL.T @ (0, 0, 3), atol=1e-6)
    for each, name in CHANNELS.items():
        true = getattr(truth, name)
        expected = np.rint((np.dot(matrix, true) + bias) / step) * step if each == channel else true
        assert_allclose(getattr(measured, name), expected, atol=1e-12)


@pytest.mark.parametrize("steps", [1, 5])
@pytest.mark.parametrize("kind", ["noise", "random_walk"])
def test_noise_and_walk_are_per_sample_white_and_independent(tmp_path, kind, steps):
    deviations = np.array([[0.1, 0.2, 0.3], [0.01, 0.01, 0.01], [3e-3, 2e-3, 1e-3]])
    tags = {f"acc_{kind}": deviations[0], f"gyro_{kind}": 0.01, f"mag_{kind}": deviations[2]}
    sim, robot = stand(tmp_path, imu(update_rate=500 / steps, **tags))
    measured, truth = record(sim, robot.sensor("head"), 4000, steps)
    errors = ((measured - truth) / deviations).reshape(-1, 9)
    draws = np.diff(errors, axis=0) if kind == "random_walk" else errors
    assert_allclose(draws.mean(axis=0), 0, atol=0.06)
    assert_allclose(np.cov(np.hstack([draws[1:], draws[:-1]]).T), np.eye(18), atol=0.09)
    assert np.mean(np.abs(draws) > 2) == pytest.approx(0.0455, abs=0.005)


def test_noise_is_rounded_too(tmp_path):
    sim, robot = stand(tmp_path, imu(gyro_noise=0.1, gyro_random_walk=0.01, gyro_bias=0.013, gyro_resolution=0.05))
    counts = record(sim, robot.sensor("head"), 50)[0, :, 1] / 0.05
    assert np.ptp(counts) > 3
    assert_allclose(counts, np.rint(counts), atol=1e-9)


@pytest.mark.parametrize("rate", [500, 100])
def test_a_delay_ages_the_values_but_not_the_stamp(tmp_path, rate):
    sim, robot = speeding_up(tmp_path, delay=0.014, update_rate=rate)
    run(sim, 0.1)
    measured, truth = robot.sensor("head").read(), robot.sensor("head").read_ground_truth()
    assert measured.stamp == truth.stamp == 0.1
    assert truth.ang_vel[2] == pytest.approx(20 * 0.1)
    assert measured.ang_vel[2] == pytest.approx(20 * 0.086)
    assert Rotation.from_quat(measured.orientation).magnitude() == pytest.approx(10 * 0.086 * 0.088, rel=1e-6)


def test_a_delayed_imu_reads_gravity_from_its_first_sample(tmp_path):
    sim, robot = stand(tmp_path, imu(delay=0.1, jitter=0.1))
    measured, truth = record(sim, robot.sensor("head"), 120)
    assert_allclose(measured, truth, atol=1e-12)


def test_jitter_is_a_further_uniform_delay(tmp_path):
    sim, robot = speeding_up(tmp_path, delay=0.01, jitter=0.007)
    run(sim, 0.05)
    measured, truth = record(sim, robot.sensor("head"), 1000)
    ages = np.sort((truth - measured)[:, 1, 2] / 20)
    assert 0.01 - 1e-9 <= ages[0] <= ages[-1] <= 0.017 + 1e-9
    assert_allclose(ages, np.linspace(0.01, 0.017, 1000), atol=0.0004)


def test_reset_clears_drift_and_the_delayed_past(tmp_path):
    sim, robot = speeding_up(tmp_path, delay=0.02, acc_random_walk=0.1)
    first = record(sim, robot.sensor("head"), 200)
    sim.reset()
    robot.joint("drive").command(effort=0.05 * 20)
    assert_array_equal(record(sim, robot.sensor("head"), 200), first)


def test_the_variances_for_ros_are_those_of_noise_and_rounding(tmp_path):
    sim, robot = stand(tmp_path, imu(acc_noise=(0.1, 0.2, 0.3), gyro_noise=0.01, gyro_resolution=0.02, mag_noise=1e-6))
    measured, truth = record(sim, robot.sensor("head"), 4000)
    assert_allclose(np.var(measured - truth, axis=0), robot.sensor("head")._device.variances, rtol=0.08)


def test_debug_arrows_point_along_what_it_feels(tmp_path):
    _, robot = spinning(tmp_path, draw_debug="true", magnetic_field=(3e-5, 0, -4e-5), pos_offset=-XYZ @ R_WL)
    tips_W = debug_arrows(robot.sensor("head").read()) @ robot.link("head").rotation.T
    assert_allclose(tips_W, [(0, 0, 0.03 * G), (0, 0, 0.3), (0.18, 0, -0.24)], atol=1e-6)
