"""Imports run downward only."""

import ast
import re
import subprocess
import sys
from pathlib import Path

from sim_bridge import plugin

PACKAGE = Path(__file__).parents[1] / "sim_bridge"
LAYERS = (
    "app api ros web recording messages control engine devices plugin model formats description physics render meshes "
    "common"
)
HEIGHT = {name: -depth for depth, name in enumerate(["__main__", "__init__", *LAYERS.split()])}
ROS_ROOTS = ("rclpy", "launch", "tf2", "rosidl")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = path.relative_to(PACKAGE.parent).parts[: -node.level] if node.level else ()
            module = node.module.split(".") if node.module else ()
            yield from ([*package, *module, alias.name] for alias in node.names)


def imports():
    for path in PACKAGE.rglob("*.py"):
        owner = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        yield from ((owner, name) for name in imports_of(path))


def test_each_module_imports_only_from_lower_layers():
    edges = {(owner, name[1]) for owner, name in imports() if name[0] == "sim_bridge" and name[1] != owner}
    assert ("ros", "engine") in edges
    assert [(owner, other) for owner, other in edges if HEIGHT[other] >= HEIGHT[owner]] == []


def test_architecture_page_lists_the_layers_in_that_order():
    page = (PACKAGE.parent / "docs/architecture.md").read_text()
    assert re.findall(r"^\| `(\w+)/`", page, re.MULTILINE) == LAYERS.split()


def test_devices_use_only_the_plugin_interface_and_their_own_folder():
    public = {("sim_bridge", "plugin", name) for name in plugin.__all__}
    for path in (PACKAGE / "devices").rglob("*.py"):
        own = ("sim_bridge", "devices", path.relative_to(PACKAGE / "devices").parts[0])
        names = {tuple(name) for name in imports_of(path) if name[0] == "sim_bridge"}
        assert {name for name in names if name[:3] != own} <= public, path


def test_engine_loop_readers_and_node_name_no_device():
    """The API and the view have handles for some, and a stock controller can stand in for the differential drive."""
    owners = {owner for owner, name in imports() if name[:2] == ["sim_bridge", "devices"] and len(name) > 2}
    assert owners == {"api", "web", "control", "devices"}


def test_only_the_node_imports_ros():
    is_ros = lambda root: root.startswith(ROS_ROOTS) or root.endswith(("_msgs", "_srvs", "_interfaces"))  # noqa: E731
    assert {owner for owner, name in imports() if is_ros(name[0])} == {"ros"}


def test_simulation_loads_no_ros_module():
    code = "import sys, sim_bridge; sim_bridge.Simulation(); print('rclpy' in sys.modules, 'mujoco' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True"]
