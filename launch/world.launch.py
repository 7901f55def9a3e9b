"""Starts sim_bridge, and RViz2 once the world is there. With no arguments, the rover demo and its controllers."""

import shutil
import tempfile
from pathlib import Path

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, LogInfo, OpaqueFunction, RegisterEventHandler, Shutdown
from launch.conditions import evaluate_condition_expression
from launch.event_handlers import OnProcessIO, OnShutdown
from launch.events.process import ProcessIO
from launch.substitutions import TextSubstitution
from launch_ros.actions import Node

from sim_bridge.common.notes import READY
from sim_bridge.common.setting_names import SINGULARS, declared_settings

SETTINGS = {name: meaning for name, (_, meaning) in declared_settings().items()}
SETTINGS |= {singular: f"The same as {name}." for name, singular in SINGULARS.items()}
ARGUMENTS = SETTINGS | {"rviz_config": "The config that RViz2 opens. By default, one made for this world."}


def generate_launch_description() -> LaunchDescription:
    """An argument that is left empty is left to the config file, or to its default."""
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()]
    rviz = DeclareLaunchArgument("rviz", default_value="true", description="Whether to start RViz2")
    return LaunchDescription([*arguments, rviz, OpaqueFunction(function=_start)])


def _start(context: LaunchContext) -> list[Action]:
    given = {name: value for name in (*ARGUMENTS, "rviz") if (value := context.launch_configurations.get(name))}
    if "demo" in given or given.keys().isdisjoint(("robot", "description_topic", "config", "world")):
        demo = given.setdefault("demo", "rover")
        controllers = Path(get_package_share_directory("sim_bridge"), "config", f"{demo}_controllers.yaml")
        if controllers.exists():  # thrusters need none
            given.setdefault("controllers", str(controllers))
        given.setdefault("ground_truth_tf", "odom")
    words = _command_line(given)
    wants_rviz = _is_true(context, given.get("rviz", "true"))
    folder = Path(tempfile.mkdtemp(prefix="sim_bridge-"))
    if wants_rviz and "rviz_config" not in given:
        given["rviz_config"] = str(folder / "sim_bridge.rviz")
        words.append(f"--rviz-config={given['rviz_config']}")
    simulator = _node("sim_bridge", "sim_bridge", ["run", *words], on_exit=Shutdown(reason="sim_bridge has ended"))
    waiting = [_rviz(given["rviz_config"])] if wants_rviz else []

    def on_output(event: ProcessIO) -> Action | None:
        return waiting.pop() if waiting and READY.encode() in event.text else None

    return [
        RegisterEventHandler(OnProcessIO(target_action=simulator, on_stdout=on_output, on_stderr=on_output)),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: shutil.rmtree(folder, ignore_errors=True))),
        simulator,
    ]


def _command_line(given: dict[str, str]) -> list[str]:
    plurals = {singular: name for name, singular in SINGULARS.items()}
    return [f"--launch-argument={plurals.get(name, name)}:={text}" for name, text in given.items() if name in SETTINGS]


def _is_true(context: LaunchContext, text: str) -> bool:
    return evaluate_condition_expression(context, [TextSubstitution(text=text)])


def _node(package: str, executable: str, arguments: list[str], **options: object) -> Node:
    parameters = [{"use_sim_time": True}]
    return Node(
        package=package, executable=executable, arguments=arguments, parameters=parameters, output="screen", **options
    )


def _rviz(config: str) -> Action:
    try:
        get_package_share_directory("rviz2")
    except PackageNotFoundError:
        return LogInfo(msg="RViz2 is not installed. Install it, or pass rviz:=false.")
    return _node("rviz2", "rviz2", ["-d", config])
