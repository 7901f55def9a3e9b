"""ros_gz's launch files and launch actions, under the real `ros2 launch`."""

import json

import numpy as np
import pytest
from support.gazebo import ball, sdf_link, system, write_model
from support.graph import START_PATIENCE_S, nanoseconds
from support.stand_ins import SIM_BRIDGE, await_text, include, launch, newest, write_launch
from support.steering import position
from support.urdf import control
from support.vehicles import RADIUS, diff_drive, plugin, two_wheeler

pytestmark = [pytest.mark.ros, pytest.mark.stack("launch_xml")]


def bridge_file(folder, name):
    entry = {"gz_topic_name": f"/model/{name}/odometry", "ros_topic_name": "odom", "gz_type_name": "gz.msgs.Odometry"}
    (folder / f"{name}.yaml").write_text(json.dumps([entry | {"ros_type_name": "nav_msgs/msg/Odometry"}]))
    return {"bridge_name": "bridge", "namespace": name, "config_file": folder / f"{name}.yaml"}


def assert_placed(graph, name, y):
    """Each robot is turned by one radian, and has its odometry in its own namespace."""
    truth = newest(graph, f"/{name}/ground_truth")[-1]
    assert position(truth) == pytest.approx((0, y, RADIUS), abs=0.01)
    assert 2 * np.arcsin(truth.pose.pose.orientation.z) == pytest.approx(1, abs=0.01)
    assert newest(graph, f"/{name}/odom")[-1].header.frame_id == f"{name}/odom"


@pytest.mark.parametrize(("suffix", "yaw"), [("launch.py", "Y"), ("launch", "yaw")])
def test_the_launch_files_for_a_server_a_bridge_and_a_model(graph, tmp_path, suffix, yaw):
    model = {"file": two_wheeler(tmp_path, diff_drive()), "z": RADIUS, yaw: 1}
    server = {"initial_sim_time": 500.0} | ({"world_sdf_file": "empty.sdf"} if suffix == "launch.py" else {})
    file = write_launch(
        tmp_path,
        include("ros_gz_sim", f"ros_gz_sim.{suffix}", **server, **bridge_file(tmp_path, "a")),
        include("ros_gz_sim", f"gz_spawn_model.{suffix}", entity_name="a", **model),
        include(
            "ros_gz_sim", f"ros_gz_spawn_model.{suffix}", entity_name="b", y=2, **model, **bridge_file(tmp_path, "b")
        ),
        include("ros_gz_bridge", "clock_bridge.launch", bridge_name="clock"),
    )
    launch(graph, file, robots=2)
    assert_placed(graph, "a", 0)
    assert_placed(graph, "b", 2)
    assert nanoseconds(newest(graph, "/clock", "rosgraph_msgs/Clock")[-1].clock) > 500e9
    remove = "ros2", "launch", "ros_gz_sim", "gz_remove_model.launch.py", "entity_name:=b"
    assert "Removed 'b'" in graph.finish(*SIM_BRIDGE, "gazebo", "--", *remove)


@pytest.mark.stack("rclcpp_components")
def test_the_actions_in_xml_leave_a_container_for_other_nodes(graph, tmp_path):
    topic = """<topic ros_topic_name="odom" gz_topic_name="/model/a/odometry" ros_type_name="nav_msgs/msg/Odometry"
        gz_type_name="gz.msgs.Odometry" direction="GZ_TO_ROS" lazy="true" publisher_queue="3"/>"""
    file = write_launch(
        tmp_path,
        '<gz_server world_sdf_file="empty.sdf" use_composition="True" create_own_container="True"/>',
        f'<gz_spawn_model file="{two_wheeler(tmp_path, diff_drive())}" entity_name="a" y="-1" z="{RADIUS}" yaw="1"/>',
        f'<ros_gz_bridge bridge_name="bridge" namespace="a" use_composition="True">{topic}</ros_gz_bridge>',
    )
    launch(graph, file)
    assert_placed(graph, "a", -1)
    graph.wait(lambda: "ros_gz_container" in graph.node.get_node_names())


def test_the_actions_in_python_take_texts(graph, tmp_path):
    world = '<sdf version="1.9"><world name="space"><gravity>0 0 0</gravity></world></sdf>'
    model = write_model(tmp_path, sdf_link("body", ball("ball", (0, 0, 0))), system("odometry-publisher")).read_text()
    (tmp_path / "own.launch.py").write_text(f"""
from launch import LaunchDescription
from ros_gz_bridge.actions import RosGzBridge
from ros_gz_sim.actions import GzServer, GzSpawnModel

def generate_launch_description():
    return LaunchDescription([
        GzServer(world_sdf_string={world!r}),
        GzSpawnModel(world="space", model_string={model!r}, entity_name="7", z="3.5"),
        RosGzBridge(bridge_name="b", config_file={str(bridge_file(tmp_path, "7")["config_file"])!r},
                    bridge_params="{{override_frame_id: sky}}"),
    ])""")
    launch(graph, tmp_path / "own.launch.py")
    assert newest(graph, "/odom")[-1].header.frame_id == "sky"
    assert position(newest(graph, "/_7/ground_truth")[-1]) == pytest.approx((0, 0, 3.5))


def test_the_launch_ends_with_the_server_if_asked_to(graph, tmp_path):
    server = include("ros_gz_sim", "gz_sim.launch.py", gz_args="-r -s --iterations 100", on_exit_shutdown="true")
    process = graph.start(
        *SIM_BRIDGE, "gazebo", "ros2", "launch", write_launch(tmp_path, server, '<executable cmd="sleep 9999"/>')
    )
    assert process.wait(START_PATIENCE_S) == 0
    assert "Simulating" in process.output


@pytest.mark.stack("robot_state_publisher")
def test_an_sdf_model_gets_its_ros2_control_from_the_state_publisher(graph, tmp_path):
    """The manager has its own name. Its spawner starts first, and works while paused. The stand-ins go by name."""
    (tmp_path / "controllers.yaml").write_text("""
wheels:
  ros__parameters: {update_rate: 100, direct: {type: forward_command_controller/ForwardCommandController}}
direct:
  ros__parameters: {joints: [left, right], interface_name: velocity}
""")
    urdf = two_wheeler(tmp_path, control(left="velocity", right="velocity"))
    manager = plugin(
        "gz_ros2_control-system", parameters=str(tmp_path / "controllers.yaml"), controller_manager_name="wheels"
    )
    wheels = (
        f'<joint name="{name}" type="revolute"><parent>world</parent><child>{name}_wheel</child>'
        f"<axis><xyz>0 1 0</xyz></axis></joint>{sdf_link(f'{name}_wheel')}"
        for name in ("left", "right")
    )
    model = write_model(tmp_path, *wheels, manager.removeprefix("<gazebo>").removesuffix("</gazebo>"))
    file = write_launch(
        tmp_path,
        '<node pkg="controller_manager" exec="spawner" args="direct -c wheels"/>',
        '<node pkg="sim_bridge" exec="sim_bridge" args="gz sim -s"/>',
        f'<node pkg="sim_bridge" exec="sim_bridge" args="create -file {model}"/>',
        f'<node pkg="robot_state_publisher" exec="robot_state_publisher" args="{urdf}"/>',
    )
    graph.simulator = await_text(graph, graph.start("ros2", "launch", file), "Configured and activated")
    graph.pause(False)
    states = newest(graph, "/bot/ground_truth/joint_states", "sensor_msgs/JointState")
    graph.repeat("/direct/commands", "std_msgs/Float64MultiArray", data=[2.0, -1.0])
    graph.wait(lambda: np.allclose(states[-1].velocity, (2, -1), atol=0.01))
