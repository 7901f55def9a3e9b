"""Draws docs/images/nav2.png from two runs. It needs Nav2, slam_toolbox, and test/ on PYTHONPATH."""

import os
import tempfile
from contextlib import closing
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image
from support import nav2, sandbox, slam
from support.graph import Graph

from benchmarks.processes import LOCAL, ROOT

PICTURE = ROOT / "docs/images/nav2.png"


def draw_mission(graph: Graph, axes: plt.Axes) -> None:
    nav2.launch(graph, "tb3_simulation_launch.py", options=("--clock-period", 0.009))
    robot = nav2.ready_waffle(graph)
    for number, goal in enumerate(nav2.GOALS, 1):
        robot.visit(goal)
        axes.add_patch(plt.Circle(goal[:2], nav2.REACH_M, color="tab:green", alpha=0.2, linewidth=0))
        axes.annotate(str(number), goal[:2], ha="center", va="center", weight="bold")
        axes.plot(*robot.path[-1, :2], "o", color="tab:blue", markersize=4)
    axes.plot(*robot.path[:, :2].T, color="tab:blue", linewidth=1)
    axes.set_title("Nav2: the true path, and 0.3 m round each goal", fontsize=10)


def draw_map(graph: Graph, axes: plt.Axes) -> None:
    axes.plot(*slam.map_a_lap(graph).T, "s", color="tab:orange", markersize=2.5, markeredgewidth=0, zorder=1)
    axes.set_title("slam_toolbox: occupied cells over the true walls", fontsize=10)


def main() -> None:
    os.environ.update(LOCAL)
    figure, panels = plt.subplots(1, 2, figsize=(9, 4.3), layout="constrained")
    for draw, axes in zip((draw_mission, draw_map), panels, strict=True):
        with tempfile.TemporaryDirectory() as folder, closing(Graph(dict(os.environ), Path(folder))) as graph:
            draw(graph, axes)
        axes.plot(*sandbox.walls().data.T, ",", color="black")
        axes.set(aspect="equal", xlim=(-3.1, 2.9), ylim=(-2.8, 2.8), xlabel="x (m)", ylabel="y (m)")
    figure.canvas.draw()
    Image.fromarray(np.asarray(figure.canvas.buffer_rgba())).convert("RGB").quantize(48).save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
