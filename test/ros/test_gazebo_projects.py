"""Public Gazebo projects, unedited, in one `sim_bridge run`."""

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from support.graph import nanoseconds, stamps
from support.tf import Tf, matrix

NAV2, TB3 = "nav2/nav2_minimal_tb3_sim", "turtlebot3/turtlebot3_gazebo"


def rate_hz(graph, messages, seconds=1.5):
    messages.clear()
    graph.pass_time(messages, seconds)
    return 1e9 / np.mean(np.diff(stamps(messages)))


def first(graph, topic, kind):
    messages = graph.listen(topic, kind, keep=1)
    return graph.wait(lambda: messages)[0]


def yaw(odometry):
    pose = matrix(odometry.pose.pose.position, odometry.pose.pose.orientation)
    return np.arctan2(pose[1, 0], pose[0, 0])


def travel(graph, truth, steer, *, linear=0.0, angular=0.0):
    """The true distance and turn in a second, once up to speed."""
    steer(Twist(linear=Vector3(x=linear), angular=Vector3(z=angular)))
    graph.wait(lambda: truth and abs(truth[-1].twist.twist.linear.x) + abs(truth[-1].twist.twist.angular.z) > 0.05)
    graph.pass_time(truth, 1)
    start = truth[-1]
    graph.pass_time(truth, 1)
    end = truth[-1]
    steer(Twist())
    graph.wait(lambda: abs(truth[-1].twist.twist.linear.x) + abs(truth[-1].twist.twist.angular.z) < 0.01)
    seconds = np.diff(stamps([start, end]))[0] / 1e9
    a, b = start.pose.pose.position, end.pose.pose.position
    return np.hypot(b.x - a.x, b.y - a.y) / seconds, (yaw(end) - yaw(start)) % (2 * np.pi) / seconds


def test_nav2s_waffle(graph, shared):
    folder = shared / "worlds" / NAV2
    graph.run(
        *(folder / "urdf/gz_waffle.sdf.xacro", "--world", folder / "worlds/tb3_sandbox.sdf.xacro"),
        *("--bridge-config", folder / "configs/turtlebot3_waffle_bridge.yaml", "--xyz", -2, -0.5, 0.01),
    )
    assert "the entry for" not in graph.simulator.output
    expected = {
        "/scan": ("sensor_msgs/LaserScan", "base_scan", 5),
        "/imu": ("sensor_msgs/Imu", "imu_link", 200),
        "/odom": ("nav_msgs/Odometry", "odom", 30),
        "/joint_states": ("sensor_msgs/JointState", "", 30),
    }
    inboxes = {topic: graph.listen(topic, kind) for topic, (kind, *_) in expected.items()}
    clock, tf = graph.listen("/clock", "rosgraph_msgs/Clock", keep=1), Tf(graph)
    for topic, (_, frame, rate) in expected.items():
        assert rate_hz(graph, inboxes[topic]) == pytest.approx(rate, rel=0.02)
        assert inboxes[topic][-1].header.frame_id == frame
    assert nanoseconds(clock[-1].clock) > 4e9
    assert inboxes["/odom"][-1].child_frame_id == "base_footprint"
    assert inboxes["/joint_states"][-1].name == ["wheel_left_joint", "wheel_right_joint"]
    assert len(inboxes["/scan"][-1].ranges) == 360
    assert tf.pose("base_scan", "odom")[:3, 3] == pytest.approx((-0.064, 0, 0.15), abs=0.015)
    for frame in ("imu_link", "wheel_left_link", "camera_depth_frame"):
        assert np.linalg.norm(tf.pose(frame, "odom")[:3, 3]) < 0.3

    def steer(twist):
        graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=twist.linear, angular=twist.angular)

    truth = graph.listen("/turtlebot3_waffle/ground_truth", "nav_msgs/Odometry", keep=1)
    assert travel(graph, truth, steer, linear=2.0)[0] == pytest.approx(0.46, rel=0.05)
    assert travel(graph, truth, steer, angular=1.0)[1] == pytest.approx(1.0, rel=0.05)


