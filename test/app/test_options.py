"""One declaration gives a setting's flag, launch argument, ROS parameter and reference row. Released ones stay."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from support.machines import cube
from support.urdf import FLOOR, write_world
from typer.testing import CliRunner

from sim_bridge import SimBridgeError
from sim_bridge.app.flags import with_flags
from sim_bridge.common.setting_syntax import SYNTAX
from sim_bridge.common.settings import RobotSettings, RunInputs, RunSettings
from sim_bridge.engine import run_plan

ROOT = Path(__file__).parents[2]
XACRO = 'xmlns:xacro="http://www.ros.org/wiki/xacro"'


def planned(*words, **parameters):
    """What `run` would be asked to do."""
    plans = []
    app = typer.Typer()

    @app.command()
    @with_flags(SYNTAX)
    def run(flags):
        plans.append(run_plan.plan(flags, parameters))

    result = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return plans[0]


def in_force(plan, name):
    is_the_runs = name in RunSettings.model_fields and name != "xacro_args"
    return getattr(plan.run if is_the_runs else plan.requests[0].settings, name)


# The setting, its value, and that value as flags, as a launch argument, and as a parameter.
RELEASED = [
    ("world", "a b.xml", ["--world", "a b.xml"], "a b.xml", "a b.xml"),
    ("xyz", (1, -2, 0.5), ["--xyz", 1, -2, 0.5], "[1, -2, 0.5]", [1.0, -2.0, 0.5]),
    ("rpy", (0, 0, -1.5), ["--rpy", 0, 0, -1.5], "0 0 -1.5", [0, 0, -1.5]),
    ("fixed", True, ["--fixed"], "True", True),
    ("fixed", False, ["--floating"], "0", False),
    (
        "package_paths",
        (Path("a b"), Path("c")),
        ["--package-path", "a b", "--package-path", "c"],
        "'a b' c",
        ["a b", "c"],
    ),
    (
        "xacro_args",
        {"a": "1", "b": "x y"},
        ["--xacro-arg", "a:=1", "--xacro-arg", "b:=x y"],
        "a:=1 b:='x y'",
        ["a:=1", "b:=x y"],
    ),
    (
        "actuate",
        {"j": ("position", "effort")},
        ["--actuate", "j:=position effort"],
        "'j:=position effort'",
        "j:=position effort",
    ),
    ("name", "7", ["--name", 7], "7", 7),
    ("namespace", "left", ["--namespace", "left"], "left", "left"),
    ("controllers", Path("c.yaml"), ["--controllers", "c.yaml"], "c.yaml", "c.yaml"),
    ("start_controllers", ("a", "b"), ["--start-controllers", "a b"], "[a, b]", ["a", "b"]),
    ("start_controllers", (), ["--start-controllers", " "], "[]", " "),
    ("ground_truth_tf", "odom", ["--ground-truth-tf", "odom"], "odom", "odom"),
    ("seed", 3, ["--seed", 3], "3", 3),
    ("timestep", 0.001, ["--timestep", "1e-3"], "1e-3", 0.001),
    ("real_time_factor", 0, ["--real-time-factor", 0], "0", 0),
    ("duration", 2.5, ["--duration", 2.5], "2.5", 2.5),
    ("paused", True, ["--paused"], "true", True),
    ("viewer", True, ["--viewer"], "1", True),
    ("renderer", "opengl", ["--renderer", "opengl"], "opengl", "opengl"),
    ("allow_xacro", True, ["--allow-xacro"], "true", True),
]
ADDED = [
    ("bridge_config", Path("b.yaml"), ["--bridge-config", "b.yaml"], "b.yaml", "b.yaml"),
    ("gravity", (0, 0, -1.6), ["--gravity", 0, 0, -1.6], "0 0 -1.6", [0, 0, -1.6]),
    ("publish_tf", False, ["--no-publish-tf"], "false", False),
    ("decompose", ("*",), ["--decompose", "true"], "true", True),
    ("command_priority", "all", ["--command-priority", "all"], "all", "all"),
]


@pytest.mark.parametrize(("name", "value", "flags", "argument", "parameter"), RELEASED + ADDED)
def test_flag_launch_argument_and_parameter_mean_the_same(tmp_path, name, value, flags, argument, parameter):
    robot = cube(tmp_path)
    assert in_force(planned(robot), name) != value
    assert in_force(planned(robot, *flags), name) == value
    launched = planned(f"--launch-argument=robot:={robot}", f"--launch-argument={name}:={argument}")
    assert in_force(launched, name) == value
    assert in_force(planned(robot=str(robot), **{name: parameter}), name) == value


def test_parameters_keep_their_second_names(tmp_path):
    (request,) = planned(description=str(cube(tmp_path)), package_path="a b", xacro_arg="a:=1").requests
    assert (request.settings.package_paths, request.settings.xacro_args) == ((Path("a b"),), {"a": "1"})


def test_an_empty_flag_is_left_to_the_file_but_for_the_frame_prefix(tmp_path):
    (tmp_path / "run.yaml").write_text("robots: [{description: a.urdf, namespace: left, frame_prefix: l/}]")
    (request,) = planned("", "--config", tmp_path / "run.yaml", "--namespace=", "--frame-prefix=", "--world=").requests
    assert (request.settings.namespace, request.settings.frame_prefix) == ("left", "")


def test_every_setting_of_a_config_file_can_be_given_without_one():
    fields = {*RunInputs.model_fields, *RunSettings.model_fields, *RobotSettings.model_fields}
    assert fields - SYNTAX.keys() == {"version", "robots", "description"}


def test_a_new_field_is_a_flag_a_launch_argument_a_parameter_and_a_row_of_the_reference(tmp_path):
    for folder in ("sim_bridge", "scripts"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    declarations = tmp_path / "sim_bridge/common/settings.py"
    field = '    air_density: Positive = 1.2\n    """How thick the air is."""\n'
    declarations.write_text(declarations.read_text().replace("    seed: Seed", f"{field}    seed: Seed"))

    def output(*words):
        command = [sys.executable, *words]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert "--air-density NUMBER How thick the air is. Default: 1.2." in " ".join(
        output("-m", "sim_bridge", "run", "--help").split()
    )
    for_launch = "import json, sim_bridge.common.setting_names as n; print(json.dumps(n.declared_settings()))"
    assert json.loads(output("-S", "-c", for_launch))["air_density"][1] == "How thick the air is."
    as_parameter = "from sim_bridge.engine.run_plan import plan; print(plan({}, {'air_density': 9}).run.air_density)"
    assert output("-c", as_parameter) == "9.0\n"
    output("-m", "scripts.reference", ".")
    assert "| `air_density` | number > 0 | `1.2` | How thick the air is. |" in (tmp_path / "settings.md").read_text()


@pytest.fixture
def files(tmp_path, monkeypatch):
    model = '<model name="cart"><link name="body"/></model>'
    texts = {
        "yard.world": '<sdf version="1.6"><world name="yard"/></sdf>',
        "yard.xacro": f'<sdf version="1.9" {XACRO}><xacro:arg name="lit" default="1"/><world name="yard"/></sdf>',
        "macro.xacro": f'<sdf version="1.9" {XACRO}><xacro:include filename="yard.xacro"/></sdf>',
        "map.yaml": "image: map.pgm",
        "cart.sdf": f'<sdf version="1.9">{model}</sdf>',
        "cart.xacro": f'<sdf version="1.9" {XACRO}><xacro:arg name="wheels" default="4"/>{model}</sdf>',
        "models/cart/model.sdf": f'<sdf version="1.9">{model}</sdf>',
        "broken.world": '<sdf version="1.9">\n<world name="yard"></sdf>',
    }
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    cube(tmp_path).rename(tmp_path / "cube.urdf")
    write_world(tmp_path, FLOOR).rename(tmp_path / "scene.xml")
    monkeypatch.chdir(tmp_path)


def chosen(plan):
    return plan.run.world, [request.settings.description for request in plan.requests]


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("world", "robot"),
    [
        ("yard.world", "cart.sdf"),
        ("yard.xacro", "cart.xacro"),
        ("macro.xacro", "models/cart"),
        ("map.yaml", "model://cart"),
        ("scene.xml", "cube.urdf"),
    ],
)
def test_the_content_tells_a_world_from_a_robot(world, robot):
    assert chosen(planned(world)) == (world, [])
    assert chosen(planned(robot)) == (None, [robot])
    for words in ([world, robot], [robot, world], [robot, "--world", world], [world, "--robot", robot]):
        assert chosen(planned(*words)) == (world, [robot])


@pytest.mark.usefixtures("files")
def test_files_on_the_command_line_win_over_parameters_of_their_kind():
    parameters = {"world": "map.yaml", "robot": "cube.urdf"}
    assert chosen(planned("yard.world", **parameters)) == ("yard.world", ["cube.urdf"])
    assert chosen(planned("cart.sdf", **parameters)) == ("map.yaml", ["cart.sdf"])


@pytest.mark.usefixtures("files")
def test_xacro_arguments_go_to_the_file_that_declares_them():
    plan = planned("yard.xacro", "cart.xacro", "--xacro-arg", "lit:=0", "--xacro-arg", "wheels:=6")
    (robot,) = plan.requests
    assert (plan.run.xacro_args, robot.settings.xacro_args["wheels"]) == ({"lit": "0"}, "6")
    assert robot.known_elsewhere == {"lit"}


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("yard.world map.yaml", "Both yard.world and map.yaml are worlds"),
        ("yard.world --world map.yaml", "Both yard.world and map.yaml are given as the world"),
        ("cart.sdf cube.urdf", "Both cart.sdf and cube.urdf are robots"),
        ("cart.sdf --robot cube.urdf", "Both cart.sdf and cube.urdf are robots"),
        ("cart.sdf gone.world", "gone.world: cannot be read"),
        ("broken.world cart.sdf", "broken.world:2: "),
        ("yard.world --xyz 1 2 3", "--xyz: it applies to a robot, and none is given"),
    ],
)
def test_files_that_do_not_go_together_are_named(words, message):
    with pytest.raises(SimBridgeError, match=message):
        planned(*words.split())
