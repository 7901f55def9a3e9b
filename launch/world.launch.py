"""Starts sim_bridge, and RViz2 once the world is there. With no arguments, the rover demo and its controllers."""

import shlex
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

VALUES = {
    "robot": "A URDF or xacro file, or a package:// URI",
    "description_topic": "Takes the robot from this topic, such as robot_description",
    "config": "A YAML file of settings, robots and objects",
    "world": "An MJCF scene",
    "demo": "rover or arm",
    "controllers": "A ros2_control parameter file",
    "start_controllers": "Names with spaces between, or []. By default, all in the file that can run together",
    "name": "The robot's name in topics",
    "namespace": "For the robot's controller manager, description and frames",
    "ground_truth_tf": "off, root or odom",
    "seed": "Keys all sensor noise",
    "timestep": "Seconds per physics step",
    "real_time_factor": "0 runs flat out",
    "duration": "Simulated seconds after which to end",
    "renderer": "raycast or opengl",
}
TRIPLES = {"xyz": "Where the robot starts, such as '1 0 0.1'", "rpy": "How it starts turned, in radians"}
LISTS = {
    "package_path": "Folders that are, or hold, packages. Quote one that has spaces",
    "xacro_arg": "NAME:=VALUE pairs, with spaces between",
    "actuate": "JOINT:=INTERFACE pairs, with spaces between",
}
PLURALS = {"package_paths": "The same as package_path", "xacro_args": "The same as xacro_arg"}
SWITCHES = {
    "fixed": "Whether the root link is fixed to the world",
    "paused": "Whether to start paused",
    "viewer": "Whether to open MuJoCo's viewer",
    "allow_xacro": "Whether the spawn service may run xacro",
}
ARGUMENTS = VALUES | TRIPLES | LISTS | PLURALS | SWITCHES | {"rviz_config": "By default, one made for this world"}
READY = b"Simulating"


def generate_launch_description() -> LaunchDescription:
    """An argument that is left empty is left to the config file, or to its default."""
    arguments = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in ARGUMENTS.items()]
    rviz = DeclareLaunchArgument("rviz", default_value="true", description="Whether to start RViz2")
    return LaunchDescription([*arguments, rviz, OpaqueFunction(function=_start)])


def _start(context: LaunchContext) -> list[Action]:
    given = {name: value for name in (*ARGUMENTS, "rviz") if (value := context.launch_configurations.get(name))}
    if "demo" in given or given.keys().isdisjoint(("robot", "description_topic", "config", "world")):
        demo = given.setdefault("demo", "rover")
        given.setdefault("controllers", f"{get_package_share_directory('sim_bridge')}/config/{demo}_controllers.yaml")
        given.setdefault("ground_truth_tf", "odom")
    words = _command_line(context, given)
    wants_rviz = _is_true(context, given.get("rviz", "true"))
    folder = Path(tempfile.mkdtemp(prefix="sim_bridge-"))
    if wants_rviz and "rviz_config" not in given:
        given["rviz_config"] = str(folder / "sim_bridge.rviz")
        words.append(f"--rviz-config={given['rviz_config']}")
    simulator = _node("sim_bridge", "sim_bridge", ["run", *words], on_exit=Shutdown(reason="sim_bridge has ended"))
    waiting = [_rviz(given["rviz_config"])] if wants_rviz else []

    def on_output(event: ProcessIO) -> Action | None:
        return waiting.pop() if waiting and READY in event.text else None

    return [
        RegisterEventHandler(OnProcessIO(target_action=simulator, on_stdout=on_output, on_stderr=on_output)),
        RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: shutil.rmtree(folder, ignore_errors=True))),
        simulator,
    ]


def _command_line(context: LaunchContext, given: dict[str, str]) -> list[str]:
    words = []
    for name, value in given.items():
        flag = "--" + (name[:-1] if name in PLURALS else name).replace("_", "-")
        if name == "robot":
            words.append(value)
        elif name == "start_controllers":
            words.append(f"{flag}={' '.join(_items(value))} ")  # with the space, [] means none
        elif name in VALUES:
            words.append(f"{flag}={value}")
        elif name in TRIPLES:
            words += [flag, *_items(value)]
        elif name in LISTS or name in PLURALS:
            words += [f"{flag}={item}" for item in shlex.split(value)]
        elif name in SWITCHES:
            words.append(flag if _is_true(context, value) else "--floating" if name == "fixed" else f"--no-{flag[2:]}")
    return words


def _items(text: str) -> list[str]:
    return text.strip("[] ").replace(",", " ").split()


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
