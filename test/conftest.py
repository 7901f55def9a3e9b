"""Fixtures and hooks for the whole suite. Helper modules are in test/support/."""

import fcntl
import logging
import os
import shutil
import tempfile
from pathlib import Path

import pytest

DOMAIN_IDS = range(1, 81)
ROS_PACKAGES = ("launch_ros", "controller_manager", "simulation_interfaces", "sim_bridge", "sim_bridge_control")


def pytest_collection_modifyitems(items):
    missing = [name for name in ROS_PACKAGES if not _is_installed_ros_package(name)]
    if missing:
        skip = pytest.mark.skip(reason=f"needs a sourced ROS 2 Jazzy with {', '.join(missing)}")
        for item in items:
            if item.get_closest_marker("ros"):
                item.add_marker(skip)
    for item in items:
        needed = [name for marker in item.iter_markers("stack") for name in marker.args]
        if absent := [name for name in needed if not _is_installed_ros_package(name)]:
            item.add_marker(pytest.mark.skip(reason=f"needs the ROS packages {', '.join(absent)}"))


def _is_installed_ros_package(name):
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return any(Path(prefix, "share/ament_index/resource_index/packages", name).exists() for prefix in prefixes)


@pytest.fixture(scope="session")
def shared():
    """The folder of sample robots and benchmark scenes, beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip(f"needs the sample files in {folder}")
    return folder


@pytest.fixture(scope="session")
def gazebo():
    """The prefix of a Gazebo install, which has `bin/gz`."""
    given = os.environ.get("SIM_BRIDGE_GAZEBO")
    command = shutil.which("gz", path=Path(given, "bin") if given else None)
    if command is None:
        pytest.skip("needs Gazebo Harmonic: set SIM_BRIDGE_GAZEBO to its prefix, or put gz on PATH")
    return Path(command).parents[1]


@pytest.fixture(scope="module")
def browser():
    """See support/browser.py. It can look up no outside name."""
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    from support.browser import chromium

    with chromium() as launched:
        yield launched


@pytest.fixture
def ros_env():
    """An environment for subprocesses whose DDS traffic stays on this machine, in a domain that no other test has.

    A file lock holds the domain against other pytest processes. The domain that was taken longest ago comes
    first, so that a process left over from one test does not meet the next.
    """
    locks = Path(tempfile.gettempdir(), f"sim_bridge-test-domains-{os.getuid()}")
    locks.mkdir(exist_ok=True)
    paths = {domain: locks / str(domain) for domain in DOMAIN_IDS}
    for domain in sorted(paths, key=lambda d: paths[d].stat().st_mtime if paths[d].exists() else 0):
        with paths[domain].open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            paths[domain].touch()
            inherited = {k: v for k, v in os.environ.items() if k not in {"ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER"}}
            yield {**inherited, "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_DOMAIN_ID": str(domain)}
            return
    pytest.fail(f"all {len(DOMAIN_IDS)} ROS domains for tests are in use")


@pytest.fixture
def graph(ros_env, tmp_path, monkeypatch):
    """See support/graph.py."""
    from support.graph import Graph

    for name in os.environ.keys() - ros_env.keys():
        monkeypatch.delenv(name)
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    made = Graph(ros_env, tmp_path)
    yield made
    made.close()


@pytest.fixture(autouse=True)
def _keep_log_level():
    """`sim_bridge check`, when run in this process, would leave later tests without warnings."""
    log = logging.getLogger("sim_bridge")
    level = log.level
    yield
    log.setLevel(level)
