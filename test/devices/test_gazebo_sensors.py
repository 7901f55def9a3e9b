import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.rigs import (
    ROOM,
    RPY,
    G,
    frame_pose,
    level,
    off_the_walls,
    pixel_directions,
    rotation,
    run,
    scan_angles,
    stand,
    topics_of,
    wall,
)
from support.urdf import FLOOR, box, joint, link, tags, write_robot, write_world

from sim_bridge import SimBridgeError, Simulation

POSE = (0.1, 0.2, -0.1, 0.4, 0.3, -0.8)
RAYS = {
    "scan": {
        "horizontal": {"samples": 101, "min_angle": -1, "max_angle": 2},
        "vertical": {"samples": 4, "min_angle": -0.3, "max_angle": 0.3},
    },
    "range": {"min": 0.1, "max": 20},
}
SCOPED = "/world/default/model/robot/link/head/sensor/eye"
CAMERA = {"horizontal_fov": 1.2, "image": {"width": 64, "height": 48}}


def gazebo(kind, plugin="", on="head", **values):
    return f'<gazebo reference="{on}"><sensor name="eye" type="{kind}">{tags(**values)}{plugin}</sensor></gazebo>'


def classic(library, **values):
    return f'<plugin name="driver" filename="libgazebo_ros_{library}.so">{tags(**values)}</plugin>'


def points_in_world(sim, robot, handle):
    """As a subscriber finds them: from the message, and the pose of the frame that it names."""
    reading = handle.read_ground_truth()
    if hasattr(reading, "ranges"):
        seen = np.isfinite(reading.ranges)
        points = reading.ranges[seen, None] * level(scan_angles(reading))[seen]
    elif hasattr(reading, "pixels"):
        seen = np.isfinite(reading.pixels)
        points = reading.pixels[seen, None] * pixel_directions(reading)[seen]
    else:
        points = reading.xyz
    _, position, R_WF = frame_pose(sim, robot, handle)
    return position + points @ R_WF.T


@pytest.mark.parametrize(
    ("tag", "counts", "others"),
    [
        (gazebo("gpu_lidar", pose=POSE, topic="scan", lidar=RAYS), {"/scan": 101, "/scan/points": 404}, ""),
        (
            gazebo("lidar", topic="__default_topic__", ray=RAYS),
            {"/eye/scan": 101, "/eye/scan/points": 404},
            f"{SCOPED}/scan {SCOPED}/scan/points",
        ),
        (gazebo("ray", classic("ray_sensor"), pose=POSE, ray=RAYS), {"/driver/out": 404}, ""),
        (
            gazebo(
                "gpu_ray",
                classic(
                    "ray_sensor",
                    ros={"namespace": "/n", "remapping": "~/out:=scan"},
                    output_type="sensor_msgs/LaserScan",
                ),
                ray=RAYS,
            ),
            {"/n/scan": 101},
            "",
        ),
        (gazebo("depth_camera", pose=POSE, topic="d/z", camera=CAMERA), {"/d/z": 3072}, "/d/camera_info /d/z/points"),
        (
            gazebo("rgbd_camera", pose=POSE, topic="c", camera=CAMERA),
            {"/c/depth_image": 3072},
            "/c/image /c/camera_info /c/points",
        ),
        (
            gazebo("depth", classic("camera", camera_name="c", frame_name="lens"), pose=POSE, camera=CAMERA),
            {"/c/depth/image_raw": 3072},
            "/c/image_raw /c/camera_info /c/depth/camera_info /c/points",
        ),
    ],
    ids=["gpu_lidar", "lidar", "ray", "gpu_ray", "depth_camera", "rgbd_camera", "depth"],
)
def test_each_kind_keeps_its_topics_and_finds_the_walls_in_the_frame_that_it_names(tmp_path, tag, counts, others):
    sim, robot = stand(tmp_path, tag, scenery=[ROOM])
    run(sim, 0.1)
    assert {*topics_of(sim, robot)} == {*counts, *others.split()}
    for topic, count in counts.items():
        points_W = points_in_world(sim, robot, robot.sensor("head", topic))
        assert len(points_W) == count
        assert off_the_walls(points_W).max() < 1e-4


def test_a_lidar_keeps_its_angles_rate_and_noise(tmp_path):
    rays = RAYS | {"noise": {"type": "gaussian", "stddev": 0.02}}
    sim, robot = stand(tmp_path, gazebo("gpu_lidar", topic="scan", update_rate=4, lidar=rays), scenery=[ROOM])
    run(sim, 0.3)
    scan, truth = robot.sensor("head", "/scan").read(), robot.sensor("head", "/scan").read_ground_truth()
    assert scan.stamp == 0.25
    assert_allclose(scan_angles(scan), np.linspace(-1, 2, 101))
    assert np.std(scan.ranges - truth.ranges) == pytest.approx(0.02, rel=0.25)


