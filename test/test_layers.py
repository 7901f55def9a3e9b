"""Imports run downward only."""

import ast
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "sim_bridge"
LAYERS = [
    "__main__ __init__",
    "cli",
    "ros",
    "batch viewer rviz report options",
    "simulation",
    "handles control",
    "engine",
    "sensors actuators",
    "device",
    "stage model",
    "description",
    "config raycast stepping meshes",
    "yaml_file jit",
    "settings notes topics",
    "files",
    "errors limits frames signals progress _cache",
    "atomic",
]
HEIGHT = {name: -depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
ROS_ROOTS = ("rclpy", "launch", "tf2", "rosidl")


def imports():
    for path in PACKAGE.rglob("*.py"):
        owner = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((owner, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((owner, [*node.module.split("."), alias.name]) for alias in node.names)


def test_each_module_imports_only_from_lower_layers():
    edges = {(owner, name[1]) for owner, name in imports() if name[0] == "sim_bridge" and name[1] != owner}
    assert ("ros", "engine") in edges
    assert [(owner, other) for owner, other in edges if HEIGHT[other] >= HEIGHT[owner]] == []


def test_only_the_node_imports_ros():
    is_ros = lambda root: root.startswith(ROS_ROOTS) or root.endswith(("_msgs", "_srvs", "_interfaces"))  # noqa: E731
    assert {owner for owner, name in imports() if is_ros(name[0])} == {"ros"}


def test_simulation_loads_no_ros_module():
    code = "import sys, sim_bridge; sim_bridge.Simulation(); print('rclpy' in sys.modules, 'mujoco' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["False", "True"]
