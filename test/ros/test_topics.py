"""What a second process receives from `sim_bridge run`, and what it can command."""

import sys

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation
from support.graph import ROOT, nanoseconds, stamps
from support.machines import pendulum
from support.rover import CONFIG, drive, noisy_rover
from support.urdf import FLOOR, link, mount, sensor, write_robot, write_world

from sim_bridge import Simulation

ROVER = "/rover/Geometry/base_link"
WHEELS = ["left_wheel_joint", "right_wheel_joint"]


def xyz(vector):
    return np.array([vector.x, vector.y, vector.z])


def rotation(quaternion):
    return Rotation.from_quat([quaternion.x, quaternion.y, quaternion.z, quaternion.w])


def tree(*streams):
    """The newest transform of each child frame."""
    return {each.child_frame_id: each for stream in streams for message in stream for each in message.transforms}


def to_top(frames, frame, point):
    """The top frame above `frame`, and the point in it."""
    while frame in frames:
        moved, frame = frames[frame].transform, frames[frame].header.frame_id
        point = rotation(moved.rotation).apply(point) + xyz(moved.translation)
    return frame, point


def cloud_points(cloud):
    kinds = {7: "f4", 4: "u2"}
    layout = {field.name: (kinds[field.datatype], field.offset) for field in cloud.fields}
    names, (formats, offsets) = list(layout), zip(*layout.values(), strict=True)
    return np.frombuffer(
        cloud.data, {"names": names, "formats": formats, "offsets": offsets, "itemsize": cloud.point_step}
    )


def test_isaac_diffbot_runs_unedited(graph, shared):
    simulator = graph.run(shared / "robots/isaac_diffbot/robot.urdf")
    prefix = "/diffbot/Geometry/base_link"
    topics = {
        "lidar_link/scan": "PointCloud2",
        "camera_link/image_raw": "Image",
        "camera_link/camera_info": "CameraInfo",
        "depth_camera_link/image_raw": "Image",
    }
    streams = [graph.listen(f"{prefix}/{name}", f"sensor_msgs/{kind}", keep=1) for name, kind in topics.items()]
    joints = graph.listen("/diffbot/joint_states", "sensor_msgs/JointState", keep=1)
    moving, clock = (
        graph.listen("/tf", "tf2_msgs/TFMessage", keep=1),
        graph.listen("/clock", "rosgraph_msgs/Clock", keep=1),
    )
    static = graph.listen("/tf_static", "tf2_msgs/TFMessage", latched=True)
    description = graph.listen("/robot_description", "std_msgs/String", latched=True)
    truth = graph.listen("/diffbot/ground_truth", "nav_msgs/Odometry", keep=1)
    graph.wait(lambda: all([*streams, joints, moving, clock, static, description, truth]))
    cloud, image, info, depth = (stream[-1] for stream in streams)
    assert "'hokuyo/UST-30LX' is unknown, so Example_Rotary is used" in simulator.output
    assert '<robot name="diffbot"' in description[0].data
    assert (image.encoding, depth.encoding, len(image.data), info.k[0]) == (
        "rgb8",
        "32FC1",
        600 * 600 * 3,
        pytest.approx(357.53, abs=0.01),
    )
    points = cloud_points(cloud)
    top, in_base = to_top(tree(static), cloud.header.frame_id, np.column_stack([points[axis] for axis in "xyz"]))
    assert (top, np.median(in_base[:, 2])) == ("base_link", pytest.approx(-truth[-1].pose.pose.position.z, abs=2e-3))
    assert {
        to_top(tree(static, moving), frame, np.zeros(3))[0] for frame in ("left_wheel_link", image.header.frame_id)
    } == {"base_link"}

    graph.publish("/diffbot/joint_command", "sensor_msgs/JointState", name=WHEELS, velocity=[8.0, 8.0])
    graph.wait(lambda: truth[-1].pose.pose.position.x > 0.5)
    assert list(joints[-1].velocity) == pytest.approx([8, 8], abs=0.01)
    assert nanoseconds(clock[-1].clock) > 1.2e9
    for thruster in ("body_link", "thruster_link"):
        assert graph.call("reset", "std_srvs/srv/Trigger").success
        graph.wait(lambda: np.linalg.norm(xyz(truth[-1].pose.pose.position)) < 0.01)
        graph.publish(f"{prefix}/{thruster}/force", "std_msgs/Float64", data=30.0)
        graph.wait(lambda: np.linalg.norm(xyz(truth[-1].pose.pose.position)) > 0.05)


