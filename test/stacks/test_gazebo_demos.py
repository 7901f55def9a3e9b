"""Every launch file of gz_ros2_control_demos 1.2.19, unedited, with the commands of its example programs."""

import numpy as np
import pytest
from geometry_msgs.msg import Twist, Vector3
from support.graph import stamps
from support.stand_ins import assert_ends_cleanly, await_text, launch, newest
from support.steering import by_joint, follow, position
from support.tf import matrix

pytestmark = [pytest.mark.ros, pytest.mark.stack("gz_ros2_control_demos", "robot_state_publisher", "xacro")]
CART = "slider_to_cart"


def demo(graph, file, *arguments, controllers=2):
    """Until the launch file's own spawners are done."""
    process = launch(graph, "gz_ros2_control_demos", file, *arguments)
    return await_text(graph, process, "Configured and activated", controllers)


def true_joints(graph, name):
    states = newest(graph, f"/{name}/ground_truth/joint_states", "sensor_msgs/JointState")
    return states, lambda joint, field="position": by_joint(states[-1], field)[joint]


def move_cart(graph, states, goal, seconds=1.0):
    assert graph.result(follow(graph, "joint_trajectory_controller", {CART: goal}, seconds)).result.error_code == 0
    graph.pass_time(states, 1)


@pytest.mark.parametrize("kind", ["position", "velocity", "effort", "velocity_custom_plugin"])
def test_the_cart_visits_its_goals(graph, kind):
    process = demo(graph, f"cart_example_{kind}.launch.py", controllers=3 if kind == "velocity" else 2)
    states, true = true_joints(graph, "cart")
    reported = newest(graph, "/joint_states", "sensor_msgs/JointState")
    for goal in (0, -1, 1):
        move_cart(graph, states, goal)
        assert true(CART) == pytest.approx(goal, abs=0.01)
    graph.pass_time(reported, 0.01)
    assert by_joint(reported[-1])[CART] == pytest.approx(true(CART), abs=0.01)
    assert ("GazeboCustomSimSystem is not simulated" in process.output) == ("custom" in kind)
    assert process.output.count("is not simulated") == ("custom" in kind)
    if kind == "velocity":
        imu = newest(graph, "/imu_sensor_broadcaster/imu", "sensor_msgs/Imu")
        assert imu[-1].linear_acceleration.z == pytest.approx(9.8, abs=0.05)


@pytest.mark.stack("force_torque_sensor_broadcaster")
def test_the_force_sensor_feels_the_carts_weight(graph):
    demo(graph, "cart_example_ft_sensor.launch.py", controllers=3)
    states, true = true_joints(graph, "cart")
    move_cart(graph, states, -1)
    assert true(CART) == pytest.approx(-1, abs=0.01)
    force = newest(graph, "/force_torque_sensor_broadcaster/wrench", "geometry_msgs/WrenchStamped")[-1].wrench.force
    assert (force.x, force.y, force.z) == pytest.approx((0, 0, -9.8), abs=0.05)


@pytest.mark.parametrize("kind", ["position", "effort"])
def test_the_pendulum_swings_as_its_cart_moves(graph, kind):
    demo(graph, f"pendulum_example_{kind}.launch.py")
    states, true = true_joints(graph, "cart")
    assert (true(CART), true("cart_to_pendulum")) == pytest.approx((1, 0), abs=0.01)
    history = graph.listen("/cart/ground_truth/joint_states", "sensor_msgs/JointState")
    move_cart(graph, states, -1, seconds=2)
    graph.pass_time(states, 3)
    assert true(CART) == pytest.approx(-1, abs=0.1)
    angles = np.array([by_joint(each)["cart_to_pendulum"] for each in history])
    assert angles[np.abs(angles) > 0.05][0] < 0, "it lags behind the cart"
    assert angles.max() > 0.05


@pytest.mark.parametrize("syntax", ["py", "xml"])
@pytest.mark.parametrize(
    ("kind", "steps"), [("position", {0.38: 0.38, 0.19: 0.19, 0.0: 0}), ("effort", {5.0: 0.38, -5.0: 0})]
)
def test_one_finger_mimics_the_other(graph, kind, steps, syntax):
    demo(graph, f"gripper_mimic_joint_example_{kind}.launch.{syntax}")
    states, true = true_joints(graph, "gripper")
    assert true("right_finger_joint") == pytest.approx(0.15, abs=0.005)
    for command, goal in steps.items():
        graph.repeat("/gripper_controller/commands", "std_msgs/Float64MultiArray", data=[command])
        graph.wait(lambda goal=goal: abs(true("right_finger_joint") - goal) < 0.01)
        graph.pass_time(states, 0.5)
        assert (true("left_finger_joint"), true("right_finger_joint")) == pytest.approx((goal, goal), abs=0.005)


