"""Public robots, as their makers' xacro expands them."""

import json

import mujoco
import numpy as np
import pytest
import yourdfpy
from lxml import etree
from numpy.testing import assert_allclose
from support.urdf import FLOOR, write_world
from typer.testing import CliRunner

from benchmarks.robots import BOX_FLOOR, Vehicle
from sim_bridge import Simulation
from sim_bridge.app.commands import app
from sim_bridge.common.frames import Pose

DRIVING = (
    *("demo_diffbot", "gz_ackermann", "gz_diff_drive", "isaac_diffbot", "linorobot2_2wd", "nav2_tb3_waffle"),
    *("nav2_turtlebot4", "turtlebot3_burger"),
)
WHEELED = ("demo_carlikebot", *DRIVING)
OTHERS = (
    *("demo_rrbot_ft_sensor", "demo_rrbot_gpio", "demo_rrbot_multi_interface", "demo_rrbot_transmissions"),
    *("gz_cart_effort", "gz_gripper_mimic", "isaac_panda", "open_manipulator_x", "robotiq_2f85", "unitree_go2", "ur5e"),
)


@pytest.fixture
def command(caplog):
    """Runs the command line in this process. `caplog` undoes its change of the log level."""
    caplog.set_level("WARNING", "sim_bridge")
    return lambda *words: CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.fixture
def sample(shared):
    return lambda name: shared / "robots" / name / "robot.urdf"


@pytest.mark.parametrize("name", WHEELED + OTHERS)
def test_it_stays_finite_for_ten_seconds_and_rests_if_it_has_wheels(sample, name):
    sim = Simulation()
    robot = sim.spawn(sample(name))
    start = robot.link(robot.links[0]).position
    sim.step(5000)
    assert np.isfinite(sim.data.qpos).all()
    if name in WHEELED:
        assert np.abs(sim.data.qvel).max() < 1e-3
        assert np.linalg.norm(robot.link(robot.links[0]).position - start) < 0.01


@pytest.mark.parametrize("name", WHEELED + OTHERS)
def test_poses_and_mass_match_an_independent_reader(sample, name, caplog):
    reference = yourdfpy.URDF.load(str(sample(name)), load_meshes=False)
    sim, random = Simulation(), np.random.default_rng(0)
    X_WB = Pose.from_rpy((1, -2, 3), (0.3, -0.5, 2))
    robot = sim.spawn(sample(name), xyz=X_WB.position, rpy=(0.3, -0.5, 2))
    for _ in range(3):
        values = {joint: random.uniform(-1.5, 1.5) for joint in reference.actuated_joint_names}
        reference.update_cfg(values)
        for joint in robot.joints:
            mimic = reference.joint_map[joint].mimic
            value = values[mimic.joint] * mimic.multiplier + mimic.offset if mimic else values[joint]
            sim.data.joint(f"{robot.name}/{joint}").qpos[0] = value
        for link in reference.link_map:
            X_BL = reference.get_transform(link, reference.base_link) if reference.joint_map else np.eye(4)
            assert_allclose(robot.link(link).position, X_WB.apply(X_BL[:3, 3]), rtol=0, atol=1e-6, err_msg=link)
            assert_allclose(robot.link(link).rotation, X_WB.rotation @ X_BL[:3, :3], rtol=0, atol=1e-6, err_msg=link)

    guessed = [link for link in robot.links if f"link '{link}' moves but has no mass" in caplog.text]
    written = sum(map(float, etree.parse(sample(name)).xpath("/robot/link/inertial/mass/@value")))
    added = sum(sim.model.body(f"{robot.name}/{link}").mass[0] for link in guessed)
    assert robot.mass == pytest.approx(written + added, rel=1e-9)
    assert sim.model.body_mass.sum() == pytest.approx(robot.mass, rel=1e-9)


@pytest.mark.parametrize("floor", ["plane", "box"])
@pytest.mark.parametrize("name", DRIVING)
def test_it_drives_straight_and_turns_true_without_chatter(sample, tmp_path, name, floor):
    (tmp_path / "box.xml").write_text(BOX_FLOOR)
    drive = Vehicle(sample(name), tmp_path / "box.xml" if floor == "box" else None).drive()
    assert 0.95 < drive.distance_share < 1.02
    assert 0.85 < drive.turn_share < 1.05
    assert abs(drive.drift_rad) < 0.01
    assert drive.shake_m_s2 < 0.01


