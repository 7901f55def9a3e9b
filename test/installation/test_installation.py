"""The product as a stranger gets it: a wheel, installed in a new environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sim_bridge

ROOT = Path(__file__).resolve().parents[2]
START_X, SCANNER_X, PILLAR_FACE_X = -2.0, -0.064, -1.1 - 0.15
"""Where Nav2's waffle starts, where its scanner sits on it, and the near side of the pillar that it then faces."""
ENSURE = "from sim_bridge.ros.standalone import ensure_interfaces; ensure_interfaces()\n"
USE_INTERFACES = """
from geometry_msgs.msg import TransformStamped
from rclpy.serialization import deserialize_message, serialize_message
from sim_bridge_msgs.msg import GripperState
from sim_bridge_msgs.srv import Snapshot
from tf2_msgs.msg import TFMessage

for message in (
    TFMessage(transforms=[TransformStamped(child_frame_id="link")]),
    GripperState(state=GripperState.HOLDING, held_body="box", force=1.5, torque=0.25),
    Snapshot.Request(path="a"),
    Snapshot.Response(success=True, message="b"),
):
    assert deserialize_message(serialize_message(message), type(message)) == message
"""


def unsourced(env):
    """The environment of a new shell, with no trace of ROS or of this Python's ROS wheels."""
    traces = (
        "AMENT_",
        "CMAKE_",
        "COLCON_",
        "LD_LIBRARY_PATH",
        "PYTHONPATH",
        "ROS_DISTRO",
        "VIRTUAL_ENV",
        "_ROS_WHEELS",
    )
    return {name: value for name, value in env.items() if not name.startswith(traces)}


