"""Other makers' robots, unedited, with the stock controllers of their own files."""

import math

import numpy as np
import pytest
from support.graph import interface, stamps
from support.steering import by_joint, controller_states, follow, position, send_goal, steer, twist

from sim_bridge.common.packages import ament_prefix

pytestmark = pytest.mark.ros
ARRAY = "std_msgs/Float64MultiArray"
TOPIC_HARDWARE = "joint_state_topic_hardware_interface"


@pytest.fixture
def launch(graph, shared):
    def start(name, **arguments):
        folder = shared / "robots" / name
        if (folder / "controllers.yaml").exists():
            arguments["controllers"] = folder / "controllers.yaml"
        graph.launch(robot=folder / "robot.urdf", name="it", **arguments)
        return graph.listen("/joint_states", "sensor_msgs/JointState", keep=1)

    return start


def await_joints(graph, states, goals, field="position", tolerance=0.01):
    def present():
        return {name: by_joint(states[-1], field)[name] for name in goals}

    graph.wait(lambda: states and present() == pytest.approx(goals, abs=tolerance))


@pytest.mark.parametrize(
    ("name", "topic", "wheel", "asked", "believed_radius", "true_speed"),
    [
        # Its wheels are limited to 1 rad/s.
        ("demo_diffbot", "diffbot_base_controller/cmd_vel", "left_wheel_joint", 0.012, 0.015, 0.012),
        ("gz_ackermann", "ackermann_steering_controller/reference", "rear_left_wheel_joint", 0.3, 0.3, 0.3),
        ("gz_diff_drive", "diff_drive_base_controller/cmd_vel", "left_wheel_joint", 0.3, 0.3, 0.3),
        # Its wheels have a radius of 0.05 m.
        ("isaac_diffbot", "diff_drive_controller/cmd_vel", "left_wheel_joint", 0.3, 0.19, 0.3 * 0.05 / 0.19),
    ],
)
def test_mobile_base_follows_a_velocity(graph, launch, name, topic, wheel, asked, believed_radius, true_speed):
    states = launch(name)
    truth = graph.listen("/it/ground_truth", "nav_msgs/Odometry")

    def has_reached():
        speeds = by_joint(states[-1], "velocity")[wheel] * believed_radius, truth[-1].twist.twist.linear.x
        return speeds == pytest.approx((asked, true_speed), abs=0.03 * asked)

    steer(graph, f"/{topic}", truth, lambda: states and has_reached(), linear=asked)


def test_carlikebot_spins_its_rear_wheels_since_the_front_ones_cannot_roll(graph, launch):
    """Both axles carry the same load, so their frictions cancel, and it keeps what little speed its start gives it."""
    states = launch("demo_carlikebot")
    truth = graph.listen("/it/ground_truth", "nav_msgs/Odometry")
    topic = "/bicycle_steering_controller/reference"

    def spins():
        return states and by_joint(states[-1], "velocity")["virtual_rear_wheel_joint"] == pytest.approx(6, rel=0.03)

    steer(graph, topic, truth, spins, linear=0.3)
    end = stamps(truth)[-1] + 2e9
    steer(graph, topic, truth, lambda: stamps(truth[-1:])[0] > end, linear=0.3)
    assert spins()
    assert abs(truth[-1].twist.twist.linear.x) < 0.03


@pytest.mark.parametrize(
    ("name", "controller", "goals"),
    [
        ("demo_rrbot_transmissions", "forward_position_controller", {"joint1": 0.5, "joint2": -0.8}),
        ("gz_gripper_mimic", "gripper_controller", {"right_finger_joint": 0.2}),
    ],
)
def test_forwarded_positions_are_reached(graph, launch, name, controller, goals):
    states = launch(name)
    graph.repeat(f"/{controller}/commands", ARRAY, data=list(goals.values()))
    await_joints(graph, states, goals)


def test_effort_is_applied_at_the_timestep_that_its_rate_needs(graph, launch):
    states = launch("gz_cart_effort")
    assert "The timestep is 0.001 s" in graph.simulator.output
    graph.repeat("/effort_controller/commands", ARRAY, data=[20.0])
    await_joints(graph, states, {"slider_to_cart": 20}, "effort")
    graph.wait(lambda: states[-1].velocity[0] > 0.1)


