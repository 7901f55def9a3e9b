"""The `sim` fixture, and what a failed test leaves behind.

pytest loads this into every run of an environment that has sim_bridge. So it imports nothing heavy until a test asks
for the fixture, and has no hook that runs for a test that passes.
"""

import hashlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from sim_bridge.api import Simulation

_PROPERTY = "sim_bridge"
_PICTURE_SIZE = (960, 720)
_LONGEST_NAME = 100
_simulations: "dict[pytest.Item, Simulation]" = {}


def pytest_addoption(parser: "pytest.Parser") -> None:
    parser.getgroup("sim_bridge").addoption(
        "--sim-failures",
        metavar="FOLDER",
        dest="sim_bridge_failures",
        help="Where a failed test with the `sim` fixture leaves its files. Default: ROOTDIR/sim_failures.",
    )


def pytest_configure(config: "pytest.Config") -> None:
    config.addinivalue_line("markers", "sim(world=None, **settings): the arguments of the `sim` fixture's Simulation")


@pytest.fixture
def sim(request: "pytest.FixtureRequest") -> Iterator["Simulation"]:
    """A new Simulation, with the arguments of `@pytest.mark.sim`. A failure leaves a picture and a snapshot."""
    from sim_bridge.api import Simulation

    settings: dict[str, Any] = {}
    for marker in reversed(list(request.node.iter_markers("sim"))):  # the nearest to the test wins
        if len(marker.args) > 1:
            pytest.fail(f"pytest.mark.sim takes a world and keywords, not {marker.args}.", pytrace=False)
        settings |= dict(zip(["world"], marker.args, strict=False)) | dict(marker.kwargs)
    with Simulation(**settings) as simulation:
        _simulations[request.node] = simulation
        yield simulation
        del _simulations[request.node]


@pytest.hookimpl(tryfirst=True)
def pytest_exception_interact(node: Any) -> None:
    """A test's properties reach the summary from a worker process too, and go into a JUnit report."""
    if simulation := _simulations.get(node):
        node.user_properties.append((_PROPERTY, "\n".join(_keep(simulation, _stem(node)))))


def pytest_terminal_summary(terminalreporter: Any) -> None:
    reports = (report for group in terminalreporter.stats.values() for report in group)
    kept = {
        report.nodeid: text
        for report in reports
        for name, text in getattr(report, "user_properties", ())
        if name == _PROPERTY
    }
    if kept:
        terminalreporter.section("the simulations at their failures")
    for test, text in kept.items():
        terminalreporter.line(test, bold=True)
        for line in str(text).splitlines():
            terminalreporter.line(f"  {line}")


def _stem(item: "pytest.Item") -> Path:
    """Tests whose names differ only in what a file's name cannot hold still get files of their own."""
    given = item.config.getoption("sim_bridge_failures")
    folder = item.config.invocation_params.dir / given if given else item.config.rootpath / "sim_failures"
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", item.name).strip("_")[:_LONGEST_NAME]
    return Path(folder, f"{name}-{hashlib.sha256(item.nodeid.encode(errors='replace')).hexdigest()[:6]}")


def _keep(simulation: "Simulation", stem: Path) -> Iterator[str]:
    """The lines to print. Whatever goes wrong here must not hide the test's own failure."""
    from PIL import Image

    snapshot, picture = stem.with_suffix(".npz"), stem.with_suffix(".png")
    try:
        stem.parent.mkdir(parents=True, exist_ok=True)
        simulation.save(snapshot)
        yield f"at {simulation.time:.3f} s. To open that moment in a browser:"
        yield f"sim_bridge view {shlex.quote(str(snapshot))}"
    except Exception as error:
        yield f"no snapshot: {error}"
    try:
        Image.fromarray(simulation.render(size=_PICTURE_SIZE)).save(picture)
        yield f"picture: {picture}"
    except Exception as error:
        yield f"no picture: {error}"
