"""MoveIt's stock Panda configuration, with sim_bridge in place of its mock hardware."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare
from moveit_configs_utils import MoveItConfigsBuilder


def generate_launch_description() -> LaunchDescription:
    moveit = (
        MoveItConfigsBuilder("moveit_resources_panda")
        .robot_description(file_path="config/panda.urdf.xacro")
        .robot_description_semantic(file_path="config/panda.srdf")
        .trajectory_execution(file_path="config/gripper_moveit_controllers.yaml")
        .planning_pipelines(pipelines=["ompl"])
        .to_moveit_configs()
    )
    simulation = {
        "world": str(Path(__file__).resolve().with_name("bench.xml")),
        "robot": str(moveit.package_path / "config/panda.urdf.xacro"),
        "controllers": str(moveit.package_path / "config/ros2_controllers.yaml"),
        "fixed": "true",
        "xyz": "0 0 0.002",  # MoveIt takes a base that touches the bench for a collision
        "ground_truth_tf": "root",  # the SRDF's virtual joint, from world to panda_link0
    }
    world = [FindPackageShare("sim_bridge"), "/launch/world.launch.py"]
    parameters = [moveit.to_dict(), {"use_sim_time": True}]
    return LaunchDescription(
        [
            IncludeLaunchDescription(world, launch_arguments=simulation.items()),
            Node(package="moveit_ros_move_group", executable="move_group", parameters=parameters, output="screen"),
        ]
    )