def test_carlikebot_cannot_drive_unless_its_front_wheels_may_slide(sample, tmp_path):
    stuck = Vehicle(sample("demo_carlikebot")).drive()
    assert stuck.distance_share < 0.1
    assert stuck.shake_m_s2 < 0.01
    slippery = "".join(f'<gazebo reference="front_{side}_wheel"><mu1>0</mu1></gazebo>' for side in ("left", "right"))
    (tmp_path / "car.urdf").write_text(sample("demo_carlikebot").read_text().replace("</robot>", f"{slippery}</robot>"))
    assert Vehicle(tmp_path / "car.urdf").drive().distance_share > 0.95


def test_diffbot_turns_right_when_the_wheel_that_it_calls_right_goes_forward(sample):
    vehicle = Vehicle(sample("demo_diffbot"))
    vehicle.robot.joint("left_wheel_joint").command(velocity=-0.5)
    vehicle.robot.joint("right_wheel_joint").command(velocity=0.5)
    assert vehicle.run(2.0)[1] == pytest.approx(-2.0 * 0.5 * 0.015 / 0.05, rel=0.05)


def test_ackermann_turns_right_at_a_positive_steering_angle(sample):
    vehicle = Vehicle(sample("gz_ackermann"))
    vehicle.command(0.5, 0)
    for side in ("left", "right"):
        vehicle.robot.joint(f"{side}_wheel_steering_joint").command(position=0.2)
    assert vehicle.run(2.0)[1] < -0.05


def test_go2_starts_just_clear_of_the_floor_and_is_not_thrown(sample):
    sim = Simulation()
    base = sim.spawn(sample("unitree_go2")).link("base")
    robot_geoms = np.flatnonzero(sim.model.geom_contype)[1:]
    gap = min(mujoco.mj_geomDistance(sim.model, sim.data, 0, geom, 1.0, None) for geom in robot_geoms)
    assert 0 <= gap < 1e-3
    start = base.position[2]
    for _ in range(25):
        sim.step(10)
        assert base.position[2] < start + 1e-3
        assert base.linear_velocity[2] < 0.05


@pytest.mark.parametrize(
    ("name", "lidar", "camera"),
    [("linorobot2_2wd", "laser", "camera_link"), ("nav2_turtlebot4", "rplidar_link", "oakd_rgb_camera_frame")],
)
def test_gazebo_scans_and_depth_images_put_a_wall_where_it_is(sample, command, tmp_path, name, lidar, camera):
    sim = Simulation(write_world(tmp_path, FLOOR, '<geom type="box" size="0.5 20 5" pos="2.5 0 0"/>'))
    robot = sim.spawn(sample(name), rpy=(0, 0, 0.3))
    sim.step(500)
    report = json.loads(command("check", sample(name), "--json"))["robots"][0]
    topics = {
        kind: [each["name"] for each in report["topics"] if each["type"].endswith(kind)] for kind in ("Scan", "Image")
    }

    scan = robot.sensor(lidar, *topics["Scan"]).read()
    angles = scan.angle_min + scan.angle_increment * np.arange(len(scan.ranges))
    rays_W = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) @ robot.link(lidar).rotation.T
    reach = (scan.ranges * rays_W[:, 0])[rays_W[:, 0] > 0.7]
    assert robot.link(lidar).position[0] + np.median(reach) == pytest.approx(2.0, abs=0.01)

    depth = robot.sensor(camera, next(topic for topic in topics["Image"] if "depth" in topic)).read()
    row, column = round(depth.intrinsics.cy), round(depth.intrinsics.cx)
    ahead = robot.link(camera).rotation[0, 0] * np.median(depth.pixels[row - 5 : row + 5, column - 5 : column + 5])
    assert robot.link(camera).position[0] + ahead == pytest.approx(2.0, abs=0.02)


@pytest.mark.parametrize("name", ["ur5e", "robotiq_2f85", "nav2_turtlebot4"])
def test_an_export_holds_its_start_in_plain_mujoco(sample, command, tmp_path, name):
    model = mujoco.MjModel.from_xml_path(command("export", sample(name), "--output", tmp_path).strip())
    data = mujoco.MjData(model)
    mujoco.mj_resetDataKeyframe(model, data, model.key("start").id)
    mujoco.mj_step(model, data, nstep=500)
    assert_allclose(data.qpos, model.key("start").qpos, atol=0.03)
    assert model.body_mass.sum() == pytest.approx(Simulation().spawn(sample(name)).mass, rel=1e-5)
