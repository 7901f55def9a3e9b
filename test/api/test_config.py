import pytest
from support.machines import cube, pendulum
from support.urdf import FLOOR, write_world

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.engine import run_plan


@pytest.fixture
def config(tmp_path, monkeypatch):
    folder = tmp_path / "my worlds"
    folder.mkdir()
    world = write_world(folder, FLOOR, header='<option timestep="0.004"/>')
    (folder / "run.yaml").write_text(
        f"version: 1\nworld: {world.name}\nseed: 5\nreal_time_factor: 2\nrobots:\n"
        f"  - description: {cube(folder).name}\n    xyz: [2, 0, 1]\n"
        f"  - description: {pendulum(folder).name}\n    name: a\n    joints: {{hinge: {{kv: 5.0}}}}\n"
    )
    monkeypatch.chdir(tmp_path)
    return folder / "run.yaml"


def test_config_gives_a_whole_world_with_paths_relative_to_it(config):
    sim = Simulation.from_config(config)
    assert (sim.robots, sim.timestep, sim.robot("a").joint("hinge").gains.kv) == (["cube", "a"], 0.004, 5)
    assert sim.robot("cube").link("body").position.tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed: 5", "sede: 5", r"run\.yaml:3: 'sede' is not a setting here\. Did you mean 'seed'"),
        ("factor: 2", "factor: -2", r"run\.yaml:4: real_time_factor is -2"),
        ("[2, 0, 1]", "[2, 0]", r"run\.yaml:7: robots\.xyz .* 3 numbers"),
        ("{hinge:", "{hing:", r"run\.yaml:10: joints names 'hing'"),
        ("xyz: [2, 0, 1]", "name: a", r"run\.yaml:9: the name 'a' is taken"),
        ("description: cube", "description: gone", r"run\.yaml:6: .*gone.*cannot be read"),
        ("world: world", "world: gone", r"run\.yaml:2: .*gone.*cannot be read"),
        ("version: 1", "version: 2", r"run\.yaml:1: version is 2"),
    ],
)
def test_mistake_names_its_line(config, old, new, message):
    config.write_text(config.read_text().replace(old, new))
    with pytest.raises(SimBridgeError, match=message):
        Simulation.from_config(config)


def test_command_line_wins_over_parameters_and_those_over_the_file(config):
    plan = run_plan.plan({"config": config, "seed": 7, "paused": None}, {"seed": 6, "paused": True, "xyz": [0, 1, 2]})
    assert (plan.run.seed, plan.run.paused, plan.run.real_time_factor) == (7, True, 2)
    assert [request.settings.xyz for request in plan.requests] == [(0, 1, 2), None]


def test_named_robot_takes_the_place_of_its_entry_or_is_added(config, tmp_path):
    listed = next(config.parent.glob("pendulum*"))
    first, second = run_plan.plan({"config": config, "robot": str(listed), "fixed": False}).requests
    assert (first.settings.fixed, second.settings.fixed, second.settings.name) == (None, False, "a")
    assert len(run_plan.plan({"config": config, "robot": str(cube(tmp_path))}).requests) == 3


def test_demo_runs_only_where_nothing_else_is_named(config):
    assert run_plan.plan({"seed": 1}).requests[0].settings.description.endswith("rover.urdf")
    assert run_plan.plan({"world": "scene.xml"}).requests == []
    with pytest.raises(SimBridgeError, match="--xacro-arg: 'a=b' should have the form NAME:=VALUE"):
        run_plan.plan({"xacro_arg": ["a=b"]})


@pytest.mark.parametrize("name", ["my scene.mjcf", "SCENE.XML"])
def test_world_may_have_any_suffix_and_includes_what_is_beside_it(tmp_path, name):
    (tmp_path / name).write_text(f'<mujoco><include file="{write_world(tmp_path, FLOOR).name}"/></mujoco>')
    assert Simulation(tmp_path / name).model.geom(0).name == "floor"


def test_value_out_of_range_gets_the_whole_range():
    with pytest.raises(
        SimBridgeError, match=r"is 2: it should be greater than or equal to 1e-06 and less than or equal to 1\."
    ):
        Simulation(timestep=2)