@pytest.mark.parametrize(("name", "scan_hz"), [("burger", 5), ("waffle_pi", 10)])
def test_turtlebot3(graph, shared, name, scan_hz):
    folder = shared / "worlds" / TB3
    graph.run(
        *(folder / f"models/turtlebot3_{name}/model.sdf", "--world", folder / "worlds/turtlebot3_world.world"),
        *("--bridge-config", folder / f"params/turtlebot3_{name}_bridge.yaml", "--xyz", -2, -0.5, 0.01, "--name", name),
    )
    assert "the entry for" not in graph.simulator.output
    scans, tf = graph.listen("/scan", "sensor_msgs/LaserScan"), Tf(graph)
    assert rate_hz(graph, scans) == pytest.approx(scan_hz, rel=0.02)
    assert 0.1 < tf.pose(scans[-1].header.frame_id, "odom")[2, 3] < 0.2

    def steer(twist):
        graph.publish("/cmd_vel", "geometry_msgs/TwistStamped", twist=twist)

    truth = graph.listen(f"/{name}/ground_truth", "nav_msgs/Odometry", keep=1)
    assert travel(graph, truth, steer, linear=0.2)[0] == pytest.approx(0.2, rel=0.05)
    assert travel(graph, truth, steer, angular=1.0)[1] == pytest.approx(1.0, rel=0.05)
    assert first(graph, "/imu", "sensor_msgs/Imu").header.frame_id == f"{name}/imu_link/tb3_imu"
    assert first(graph, "/joint_states", "sensor_msgs/JointState").position[0] != 0
    if name == "waffle_pi":
        info = first(graph, "/camera/camera_info", "sensor_msgs/CameraInfo")
        image = first(graph, "/camera/image_raw", "sensor_msgs/Image")
        assert (image.header.frame_id, image.width, image.encoding) == ("camera_rgb_frame", 640, "rgb8")
        assert info.k[0] == pytest.approx(320 / np.tan(1.085595 / 2))
        assert np.std(image.data) > 10


def test_nav2s_turtlebot4_is_a_urdf_with_a_bridge_file(graph, shared):
    folder = shared / "robots/nav2_turtlebot4"
    bridge = shared / "worlds/nav2/nav2_minimal_tb4_sim/configs/tb4_bridge.yaml"
    graph.run(folder / "robot.urdf", "--package-paths", folder / "packages", "--bridge-config", bridge, "--name", "tb4")
    assert "the entry for" not in graph.simulator.output
    tf, truth = Tf(graph), graph.listen("/tb4/ground_truth", "nav_msgs/Odometry", keep=1)

    def steer(twist):
        graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=twist.linear)

    assert travel(graph, truth, steer, linear=0.3)[0] == pytest.approx(0.3, rel=0.05)
    scan = first(graph, "/scan", "sensor_msgs/LaserScan")
    assert tf.pose(scan.header.frame_id, "odom")[0, 3] > 0.5


def test_the_benchmark_rover_is_a_model_of_its_world(graph, shared):
    graph.run(shared / "bench/hall.sdf")
    tf, imu = Tf(graph), graph.listen("/imu", "sensor_msgs/Imu")
    assert rate_hz(graph, imu, 0.5) == pytest.approx(250, rel=0.02)
    cloud = first(graph, "/scan/points", "sensor_msgs/PointCloud2")
    assert (imu[-1].header.frame_id, cloud.header.frame_id) == ("rover/base_link/imu", "rover/base_link/points")
    assert tf.pose(cloud.header.frame_id, "base_link")[:3, 3] == pytest.approx((0, 0, 0.9))
    assert first(graph, "/depth", "sensor_msgs/Image").encoding == "32FC1"
    assert first(graph, "/image", "sensor_msgs/Image").header.frame_id == "rover/base_link/image"


def test_gazebos_contact_example(graph, shared):
    graph.run(shared / "worlds/gazebo_examples/contact_sensor.sdf")
    (contact,) = first(graph, "/contact_example", "ros_gz_interfaces/Contacts").contacts
    assert contact.collision1.name.endswith("::collision_sphere")
    assert contact.collision2.name.startswith("ground_plane")
    assert contact.normals[0].z == pytest.approx(np.cos(0.5))  # its ground is a slope


def test_gazebos_sensors_example(graph, shared):
    graph.run(shared / "worlds/gazebo_examples/sensors.sdf")
    imu = graph.listen("/imu", "sensor_msgs/Imu")
    assert rate_hz(graph, imu) == pytest.approx(100, rel=0.02)
    assert imu[-1].linear_acceleration.z == pytest.approx(9.8, abs=0.1)
    assert first(graph, "/air_pressure", "sensor_msgs/FluidPressure").fluid_pressure == pytest.approx(99_850, abs=150)
    assert first(graph, "/altimeter", "ros_gz_interfaces/Altimeter").vertical_velocity == pytest.approx(0, abs=1)
    assert first(graph, "/magnetometer", "sensor_msgs/MagneticField").magnetic_field.z != 0
