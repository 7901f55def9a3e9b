"""Runs what the manual shows. The `ros2` commands are run by the tests in launched/."""

import re
import shutil
from pathlib import Path

import pytest
from support.rover import CONFIG

from sim_bridge import Simulation
from sim_bridge.common.yaml_file import read_yaml
from sim_bridge.ros import rviz

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


PROGRAMS = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(blocks(page, "python"))
    if "from sim_bridge import" in code
}


@pytest.fixture
def workplace(tmp_path, monkeypatch):
    shutil.copytree(CONFIG, tmp_path / "config")
    for page in PAGES:
        for name, text in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL):
            (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.usefixtures("workplace")
@pytest.mark.parametrize("name", PROGRAMS)
def test_python_example_runs(name):
    scope = {}
    exec(compile(PROGRAMS[name], name, "exec"), scope)
    for test in [value for key, value in scope.items() if key.startswith("test_")]:
        test()


def test_config_example_loads(workplace):
    (workplace / "config/fleet.yaml").write_text(blocks(ROOT / "docs/worlds.md", "yaml")[0])
    sim = Simulation.from_config("config/fleet.yaml")
    assert (sim.robots, sim.robot("b").joint("left_wheel_joint").gains.kv) == (["a", "b"], 5)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / (target or page.name)
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]


@pytest.mark.parametrize("demo", ["rover", "arm"])
def test_shipped_rviz_config_is_what_the_node_writes(demo):
    made = rviz.config(Simulation.from_config(CONFIG / f"{demo}.yaml")._engine)
    assert read_yaml(ROOT / f"rviz/{demo}.rviz").values == made
    kinds = [each["Class"].partition("/")[2] for each in made["Visualization Manager"]["Displays"]]
    assert (kinds.count("Image"), kinds.count("MarkerArray"), "RobotModel" in kinds) == (2, 2, True)