def test_demo_feels_gravity_and_picks_up_and_drops_a_box(graph):
    graph.run("--real-time-factor", 2)
    imu = graph.listen(f"{ROVER}/imu_link/imu", "sensor_msgs/Imu", keep=1)
    pad = f"{ROVER}/lift_link/gripper_link"
    grip = graph.listen(f"{pad}/gripper_state", "sim_bridge_msgs/GripperState", latched=True)
    wrench = graph.listen(f"{pad}/wrench", "geometry_msgs/WrenchStamped", keep=1)
    objects = graph.listen("/sim_bridge/objects", "visualization_msgs/MarkerArray", keep=1)
    graph.wait(lambda: grip and wrench and objects)
    graph.pass_time(imu, 0.5)
    assert xyz(imu[-1].linear_acceleration) == pytest.approx((0, 0, 9.81), abs=0.01)
    assert grip[-1].state == grip[-1].OPEN

    def command(**values):
        graph.publish("/rover/joint_command", "sensor_msgs/JointState", name=[*WHEELS, "lift_joint"], **values)

    graph.publish(f"{pad}/toggle", "std_msgs/Bool", data=True)
    command(velocity=[2.0, 2.0])
    graph.wait(lambda: grip[-1].held_body == "red_box")
    command(velocity=[0.0, 0.0], position=[0.12])
    graph.wait(lambda: objects[-1].markers[0].pose.position.z > 0.19)
    graph.pass_time(imu, 0.5)
    assert objects[-1].markers[0].pose.position.z == pytest.approx(0.21 - 0.4 * 9.81 / 800, abs=0.002)  # kp is 800
    assert wrench[-1].wrench.force.z == pytest.approx(-0.45 * 9.81, rel=0.01)
    assert grip[-1].torque > 0.3
    graph.publish(f"{pad}/toggle", "std_msgs/Bool", data=False)
    graph.wait(lambda: objects[-1].markers[0].pose.position.z < 0.1 and grip[-1].state == grip[-1].OPEN)


def test_demo_bumps_the_wall(graph):
    graph.run("--xyz", 4, 0, 0)
    contact = graph.listen(f"{ROVER}/bumper_link/contact", "std_msgs/Bool")
    truth = graph.listen("/rover/ground_truth", "nav_msgs/Odometry", keep=1)
    assert not graph.wait(lambda: truth and contact)[0].data
    graph.publish("/rover/joint_command", "sensor_msgs/JointState", name=WHEELS, velocity=[4.0, 4.0])
    graph.wait(lambda: contact[-1].data)
    graph.pass_time(truth, 0.2)
    assert truth[-1].pose.pose.position.x == pytest.approx(5 - 0.21, abs=0.02)


def test_readme_example_drives_the_demo_and_saves_its_view(graph, tmp_path):
    graph.run()
    assert "Stopped at x = 0.5" in graph.finish(sys.executable, ROOT / "examples/drive_and_look.py")
    red, green, _ = Image.open(tmp_path / "view.png").getpixel((320, 400))
    assert red > 3 * green


