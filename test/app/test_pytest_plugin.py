"""The pytest plugin, as pip installs it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from PIL import Image

from sim_bridge import Simulation

ROOT = Path(__file__).parents[2]
ROBOT_TESTS = """
import pytest

pytestmark = pytest.mark.sim(gravity=(0, 0, -2), timestep=0.004)

@pytest.fixture
def ball(sim):
    return sim.spawn_shape("sphere", size=0.2, xyz=(0, 0, 2), rgba=(1, 0, 0))

@pytest.fixture
def broken(ball):
    raise RuntimeError("no such rig")

@pytest.mark.sim(None, timestep=0.001)
def test_passes(sim, ball):
    sim.step(1000)
    assert (sim.robots, ball.link().linear_velocity[2]) == (["sphere"], pytest.approx(-2))

@pytest.mark.parametrize("name", ["../a b", "../a;b"])
def test_fails(sim, ball, name):
    sim.run_until(lambda: sim.contacts(ball), timeout=1)

def test_setup_fails(broken):
    pass

def test_closed(sim):
    sim.close()
    assert "own" == "failure"

@pytest.mark.xfail
def test_expected(sim):
    assert sim.robots

def test_without_the_fixture():
    assert not "wanted"
"""
IN_A_WORLD = """
import pytest

@pytest.mark.sim("config/workshop.xml", wind=(1, 0, 0))
def test_fails(sim):
    sim.spawn("config/arm.urdf", actuate="position", sensors=[{"type": "imu", "link": "base_link"}])
    sim.spawn_shape("sphere", size=0.1, xyz=(0, 1, 1)).link().set_mass(3)
    sim.run_until(lambda: False, timeout=0.1)
"""
OTHER_TESTS = """
import sys
import pytest

@pytest.fixture
def sim():
    return "my own"

def test_fails(sim):
    assert sim == "another"

def test_nothing_heavy_is_loaded(pytestconfig):
    assert not {"numpy", "mujoco", "numba", "pydantic", "PIL", "sim_bridge.api"} & sys.modules.keys()
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the metadata that pip writes. The code stays the checkout's, whose kernels are compiled."""
    folder = tmp_path_factory.mktemp("install")
    source, site = folder / "source", folder / "site"
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "test", "docs")
    shutil.copytree(ROOT, source, symlinks=True, ignore=ignored)
    command = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", site, source]
    subprocess.run(command, check=True, timeout=600)
    shutil.rmtree(site / "sim_bridge")
    return site


def run_pytest(installed, folder, *options, before=""):
    """With only this plugin, which pytest finds by its entry point."""
    variables = {"PYTHONPATH": f"{installed}{os.pathsep}{ROOT}", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-c", f"{before}import pytest; pytest.main()", "--strict-markers", *options]
    result = subprocess.run(
        command, cwd=folder, env=os.environ | variables, capture_output=True, text=True, timeout=900, check=False
    )
    return result.stdout + result.stderr


def test_failed_test_leaves_its_moment(installed, tmp_path):
    folder = tmp_path / "my robot's"
    folder.mkdir()
    (folder / "test_robot.py").write_text(ROBOT_TESTS)
    output = run_pytest(installed, folder, "-p", "sim_bridge", "--tb=line", "--junitxml=report.xml")
    assert "4 failed, 1 passed, 1 xfailed, 1 error" in output
    assert "no snapshot: This Simulation is closed." in output
    commands = [shlex.split(line) for line in re.findall(r"^  (sim_bridge view .*)", output, re.MULTILINE)]
    snapshots = sorted(Path(each[2]) for each in commands)
    pictures = sorted(map(Path, re.findall(r"^  picture: (.*)", output, re.MULTILINE)))
    assert sorted([*snapshots, *pictures]) == sorted((folder / "sim_failures").iterdir())
    assert [each.name.partition("-")[0] for each in snapshots] == ["test_fails_a_b"] * 2 + ["test_setup_fails"]
    sim = Simulation(gravity=(0, 0, -2), timestep=0.004)
    sim.restore(snapshots[0])
    assert (sim.time, sim.body("sphere").position[2]) == (1, pytest.approx(1, abs=0.005))
    red, green, _ = np.moveaxis(np.asarray(Image.open(pictures[0]), int), 2, 0)
    assert 0.02 < np.mean(red > 3 * green + 20) < 0.7
    assert len(etree.parse(folder / "report.xml").xpath("//property[contains(@value, 'sim_bridge view')]")) == 3


def test_printed_command_serves_that_moment_from_another_folder(installed, tmp_path):
    pytest.importorskip("viser", reason="needs the extra 'web'")
    (tmp_path / "config").symlink_to(ROOT / "config")
    (tmp_path / "test_robot.py").write_text(IN_A_WORLD)
    (command,) = re.findall(
        r"^  (sim_bridge view .*)", run_pytest(installed, tmp_path, "-p", "sim_bridge"), re.MULTILINE
    )
    words = [sys.executable, "-u", "-m", *shlex.split(command), "--web", "0"]
    env = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(
        words, cwd=installed, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as view:
        try:
            found = (re.search(r"http://(127.0.0.1|localhost):(\d+)", line) for line in view.stdout)
            with closing(HTTPConnection("127.0.0.1", int(next(filter(None, found))[2]), timeout=300)) as connection:
                connection.request("GET", "/")
                assert connection.getresponse().status == 200
        finally:
            view.kill()


def test_folder_that_cannot_be_written_hides_no_failure(installed, tmp_path):
    (tmp_path / "test_robot.py").write_text(ROBOT_TESTS)
    (tmp_path / "taken").touch()
    output = run_pytest(installed, tmp_path, "-p", "sim_bridge", "-k", "setup_fails", "--sim-failures=taken/here")
    assert re.search(r"no such rig.*no snapshot: .*taken/here.*no picture: .*1 error", output, re.DOTALL)


def test_run_that_does_not_use_it_is_the_same_without_it(installed, tmp_path):
    (tmp_path / "test_other.py").write_text(OTHER_TESTS)
    options = "-q", "-W", "error", "-p", "no:cacheprovider"
    with_it = run_pytest(installed, tmp_path, *options, "-p", "sim_bridge", before="import sim_bridge; ")
    without = run_pytest(installed, tmp_path, *options)
    assert "1 failed, 1 passed" in with_it
    assert with_it.rpartition(" in ")[0] == without.rpartition(" in ")[0]
    assert {each.name for each in tmp_path.iterdir()} <= {"test_other.py", "__pycache__"}
