"""What each part of a Gazebo `<sensor>` means, and what one that is left out does, in URDF and in SDFormat."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support.gazebo import ball, fields_on, sdf_joint, sdf_link, sensor, system, topics_of, write_model
from support.rigs import ROOM, RPY, XYZ, G, frame_pose, off_the_walls, rotation, run, scan_angles, stand
from support.urdf import mount, write_world

from sim_bridge import Simulation

POSE = (0.1, 0.2, -0.1, 0.4, 0.3, -0.8)
CAMERA = {"horizontal_fov": 1.2, "image": {"width": 32, "height": 24}}
RANGE = {"min": 0.1, "max": 20}
SCOPED = "/world/default/model/bot/link/head/sensor/eye"


def in_urdf(folder, tag, *parts):
    return stand(folder, f'<gazebo reference="head">{tag}</gazebo>', *parts, scenery=[ROOM])


def in_sdf(folder, tag, *parts):
    sim = Simulation(write_world(folder, ROOM))
    return sim, sim.spawn(write_model(folder, sdf_link("head", tag), *parts), xyz=XYZ, rpy=RPY, fixed=True)


@pytest.fixture(params=[in_urdf, in_sdf], ids=["urdf", "sdf"])
def sensing(request, tmp_path):
    def start(tag):
        sim, robot = request.param(tmp_path, tag)
        run(sim, 0.02)
        return sim, robot

    return start


@pytest.mark.parametrize(
    ("tag", "suffixes"),
    [
        (sensor("imu"), "imu imu/mag imu/ground_truth"),
        (sensor("gpu_lidar", lidar={"range": RANGE}), "scan scan/points"),
        (sensor("camera", camera=CAMERA), "image camera_info"),
        (sensor("depth_camera", camera=CAMERA), "depth_image depth_image/points camera_info"),
        (sensor("rgbd_camera", camera=CAMERA), "image depth_image points camera_info"),
    ],
    ids=["imu", "lidar", "camera", "depth", "rgbd"],
)
def test_default_topics_and_frames_are_gazebos(tmp_path, tag, suffixes):
    _, robot = in_sdf(tmp_path, tag)
    assert {*topics_of(robot)} == {f"{SCOPED}/{suffix}" for suffix in suffixes.split()}
    assert {robot._owner.frame(each.frame_id) for each in robot._owner.devices} == {"bot/head/eye"}


def test_a_urdfs_default_topic_names_the_link_that_gazebo_merges_into(tmp_path):
    _, robot = in_urdf(tmp_path, "", mount("tip", "head"), f'<gazebo reference="tip">{sensor("imu")}</gazebo>')
    assert {"/eye/imu", "/world/default/model/robot/link/head/sensor/eye/imu"} <= {*topics_of(robot)}


def test_a_lidar_has_640_samples_from_end_to_end_and_its_noise_a_mean(sensing):
    rays = {"scan": {"horizontal": {"min_angle": -np.pi, "max_angle": np.pi}}, "range": RANGE, "noise": {"mean": 0.25}}
    _, robot = sensing(sensor("gpu_lidar", topic="scan", lidar=rays))
    lidar = robot.sensor("head", "/scan")
    assert_allclose(scan_angles(lidar.read()), np.linspace(-np.pi, np.pi, 640), atol=1e-9)
    assert_allclose(lidar.read().ranges - lidar.read_ground_truth().ranges, 0.25, atol=1e-5)


def test_with_no_rate_a_camera_samples_every_step(sensing, caplog):
    sim, robot = sensing(sensor("camera", topic="image", update_rate=0, camera=CAMERA))
    assert topics_of(robot)["/image"].rate_hz == 1 / sim.timestep
    assert "has no <update_rate>" in caplog.text


def test_a_pose_may_be_a_quaternion(sensing):
    numbers = " ".join(map(str, Rotation.from_euler("xyz", POSE[3:]).as_quat()))
    _, robot = sensing(sensor("imu", f'<pose rotation_format="quat_xyzw">0 0 0 {numbers}</pose>'))
    assert_allclose(robot.sensor("head").read().lin_acc, (rotation(RPY) @ rotation(POSE[3:])).T @ (0, 0, G), atol=1e-9)


def test_an_imus_noise_needs_a_type(sensing, caplog):
    errors = '<imu><angular_velocity><x><noise><mean>1</mean></noise></x><y><noise type="gaussian"><mean>2</mean>'
    _, robot = sensing(sensor("imu", f"{errors}</noise></y></angular_velocity></imu>"))
    assert_allclose(robot.sensor("head").read().ang_vel, (0, 2, 0), atol=1e-9)
    assert "has no type, so there is none" in caplog.text


def test_an_imus_bias_is_drawn_once_and_its_dynamic_bias_has_gazebos_spread_and_memory(tmp_path):
    dynamic = {"type": "gaussian", "dynamic_bias_stddev": 2, "dynamic_bias_correlation_time": 0.02}
    errors = {"x": {"noise": dynamic}, "y": {"noise": {"type": "gaussian", "bias_stddev": 1}}}
    sim, robot = in_sdf(tmp_path, sensor("imu", update_rate=500, imu={"angular_velocity": errors}))
    rates = np.array([(sim.step(), robot.sensor("head").read().ang_vel)[1] for _ in range(8000)])
    assert np.std(rates[:, 0]) == pytest.approx(2 * np.sqrt(0.02 / 2), rel=0.1)
    assert np.corrcoef(rates[10:, 0], rates[:-10, 0])[0, 1] == pytest.approx(np.exp(-1), abs=0.1)
    assert np.ptp(rates[:, 1]) == 0 != rates[0, 1]


@pytest.mark.parametrize(
    ("reference", "R_WR"),
    [
        ("", rotation(RPY)),
        ("<localization>ENU</localization>", np.eye(3)),
        ("<localization>NED</localization>", np.array([[0, 1, 0], [1, 0, 0], [0, 0, -1]])),
        ('<custom_rpy parent_frame="world">0 0.2 1</custom_rpy>', rotation((0, 0.2, 1))),
    ],
    ids=["start", "ENU", "NED", "custom"],
)
def test_an_imus_orientation_is_from_its_reference(sensing, reference, R_WR):
    _, robot = sensing(
        sensor("imu", f"<imu><orientation_reference_frame>{reference}</orientation_reference_frame></imu>")
    )
    assert_allclose(
        Rotation.from_quat(robot.sensor("head").read().orientation).as_matrix(), R_WR.T @ rotation(RPY), atol=1e-9
    )


def test_an_imu_keeps_its_start_as_it_turns_but_classics_plugin_uses_the_world(tmp_path):
    classic = sensor("imu", system("libgazebo_ros_imu_sensor.so"), name="old")
    sim, robot = in_sdf(tmp_path, sensor("imu", topic="new") + classic)
    sim.step()
    robot.set_pose(xyz=XYZ, rpy=(0, 0, 2))
    run(sim, 0.04)
    new, old = (Rotation.from_quat(robot.sensor("head", x).read().orientation) for x in ("/new", "/driver/out"))
    assert_allclose(new.as_matrix(), rotation(RPY).T @ rotation((0, 0, 2)), atol=1e-9)
    assert_allclose(old.as_matrix(), rotation((0, 0, 2)), atol=1e-9)


@pytest.mark.parametrize(
    ("plugin", "lens", "topic", "tx"),
    [
        ("", {"lens": {"projection": {"tx": -3.5}}}, "/camera_info", -3.5),
        (system("libgazebo_ros_camera.so", hack_baseline=0.07), {}, "/eye/camera_info", -0.07 * 16 / np.tan(0.6)),
        (system("libgazebo_ros_camera.so", hackBaseline=0.07), {}, "/eye/camera_info", -0.07 * 16 / np.tan(0.6)),
    ],
    ids=["tx", "hack_baseline", "hackBaseline"],
)
def test_camera_info_has_the_baseline(sensing, plugin, lens, topic, tx):
    _, robot = sensing(sensor("camera", plugin, topic="image", camera=CAMERA | lens))
    assert fields_on(robot, topic)["p"][:, 3] == pytest.approx((tx, 0, 0))


def test_a_distortion_that_folds_the_image_is_weakened(sensing, caplog):
    _, robot = sensing(sensor("camera", topic="image", camera=CAMERA | {"distortion": {"k1": -0.5}}))
    assert fields_on(robot, "/camera_info")["d"][0] == robot.sensor("head").read().distortion[0] == -0.125
    assert "have 25% of it" in caplog.text


@pytest.mark.parametrize(("given", "baseline"), [({"hack_baseline": 0.07}, 0.07), ({}, 0.1)])
def test_a_multicamera_is_a_stereo_pair(sensing, given, baseline):
    eyes = '<camera name="left"/><camera name="right"><pose>0 -0.1 0 0 0 0</pose></camera>'
    _, robot = sensing(sensor("multicamera", eyes + system("libgazebo_ros_camera.so", **given)))
    left, right = (fields_on(robot, f"/eye/{side}/camera_info")["p"] for side in ("left", "right"))
    assert (left[0, 3], right[0, 3]) == pytest.approx((0, -baseline * right[0, 0]))


@pytest.mark.parametrize(
    ("given", "encoding", "of_rgb"),
    [
        ("B8G8R8", "bgr8", lambda rgb: rgb[..., ::-1]),
        ("L8", "mono8", lambda rgb: rgb @ (0.299, 0.587, 0.114)),
        (
            "BAYER_GRBG8",
            "bayer_grbg8",
            lambda rgb: np.choose(np.tile([[1, 0], [2, 1]], (12, 16)), rgb.transpose(2, 0, 1)),
        ),
    ],
    ids=["bgr", "mono", "bayer"],
)
def test_an_image_has_its_format(tmp_path, given, encoding, of_rgb):
    red = '<visual name="v"><geometry><box><size>1 9 9</size></box></geometry><material><diffuse>1 0.3 0.1 1</diffuse>'
    wall = (
        sdf_link("wall", f"{red}</material></visual>", pose=(1, 0, 0, 0, 0, 0)),
        sdf_joint("j", "fixed", "head", "wall"),
    )
    sim, robot = in_sdf(
        tmp_path, sensor("camera", topic="i", camera={"image": CAMERA["image"] | {"format": given}}), *wall
    )
    run(sim, 0.02)
    fields, rgb = fields_on(robot, "/i"), robot.sensor("head").read().pixels
    assert rgb[..., 0].min() > rgb[..., 2].max()
    assert fields["encoding"] == encoding
    assert_allclose(fields["data"], of_rgb(rgb), atol=0.51)


@pytest.mark.parametrize("pose", [(0, 0, 0, 0, 0, 0), POSE], ids=["on", "off"])
@pytest.mark.parametrize(
    "frame",
    [{}, {"gz_frame_id": "head"}, {"gz_frame_id": "lens"}, {"camera": CAMERA | {"optical_frame_id": "z"}}],
    ids=str,
)
def test_a_depth_cloud_lies_on_the_walls_in_the_frame_that_it_names(sensing, frame, pose):
    sim, robot = sensing(sensor("depth_camera", pose=pose, topic="d", **{"camera": CAMERA} | frame))
    _, position, R_WF = frame_pose(sim, robot, robot.sensor("head"))
    cloud = fields_on(robot, "/d/points")["data"]
    assert off_the_walls(position + np.stack([cloud[x] for x in "xyz"], axis=-1) @ R_WF.T).max() < 1e-4


def test_in_sdf_tf_shows_a_link_where_the_sensor_that_names_it_is(tmp_path, caplog):
    tag = sensor("gpu_lidar", pose=POSE, topic="scan", gz_frame_id="laser", lidar={"range": RANGE})
    sim, robot = in_sdf(tmp_path, "", sdf_link("laser", tag), sdf_joint("j", "fixed", "head", "laser"))
    name, position, _ = frame_pose(sim, robot, robot.sensor("laser", "/scan"))
    assert name == "laser"
    assert_allclose(position, XYZ + rotation(RPY) @ POSE[:3], atol=1e-9)
    assert not caplog.text


def test_a_contact_sensor_counts_the_collisions_that_it_names_and_lists_the_weight(tmp_path):
    feelers = [sensor("contact", name=each, contact={"collision": each, "topic": each}) for each in ("foot", "bumper")]
    sim = Simulation()
    parts = ball("foot", (0, 0, 0)), ball("bumper", (0, 0, 0.5)), *feelers
    robot = sim.spawn(write_model(tmp_path, sdf_link("head", *parts)), xyz=(1, 2, 0.1))
    run(sim, 0.5)
    assert [robot.sensor("head", f"/{each}/touching").read().touching for each in ("foot", "bumper")] == [True, False]
    assert fields_on(robot, "/bumper") is None
    (contact,) = fields_on(robot, "/foot")["contacts"]
    assert contact["collision1"]["name"] == "bot::head::foot"
    assert_allclose(contact["positions"], [(1, 2, 0)], atol=2e-3)
    assert_allclose(contact["normals"], [(0, 0, 1)], atol=1e-6)
    assert_allclose(contact["wrenches"][0]["body_1_wrench"][0], (0, 0, G), atol=0.05)


def test_force_torque_is_about_its_joint_with_the_mean_of_its_noise(tmp_path):
    errors = {"force": {"x": {"noise": {"type": "gaussian", "mean": 5}}}}
    wrist = sdf_joint(
        "wrist", "fixed", "head", "tool", "<pose>0 0.3 0 1 0 0</pose>", sensor("force_torque", force_torque=errors)
    )
    sim, robot = in_sdf(tmp_path, "", sdf_link("tool"), wrist)
    run(sim, 0.02)
    force, torque = fields_on(robot, "/world/default/model/bot/joint/wrist/sensor/eye/forcetorque")["wrench"]
    weight = rotation(RPY).T @ (0, 0, -G)
    assert_allclose(force - weight, (5, 0, 0), atol=1e-6)
    assert_allclose(torque, np.cross((0, -0.3, 0), weight), atol=1e-6)


@pytest.mark.parametrize(
    ("tag", "what"),
    [
        (sensor("camera", camera={"lens": {"intrinsics": {"s": 1}}}), "<s> in <intrinsics>"),
        (sensor("camera", camera={"image": {"format": "R_FLOAT16"}}), "the format R_FLOAT16"),
        (sensor("gpu_lidar", lidar={"range": RANGE, "visibility_mask": 1}), "<visibility_mask> in <lidar>"),
        (sensor("imu", updaterate=3), "<updaterate> in <sensor>"),
        (sensor("imu", system("libmine.so")), "plugin 'driver' (libmine.so)"),
    ],
    ids=["skew", "format", "mask", "misspelt", "plugin"],
)
def test_what_is_not_simulated_is_listed(sensing, caplog, tag, what):
    sensing(tag)
    assert [record for record in caplog.messages if what in record and "not simulated" in record]


def test_what_changes_nothing_is_not_listed(sensing, caplog):
    inert = {"triggered": "false", "visibility_mask": 4294967295, "distortion": {"center": (0.5, 0.5)}}
    sensing(sensor("camera", always_on=1, visualize="true", camera=CAMERA | inert))
    assert not caplog.text