def test_wrist_broadcasts_what_hangs_from_it(graph, launch):
    states = launch("demo_rrbot_ft_sensor")
    wrenches = graph.listen("/fts_broadcaster/wrench", "geometry_msgs/WrenchStamped")
    graph.repeat("/forward_position_controller/commands", ARRAY, data=[0.4, 0.3])
    await_joints(graph, states, {"joint1": 0.4, "joint2": 0.3})
    assert wrenches[-1].header.frame_id == "tool_link"


def test_gpio_echoes(graph, launch):
    launch("demo_rrbot_gpio")
    states = graph.listen("/gpio_controller/gpio_states", "control_msgs/DynamicInterfaceGroupValues", keep=1)
    values = [interface("control_msgs/InterfaceValue")(interface_names=["vacuum"], values=[0.25])]
    kind = "control_msgs/DynamicInterfaceGroupValues"
    graph.repeat("/gpio_controller/commands", kind, interface_groups=["flange_vacuum"], interface_values=values)
    graph.wait(lambda: states and list(states[-1].interface_values[-1].values) == [0.25])


def test_modes_switch_with_no_jump(graph, launch):
    states = launch(
        "demo_rrbot_multi_interface", start_controllers="joint_state_broadcaster,forward_position_controller"
    )
    graph.repeat("/forward_position_controller/commands", ARRAY, data=[0.6, -0.4])
    await_joints(graph, states, {"joint1": 0.6, "joint2": -0.4}, tolerance=1e-4)
    before = "forward_position_controller"
    for mode, field, reached in (("velocity", "velocity", 0.1), ("acceleration", "velocity", 0.3)):
        graph.finish("ros2", "run", "controller_manager", "spawner", name := f"forward_{mode}_controller", "--inactive")
        switch = {"activate_controllers": [name], "deactivate_controllers": [before], "strictness": 2}
        assert graph.call(
            "/controller_manager/switch_controller", "controller_manager_msgs/srv/SwitchController", **switch
        ).ok
        if mode == "velocity":
            graph.pass_time(states, 0.3)
            assert list(states[-1].position) == pytest.approx([0.6, -0.4], abs=1e-3)
        graph.repeat(f"/{name}/commands", ARRAY, data=[0.1, 0.1])
        await_joints(graph, states, {"joint1": reached}, field)
        before = name


@pytest.mark.parametrize(
    ("name", "controller", "goals"),
    [
        (
            "ur5e",
            "joint_trajectory_controller",
            {"shoulder_pan_joint": 0.8, "shoulder_lift_joint": -0.6, "elbow_joint": 0.4}
            | {"wrist_1_joint": -1, "wrist_2_joint": 1.2, "wrist_3_joint": 0.5},
        ),
        (
            "isaac_panda",
            "panda_arm_controller",
            {f"panda_joint{i + 1}": x for i, x in enumerate([0.5, 0.5, -0.4, -1.2, 0.6, 2, 0.3])},
        ),
        ("open_manipulator_x", "arm_controller", {"joint1": 0.5, "joint2": 0.4, "joint3": -0.6, "joint4": 0.3}),
    ],
)
def test_arm_reaches_a_trajectory_goal_and_holds_it(graph, launch, name, controller, goals):
    states = launch(name, fixed="true")
    assert graph.result(follow(graph, controller, goals, 2)).result.error_code == 0
    graph.pass_time(states, 1)
    assert {joint: by_joint(states[-1])[joint] for joint in goals} == pytest.approx(goals, abs=math.radians(0.5))
    if hand := {"isaac_panda": "hand_controller", "open_manipulator_x": "gripper_controller"}.get(name):
        kind = interface("control_msgs/action/GripperCommand")
        goal = kind.Goal()
        goal.command.position, goal.command.max_effort = 0.015, 10.0
        assert graph.result(send_goal(graph, f"/{hand}/gripper_cmd", kind, goal)).result.reached_goal


