"""A folder that looks like an install of Gazebo and ros_gz, and the environment that puts it first."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

OPTIONS_VARIABLE = "SIM_BRIDGE_OPTIONS"
"""Options of `sim_bridge run`, which `gz sim` adds to its own."""
PREFIX_VARIABLE = "SIM_BRIDGE_STAND_INS"

_PACKAGE = Path(__file__).parents[1]
_LAUNCHING = "sim_bridge_launching"
"""A copy of ros/stand_in/launching. `ros2 launch` may run on a Python that cannot import sim_bridge."""
_EXECUTABLES = {
    "bin/gz": "gz",
    "bin/ign": "gz",
    "lib/ros_gz_sim/create": "create",
    "lib/ros_gz_sim/remove": "remove",
    "lib/ros_gz_sim/gzserver": "gzserver",
    "lib/ros_gz_bridge/parameter_bridge": "parameter_bridge",
    "lib/ros_gz_bridge/bridge_node": "parameter_bridge",
    "lib/ros_gz_image/image_bridge": "image_bridge",
}
_LAUNCH_FILES = {
    "ros_gz_sim": ("gz_sim", "gz_server", "gz_spawn_model", "gz_remove_model", "ros_gz_sim", "ros_gz_spawn_model"),
    "ros_gz_bridge": ("ros_gz_bridge", "clock_bridge"),
    "ros_gz_image": (),
    "gz_ros2_control": (),
}
_ACTIONS = {
    "ros_gz_sim": {"gzserver": "GzServer", "gz_spawn_model": "GzSpawnModel"},
    "ros_gz_bridge": {"ros_gz_bridge": "RosGzBridge"},
}
"""By the module that ros_gz has each in."""
_SCRIPT = """#!/bin/sh
exec {command} "$@"
#!ruby
exec("sh", __FILE__, *ARGV)
"""
"""Launch files also run `ruby $(which gz)`, and Ruby starts at the line that names it."""
_MAIN = "import sys\nsys.path.append({root!r})\nfrom sim_bridge.app.cli import main\nmain()\n"
_MANIFEST = """<package format="3">
  <name>{name}</name><version>1.0.0</version><description>sim_bridge's stand-in</description>
  <maintainer email="nobody@example.com">sim_bridge</maintainer><license>Apache-2.0</license>
</package>
"""
_NO_COMPONENT = "sim_bridge::HasNoComponents;none"
_EMPTY_WORLD = '<arg name="world_sdf_file" default="empty.sdf"/>'
_ANGLES = "".join(
    f'<arg name="{angle}" default="0.0"/><let name="{angle[0].upper()}" value="$(var {angle})"/>'
    for angle in ("roll", "pitch", "yaw")
)
_XML_ARGUMENTS = {"gz_server": _EMPTY_WORLD, "ros_gz_sim": _EMPTY_WORLD}
_XML_ARGUMENTS |= {"gz_spawn_model": _ANGLES, "ros_gz_spawn_model": _ANGLES}
"""Where a launch file's XML form differs from the Python one, which it includes."""
_INCLUDE = '<launch>{arguments}<include file="$(find-pkg-share {package})/launch/{name}.launch.py"/></launch>\n'


def write_prefix(prefix: Path) -> None:
    def write(path: str, text: str) -> Path:
        (file := prefix / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    main = write("main.py", _MAIN.format(root=str(_PACKAGE.parent)))
    for path, name in _EXECUTABLES.items():
        write(path, _SCRIPT.format(command=shlex.join([sys.executable, str(main), name]))).chmod(0o755)
    for package, names in _LAUNCH_FILES.items():
        write(f"share/ament_index/resource_index/packages/{package}", "")
        write(f"share/{package}/package.xml", _MANIFEST.format(name=package))
        for name in names:
            code = f"from {_LAUNCHING}.files import {name} as generate_launch_description\n"
            write(f"share/{package}/launch/{name}.launch.py", code)
            xml = _INCLUDE.format(arguments=_XML_ARGUMENTS.get(name, ""), package=package, name=name)
            write(f"share/{package}/launch/{name}.launch", xml)
    for module in _PACKAGE.glob("ros/stand_in/launching/*.py"):
        write(f"python/{_LAUNCHING}/{module.name}", module.read_text(encoding="utf-8"))
    for package, actions in _ACTIONS.items():
        write(f"python/{package}/__init__.py", "from . import actions\n")
        for name, action in ({"__init__": ", ".join(actions.values())} | actions).items():
            write(f"python/{package}/actions/{name}.py", f"from {_LAUNCHING}.actions import {action}\n")
        # A container then refuses an installed ros_gz's components, which would start Gazebo or bridge nothing.
        write(f"share/ament_index/resource_index/rclcpp_components/{package}", _NO_COMPONENT)
        write(f"python/{package}-1.0.0.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0.0\n")
        extension = f"[launch.frontend.launch_extension]\n{package} = {package}\n"
        write(f"python/{package}-1.0.0.dist-info/entry_points.txt", extension)


def environment_for(prefix: Path, options: Sequence[str]) -> dict[str, str]:
    firsts = {"PATH": prefix / "bin", "AMENT_PREFIX_PATH": prefix, "PYTHONPATH": prefix / "python"}
    paths = {name: os.pathsep.join(filter(None, [str(path), os.environ.get(name)])) for name, path in firsts.items()}
    all_options = f"{os.environ.get(OPTIONS_VARIABLE, '')} {shlex.join(options)}".strip()
    return {**os.environ, **paths, PREFIX_VARIABLE: str(prefix), OPTIONS_VARIABLE: all_options}
