"""ros_gz's launch files. Each function is the `generate_launch_description` of the file that has its name."""

import os
from typing import Any

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown, TimerAction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from .actions import GzServer, GzSpawnModel, RosGzBridge, as_texts, is_set

_RESOURCE_PATH = "GZ_SIM_RESOURCE_PATH"
_POSE = {"x": "x", "y": "y", "z": "z", "roll": "R", "pitch": "P", "yaw": "Y"}
_GZ_SIM = {"gz_args": "", "gz_version": "8", "ign_args": "", "ign_version": "", "debugger": "false"}
_GZ_SIM |= {"debug_env": "false", "on_exit_shutdown": "false"}


def gz_sim() -> LaunchDescription:
    """The process starts after the rest of the launch file has been read, with the resource paths of then as well."""

    def prepare(context: LaunchContext) -> list[Action]:
        given = {name: context.launch_configurations[name] for name in _GZ_SIM}
        environment = dict(context.environment)

        def start(later: LaunchContext) -> list[Action]:
            paths = (each.get(_RESOURCE_PATH) for each in (environment, later.environment))
            process = ExecuteProcess(
                cmd=["exec gz sim", given["gz_args"] or given["ign_args"]],
                shell=True,
                name="gazebo",
                output="screen",
                env=environment | {_RESOURCE_PATH: os.pathsep.join(filter(None, paths))},
                on_exit=_shut_down if is_set(given["on_exit_shutdown"]) else None,
            )
            return [process]

        return [TimerAction(period=0.0, actions=[OpaqueFunction(function=start)])]

    return LaunchDescription([*_declared(_GZ_SIM), OpaqueFunction(function=prepare)])


def _shut_down(_: object, context: LaunchContext) -> list[Action]:
    """launch_ros fails on a second shutdown."""
    return [] if context.is_shutdown else [Shutdown()]


def gz_server() -> LaunchDescription:
    return LaunchDescription(_from_arguments(GzServer))


def gz_spawn_model() -> LaunchDescription:
    """As in ros_gz_sim, the pose is not declared, so that the including file can give those names its own defaults."""
    pose = {name: LaunchConfiguration(argument, default="0.0") for name, argument in _POSE.items()}
    return LaunchDescription(_from_arguments(GzSpawnModel, **pose))


def gz_remove_model() -> LaunchDescription:
    names = ("world", "entity_name")

    def start(context: LaunchContext) -> list[Action]:
        parameters = as_texts({name: context.launch_configurations[name] for name in names})
        return [Node(package="ros_gz_sim", executable="remove", output="screen", parameters=[parameters])]

    return LaunchDescription([*_declared(dict.fromkeys(names, "")), OpaqueFunction(function=start)])


def ros_gz_bridge() -> LaunchDescription:
    return LaunchDescription(_from_arguments(RosGzBridge))


def clock_bridge() -> LaunchDescription:
    """The node publishes /clock in any case."""
    return LaunchDescription()


def ros_gz_sim() -> LaunchDescription:
    level = LaunchConfiguration("bridge_log_level", default="info")
    bridge = _from_arguments(RosGzBridge, log_level=level, create_own_container=False)
    return LaunchDescription([*_from_arguments(GzServer), *bridge])


def ros_gz_spawn_model() -> LaunchDescription:
    return LaunchDescription([*ros_gz_bridge().entities, *gz_spawn_model().entities])


def _declared(defaults: dict[str, str]) -> list[Action]:
    return [DeclareLaunchArgument(name, default_value=text) for name, text in defaults.items()]


def _from_arguments(action: Any, **fixed: Any) -> list[Action]:
    """Declares a launch argument for each of the action's own that is not fixed, and then runs it."""
    defaults = {name: text for name, text in action.defaults.items() if name not in fixed}
    return [*_declared(defaults), action(**fixed, **{name: LaunchConfiguration(name) for name in defaults})]
