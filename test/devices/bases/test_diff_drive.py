"""Differential drives against their kinematics, and against the limits that their tags set."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import sdf_parts
from support.vehicles import (
    RADIUS,
    SEPARATION,
    START,
    arc,
    classic_diff_drive,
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
    yaw,
)

from sim_bridge import Batch, SimBridgeError, Simulation


def rims(robot):
    return RADIUS * np.array([robot.joint(name).velocity for name in ("left", "right")])


def test_it_drives_an_arc_and_its_odometry_starts_at_the_origin(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, diff_drive()))
    base = robot.link("base")
    position, rotation = base.position, base.rotation
    robot.drive(linear=0.3, angular=0.5)
    run(sim, 4)
    assert_allclose(((base.position - position) @ rotation)[:2], arc(0.3, 0, 0.5, 4), atol=0.02)
    odometry = robot.odometry
    assert_allclose(odometry.position, [*arc(0.3, 0, 0.5, 4), 0], atol=0.01)
    assert (odometry.stamp, odometry.yaw) == (sim.time, pytest.approx(2.0, abs=0.01))
    assert_allclose([*odometry.linear_velocity, *odometry.angular_velocity], [0.3, 0, 0, 0, 0, 0.5], atol=1e-3)


def test_odometry_believes_the_plugins_radius_and_knows_nothing_of_set_pose(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, diff_drive(wheel_radius=2 * RADIUS)))
    robot.drive(linear=0.4)
    run(sim, 1)
    robot.set_pose((5, 5, RADIUS))
    run(sim, 1)
    assert true_twist(robot.link("base"))[0] == pytest.approx(0.2, rel=0.01)
    assert robot.odometry.position[0] == pytest.approx(0.8, rel=0.02)


@pytest.mark.parametrize("drive", [diff_drive, classic_diff_drive])
def test_limits_of_one_motion_win_over_the_common_ones(tmp_path, drive):
    limits = {"max_velocity": 0.4, "min_angular_velocity": -0.7, "max_acceleration": 0.5, "min_acceleration": -1}
    sim, robot = started(two_wheeler(tmp_path, drive(**limits)))
    robot.drive(linear=3, angular=-3)
    for seconds, expected in ((0.4, [0.2, -0.4]), (1, [0.4, -0.7])):
        run(sim, seconds)
        assert_allclose([rims(robot).mean(), np.diff(rims(robot))[0] / SEPARATION], expected, atol=0.005)


def test_a_jerk_limit_gives_two_parabolas_that_end_at_the_command(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, diff_drive(max_linear_jerk=0.8, min_jerk=-0.8)))
    robot.drive(linear=0.8)
    for speed in (0.1, 0.4, 0.7, 0.8, 0.8, 0.8):
        run(sim, 0.5)
        assert_allclose(rims(robot), speed, atol=0.005)


def test_a_skid_steer_turns_every_wheel(tmp_path):
    sides = {f"{side}_joint": [f"front_{side}", f"back_{side}"] for side in ("left", "right")}
    sim, robot = started(four_wheeler(tmp_path, diff_drive(**sides)))
    robot.drive(linear=0.2, angular=1.0)
    run(sim, 2)
    assert_allclose([robot.joint(name).velocity for name in robot.joints], [0, 4, 0, 4], atol=0.1)
    assert 0.2 < true_twist(robot.link("base"))[2] < 1.0


def test_whoever_commanded_a_wheel_last_has_it(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, diff_drive(max_acceleration=0.5, min_acceleration=-0.5)))
    for name in ("left", "right"):
        robot.joint(name).command(velocity=5.0)
    run(sim, 1)
    assert_allclose([*rims(robot), robot.odometry.linear_velocity[0]], 0.5, atol=0.005)
    robot.drive(linear=0.1)
    run(sim, 0.4)
    assert_allclose(rims(robot), 0.3, atol=0.005)
    robot.drive(linear=0.1)
    robot.joint("left").command(velocity=2.0)
    run(sim, 1)
    assert_allclose(rims(robot), [0.2, 0.1], atol=0.005)


def test_a_disabled_drive_stops_and_forgets_commands(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, diff_drive()))
    robot.drive(linear=0.3)
    for is_enabled, speed in ((True, 0.3), (False, 0), (True, 0), (True, 0.3)):
        send(robot, "/model/rover/enable", SimpleNamespace(data=is_enabled))
        run(sim, 0.5)
        assert_allclose(rims(robot), speed, atol=0.005)
        robot.drive(linear=0.3)


def test_harmonic_has_gazebos_default_topics_and_rate(tmp_path, caplog):
    _, robot = started(two_wheeler(tmp_path, diff_drive(odom_publisher_frequency=30, wheel_radius=None)))
    assert {
        "/model/rover/cmd_vel": ("geometry_msgs/Twist", None),
        "/model/rover/odometry": ("nav_msgs/Odometry", 50),
        "/model/rover/tf": ("tf2_msgs/TFMessage", 50),
    }.items() <= topics_of(robot).items()
    assert "Did you mean 'odom_publish_frequency'?" in caplog.text
    assert "has no <wheel_radius>, so it assumes 0.2 m" in caplog.text


@pytest.mark.parametrize(
    ("flags", "completes", "expected"),
    [
        ({}, False, {"/a/go"}),
        ({"publish_odom": "true"}, False, {"/a/go", "/a/odom"}),
        ({"publish_odom_tf": "true"}, True, {"/a/go", "/tf"}),
        ({"publish_odom": "true"}, True, {"/a/go", "/a/odom", "/odom", "/tf"}),
    ],
)
def test_classic_publishes_only_what_its_flags_ask_for(tmp_path, flags, completes, expected):
    ros = "<ros><namespace>a</namespace><remapping>cmd_vel:=go</remapping></ros>"
    _, robot = started(two_wheeler(tmp_path, classic_diff_drive(ros, **flags)), complete_odometry=completes)
    assert topics_of(robot).keys() == expected


def test_classic_reports_the_true_pose_unless_told_to_count_turns(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, classic_diff_drive()))
    base = robot.link("base")
    robot.drive(linear=0.3, angular=0.5)
    run(sim, 1)
    odometry = robot.odometry
    assert_allclose([*odometry.position, odometry.yaw], [*base.position, yaw(base)], atol=1e-9)
    assert_allclose([*odometry.linear_velocity[:2], odometry.angular_velocity[2]], true_twist(base), atol=1e-4)
    sim.reset()
    assert_allclose(robot.odometry.position, START["xyz"])

    sim, robot = started(two_wheeler(tmp_path, classic_diff_drive(odometry_source=0)))
    robot.drive(linear=-0.3)
    run(sim, 1)
    assert_allclose(robot.odometry.position, [-0.3, 0, 0], atol=0.015)


def test_classic_limits_the_acceleration_of_each_rim(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, classic_diff_drive(max_wheel_acceleration=0.5)))
    robot.drive(linear=0.3, angular=1.0)
    run(sim, 0.6)
    assert_allclose(rims(robot), [0.1, 0.3], atol=0.005)


def test_classic_limits_the_torque_of_its_own_commands_alone(tmp_path):
    sim, robot = started(two_wheeler(tmp_path, classic_diff_drive(max_wheel_torque=0.2)))
    robot.drive(linear=2.0)
    run(sim, 1)
    moved_mass = robot.mass + 2 * 0.002 / RADIUS**2
    assert true_twist(robot.link("base"))[0] == pytest.approx(2 * 0.2 / RADIUS / moved_mass, rel=0.02)
    assert robot.joint("left").effort == pytest.approx(0.2)
    robot.joint("left").command(velocity=20.0)
    sim.step()
    assert robot.joint("left").effort > 1


def test_classic_reads_the_tags_of_ros_1(tmp_path, caplog):
    sizes = {"wheelSeparation": SEPARATION, "wheelDiameter": 2 * RADIUS, "odometrySource": "encoder"}
    old = plugin("libgazebo_ros_diff_drive.so", leftJoint="left", rightJoint="right", commandTopic="go", **sizes)
    sim, robot = started(two_wheeler(tmp_path, old))
    send(robot, "/go", twist((0.3, 9.0, 0), (0, 0, 0.5)))
    run(sim, 1)
    assert_allclose(rims(robot), [0.2, 0.4], atol=0.005)
    assert topics_of(robot).keys() == {"/go", "/odom", "/tf"}
    assert "is not a tag" not in caplog.text


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ({"linear": float("nan")}, "linear is nan"),
        ({"angular": "a"}, "angular is 'a'"),
        ({"linear": [1, 2]}, "one finite number"),
        ({"linear": 1, "lateral": 0.1}, "takes no lateral"),
    ],
)
def test_a_bad_twist_is_refused_whole(tmp_path, command, message):
    sim, robot = started(two_wheeler(tmp_path, diff_drive()))
    robot.drive(linear=0.2)
    with pytest.raises(SimBridgeError, match=message):
        robot.drive(**command)
    run(sim, 0.5)
    assert_allclose(rims(robot), 0.2, atol=0.005)


def test_mistakes_name_their_cause(tmp_path):
    with pytest.raises(SimBridgeError, match="has no drive plugin"):
        Simulation().spawn(two_wheeler(tmp_path)).drive(linear=1)
    path = two_wheeler(tmp_path, diff_drive(wheel_radius=-1))
    line = path.read_text().partition("<wheel_radius>")[0].count("\n") + 1
    with pytest.raises(SimBridgeError, match=f"urdf:{line}: wheel_radius is '-1'"):
        Simulation().spawn(path)


def test_a_snapshot_a_reset_and_a_batch_all_repeat_a_run_exactly(tmp_path):
    path = two_wheeler(tmp_path, diff_drive(max_acceleration=0.5, max_jerk=2))
    sim = Simulation()
    robot = sim.spawn(path, **START)

    def state(of):
        return np.concatenate([of.link("base").position, of.odometry.position, of.odometry.linear_velocity], axis=-1)

    robot.drive(linear=0.4, angular=0.3)
    sim.step(150)
    sim.save(tmp_path / "snapshot")
    sim.step(150)
    expected = state(robot)

    other = Simulation()
    other.restore(tmp_path / "snapshot")
    other.step(150)
    assert_array_equal(state(other.robot("rover")), expected)

    sim.reset()
    robot.drive(linear=0.4, angular=0.3)
    sim.step(300)
    assert_array_equal(state(robot), expected)

    batch = Batch(path, copies=3, **START)
    batch.drive(linear=[0.4, -0.2], angular=0.3, envs_idx=[1, 2])
    batch.step(300)
    assert_array_equal(state(batch)[1], expected)
    assert_allclose(batch.odometry.linear_velocity[[0, 2], 0], [0, -0.2], atol=0.005)


def test_an_included_models_drive_keeps_that_models_joints_and_name(tmp_path):
    inner = two_wheeler(tmp_path, diff_drive())
    include = f"<include><uri>{inner}</uri><name>cart</name></include>"
    sim, robot = started(sdf_parts.write(tmp_path, sdf_parts.model("outer", include)), namespace="")
    send(robot, "/model/cart/cmd_vel", twist((0.3, 0, 0)))
    run(sim, 1)
    assert true_twist(robot.link("cart::base"))[0] == pytest.approx(0.3, rel=0.01)
