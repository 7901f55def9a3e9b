import os
import shutil
import subprocess
from pathlib import Path

import pytest
import xacro

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.formats.xacro_expansion import SUPPORTED

PARTS = """<xacro:macro name="lump" params="name mass">
<link name="${name}"><inertial><mass value="${mass}"/><inertia ixx="1" iyy="1" izz="1"/></inertial></link>
</xacro:macro>"""


def write(path, *lines):
    """The first of `lines` is line 2."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(['<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">', *lines, "</robot>"]))
    return path


@pytest.fixture
def main(tmp_path):
    write(tmp_path / "src/parts/urdf/lump.xacro", PARTS)
    (tmp_path / "src/parts/mass.yaml").write_text("base: 2.0")
    return tmp_path / "src/my_robot/urdf/robot.urdf.xacro"


@pytest.mark.parametrize(("arguments", "mass"), [({}, 2), ({"factor": 1.5}, 3), ({"factor": "2", "heavy": True}, 40)])
def test_includes_find_yaml_and_arguments(main, arguments, mass):
    write(
        main,
        '<xacro:arg name="factor" default="1"/><xacro:arg name="heavy" default="false"/>',
        '<xacro:include filename="$(find parts)/urdf/lump.xacro"/>',
        '<xacro:property name="file" value="$(find parts)/mass.yaml"/>',
        '<xacro:property name="heavy" value="$(arg heavy)"/>',
        '<xacro:lump name="a" mass="${xacro.load_yaml(file).base * $(arg factor) * (10 if heavy else 1)}"/>',
    )
    assert Simulation().spawn(main, xacro_args=arguments).mass == mass


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('<xacro:lump name="a" mass="-1"/>', r"lump.xacro:3: <mass>: value is '-1'"),
        ('<xacro:lump name="a" mass="${nothing}"/>', r"robot.urdf.xacro:3: xacro: name 'nothing' is not defined"),
        ('<xacro:lumpy name="a"/>', r"robot.urdf.xacro:3: xacro: unknown macro name: xacro:lumpy"),
        ('<link name="$(arg which)"/>', r"robot.urdf.xacro:3: .*--xacro-arg which:=VALUE"),
        (
            '<xacro:include filename="$(find gone)/a.xacro"/>',
            r"robot.urdf.xacro:3: xacro: package 'gone' was not found",
        ),
        ('<xacro:include filename="nowhere.xacro"/>', r"robot.urdf.xacro:3: .*nowhere.xacro: cannot be read"),
        ('<xacro:include filename="robot.urdf.xacro"/>', r"include itself"),
    ],
)
def test_a_mistake_is_named_with_its_line_in_the_source(main, line, message):
    write(main, '<xacro:include filename="../../parts/urdf/lump.xacro"/>', line)
    with pytest.raises(SimBridgeError, match=message):
        Simulation().spawn(main)


def test_a_missing_package_does_no_harm_until_a_file_in_it_is_needed(main, caplog):
    plugin = '<gazebo><plugin name="c" filename="c"><parameters>$(find gone)/c.yaml</parameters></plugin></gazebo>'
    visual = '<visual><geometry><mesh filename="file://$(find gone)/a.stl"/></geometry></visual>'
    assert Simulation().spawn(write(main, f'<link name="a">{visual}</link>', plugin)).links == ["a"]
    assert "needs package 'gone'" in caplog.text


def test_only_an_argument_that_the_file_never_mentions_is_warned_of(main, caplog):
    write(main, '<xacro:arg name="prefix" default=""/><link name="$(arg undeclared)"/>')
    Simulation().spawn(main, xacro_args={"prefx": "a", "undeclared": "b"})
    assert "'prefx'. Did you mean 'prefix'?" in caplog.text
    assert "argument 'undeclared'" not in caplog.text


def test_expressions_are_expanded_in_a_file_that_is_called_urdf(tmp_path):
    assert Simulation().spawn(write(tmp_path / "robot.urdf", '<link name="a${1 + 1}"/>')).links == ["a2"]


def test_a_urdf_loads_without_a_leftover_call_that_nothing_defines(tmp_path, caplog):
    assert Simulation().spawn(write(tmp_path / "robot.urdf", '<link name="a"/>', "<xacro:sensors/>")).links == ["a"]
    assert "robot.urdf:3: <xacro:sensors> is defined nowhere" in caplog.text
    with pytest.raises(SimBridgeError, match="unknown macro"):
        Simulation().spawn(write(tmp_path / "robot.urdf", PARTS, '<link name="a"/>', "<xacro:sensors/>"))


def test_modules_in_the_working_folder_are_not_run(main, tmp_path, monkeypatch):
    (tmp_path / "xacro.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    assert Simulation().spawn(write(main, '<link name="a${1 + 1}"/>')).links == ["a2"]


def test_an_optional_include_may_be_absent(main):
    write(main, '<xacro:include filename="extras.xacro" optional="true"/>', '<link name="a"/>')
    assert Simulation().spawn(main).links == ["a"]


@pytest.mark.parametrize(
    ("module", "old", "new"),
    [
        ("__init__.py", "parse(", "read("),
        ("__init__.py", "init_stacks", "begin"),
        ("__init__.py", "m.body.cloneNode(deep=True)", "xml.dom.minidom.parseString(m.body.toxml()).firstChild"),
        ("substitution_args.py", "ament_index_python.packages", "another_index"),
    ],
)
def test_a_xacro_that_has_changed_inside_is_named_with_the_way_out(main, tmp_path, monkeypatch, module, old, new):
    changed = shutil.copytree(xacro.__path__[0], tmp_path / "site/xacro") / module
    assert old in changed.read_text()
    changed.write_text(changed.read_text().replace(old, new))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=os.pathsep)
    with pytest.raises(SimBridgeError, match=rf"xacro .*site/xacro, does not work with .* Install '{SUPPORTED}'"):
        Simulation().spawn(write(main, '<link name="a"/>'))
    assert SUPPORTED in (Path(__file__).parents[2] / "requirements.txt").read_text().split()


@pytest.mark.ros
def test_find_gives_what_ros_gives(main, ros_env):
    write(main, '<link name="$(find controller_manager)"/>')
    share = subprocess.check_output(["ros2", "pkg", "prefix", "--share", "controller_manager"], text=True, env=ros_env)
    assert Simulation().spawn(main).links == [share.strip()]