def run(*command, cwd, env=os.environ, **variables):
    return subprocess.run(
        command, cwd=cwd, env={**unsourced(env), **variables}, capture_output=True, text=True, timeout=900, check=False
    )


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The prefix of a new environment that has the wheel and its standalone extra."""
    folder = tmp_path_factory.mktemp("stranger")
    generated = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "install", "log")
    source = shutil.copytree(ROOT, folder / "source", symlinks=True, ignore=generated)
    succeed(Path(sys.executable).resolve(), "-m", "venv", "env", cwd=folder)
    succeed("env/bin/pip", "wheel", "--no-deps", "--use-pep517", source, cwd=folder)
    shutil.rmtree(source)
    (wheel,) = folder.glob("sim_bridge-*.whl")
    succeed("env/bin/pip", "install", "--no-compile", f"{wheel}[standalone]", cwd=folder)
    yield folder / "env"
    shutil.rmtree(folder)


@pytest.fixture
def site_packages(installed):
    return next(installed.glob("lib/python*/site-packages"))


@pytest.fixture
def python(installed):
    return installed / "bin/python"


@pytest.fixture
def unbuilt(site_packages):
    for name in ("tf2_msgs", "sim_bridge_msgs"):
        shutil.rmtree(site_packages / name, ignore_errors=True)


def test_the_wheel_has_every_data_file(installed, site_packages):
    def files(folder):
        return {p.relative_to(folder) for p in folder.rglob("*") if p.is_file() and "__pycache__" not in p.parts}

    assert files(ROOT / "sim_bridge") <= files(site_packages / "sim_bridge")
    assert files(ROOT / "sim_bridge_msgs") == files(site_packages / "sim_bridge/ros/interfaces/sim_bridge_msgs")
    for name in ("launch", "config", "rviz"):
        assert files(ROOT / name) == files(installed / "share/sim_bridge" / name)


@pytest.mark.usefixtures("unbuilt")
def test_a_missing_compiler_is_named(python, tmp_path):
    assert "needs a C compiler and a C++ compiler" in run(python, "-c", ENSURE, cwd=tmp_path, PATH="").stderr


@pytest.mark.usefixtures("unbuilt")
def test_nothing_is_built_into_another_ros(python, tmp_path):
    for name in ("rclpy", "tf2_msgs"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").touch()
    error = run(python, "-c", ENSURE, cwd=tmp_path).stderr.splitlines()[-1]
    assert "has no sim_bridge_msgs. Build sim_bridge's packages with colcon" in error


def test_a_missing_rclpy_names_both_ways_to_get_it(python, site_packages, tmp_path):
    hidden = (site_packages / "rclpy").rename(site_packages / "hidden")
    try:
        error = run(python, "-c", ENSURE, cwd=tmp_path).stderr.splitlines()[-1]
    finally:
        hidden.rename(site_packages / "rclpy")
    assert "Source ROS 2 Jazzy" in error
    assert "[standalone]" in error


@pytest.mark.usefixtures("unbuilt")
def test_two_first_starts_build_once_and_every_script_then_has_the_interfaces(python, tmp_path):
    (tmp_path / "sim_bridge_msgs/msg").mkdir(parents=True)  # what a checkout's root has: an empty namespace package
    command = [python, "-c", "import sim_bridge_msgs.msg\n" + ENSURE + USE_INTERFACES]
    options = {"cwd": tmp_path, "env": unsourced(os.environ), "stderr": subprocess.PIPE, "text": True}
    starts = [subprocess.Popen(command, **options) for _ in range(2)]
    shown = "".join(start.communicate(timeout=600)[1] for start in starts)
    assert [start.returncode for start in starts] == [0, 0], shown
    assert [line.split()[0] for line in shown.splitlines() if "━" in line] == ["tf2_msgs", "sim_bridge_msgs"]
    succeed(python, "-c", USE_INTERFACES, cwd=tmp_path)
    assert succeed(python, "-c", ENSURE, cwd=tmp_path, PATH="").stderr == ""


def test_a_changed_definition_is_built_again(python, site_packages, tmp_path):
    succeed(python, "-c", ENSURE, cwd=tmp_path)
    definition = site_packages / "sim_bridge/ros/interfaces/sim_bridge_msgs/msg/GripperState.msg"
    definition.write_text(definition.read_text() + "uint8 ADDED=7\n")
    succeed(python, "-c", ENSURE + USE_INTERFACES + "assert GripperState.ADDED == 7", cwd=tmp_path)


@pytest.mark.usefixtures("unbuilt")
def test_the_first_run_ends_with_the_demo(installed, ros_env, tmp_path):
    succeed(installed / "bin/sim_bridge", "run", "--duration", "0.5", cwd=tmp_path, env=ros_env)


def test_nav2s_robot_drives_in_its_sandbox(installed, python, shared, ros_env, tmp_path):
    files = shared / "worlds/nav2/nav2_minimal_tb3_sim"
    script = shutil.copy(ROOT / "test/support/waffle_drive.py", tmp_path)
    seen = json.loads(succeed(python, script, installed / "bin/sim_bridge", files, cwd=tmp_path, env=ros_env).stdout)
    assert Path(seen["package"]).is_relative_to(installed)
    assert seen["version"] == sim_bridge.__version__
    assert seen["true_x"] > START_X + 0.3
    assert seen["odometry_x"] == pytest.approx(seen["true_x"] - START_X, abs=0.02)
    assert seen["range_ahead"] == pytest.approx(PILLAR_FACE_X - seen["true_x"] - SCANNER_X, abs=0.03)


@pytest.mark.parametrize(
    ("variables", "message"),
    [({"ROS_DISTRO": "jazzy"}, "A ROS installation is sourced"), ({"CXX": "absent-compiler"}, "needs a C++ compiler")],
)
def test_make_env_refuses_before_it_installs_anything(tmp_path, variables, message):
    for name in ("Makefile", "setup.py", "requirements.txt", "scripts"):
        (tmp_path / name).symlink_to(ROOT / name)
    result = run("make", "env", f"PYTHON={sys.executable}", cwd=tmp_path, **variables)
    assert result.returncode != 0
    assert message in result.stderr
    assert not (tmp_path / ".venv").exists()
