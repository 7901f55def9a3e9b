"""SDFormat worlds and robots under `ros2 launch`, beside the stock robot_state_publisher."""

from functools import partial

import numpy as np
import pytest
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from scipy.spatial.transform import Rotation
from support import sdf_parts as sdf
from support.gazebo import sensor, system, write_model
from support.graph import stamps
from support.standard import ask_standard
from support.steering import position, twist
from support.tf import Tf

from sim_bridge import Simulation
from sim_bridge.common.packages import ament_prefix

pytestmark = pytest.mark.ros
needs_sdf_parser = pytest.mark.skipif(
    not ament_prefix("sdformat_urdf"), reason="needs sdformat_urdf, for robot_state_publisher to read SDF"
)
RADIUS, SEPARATION = 0.1, 0.4
WALL_X = 3.0
EYE = (0.2, 0, 0.15)


def wheel(name, y):
    tyre = sdf.shape({"cylinder": {"radius": RADIUS, "length": 0.04}})
    axis = '<axis><xyz expressed_in="__model__">0 1 0</xyz></axis>'
    link = sdf.link(name, tyre, mass=0.5, inertia=0.002, pose=(0, y, RADIUS, np.pi / 2, 0, 0))
    return link + sdf.joint(f"{name}_axle", "revolute", "base", name, axis)


@pytest.fixture
def rover(tmp_path):
    """Its own frame is on the floor, below the root link."""
    skid = sdf.shape(sdf.ball(0.05), surface=sdf.friction(0), pose=(-0.3, 0, -0.05, 0, 0, 0))
    fan = {"scan": {"horizontal": {"samples": 3, "min_angle": -0.1, "max_angle": 0.1}}, "range": {"min": 0.1, "max": 9}}
    lidar = sensor("gpu_lidar", topic="scan", gz_frame_id="eye", lidar=fan)
    wheels = {"wheel_separation": SEPARATION, "wheel_radius": RADIUS, "child_frame_id": "base"}
    return write_model(
        tmp_path,
        sdf.link("base", skid, mass=9, inertia=0.2, centre=(-0.08, 0, 0), pose=(0, 0, RADIUS, 0, 0, 0)),
        sdf.link("eye", lidar, mass=0.1, pose=(*EYE, 0, 0, 0)),
        sdf.joint("mast", "fixed", "base", "eye"),
        wheel("left", SEPARATION / 2),
        wheel("right", -SEPARATION / 2),
        system("diff-drive", left_joint="left_axle", right_joint="right_axle", topic="cmd_vel", **wheels),
        system("joint-state-publisher", topic="joint_states", update_rate=50),
    )


@pytest.fixture
def world(tmp_path):
    wall = sdf.scenery("wall", sdf.shape(sdf.box(1, 20, 2)), pose=(WALL_X + 0.5, 0, 1, 0, 0, 0))
    crate = sdf.thing("crate", sdf.shape(sdf.box(0.2, 0.2, 0.2)), pose=(-2, 2, 0.1, 0, 0, 0))
    return sdf.write_world(tmp_path, sdf.ground(), wall, crate)


def start_state_publisher(graph, model):
    settings = model.with_name("publisher.yaml")
    parameters = f"robot_description: {model.read_text().replace(chr(10), ' ')!r}, use_sim_time: true"
    settings.write_text(f"/**: {{ros__parameters: {{{parameters}}}}}")
    return graph.start(
        "ros2", "run", "robot_state_publisher", "robot_state_publisher", "--ros-args", "--params-file", settings
    )


def assert_sees_the_wall(graph, topic, *, x, yaw):
    scans = graph.listen(topic, "sensor_msgs/LaserScan", keep=1)
    graph.pass_time(scans, 0.3)
    gap = WALL_X - x - EYE[0] * np.cos(yaw)
    assert list(scans[-1].ranges) == pytest.approx(gap / np.cos(yaw + np.array([-0.1, 0, 0.1])), abs=2e-3)


def test_robot_sees_the_world_and_drives_on_gazebos_topics(graph, world, rover):
    graph.launch(managers=0, world=world, robot=rover, xyz="1 -1 0", rpy="0 0 0.5")
    assert_sees_the_wall(graph, "/scan", x=1, yaw=0.5)
    odometry = graph.listen("/model/bot/odometry", "nav_msgs/Odometry", keep=1)
    truth = graph.listen("/bot/ground_truth", "nav_msgs/Odometry", keep=1)
    graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=twist(0.2).linear)
    graph.wait(lambda: odometry and position(odometry[-1])[0] > 0.4)
    graph.publish("/cmd_vel", "geometry_msgs/Twist")
    graph.wait(lambda: abs(odometry[-1].twist.twist.linear.x) < 1e-4)
    graph.pass_time(truth, 0.5)
    distance = position(odometry[-1])[0]
    expected = (1 + distance * np.cos(0.5), -1 + distance * np.sin(0.5), RADIUS)
    assert position(truth[-1]) == pytest.approx(expected, abs=0.02)
    assert "controller_manager" not in graph.node.get_node_names()


