"""Runs what the manual shows. An example that no test here or elsewhere takes fails the last test."""

import ast
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib

import numpy as np
import pytest
from lxml import etree
from PIL import Image
from support.manual import EXAMPLES, ROOT
from support.plugins import offer_plugin
from support.rover import CONFIG
from typer.testing import CliRunner

from sim_bridge import Simulation
from sim_bridge.app.commands import app, check_run_options
from sim_bridge.common.yaml_file import read_yaml
from sim_bridge.ros import rviz

ELSEWHERE = {
    r"tutorial.md (python|text|sh (sim_bridge|pytest|cd) )": "test_tutorial.py::test_tutorial_goes_as_it_says",
    r"python.md python import pytest": "test_tutorial.py::test_manuals_example_of_the_fixture_passes",
    r"sensors.md \w+ (probe.urdf|my_lidar.yaml)": "devices/test_reference.py::test_the_examples_of_the_sensors_page",
    r"plugins.md sh (pip install ./examples|sim_bridge)": "plugin/test_example_package.py::test_topics_work_over_dds",
    r"examples/drive_and_look.py$": "ros/test_topics.py::test_readme_example_drives_the_demo_and_saves_its_view",
    r"examples/lockstep_client.py$": "ros/test_lockstep.py::test_the_example_drives_the_demo",
    r"examples/hold_depth.py$": "ros/test_water_and_air.py::test_the_submarine_holds_its_depth",
    r"examples/fly_square.py$": "ros/test_water_and_air.py::test_the_drone_flies_its_square",
    r"examples/ray_scenarios.py \d+$": "api/test_ray_example.py::test_ray_gives_the_results_of_a_serial_run",
    r"examples/pick_and_place.py$|world.launch.py demo:=arm$": "launched/test_demos.py::test_arm_picks_and_places",
    r"demos.md sh ros2 topic pub": "launched/test_demos.py::test_manuals_commands_close_the_gripper",
    r"(controllers|worlds).md sh ros2 (param|service)": "launched/test_demos.py::test_manuals_parameter_and_service",
    r"running.md python IncludeLaunch": "launched/test_demos.py::test_launch_file_can_be_included",
    r"README.md sh (python -m colcon|\. install|ros2 launch)": "launched/test_colcon.py::test_readme_commands_build",
    r"robot:=\S+ controllers:=\S+$": "launched/test_sample_robots.py::test_mobile_base_follows_a_velocity",
    r"sh ros2 bag play run.mcap$": "ros/test_recording.py::test_ros2_bag_plays_it",
    r"nav2_bringup tb3_simulation_launch.py|nav2.md sh ros2 topic": "stacks/test_nav2.py::test_getting_started_launch",
    r"nav2_bringup cloned_multi_tb3_simulation_launch.py": "stacks/test_nav2.py::test_two_robots_in_namespaces",
    r"gz_ros2_control_demos diff_drive_example": "stacks/test_gazebo_demos.py::test_the_vehicle_drives_as_commanded",
    r"examples/moveit/(panda.launch|move_cube).py": "stacks/test_moveit.py::test_panda_carries_the_cube",
}
"""Examples, and how the name starts of the test that runs each, or that does the same with its own values."""
SYSTEM_SET_UP = r" sh (sudo apt install|rosdep install|micromamba create|python3 -m venv|pip install pytest) "
"""These change the machine, so no test runs them."""
TAKEN = {example for example in EXAMPLES if re.search("|".join([*ELSEWHERE, SYSTEM_SET_UP]), str(example))}

ROBOT = """<robot name="my_robot"><link name="base_link">
<inertial><mass value="8"/><inertia ixx="0.05" iyy="0.05" izz="0.05" ixy="0" ixz="0" iyz="0"/></inertial>
<collision><geometry><box size="0.2 0.2 0.2"/></geometry></collision></link>{}</robot>"""
WORLD = """<sdf version="1.9"><world name="mine"><include><uri>model://ground_plane</uri></include></world></sdf>"""


def each(pattern, *, name="text", is_whole=True):
    """Runs the test on each different example that matches. One that checks only a part does not take them."""
    found = [example for example in EXAMPLES if re.search(pattern, str(example))]
    assert found, f"the manual has no example like {pattern}"
    TAKEN.update(found if is_whole else ())
    texts = {example.text: example for example in found}
    return pytest.mark.parametrize(name, texts, ids=[str(example).split("\n")[0][:90] for example in texts.values()])