def test_messages_are_bit_for_bit_the_python_readings_and_none_is_missing(graph, tmp_path):
    """Worker threads, subscribers and a restore change nothing."""
    sim = Simulation(CONFIG / "workshop.xml", seed=5)
    rover = sim.spawn(noisy_rover(tmp_path))
    drive(rover, 2, 3)
    sim.save(tmp_path / "start")
    graph.run("--world", CONFIG / "workshop.xml", "--paused", "--duration", 1, "--real-time-factor", 0.5)
    assert graph.call("restore_snapshot", "sim_bridge_msgs/srv/Snapshot", path=str(tmp_path / "start")).success
    expected = {
        "lidar_link/points": ("PointCloud2", 10),
        "laser_link/scan": ("LaserScan", 15),
        "camera_link/image_raw": ("Image", 15),
        "camera_link/camera_info": ("CameraInfo", 15),
        "depth_link/image_raw": ("Image", 15),
        "imu_link/imu": ("Imu", 250),
        "imu_link/imu/ground_truth": ("Imu", 250),
        "imu_link/imu/mag": ("MagneticField", 250),
    }
    got = {name: graph.listen(f"{ROVER}/{name}", f"sensor_msgs/{kind}") for name, (kind, _) in expected.items()}
    graph.pause(False)
    simulator, graph.simulator = graph.simulator, None
    graph.wait(lambda: all(len(got[name]) >= count for name, (_, count) in expected.items()), patience_s=30)
    assert simulator.wait(30) == 0
    assert {name: len(set(stamps(messages))) for name, messages in got.items()} == {
        k: v[1] for k, v in expected.items()
    }
    assert all(stamps(messages) == sorted(stamps(messages)) for messages in got.values())
    assert stamps(got["camera_link/image_raw"]) == stamps(got["camera_link/camera_info"])

    sim.step(500)
    cloud, scan, imu = (rover.sensor(name).read() for name in ("lidar_link", "laser_link", "imu_link"))
    last = {name: messages[-1] for name, messages in got.items()}
    assert cloud_points(last["lidar_link/points"]).tolist() == cloud.points.tolist()
    assert stamps([last["lidar_link/points"], last["imu_link/imu"]]) == [9 * 10**8, 10**9]
    assert last["laser_link/scan"].ranges.tobytes() == scan.ranges.tobytes()
    assert last["laser_link/scan"].angle_max == pytest.approx(np.radians(135))
    for name in ("camera_link", "depth_link"):
        assert last[f"{name}/image_raw"].data.tobytes() == rover.sensor(name).read().pixels.tobytes()
    message = last["imu_link/imu"]
    measured = [
        xyz(message.linear_acceleration),
        xyz(message.angular_velocity),
        xyz(last["imu_link/imu/mag"].magnetic_field),
    ]
    np.testing.assert_array_equal(measured, list(imu))
    np.testing.assert_allclose(rotation(message.orientation).as_quat(), imu.orientation)
    np.testing.assert_allclose(message.linear_acceleration_covariance, 0.01 * np.eye(3).ravel())
    truth = rover.sensor("imu_link").read_ground_truth().lin_acc
    np.testing.assert_array_equal(xyz(last["imu_link/imu/ground_truth"].linear_acceleration), truth)


def test_flat_out_bursts_hold_every_message_in_order(graph):
    """No topic outruns its publisher's queue, so a slow listener loses nothing either."""
    graph.run("--paused", "--real-time-factor", 0, "--duration", 0.6)
    imu = graph.listen(f"{ROVER}/imu_link/imu", "sensor_msgs/Imu")
    scans = graph.listen(f"{ROVER}/laser_link/scan", "sensor_msgs/LaserScan")
    tf = graph.listen("/tf", "tf2_msgs/TFMessage")
    graph.pause(False)
    graph.simulator = None
    graph.wait(lambda: len(imu) >= 150 and len(scans) >= 9 and len(tf) >= 30, patience_s=30)
    assert stamps(imu) == [4_000_000 * number for number in range(1, 151)]
    assert stamps([each.transforms[0] for each in tf]) == [20_000_000 * number for number in range(1, 31)]
    assert stamps(scans) == pytest.approx([1e9 * number / 15 for number in range(9)], abs=1)
    assert imu[-1].linear_acceleration.z == pytest.approx(9.81, abs=0.5)