def vehicle(file, name, topic, command, controller):
    return pytest.param(f"{file}.launch.py", name, topic, command, marks=pytest.mark.stack(controller), id=file)


DIFF_DRIVE = ("diff_drive", "/diff_drive_base_controller/cmd_vel", (0.1, 0, 0.1), "diff_drive_controller")
CAR = ("ackermann", "/ackermann_steering_controller/reference", (0.5, 0, 0.3))
AXLES_AHEAD = {"diff_drive": 0.554}
"""Of the origin, in metres."""
VEHICLES = [
    vehicle("diff_drive_example", *DIFF_DRIVE),
    vehicle("diff_drive_example_namespaced", DIFF_DRIVE[0], f"/r1{DIFF_DRIVE[1]}", *DIFF_DRIVE[2:]),
    vehicle("ackermann_drive_example", *CAR, "ackermann_steering_controller"),
    vehicle("tricycle_drive_example", "tricyle", "/tricycle_controller/cmd_vel", (0.2, 0, 0.1), "tricycle_controller"),
    vehicle("mecanum_drive_example", "mecanum_vehicle", "/cmd_vel", (0.2, 0.15, 0.1), "mecanum_drive_controller"),
]


def planar(odometry):
    """The place as a complex number, and the heading as one of length 1."""
    pose = matrix(odometry.pose.pose.position, odometry.pose.pose.orientation)
    return complex(*position(odometry)[:2]), complex(*pose[:2, 0])


def steady_motion(graph, name, topic, command):
    """The true forward, leftward and turning speeds, from the arc of the second 3 s."""
    truth = newest(graph, f"/{name}/ground_truth")
    linear, lateral, angular = map(float, command)
    twist = Twist(linear=Vector3(x=linear, y=lateral), angular=Vector3(z=angular))

    def drive(seconds):
        end = stamps(truth)[0] + seconds * 1e9
        while stamps(truth)[0] < end:
            graph.publish(topic, "geometry_msgs/TwistStamped", header=truth[-1].header, twist=twist)
            graph.pass_time(truth, 0.02)
        return truth[-1]

    start, end = drive(3), drive(3)
    seconds = np.diff(stamps([start, end]))[0] / 1e9
    (first, heading), (last, last_heading) = planar(start), planar(end)
    turn = np.angle(last_heading / heading)
    velocity = (last - first) / heading * 1j * turn / seconds / (np.exp(1j * turn) - 1)
    print(f"{velocity.real:.4f} {velocity.imag:.4f} m/s, {turn / seconds:.4f} rad/s")
    return velocity.real, velocity.imag, turn / seconds


@pytest.mark.parametrize(("file", "name", "topic", "command"), VEHICLES)
def test_the_vehicle_drives_as_commanded(graph, file, name, topic, command):
    process = demo(graph, file)
    linear, lateral, angular = command
    expected = linear, lateral - angular * AXLES_AHEAD.get(name, 0), angular
    assert steady_motion(graph, name, topic, command) == pytest.approx(expected, rel=0.03, abs=0.002)
    assert_ends_cleanly(process)


@pytest.mark.stack("sdformat_urdf", "ackermann_steering_controller")
def test_the_car_in_sdf_turns_the_wrong_way_as_in_gazebo(graph, request):
    """Its steering axes point down. With the same joint commands, Gazebo Harmonic gives -0.112 rad/s."""
    demo(graph, "ackermann_drive_example.launch.py", "description_format:=sdf")
    turn = steady_motion(graph, *CAR)[2]
    assert turn < -0.05
    # Marked only now, so that any failure above is a real one.
    request.applymarker(pytest.mark.xfail(strict=True, reason="the rate is not Gazebo's: see docs/fidelity.md"))
    assert turn == pytest.approx(-0.112, abs=0.02)


@pytest.mark.stack("sdformat_urdf")
def test_the_diff_drive_in_sdf_names_a_parameter_file_that_its_package_lacks(graph):
    process = launch(graph, "gz_ros2_control_demos", "diff_drive_example.launch.py", "description_format:=sdf")
    assert "diff_drive_controller_velocity.yaml' was not found" in process.output
