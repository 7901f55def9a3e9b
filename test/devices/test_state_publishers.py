"""JointStatePublisher, OdometryPublisher, p3d and PosePublisher."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support.gazebo import fields_on, sdf_joint, sdf_link, sensor, system, topics_of, write_model
from support.rigs import RPY, XYZ, carriage, rotation, run

from sim_bridge import SimBridgeError, Simulation

SPIN = 2.0
OFFSET = np.array([0.3, -0.1, 0.2])
BASE_POSE = (0.2, 0.1, 0.3, 0.1, 0.2, 0.5)


def turntable(folder, plugin):
    sim, robot = carriage(folder, "continuous", f"<gazebo>{plugin}</gazebo>")
    robot.joint("drive").command(velocity=SPIN)
    run(sim, 0.6)
    return sim, robot


def tumbler(folder, *plugins):
    """Adrift, with its model's frame away from its link's."""
    arm = sdf_link("arm", pose=(1, 0, 0, 0, 0, 0.4)), sdf_joint("pin", "revolute", "base", "arm", "<axis/>")
    base = sdf_link("base", sensor("imu", pose=(0, 0, 0.5, 0, 0, 0)), pose=BASE_POSE)
    sim = Simulation(gravity=(0, 0, 0))
    robot = sim.spawn(write_model(folder, base, *arm, *plugins), xyz=(1, 2, 3), rpy=RPY)
    return sim, robot


def pose_of(pair):
    return pair[0], Rotation.from_quat(pair[1]).as_matrix()


@pytest.mark.parametrize(
    ("plugin", "topic", "rate_hz", "has_effort"),
    [
        (system("joint-state-publisher"), "/world/default/model/robot/joint_state", 500, True),
        (system("joint-state-publisher", topic="/js", update_rate=30, joint_name="drive"), "/js", 30, True),
        (
            system(
                "libgazebo_ros_joint_state_publisher.so",
                joint_name="drive",
                ros={"namespace": "/n", "remapping": "joint_states:=js"},
            ),
            "/n/js",
            100,
            False,
        ),
    ],
    ids=["default", "given", "classic"],
)
def test_joint_states_have_the_plugins_topic_and_rate(tmp_path, plugin, topic, rate_hz, has_effort):
    _, robot = turntable(tmp_path, plugin)
    fields = fields_on(robot, topic)
    assert topics_of(robot)[topic].rate_hz == rate_hz
    assert fields["name"] == ("drive",)
    assert fields["position"] == pytest.approx([robot.joint("drive").position])
    assert fields["velocity"] == pytest.approx([SPIN], rel=0.01)
    assert ("effort" in fields) == has_effort


def test_a_joint_that_is_not_there_is_named_and_the_others_are_published(tmp_path, caplog):
    _, robot = turntable(tmp_path, system("joint-state-publisher", "<joint_name>drive</joint_name>", joint_name="driv"))
    assert fields_on(robot, "/world/default/model/robot/joint_state")["name"] == ("drive",)
    assert "'driv' is no joint that turns or slides, so its state is not published. Did you mean 'drive'" in caplog.text


def test_odometry_is_of_the_models_frame_with_its_offset_and_its_twist_is_the_poses_derivative(tmp_path):
    plugin = system("odometry-publisher", dimensions=3, xyz_offset=OFFSET, rpy_offset=(0, 0.5, 1))
    sim, robot = tumbler(tmp_path, plugin)
    first = fields_on(robot, "/model/bot/odometry")
    position, R_WC = pose_of(first["pose"]["pose"])
    assert (first["header"]["frame_id"], first["child_frame_id"]) == ("bot/odom", "bot/base_footprint")
    assert_allclose(position, (1, 2, 3) + rotation(RPY) @ OFFSET, atol=1e-9)
    assert_allclose(R_WC, rotation(RPY) @ rotation((0, 0.5, 1)), atol=1e-9)

    robot.set_twist(linear=(0.5, -1, 0.2), angular=(0.3, 0.6, -0.9))
    sim.step()
    before = fields_on(robot, "/model/bot/odometry")
    sim.step()
    (start, R_before), (end, R_after) = (
        pose_of(before["pose"]["pose"]),
        pose_of(fields_on(robot, "/model/bot/pose")["transforms"][0]["transform"]),
    )
    linear, angular = before["twist"]["twist"]
    assert_allclose(linear, R_before.T @ (end - start) / sim.timestep, atol=0.01)
    assert_allclose(angular, Rotation.from_matrix(R_before.T @ R_after).as_rotvec() / sim.timestep, atol=0.01)
    assert "/tf" not in topics_of(robot)


def test_planar_odometry_has_no_height_and_noise_only_in_its_twist(tmp_path):
    sim, robot = tumbler(tmp_path, system("odometry-publisher", gaussian_noise=0.1, odom_covariance_topic="odom"))
    twists = []
    for _ in range(100):
        sim.step()
        fields = fields_on(robot, "/odom")
        twists.append(fields["twist"]["twist"])
    assert_allclose(fields["pose"]["pose"][0], (1, 2, 0), atol=1e-9)
    assert np.std(twists) == pytest.approx(0.1, rel=0.15)
    assert_allclose(fields["twist"]["covariance"], 0.01 * np.eye(6))


def test_p3d_gives_a_links_twist_in_the_worlds_axes(tmp_path):
    _, robot = turntable(
        tmp_path, system("libgazebo_ros_p3d.so", body_name="head", frame_name="map", xyz_offset=OFFSET)
    )
    fields, head = fields_on(robot, "/odom"), robot.link("head")
    assert (fields["header"]["frame_id"], fields["child_frame_id"]) == ("map", "head")
    assert_allclose(fields["pose"]["pose"][0], head.position + OFFSET, atol=1e-9)
    assert_allclose(fields["twist"]["twist"], [np.cross((0, 0, SPIN), head.position), (0, 0, SPIN)], atol=0.02)


def test_p3d_in_another_links_frame(tmp_path):
    _, robot = turntable(tmp_path, system("libgazebo_ros_p3d.so", body_name="head", frame_name="table"))
    position, R_TH = pose_of(fields_on(robot, "/odom")["pose"]["pose"])
    assert_allclose(position, XYZ, atol=1e-9)
    assert_allclose(R_TH, rotation(RPY), atol=1e-9)


def test_poses_are_of_the_model_in_the_world_its_links_in_it_and_sensors_in_them(tmp_path):
    options = {"publish_model_pose": "true", "publish_sensor_pose": "true", "static_publisher": "true"}
    _, robot = tumbler(tmp_path, system("pose-publisher", use_pose_vector_msg="true", **options))
    moving, still = (
        {(each["header"]["frame_id"], each["child_frame_id"]): each["transform"][0] for each in fields["transforms"]}
        for fields in (fields_on(robot, "/model/bot/pose"), fields_on(robot, "/model/bot/pose_static"))
    )
    assert moving == {("bot", "bot/arm"): pytest.approx((1, 0, 0))}
    assert still == {
        ("default", "bot"): pytest.approx((1, 2, 3)),
        ("bot", "bot/base"): pytest.approx(BASE_POSE[:3]),
        ("bot/base", "bot/base/eye"): pytest.approx((0, 0, 0.5)),
    }


def test_a_bad_value_is_refused_with_its_line(tmp_path):
    with pytest.raises(SimBridgeError, match=r"bot\.sdf:\d+: dimensions is"):
        tumbler(tmp_path, system("odometry-publisher", dimensions=4))