def test_a_camera_keeps_its_lens_and_noise(tmp_path):
    lens = {"distortion": {"k1": -0.1, "p2": 0.001}, "noise": {"stddev": 0.02}}
    sim, robot = stand(tmp_path, gazebo("camera", topic="c/rgb", camera=CAMERA | lens), scenery=[ROOM])
    run(sim, 0.1)
    image, truth = robot.sensor("head").read(), robot.sensor("head").read_ground_truth()
    assert image.intrinsics.fx == pytest.approx(32 / np.tan(0.6))
    assert image.distortion == (-0.1, 0, 0, 0.001, 0)
    assert np.std(image.pixels.astype(int) - truth.pixels) == pytest.approx(0.02 * 255, rel=0.05)


def test_an_imu_keeps_its_pose_and_each_axis_error(tmp_path):
    errors = {
        "linear_acceleration": {"y": {"noise": {"type": "gaussian", "mean": 0.1, "bias_mean": 0.2}}},
        "angular_velocity": {"z": {"noise": {"type": "gaussian", "stddev": 0.5}}},
    }
    sim, robot = stand(tmp_path, gazebo("imu", pose=POSE, imu=errors))
    sim.step()
    reading, R_WS = robot.sensor("head").read(), rotation(RPY) @ rotation(POSE[3:])
    assert_allclose(frame_pose(sim, robot, robot.sensor("head"))[2], R_WS, atol=1e-9)
    assert_allclose(reading.lin_acc - R_WS.T @ (0, 0, G), (0, 0.3, 0), atol=1e-9)
    assert (reading.ang_vel != 0).tolist() == [False, False, True]


def test_force_torque_is_on_its_joints_child_and_contact_on_its_link(tmp_path):
    parts = link("tool", box(), mass=2), joint("wrist", "fixed", "head", "tool")
    sim, robot = stand(tmp_path, *parts, gazebo("force_torque", on="wrist", topic="ft"), gazebo("contact", on="tool"))
    sim.step()
    assert_allclose(robot.sensor("tool", "/ft").read().force, rotation(RPY).T @ (0, 0, -2 * G), atol=1e-9)
    assert robot.sensor("tool", "/eye/contact").read().touching is False


def test_topics_follow_the_namespace_and_other_sensors_are_listed(tmp_path, caplog):
    sim = Simulation()
    path = write_robot(tmp_path, link("head", mass=1), gazebo("imu", topic="/imu"), gazebo("thermal"))
    assert "/a/imu" in topics_of(sim, sim.spawn(path, namespace="a"))
    assert "sensor 'eye' of type 'thermal' on 'head' is not simulated" in caplog.text


def test_a_lidar_with_no_rays_is_listed_and_the_robot_loads(tmp_path, caplog):
    assert Simulation().spawn(write_robot(tmp_path, link("head", mass=1), gazebo("gpu_lidar"))).mass == 1
    assert ":3: Gazebo sensor 'eye', which has no <lidar> or <ray>, is not simulated" in caplog.text


@pytest.mark.parametrize(
    ("tag", "culprit"),
    [
        (gazebo("imu", update_rate=-1), "update_rate"),
        (gazebo("camera", camera={"clip": {"far": 1, "near": 2}}), "near"),
        (gazebo("camera", camera={"image": {"width": -3}}), "width"),
        (gazebo("gpu_lidar", lidar=RAYS | {"noise": {"stddev": -1}}), "stddev"),
    ],
    ids=["rate", "clip", "width", "noise"],
)
def test_a_bad_value_is_refused_with_its_line(tmp_path, tag, culprit):
    line = 3 + tag[: tag.index(f"<{culprit}>")].count("\n")
    with pytest.raises(SimBridgeError, match=rf"\.urdf:{line}: "):
        Simulation().spawn(write_robot(tmp_path, link("head", mass=1), tag))


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("linorobot2_2wd", {"/scan": "laser", "/camera/depth/image_rect_raw": "camera_depth_link"}),
        ("nav2_turtlebot4", {"/scan": "rplidar_link", "/rgbd_camera/depth_image": "oakd_rgb_camera_optical_frame"}),
    ],
)
def test_public_robots_find_a_wall_in_the_frames_that_they_declare(tmp_path, shared, name, frames):
    folder, sim = shared / "robots" / name, Simulation(write_world(tmp_path, FLOOR, wall(2)))
    robot = sim.spawn(folder / "robot.urdf", rpy=(0, 0, 0.3), package_paths=[*folder.glob("packages")])
    run(sim, 1)
    links = {each.topics["main"].name: each.tag.link for each in sim._engine.instance(robot.name).sensors}
    for topic, frame in frames.items():
        handle = robot.sensor(links[topic], topic)
        assert frame_pose(sim, robot, handle)[0] == frame
        assert frame in robot.links
        points_W = points_in_world(sim, robot, handle)
        beyond_the_robot = np.linalg.norm(points_W[:, :2], axis=1) > 0.4
        on_wall = points_W[beyond_the_robot & (points_W[:, 2] > 0.01)]
        assert len(on_wall) > 0.35 * len(points_W) > 40
        assert_allclose(on_wall[:, 0], 2, atol=0.005)
