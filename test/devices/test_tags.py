"""Bad values, topic names and frames."""

import re

import pytest
from support.rigs import frame_pose, stand, topics_of
from support.urdf import actuator, box, joint, link, mount, sensor, write_robot

from sim_bridge import SimBridgeError, Simulation

PREFIX = "/robot/Geometry/world/head"


def device(kind, on="head", **tags):
    return (actuator if kind in ("surface_gripper", "thruster") else sensor)(kind, on, **tags)


def line_of(path, text):
    return next(number for number, line in enumerate(path.read_text().splitlines(), 1) if text in line)


@pytest.mark.parametrize(
    ("kind", "tags", "culprit", "valid"),
    [
        ("imu", {"update_rate": -5}, "update_rate", "0.001"),
        ("imu", {"update_rate": 0}, "update_rate", "0.001"),
        ("imu", {"update_rate": "nan"}, "update_rate", "finite"),
        ("imu", {"delay": 0.01, "jitter": 0.02}, "jitter", "from 0 to the delay, 0.01"),
        ("imu", {"topic": "imu", "delay": 0.003}, "delay", "multiple of the timestep, 0.002"),
        ("imu", {"delay": 11}, "delay", "10"),
        ("imu", {"acc_noise": (0.1, -0.1, 0)}, "acc_noise", " 0"),
        ("imu", {"gyro_bias": (1, 2)}, "gyro_bias", "1 or 3 numbers"),
        ("imu", {"mag_cross_axis_coupling": (1, 2, 3, 4)}, "mag_cross_axis_coupling", "1 or 3 or 9 numbers"),
        ("imu", {"acc_bias": "0,5"}, "acc_bias", "decimals with a point"),
        ("imu", {"draw_debug": "maybe"}, "draw_debug", "boolean"),
        ("lidar", {"sensor_dimension_num": 4}, "sensor_dimension_num", "3"),
        ("lidar", {"noise": -1}, "noise", " 0"),
        ("lidar", {"pose": (1, 2, 3)}, "pose", "6 numbers"),
        ("lidar", {"profile": {"columns": 9, "range_m": (5, 1)}}, "range_m", "below the second"),
        ("camera", {"clip": {"far": 2, "near": 3}}, "near", "from 0 to below far, 2"),
        ("camera", {"image": {"height": 10, "width": 0}}, "width", "1"),
        ("camera", {"image": {"height": 100000}}, "height", "8192"),
        ("camera", {"horizontal_fov_rad": 80}, "horizontal_fov_rad", "3.14"),
        ("camera", {"projection": "fisheye"}, "projection", "'perspective', 'orthographic'"),
        ("camera", {"renderer": "rtx"}, "renderer", "'raycast' or 'opengl'"),
        ("depth_camera", {"topic": "d", "distortion": (-2, 0, 0, 0, 0)}, "distortion", "Weaken it"),
        ("camera", {"projection": "orthogonal", "distortion": (0.1, 0, 0, 0, 0)}, "distortion", "perspective"),
        ("force_torque", {"measure_direction": "up"}, "measure_direction", "'child_to_parent' or 'parent_to_child'"),
        ("surface_gripper", {"axis": (0, 0, 0)}, "axis", "such as 1 0 0"),
        ("surface_gripper", {"force_limit": 0}, "force_limit", " 0"),
        ("surface_gripper", {"grip_threshold": -0.1}, "grip_threshold", " 0"),
    ],
)
def test_a_bad_value_is_refused_with_its_line_and_what_is_valid(tmp_path, kind, tags, culprit, valid):
    path, sim = write_robot(tmp_path, link("head", box(), mass=1), device(kind, **tags)), Simulation()
    with pytest.raises(SimBridgeError) as caught:
        sim.spawn(path)
    place, _, text = str(caught.value).partition(": ")
    assert place == f"{path}:{line_of(path, f'<{culprit}>')}"
    assert re.search(f"{culprit}.*{re.escape(valid)}", text)
    assert not sim.robots


@pytest.mark.parametrize(
    ("tag", "message"),
    [
        (sensor("lidar", "heda"), r":5: .*'heda'.*Did you mean 'head'"),
        (actuator("thruster", "heda"), r":5: .*'heda'.*Did you mean 'head'"),
        (sensor("lidr", "head"), r":5: 'lidr' is not a type of sensor.*Did you mean 'lidar'.*force_torque"),
    ],
)
def test_a_wrong_link_or_type_is_refused(tmp_path, tag, message):
    with pytest.raises(SimBridgeError, match=message):
        stand(tmp_path, tag)