def test_launch_arguments_add_a_sensor_interfaces_and_a_start_position(graph, world, rover):
    robot = Simulation().spawn(rover)
    joint, link = robot.joints[0], robot.links[0]
    sensors = f"[{{type: imu, link: {link}, rpy: [0.5, 0, 0], topic: /added}}]"
    joints = f"{{{joint}: {{initial: 1.5}}}}"
    graph.launch(managers=0, world=world, robot=rover, sensors=sensors, joints=joints, actuate="position")
    imu = graph.listen("/added", "sensor_msgs/Imu", keep=1)
    states = graph.listen("/bot/joint_states", "sensor_msgs/JointState", keep=1)
    graph.pass_time(imu, 1)
    graph.wait(lambda: states)
    assert np.arctan2(imu[-1].linear_acceleration.y, imu[-1].linear_acceleration.z) == pytest.approx(0.5, abs=0.01)
    assert states[-1].position[0] == pytest.approx(1.5, abs=0.01)


@pytest.mark.parametrize("field", ["uri", "resource_string"])
def test_spawned_model_has_its_own_frame_at_the_pose(graph, world, rover, field):
    ask = partial(ask_standard, graph)
    graph.launch(managers=0, world=world)
    resource = {field: rover.as_uri() if field == "uri" else rover.read_text()}
    turn = Quaternion(z=np.sin(-0.2), w=np.cos(-0.2))
    pose = PoseStamped(pose=Pose(position=Point(x=0.5, y=1.0), orientation=turn))
    answer = ask("spawn_entity", initial_pose=pose, **resource)
    assert (answer.result.error_message, answer.entity_name) == ("", "bot")
    assert_sees_the_wall(graph, "/scan", x=0.5, yaw=-0.4)
    point = ask("get_entity_state", entity="bot").state.pose.position
    assert (point.x, point.y, point.z) == pytest.approx((0.5, 1, 0), abs=2e-3)
    assert {"crate", "bot"} <= {*ask("get_entities").entities}
    assert ask("delete_entity", entity="bot").result.error_message == ""
    graph.wait(lambda: not graph.node.count_publishers("/scan"))


@needs_sdf_parser
def test_robot_comes_from_a_state_publishers_topic(graph, world, rover):
    start_state_publisher(graph, rover)
    graph.launch(managers=0, world=world, description_topic="robot_description", xyz="-1 0 0", rpy="0 0 0.3")
    assert_sees_the_wall(graph, "/scan", x=-1, yaw=0.3)


@needs_sdf_parser
def test_links_tf_is_left_to_a_state_publisher_and_taken_over_when_it_ends(graph, world, rover):
    publisher = start_state_publisher(graph, rover)
    graph.wait(lambda: graph.node.count_publishers("/tf_static"))
    graph.launch(managers=0, world=world, robot=rover)
    graph.wait(lambda: "left to it" in graph.simulator.output)
    tf = Tf(graph)
    states = graph.listen("/joint_states", "sensor_msgs/JointState", keep=1)
    graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=twist(0.1).linear)
    graph.wait(lambda: states and states[-1].position[0] > 0.5)
    graph.publish("/cmd_vel", "geometry_msgs/Twist")
    graph.wait(lambda: abs(states[-1].velocity[0]) < 1e-4)
    graph.pass_time(states, 0.5)

    X_BL = np.eye(4)
    X_BL[:3, :3] = Rotation.from_euler("xy", (np.pi / 2, states[-1].position[0])).as_matrix()
    X_BL[1, 3] = SEPARATION / 2
    assert tf.pose("left", "base") == pytest.approx(X_BL, abs=1e-3)
    assert tf.pose("eye", "bot/odom")[2, 3] == pytest.approx(EYE[2] - RADIUS, abs=1e-3)
    assert [each.child_frame_id for message in tf.still for each in message.transforms].count("eye") == 1
    sent = stamps(each for message in tf.moving for each in message.transforms if each.child_frame_id == "left")
    assert np.diff(sent).min() >= 50e6  # its 20 Hz, where the simulator would send 50
    assert graph.node.count_publishers("/robot_description") == 1

    publisher.end()
    graph.wait(lambda: len(tf.still) > 1 and tf.still[-1].transforms[0].header.stamp.sec)
    tf.moving.clear()
    assert tf.pose("left", "base") == pytest.approx(X_BL, abs=1e-3)


@pytest.mark.parametrize(("demo", "thruster"), [("drone", "front_left"), ("submarine", "port")])
def test_a_demo_with_thrusters_needs_no_controllers(graph, demo, thruster):
    graph.launch(managers=0, demo=demo)
    truth = graph.listen(f"/{demo}/ground_truth", "nav_msgs/Odometry")
    graph.publish(f"/{demo}/{thruster}", "std_msgs/Float64", data=20.0)
    graph.wait(lambda: truth and abs(truth[-1].twist.twist.angular.z) > 0.1)
