"""Both of Gazebo's cars, against Ackermann's geometry."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.urdf import joint, link
from support.vehicles import (
    CORNERS,
    RADIUS,
    SEPARATION,
    WHEELBASE,
    ackermann,
    car,
    classic_ackermann,
    run,
    send,
    started,
    topics_of,
    true_twist,
)

from sim_bridge import SimBridgeError


def angles(robot):
    return [robot.joint(side).position for side in ("left", "right")]


def angles_for(radius):
    return np.arctan(WHEELBASE / (radius + np.array([-SEPARATION, SEPARATION]) / 2))


@pytest.mark.parametrize(
    ("linear", "angular", "radius"), [(0.5, 0.25, 2.0), (-0.5, 0.25, -2.0), (0.5, -3, -WHEELBASE / np.sin(0.5))]
)
def test_it_follows_the_circle_that_is_asked_for_or_its_tightest(tmp_path, linear, angular, radius):
    sim, robot = started(car(tmp_path, ackermann()))
    robot.drive(linear=linear, angular=angular)
    run(sim, 2)
    assert_allclose(angles(robot), angles_for(radius), atol=1e-3)
    assert_allclose(true_twist(robot.link("base"))[[0, 2]], [linear, linear / radius], rtol=0.02)
    odometry = robot.odometry
    assert_allclose([odometry.linear_velocity[0], odometry.angular_velocity[2]], [linear, linear / radius], rtol=0.05)
    assert odometry.yaw == pytest.approx(1.9 * linear / radius, rel=0.05)


def test_standing_still_it_steers_to_full_lock_with_its_gains_time_constant(tmp_path):
    sim, robot = started(car(tmp_path, ackermann(steer_p_gain=None, steering_limit=0.3)))
    robot.drive(angular=0.1)
    run(sim, 1)
    assert_allclose(angles(robot), (1 - 1 / np.e) * angles_for(WHEELBASE / np.sin(0.3)), rtol=0.01)


def test_steering_only_takes_an_angle_and_leaves_the_wheels_free(tmp_path):
    sim, robot = started(car(tmp_path, ackermann(steering_only="true")))
    assert topics_of(robot) == {"/model/car/steer_angle": ("std_msgs/Float64", None)}
    assert robot.joint("back_left").interfaces == ()
    send(robot, "/model/car/steer_angle", SimpleNamespace(data=0.3))
    run(sim, 1)
    assert_allclose(angles(robot), angles_for(WHEELBASE / np.tan(0.3)), atol=1e-3)
    robot.joint("left").set_target(position=-2)
    run(sim, 1)
    assert_allclose(angles(robot), angles_for(-WHEELBASE / np.tan(0.5)), atol=1e-3)


@pytest.mark.parametrize(("linear", "speed", "steer"), [(0.5, 0.5, 0.2), (-2.0, -0.8, -0.2)])
def test_classic_takes_a_steering_angle_and_mirrors_it_in_reverse(tmp_path, linear, speed, steer):
    sim, robot = started(
        car(tmp_path, classic_ackermann(max_speed=0.8, max_steer=0.2, publish_distance=1, publish_odom=1))
    )
    robot.drive(linear=linear, angular=0.4)
    run(sim, 3)
    radius = WHEELBASE / np.tan(steer)
    assert_allclose(angles(robot), angles_for(radius), atol=2e-3)
    assert RADIUS * robot.joint("back_right").velocity == pytest.approx(speed, rel=0.01)
    linear, _, angular = true_twist(robot.link("base"))
    assert linear / angular == pytest.approx(radius, rel=0.03)
    assert_allclose(robot.odometry.position, robot.link("base").position)
    assert topics_of(robot).keys() == {"/cmd_vel", "/odom", "/distance"}
    assert robot._owner.devices[0].record["distance"] == pytest.approx(3 * abs(linear), rel=0.05)


def test_classic_turns_its_steering_wheel_in_proportion(tmp_path):
    dial = link("dial", mass=0.1) + joint("steering_wheel_joint", "continuous", "base", "dial", axis=(1, 0, 0))
    sim, robot = started(car(tmp_path, dial, classic_ackermann(max_steer=0.5, max_steering_angle=4)))
    robot.drive(angular=0.2)
    run(sim, 1)
    assert robot.joint("steering_wheel_joint").position == pytest.approx(8 * np.mean(angles(robot)), rel=1e-3)


def test_classic_gains_count_for_the_share_of_steps_in_which_classic_applies_them(tmp_path):
    sim, robot = started(car(tmp_path, classic_ackermann(linear_velocity_pid_gain="0.1 0 0", update_rate=50)))
    robot.drive(linear=1.0)
    sim.step()
    assert robot.joint("back_left").effort == pytest.approx(0.1 / RADIUS * 50 * sim.model.opt.timestep, rel=0.01)


def test_classic_says_when_it_has_no_gains_or_cannot_measure_a_wheel(tmp_path, caplog):
    started(car(tmp_path, classic_ackermann(linear_velocity_pid_gain=None)))
    assert "has no <linear_velocity_pid_gain>" in caplog.text
    with pytest.raises(SimBridgeError, match="needs a cylinder or a sphere as the first collision of right"):
        started(car(tmp_path, classic_ackermann(rear_right_joint="right")))


def test_classic_steers_universal_joints(tmp_path):
    links, joints = [], []
    for name, (x, y) in CORNERS.items():
        shape = f"<geometry><cylinder><radius>{RADIUS}</radius><length>0.04</length></cylinder></geometry>"
        collision = f'<collision name="c"><pose>0 0 0 1.5708 0 0</pose>{shape}</collision>'
        links.append(f'<link name="{name}_wheel"><pose>{x} {y} 0 0 0 0</pose>{collision}</link>')
        kind, axes = "revolute", "<axis><xyz>0 1 0</xyz></axis>"
        if "front" in name:
            kind, axes = "universal", "<axis><xyz>0 0 1</xyz></axis><axis2><xyz>0 1 0</xyz></axis2>"
        ends = f"<parent>base</parent><child>{name}_wheel</child>"
        joints.append(f'<joint name="{name}" type="{kind}">{ends}{axes}</joint>')
    gains = {f"{side}_steering_pid_gain": "1500 0 100" for side in ("left", "right")}
    drive = classic_ackermann(left_steering_joint="front_left", right_steering_joint="front_right", **gains)
    drive = drive.replace("20 0 0", "100 0 0").removeprefix("<gazebo>").removesuffix("</gazebo>")
    model = f'<model name="car"><link name="base"/>{"".join(links + joints)}{drive}</model>'
    (tmp_path / "car.sdf").write_text(f'<sdf version="1.6">{model}</sdf>')
    sim, robot = started(tmp_path / "car.sdf")
    robot.drive(linear=0.3, angular=0.2)
    run(sim, 5)
    linear, _, angular = true_twist(robot.link("base"))
    assert linear / angular == pytest.approx(WHEELBASE / np.tan(0.2), rel=0.05)