def test_marker_projects_back_through_camera_info_and_tf(graph, tmp_path):
    marker = '<geom type="box" size="0.001 0.02 0.02" pos="2.5 0.8 1.4"/>'
    camera = sensor("depth_camera", "eye", points_topic="points", update_rate=5)
    neck = mount("eye", "arm", xyz=(0.3, 0.1, 0.05), rpy=(0.3, -0.2, 0.1))
    graph.run(
        pendulum(tmp_path, start=0.1, extra=neck + camera),
        "--world",
        write_world(tmp_path, marker),
        "--xyz",
        0.1,
        0.2,
        0,
    )
    prefix = "/pendulum/Geometry/world/arm/eye"
    topics = {"image_raw": "Image", "camera_info": "CameraInfo", "points": "PointCloud2"}
    depth, info, cloud = (graph.listen(f"{prefix}/{name}", f"sensor_msgs/{kind}") for name, kind in topics.items())
    frames = graph.listen("/tf_static", "tf2_msgs/TFMessage", latched=True), graph.listen("/tf", "tf2_msgs/TFMessage")
    graph.wait(lambda: all([depth, info, cloud, *frames]))
    metres = np.frombuffer(depth[0].data, "f4").reshape(depth[0].height, depth[0].width)
    rows, columns = np.nonzero(np.isfinite(metres) & (metres > 1))
    seen = (np.linalg.inv(info[0].k.reshape(3, 3)) @ [columns, rows, np.ones_like(rows)] * metres[rows, columns]).T
    top, points = to_top(tree(*frames), depth[0].header.frame_id, seen)
    assert (top, points.mean(axis=0)) == ("world", pytest.approx((2.5, 0.8, 1.4), abs=0.005))
    organised = cloud_points(cloud[0]).reshape(metres.shape)[rows, columns]
    np.testing.assert_allclose(organised.tolist(), seen, atol=1e-5)


def test_namespaces_prefixes_remapping_and_qos_overrides(graph, tmp_path):
    imu = sensor("imu", "body", update_rate=50, draw_debug="true")
    path = write_robot(
        tmp_path, link("body", '<sphere radius="0.1"/>', mass=1), mount("tip", "body"), imu, name="my bot"
    )
    (tmp_path / "fleet.yaml").write_text(
        f"world: {write_world(tmp_path, FLOOR).name}\nrobots:\n"
        f"- {{description: {path.name}, namespace: a, ground_truth_tf: root, xyz: [1, 0, 0.1]}}\n"
        f"- {{description: {path.name}, namespace: b, frame_prefix: '', ground_truth_tf: root, publish_tf: false}}\n"
    )
    overrides = ["-r", "/my_bot/Geometry/body/imu:=/imu", "-p", "qos_overrides./imu.publisher.reliability:=best_effort"]
    graph.run("--ros-args", "-p", "config:=fleet.yaml", *overrides)
    streams = [
        graph.listen(topic, "tf2_msgs/TFMessage", latched="static" in topic) for topic in ("/tf", "/tf_static", "/b/tf")
    ]
    second = graph.listen("/my_bot_1/Geometry/body/imu", "sensor_msgs/Imu")
    arrows = graph.listen("/my_bot_1/Geometry/body/imu/markers", "visualization_msgs/MarkerArray")
    graph.wait(lambda: all([*streams, second, arrows]))
    edges = [{(each.header.frame_id, child) for child, each in tree(stream).items()} for stream in streams]
    assert edges == [{("world", "a/body")}, {("a/body", "a/tip")}, {("world", "body")}]
    assert second[0].header.frame_id == arrows[0].markers[0].header.frame_id == "body"
    graph.wait(lambda: abs(arrows[-1].markers[0].points[1].z - 0.294) < 0.01)
    assert [info.qos_profile.reliability.name for info in graph.node.get_publishers_info_by_topic("/imu")] == [
        "BEST_EFFORT"
    ]
    assert {"/a/robot_description", "/b/robot_description"} <= dict(graph.node.get_topic_names_and_types()).keys()


def test_scenery_markers_have_the_worlds_shapes(graph):
    graph.run("--paused")
    scenery = graph.listen("/sim_bridge/scenery", "visualization_msgs/MarkerArray", latched=True)
    markers = graph.wait(lambda: scenery)[0].markers
    assert [*xyz(markers[1].pose.position), *xyz(markers[1].scale)] == pytest.approx([5.05, 0, 0.7, 0.1, 8.2, 1.4])
    meshes = [each for each in markers if each.type == each.TRIANGLE_LIST]
    corners = [
        rotation(each.pose.orientation).apply(list(map(xyz, each.points))) + xyz(each.pose.position) for each in meshes
    ]
    assert sorted(each[:, 2].max() for each in corners) == pytest.approx(
        [0.25, 0.5, 0.5], abs=1e-6
    )  # a ramp, two cones