def test_go2_broadcasts_its_imu_and_its_makers_controllers_are_named(graph, launch):
    launch("unitree_go2")
    assert controller_states(graph) == {"joint_state_broadcaster": "active", "imu_sensor_broadcaster": "active"}
    assert "unitree_guide_controller cannot be loaded" in graph.simulator.output
    imu = graph.listen("/imu_sensor_broadcaster/imu", "sensor_msgs/Imu", keep=1)
    graph.wait(
        lambda: (
            imu
            and math.hypot(*(getattr(imu[-1].linear_acceleration, x) for x in "xyz"))
            == pytest.approx(9.81, abs=0.3)  # it has a bias
        )
    )


def test_robotiq_file_claims_an_interface_that_its_urdf_lacks(graph, launch):
    states = launch("robotiq_2f85")
    assert "robotiq_gripper_controller cannot be activated" in graph.simulator.output
    graph.publish("/it/joint_command", "sensor_msgs/JointState", name=["robotiq_85_left_knuckle_joint"], position=[0.3])
    await_joints(graph, states, {"robotiq_85_left_knuckle_joint": 0.3})


@pytest.mark.parametrize("name", ["nav2_turtlebot4", "linorobot2_2wd"])
def test_gazebo_robot_has_all_that_nav2_needs(graph, launch, name):
    from rclpy.time import Time
    from tf2_ros import Buffer, TransformListener

    launch(name)
    odometry, scans = (
        graph.listen("/odom", "nav_msgs/Odometry", keep=1),
        graph.listen("/scan", "sensor_msgs/LaserScan", keep=1),
    )
    truth, frames = graph.listen("/it/ground_truth", "nav_msgs/Odometry", keep=1), Buffer()
    listener = TransformListener(frames, graph.node)
    graph.wait(lambda: odometry and scans and frames.can_transform("odom", scans[-1].header.frame_id, Time()))
    graph.publish("/cmd_vel", "geometry_msgs/Twist", linear=twist(0.3).linear, angular=twist(angular=0.3).angular)
    graph.wait(lambda: position(odometry[-1])[1] > 0.3)
    speeds = truth[-1].twist.twist
    assert (speeds.linear.x, speeds.angular.z) == pytest.approx((0.3, 0.3), rel=0.03)
    graph.publish("/cmd_vel", "geometry_msgs/Twist")
    graph.wait(lambda: abs(odometry[-1].twist.twist.linear.x) < 1e-4 and stamps(truth) >= stamps(odometry))
    assert position(odometry[-1])[:2] == pytest.approx(position(truth[-1])[:2], abs=0.02)
    listener.unregister()


@pytest.mark.skipif(not ament_prefix(TOPIC_HARDWARE), reason=f"needs {TOPIC_HARDWARE}")
def test_topic_based_plugin_in_another_process_drives_isaac_diffbot(graph, shared, tmp_path):
    folder = shared / "robots/isaac_diffbot"
    graph.run(folder / "robot.urdf", "--ros-args", "-r", "/robot_description:=/unused")
    plugin = f"<plugin>{TOPIC_HARDWARE}/JointStateTopicSystem</plugin>"
    plugin += '<param name="trigger_joint_command_threshold">-1</param>'
    before, _, rest = (folder / "robot.urdf").read_text().partition("<plugin>")
    rest = rest.replace('"sum_wrapped_joint_states">true', '"sum_wrapped_joint_states">false')
    (tmp_path / "remote.urdf").write_text(before + plugin + rest.partition("</plugin>")[2])
    settings = ["--ros-args", "--params-file", folder / "controllers.yaml", "-p", "use_sim_time:=true"]
    graph.start("ros2", "run", "robot_state_publisher", "robot_state_publisher", tmp_path / "remote.urdf")
    graph.start("ros2", "run", "controller_manager", "ros2_control_node", *settings)
    spawn = ("ros2", "run", "controller_manager", "spawner", "--controller-manager-timeout", 60)
    graph.finish(*spawn, "joint_state_broadcaster")
    states = graph.listen("/joint_states", "sensor_msgs/JointState", keep=1)
    graph.wait(lambda: states and np.isfinite(states[-1].position).all())  # until then, the controller would fail
    graph.finish(*spawn, "diff_drive_controller")
    truth = graph.listen("/diffbot/ground_truth", "nav_msgs/Odometry", keep=1)
    steer(graph, "/diff_drive_controller/cmd_vel", truth, lambda: position(truth[-1])[0] > 0.5, linear=0.4)
