"""Slips in a URDF, and what ROS's own parser would refuse."""

import logging
import subprocess

import pytest

from sim_bridge import Simulation

URDF = """<robot name="arm">
<material name="red"><color rgba="1 0 0 1"/></material>
<link name="world"/>
<link name="arm"><inertial><mass value="1"/><inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/></inertial>
<collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<joint name="swing" type="revolute"><parent link="world"/><child link="arm"/>
<origin xyz="0 0 1" rpy="0 0 0"/>
<dynamics damping="1"/>
<limit lower="-1" upper="1" effort="5" velocity="2"/></joint>
<ros2_control name="c" type="system"><joint name="swing">
<command_interface name="position"/></joint></ros2_control>
</robot>"""
REFUSED = {
    "has no <limit>": ('<limit lower="-1" upper="1" effort="5" velocity="2"/>', ""),
    "has no effort": (' effort="5"', ""),
    "has no velocity": (' velocity="2"', ""),
    "has no k_velocity": ("<dynamics", '<safety_controller k_position="1"/><dynamics'),
    "neither damping nor friction": (' damping="1"', ""),
    "<robot> has no name": ('<robot name="arm">', "<robot>"),
    "'red' is defined twice": ('<link name="world"/>', '<material name="red"/><link name="world"/>'),
}


def written(folder, old="", new=""):
    (folder / "arm.urdf").write_text(URDF.replace(old, new))
    return folder / "arm.urdf"


@pytest.mark.parametrize(
    ("old", "new", "line", "advice"),
    [
        ("<origin", "<Origin", 7, "<origin>"),
        ("xyz=", "XYZ=", 7, "'xyz'"),
        ("rpy=", "ryp=", 7, "'rpy'"),
        ("<dynamics", "<dynamic", 8, "<dynamics>"),
        ("collision>", "colision>", 5, "<collision>"),
        ("upper=", "uper=", 9, "'upper'"),
        ('"position"', '"Position"', 11, "'position'"),
    ],
)
def test_a_slip_gets_a_warning_with_its_line(tmp_path, caplog, old, new, line, advice):
    Simulation().spawn(written(tmp_path, old, new))
    assert any(f"arm.urdf:{line}: " in each and each.endswith(f"Did you mean {advice}?") for each in caplog.messages)


def test_other_tools_tags_are_no_slips(tmp_path, caplog):
    caplog.set_level(logging.INFO, "sim_bridge")
    Simulation().spawn(written(tmp_path, "<collision>", '<contact><lateral_friction value="1"/></contact><collision>'))
    assert "Did you mean" not in caplog.text
    assert "refuse" not in caplog.text


@pytest.mark.parametrize("cause", REFUSED)
def test_what_ros_refuses_loads_and_is_told(tmp_path, caplog, cause):
    caplog.set_level(logging.INFO, "sim_bridge")
    assert Simulation().spawn(written(tmp_path, *REFUSED[cause])).joints == ["swing"]
    assert any("ROS will refuse" in each and cause in each for each in caplog.messages)


@pytest.mark.gazebo
@pytest.mark.parametrize("cause", [None, *REFUSED])
def test_urdfdom_refuses_just_those(gazebo, tmp_path, cause):
    command = [gazebo / "bin/check_urdf", written(tmp_path, *REFUSED.get(cause, ()))]
    assert bool(subprocess.run(command, capture_output=True, check=False).returncode) == bool(cause)