@pytest.fixture(autouse=True)
def _workplace(tmp_path, monkeypatch):
    """The files that the manual shows, and small ones for those that it calls the reader's own."""
    shutil.copytree(CONFIG, tmp_path / "config")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "models/my_robot").mkdir(parents=True)
    files = {
        "my.world": WORLD,
        "my_robot.urdf": ROBOT.format(""),
        "config/my_robot.urdf": ROBOT.format(""),
        "models/my_robot/model.sdf": '<sdf version="1.9"><model name="my_robot"><link name="body"/></model></sdf>',
        "bridge.yaml": "- {topic_name: clock, ros_type_name: rosgraph_msgs/msg/Clock, gz_type_name: gz.msgs.Clock}",
    }
    for name, text in (files | {example.file: example.text for example in EXAMPLES if example.file}).items():
        (tmp_path / name).write_text(text)
    Image.fromarray(np.pad(np.full((398, 398), 255, np.uint8), 1)).save(tmp_path / "map.pgm")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)


def succeed(*words):
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def start(graph, words, ready):
    graph.simulator = process = graph.start(sys.executable, "-m", *words)
    graph.wait(lambda: ready in process.output, patience_s=300)
    assert "WARN" not in process.output
    return process


@each(r"(?s)^\S+ python (?!.*def test_).*from sim_bridge import")
def test_program_runs(text):
    exec(text, {})


@each(r"^(?!plugins)\S+ sh sim_bridge (check|export|fetch) (?!arm.urdf)")
def test_command_without_ros_succeeds(text):
    assert succeed(*shlex.split(text)[1:])


@each(r"^(?!plugins|running)\S+ sh sim_bridge run")
def test_node_starts_with_no_warning(graph, text):
    start(graph, shlex.split(text), "Simulating")


@each(r"running.md sh sim_bridge run")
def test_nav2s_files_run_from_their_package(graph, shared, tmp_path, text):
    package = shared / "worlds/nav2/nav2_minimal_tb3_sim"
    graph.finish("env", "-C", package, sys.executable, "-m", *shlex.split(text), "--duration", 0.1)


@each(r" sh sim_bridge view moment.npz")
def test_snapshot_opens(graph, text):
    Simulation("my.world").save("moment.npz")
    start(graph, shlex.split(text), "http://127.0.0.1:")


@each(r"gazebo-launch.md xml <node")
def test_stand_ins_work_by_name(graph, text):
    from rclpy.qos import DurabilityPolicy, QoSProfile
    from std_msgs.msg import String

    server, create, bridge = (
        [node.get("exec"), *shlex.split(node.get("args"))] for node in etree.fromstring(f"<launch>{text}</launch>")
    )
    lidar = """<gazebo reference="base_link"><sensor name="lidar" type="gpu_lidar"><topic>scan</topic>
    <update_rate>10</update_rate><lidar><scan><horizontal><samples>7</samples><max_angle>1</max_angle></horizontal>
    </scan><range><max>9</max></range></lidar></sensor></gazebo>"""
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    graph.node.create_publisher(String, "robot_description", latched).publish(String(data=ROBOT.format(lidar)))
    graph.simulator = graph.start("env", "-u", "DISPLAY", sys.executable, "-m", *server)
    graph.start(sys.executable, "-m", *bridge)
    graph.finish(sys.executable, "-m", *create)
    scans = graph.listen("/scan", "sensor_msgs/LaserScan")
    assert len(graph.wait(lambda: scans)[0].ranges) == 7


@each(r" sh sim_bridge gazebo", is_whole=False)
def test_options_before_a_launch_command_are_valid(text):
    words = shlex.split(text)
    check_run_options(words[2 : words.index("--")])


@each(r" sh python examples/gymnasium_env.py")
def test_gymnasium_example_runs(text):
    pytest.importorskip("gymnasium")
    subprocess.run([sys.executable, shlex.split(text)[1], "2"], check=True, timeout=600)


@each(r"^(worlds|your-robot|controllers|lockstep).md yaml")
def test_config_loads(tmp_path, text):
    path = tmp_path / "config/example.yaml"
    path.write_text(text)
    assert len(Simulation.from_config(path).robots) == text.count("description:")


@each(r"scenery.md yaml map.yaml")
def test_map_has_its_walls_where_its_file_says(text):
    eye = {"type": "range", "link": "body", "field_of_view": 0, "max_range": 20}
    sim = Simulation("map.yaml")
    post = sim.spawn_shape("sphere", size=0.1, xyz=(0, 0, 1), fixed=True, sensors=[eye])
    assert sim.run_until(post.sensor("body").read).range == pytest.approx(9.95, abs=1e-3)