def test_an_unknown_tag_is_a_warning_with_the_nearest_known_one(tmp_path, caplog):
    stand(tmp_path, sensor("camera", "head", updaterate=5, image={"widht": 5}), '<isaac><truster name="head"/></isaac>')
    for line, wrong, right in ((6, "updaterate", "update_rate"), (8, "widht", "width"), (9, "truster", "thruster")):
        assert re.search(rf"urdf:{line}: <{wrong}> .*Did you mean '{right}'", caplog.text)


@pytest.mark.parametrize(
    ("kind", "tags", "expected"),
    [
        ("lidar", {"sensor_dimension_num": 2}, {"scan": "LaserScan"}),
        ("lidar", {"topic": "scan"}, {"scan": "PointCloud2"}),
        ("lidar", {"config": "SICK_TIM781", "topic": "/front/scan"}, {"/front/scan": "LaserScan"}),
        ("camera", {}, {"image_raw": "Image", "camera_info": "CameraInfo"}),
        ("camera", {"topic": "/cam/rgb"}, {"/cam/rgb": "Image", "/cam/camera_info": "CameraInfo"}),
        (
            "depth_camera",
            {"topic": "d/image", "camera_info_topic": "info", "points_topic": "d/points"},
            {"d/image": "Image", "info": "CameraInfo", "d/points": "PointCloud2"},
        ),
        (
            "imu",
            {"draw_debug": "True"},
            {"imu": "Imu", "imu/mag": "MagneticField", "imu/ground_truth": "Imu", "imu/markers": "MarkerArray"},
        ),
        ("force_torque", {}, {"wrench": "WrenchStamped"}),
        ("surface_gripper", {"topic": "suck"}, {"toggle": "Bool", "suck": "Bool", "gripper_state": "GripperState"}),
        ("surface_gripper", {"topic": "toggle"}, {"toggle": "Bool", "gripper_state": "GripperState"}),
        ("thruster", {}, {"force": "Float64"}),
    ],
)
def test_topics(tmp_path, kind, tags, expected):
    found = {
        name: message.partition("/")[2] for name, message in topics_of(*stand(tmp_path, device(kind, **tags))).items()
    }
    assert found == {name if name[0] == "/" else f"{PREFIX}/{name}": message for name, message in expected.items()}


def test_the_prefix_has_the_instance_and_every_link_in_characters_that_ros_allows(tmp_path):
    sim = Simulation()
    parts = link("base-link", mass=1), mount("2nd.stage", "base-link"), link("tip", box())
    path = write_robot(tmp_path, *parts, joint("j", "fixed", "2nd.stage", "tip"), sensor("contact", "tip"))
    assert [*topics_of(sim, sim.spawn(path, name="my bot"))] == ["/my_bot/Geometry/base_link/_2nd_stage/tip/contact"]


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ((device("camera", topic="rgb"), device("depth_camera", topic="d")), "camera_info.*color/image_raw"),
        ((device("imu", topic="/a"), device("lidar", "world", topic="/a")), "would share /a"),
        ((device("thruster"), device("thruster")), "would share .*/force"),
        ((device("imu", topic="/robot/ground_truth"),), "would share /robot/ground_truth"),
        ((mount("a-b", "head"), mount("a_b", "head"), device("imu", "a-b"), device("imu", "a_b")), "share .*/a_b/imu"),
        ((device("thruster", topic="/a"), device("surface_gripper", topic="/a")), "would share /a"),
        ((device("imu", frame_id="world"),), "'world', but that link is not where the sensor is"),
        ((device("imu", frame_id="f"), device("lidar", "world", frame_id="f")), "another sensor has at another pose"),
    ],
)
def test_names_that_collide_are_refused(tmp_path, parts, message):
    with pytest.raises(SimBridgeError, match=rf"\.urdf:\d+: .*{message}"):
        stand(tmp_path, *parts)


def test_grippers_may_listen_on_one_topic_and_cameras_share_a_link(tmp_path):
    grippers = (device("surface_gripper", on, topic="/all") for on in ("head", "world"))
    cameras = device("camera", topic="color/image_raw"), device("depth_camera", topic="depth/image_raw")
    sim, robot = stand(tmp_path, *grippers, *cameras)
    sim.step(17)
    assert robot.sensor("head", "color/image_raw").read().pixels.ndim == 3
    assert robot.sensor("head", f"{PREFIX}/depth/image_raw").read().pixels.ndim == 2
    with pytest.raises(SimBridgeError, match=r"Name the topic.*color/image_raw"):
        robot.sensor("head")


def test_a_link_that_already_is_the_optical_frame_is_reused(tmp_path):
    sim, robot = stand(tmp_path, mount("head_optical_frame", "head", rpy=(-1.57, 0, -1.57)), device("camera"))
    assert frame_pose(sim, robot, robot.sensor("head"))[0] == "head_optical_frame"
    assert not sim._engine.instance("robot").frames
