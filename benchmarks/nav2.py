"""Nav2's ten goals at rising real-time factors. It needs Nav2, and test/ on PYTHONPATH: see docs/performance.md."""

import os
import re
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer
import yaml
from ament_index_python import get_package_share_directory
from support import nav2, sandbox
from support.graph import Graph, nanoseconds

from benchmarks.processes import LOCAL

SCALED = {
    "controller_server": ("controller_frequency",),
    "velocity_smoother": ("smoothing_frequency", "max_accel", "max_decel"),
    "local_costmap": ("update_frequency",),
    "global_costmap": ("update_frequency",),
    "behavior_server": ("cycle_frequency",),
}
"""By node: rates that Nav2 keeps by the wall clock, and limits that it divides by one of them."""
CAUSES = {
    "a server was late": "Timed out while waiting for action server",
    "TF was late": "Transform data too old|Unable to transform",
    "a costmap was late": "Costmap timed out",
    "other": "",
}
"""What Nav2 logs as it gives up a goal."""


def write_parameters(path: Path, factor: int, nodes: list[str], server_timeout: int) -> None:
    """Nav2's stock file, with those nodes' parameters scaled."""
    tree = yaml.safe_load(Path(get_package_share_directory("nav2_bringup"), "params/nav2_params.yaml").read_text())
    for node in nodes:
        values = tree[node].get(node, tree[node])["ros__parameters"]
        for name in SCALED[node]:
            value = values[name]
            values[name] = [each * factor for each in value] if isinstance(value, list) else value * factor
    tree["bt_navigator"]["ros__parameters"]["default_server_timeout"] = server_timeout
    path.write_text(yaml.safe_dump(tree))


def mission(factor: int, nodes: list[str], server_timeout: int, clock_period: float, folder: Path) -> str:
    """A row of the table. The mission ends at the first goal that Nav2 gives up."""
    write_parameters(folder / "nav2.yaml", factor, nodes, server_timeout)
    with closing(Graph(dict(os.environ), folder)) as graph:
        options = ("--real-time-factor", factor, "--clock-period", clock_period)
        nav2.launch(graph, "tb3_simulation_launch.py", f"params_file:={folder / 'nav2.yaml'}", options=options)
        robot = nav2.ready_waffle(graph)
        start_s = time.monotonic()
        start_ns = nanoseconds(robot.truth[-1].header.stamp)
        misses: list[float] = []
        with suppress(AssertionError):
            misses.extend(map(robot.visit, nav2.GOALS))
        wall_s = time.monotonic() - start_s
        simulated_s = (nanoseconds(robot.truth[-1].header.stamp) - start_ns) / 1e9
        said = graph.simulator.output
    cells = (
        factor,
        f"{simulated_s / wall_s:.1f}",
        sum(miss < nav2.REACH_M for miss in misses),
        f"{max(misses):.2f} m" if misses else "",
        f"{sandbox.clearance(robot.path):.2f} m",
        f"{simulated_s:.0f} s",
        f"{wall_s:.0f} s",
        next((cause for cause, text in CAUSES.items() if re.search(text, said)), "")
        if len(misses) < len(nav2.GOALS)
        else "",
    )
    return f"| {' | '.join(map(str, cells))} |"


def main(
    factors: list[int],
    scale: Annotated[list[str] | None, typer.Option(help=f"Scale these: all, or of {', '.join(SCALED)}.")] = None,
    server_timeout: Annotated[int, typer.Option(help="default_server_timeout, in simulated ms.")] = 20,
    clock_period: float = 0,
) -> None:
    """Leave the machine alone meanwhile."""
    nodes = list(SCALED) if scale == ["all"] else scale or []
    if unknown := set(nodes) - SCALED.keys():
        raise typer.BadParameter(f"nothing to scale in {', '.join(unknown)}")
    os.environ.update(LOCAL)
    rows = []
    for factor in factors:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(mission(factor, nodes, server_timeout, clock_period, Path(folder)))
    print("| Factor | Reached | Goals | Worst miss | Clearance | Simulated | Wall | Gave up |")
    print("|---" * 8 + "|", *rows, sep="\n")


if __name__ == "__main__":
    typer.run(main)