@each(r"^(tags|your-robot).md xml")
def test_tags_load_in_the_demo_rover_with_no_further_warning(tmp_path, caplog, text):
    bare = re.sub(r"<isaac>.*</isaac>", "", (CONFIG / "rover.urdf").read_text(), flags=re.DOTALL)
    (tmp_path / "tagged.urdf").write_text(bare.replace("</robot>", f"{text}</robot>"))
    (tmp_path / "bare.urdf").write_text(bare)
    tagged, plain = (json.loads(succeed("check", name, "--json"))["robots"][0] for name in ("tagged.urdf", "bare.urdf"))
    assert (tagged["warnings"], tagged["not_simulated"]) == ([], [])
    assert tagged["devices"] or len(tagged["remarks"] + tagged["repairs"]) > len(plain["remarks"] + plain["repairs"])


@each(r"plugins.md python")
@each(r"plugins.md toml", name="entry_point")
def test_first_device_gives_a_falling_body_its_terminal_speed(tmp_path, monkeypatch, text, entry_point):
    offered = tomllib.loads(entry_point)["project"]["entry-points"]["sim_bridge.devices"]
    offer_plugin(tmp_path, monkeypatch, text, **{name: target.partition(":")[2] for name, target in offered.items()})
    (tmp_path / "hull.urdf").write_text(
        ROBOT.format('<isaac><drag name="base_link"><coefficient>80</coefficient></drag></isaac>')
    )
    sim = Simulation()
    hull = sim.spawn("hull.urdf", xyz=(0, 0, 9))
    sim.step(1000)
    assert hull.link().linear_velocity[2] == pytest.approx(-hull.mass * 9.81 / 80, rel=1e-3)


@each(r"sdf.md text conveyor.sdf")
def test_message_is_the_real_one(shared, text):
    assert text.strip() in succeed("check", str(shared / "worlds/gazebo_examples/conveyor.sdf"), "--json")


@each(r" sh make ")
def test_make_knows_the_target(text):
    subprocess.run([*shlex.split(text), "--dry-run"], cwd=ROOT, check=True)


@each(r" sh pip install .*(\.\[|\.txt)")
def test_extras_and_files_to_install_exist(text):
    setup = (ROOT / "setup.py").read_text()
    for word in shlex.split(text)[2:]:
        if word.startswith(".["):
            assert [extra for extra in word[2:-1].split(",") if f'"{extra}": ' not in setup] == []
        elif word.endswith(".txt"):
            assert (ROOT / word.removeprefix("src/sim_bridge/")).exists()


@each(r"^(?!tutorial)\S+ sh (\S+=\S+ )?(python -m )?pytest ")
def test_named_tests_and_markers_exist(pytestconfig, text):
    markers = {re.match(r"\w+", line)[0] for line in pytestconfig.getini("markers")} | {"and", "not"}
    words = shlex.split(text.partition("pytest")[2])
    assert [word for word in words if word.startswith("test/") and not (ROOT / word).exists()] == []
    assert "-m" not in words or set(words[words.index("-m") + 1].split()) <= markers


@each(r" sh (\S+=\S+ )?python -m benchmarks")
def test_benchmark_exists_and_takes_its_options(text):
    """They run for minutes, and some import what only `make bench` or a stack brings, so their source is read."""
    module, *words = shlex.split(text.partition("python -m")[2])
    path = ROOT / module.replace(".", "/")
    source = (path / "__main__.py" if path.is_dir() else path.with_suffix(".py")).read_text()
    nodes = ast.walk(ast.parse(source))
    parameters = {f"--{node.arg}".replace("_", "-") for node in nodes if isinstance(node, ast.arg)}
    options = {word for word in words if word.startswith("--")}
    assert options <= parameters | set(re.findall(r'"(--[\w-]+)"', source))


@pytest.mark.parametrize(("pattern", "test"), ELSEWHERE.items(), ids=ELSEWHERE.values())
def test_example_that_is_left_to_another_test_has_one(pattern, test):
    file, name = test.split("::")
    assert f"def {name}" in (ROOT / "test" / file).read_text()
    assert any(re.search(pattern, str(example)) for example in EXAMPLES)


@pytest.mark.parametrize("demo", ["rover", "arm"])
def test_shipped_rviz_config_is_what_the_node_writes(demo):
    made = rviz.config(Simulation.from_config(CONFIG / f"{demo}.yaml")._engine)
    assert read_yaml(ROOT / f"rviz/{demo}.rviz").values == made
    kinds = [each["Class"].partition("/")[2] for each in made["Visualization Manager"]["Displays"]]
    assert (kinds.count("Image"), kinds.count("MarkerArray"), "RobotModel" in kinds) == (2, 2, True)


def test_every_example_is_taken_by_a_test():
    assert [str(example) for example in EXAMPLES if example not in TAKEN] == []
