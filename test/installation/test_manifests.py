"""What rosdep and CMake are told, beside a real ROS."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree

import sim_bridge

ROOT = Path(__file__).resolve().parents[2]
MANIFESTS = [ROOT / "package.xml", *ROOT.glob("sim_bridge_*/package.xml")]


def keys(manifest):
    return {element.text for element in etree.parse(manifest).xpath("/package/*[contains(name(), 'depend')]")}


def test_every_manifest_has_the_python_packages_version():
    interfaces = list(ROOT.glob("sim_bridge/ros/interfaces/*/package.xml"))
    assert interfaces
    assert {etree.parse(each).findtext("version") for each in MANIFESTS + interfaces} == {sim_bridge.__version__}


def test_rosdep_gets_no_pip_key():
    """Ubuntu 24.04 refuses the system-wide install that they ask for."""
    assert [key for manifest in MANIFESTS for key in keys(manifest) if key.endswith("-pip")] == []


def test_every_interface_package_that_the_source_imports_is_declared():
    text = "\n".join(path.read_text() for path in (ROOT / "sim_bridge").rglob("*.py"))
    imported = set(re.findall(r"^\s*from (\w+)\.(?:msg|srv|action) import", text, re.MULTILINE))
    assert "sensor_msgs" in imported
    assert imported <= keys(ROOT / "package.xml")


def check_version(version):
    script = ROOT / "sim_bridge_control/cmake/supported_versions.cmake"
    command = [sys.executable, "-m", "cmake", f"-Dcontroller_manager_VERSION={version}", "-P", script]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize("version", ["4.44.0", "4.100.1", "5.13.0", "5.17.0", "6.5.0", "6.10.2"])
def test_supported_ros2_control_is_accepted(version):
    result = check_version(version)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("version", ["2.53.0", "4.9.0", "4.43.9", "5.12.0", "6.4.0", "7.0.0", "44.0.0"])
def test_other_ros2_control_stops_the_build_and_names_the_supported(version):
    result = check_version(version)
    message = " ".join(result.stderr.split())
    assert result.returncode != 0
    assert f"does not support ros2_control {version}" in message
    assert "4.44 (Jazzy)" in message
