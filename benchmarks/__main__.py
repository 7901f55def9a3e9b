"""Measures every row of docs/performance.md in one run, and rewrites its table and plot: `make bench`."""

import json
import os
import platform
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated

import mujoco
import numpy as np
import typer

from benchmarks import node, races, raycast, real_worlds, scale, scenes, stepping, table
from benchmarks.processes import ROOT, started
from benchmarks.sites import SITES
from benchmarks.table import Row
from sim_bridge import Simulation

_MIDDLE = {"aws_house": (0.0, 1.5), "aws_warehouse": (0.0, 0.0), "turtlebot3_house": (-3.0, 2.8)}
"""Of the circle from which sensors look."""


def scans(worlds: dict[str, Path], projects: Path | None) -> Iterator[Row]:
    """Lidar readings against other ray casters."""
    for name, path in worlds.items():
        ours, theirs = stepping.scan_ms(path)
        yield Row(
            f"OS1 reading in `{name}`, against `mj_multiRay`",
            f"{ours:.1f} ms, {theirs:.0f} ms",
            theirs / ours,
            least={"hall": 10, "statues": 3}.get(name),
        )
        yield from _against_embree(name, raycast.Rig(mujoco.MjSpec.from_file(str(path))))
    if projects:
        yield from _against_embree("aws_house", raycast.Rig(_site_model("aws_house", projects), _MIDDLE["aws_house"]))


def _site_model(name: str, projects: Path) -> mujoco.MjModel:
    return Simulation(projects / SITES[name].world).model


def _against_embree(name: str, rig: raycast.Rig) -> Iterator[Row]:
    figures, least = raycast.lidar_figures(rig), 4 if name in ("yard", "aws_house") else None
    rays = f"{figures['wrong_rays']:.0f} rays over 1 mm from MuJoCo's, {figures['grazing_rays']:.0f} more on edges"
    theirs = figures.get("embree_ms")
    for work, ours, remark in (
        ("Bare ranges", figures["bare_ms"], f"; {rays}"),
        ("Swept rays with intensity", figures["scan_ms"], ""),
    ):
        times = f"{ours:.1f} ms, " + (f"{theirs:.0f} ms" if theirs else "Embree was not run")
        yield Row(f"{work} in `{name}`, against Embree", times + remark, theirs and theirs / ours, least=least)


def images(worlds: dict[str, Path], projects: Path | None) -> Iterator[Row]:
    """Good colour images against plain ones. In each world, the brightest light casts shadows."""
    loaders = {name: partial(mujoco.MjModel.from_xml_path, str(path)) for name, path in worlds.items()}
    for name, load in (loaders | {name: partial(_site_model, name, projects) for name in _MIDDLE if projects}).items():
        model = load()
        model.light_castshadow = np.arange(model.nlight) == model.light_diffuse.sum(axis=1).argmax()
        rig = raycast.Rig(model, _MIDDLE.get(name, (0, 0)))
        turns = [list(raycast.camera_figures(rig, runs=2).values()) for _ in range(3)]
        depth, plain, good = np.min(turns, axis=0)
        figures = f"{good:.1f} ms, {plain:.1f} ms; depth {depth:.1f} ms"
        yield Row(f"A `good` image in `{name}`, against a `fast` one", figures, good / plain, most=2.5)


def in_third_scene(name: str, world: Path) -> Iterator[Row]:
    """Gazebo has no copy of it."""
    run = node.listen(node.FOUR_SENSORS, 10, robot=node.ROVER, world=world)
    yield Row(f"Real-time factor in `{name}`, four sensors", f"{run.peak_mb:.0f} MB", run.factor)


def steps(ros_setup: Path | None) -> Iterator[Row]:
    """Steps against bare MuJoCo's."""
    for at_once in (stepping.SHORT_TURN, 1):
        ours, bare = stepping.step_us(at_once)
        yield Row(f"`step({at_once})`, against `mj_step`", f"{ours:.1f} µs, {bare:.1f} µs", ours / bare, most=1.5)
    work = "With `diff_drive_controller`, against `mj_step`"
    if ros_setup is None:
        yield Row(work, "needs --ros-setup", None, most=2.5)
        return
    command = ("bash", "-c", '. "$0" && python3 -m benchmarks.controlled', ros_setup)
    with started(
        *command, variables={"LD_LIBRARY_PATH": ""}, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        ours, bare = json.loads(process.communicate()[0].splitlines()[-1])
    yield Row(work, f"{ours:.1f} µs, {bare:.1f} µs", ours / bare, most=2.5)


def scaling() -> Iterator[Row]:
    """Ten times as much."""
    ratios = raycast.scaling_figures()
    (one_us, one_mb), (ten_us, ten_mb) = stepping.fleet_cost(1), stepping.fleet_cost(10)
    ratios |= {"robots_time": ten_us / one_us, "robots_memory": ten_mb / one_mb}
    for kind in ("shapes", "rays", "robots"):
        time, memory = ratios[f"{kind}_time"], ratios[f"{kind}_memory"]
        yield Row(f"Ten times the {kind}", f"time {time:.1f}×, memory {memory:.1f}×", max(time, memory), most=10)
    meshes = raycast.distinct_mesh_figures()
    parts = f"scans {meshes['scan']:.1f}×, images {meshes['images']:.1f}×"
    yield Row("Ten times the distinct meshes: time", parts, meshes["time"], most=4)
    yield Row("Ten times the distinct meshes: memory", "", meshes["memory"], most=10)


def batches() -> Iterator[Row]:
    """Many copies on all cores, against one."""
    rates = stepping.batch_steps_per_s((1, 16, 256))
    for copies, least in ((16, None), (256, 1.7)):
        figures = f"{rates[copies]:,.0f}, {rates[1]:,.0f} steps a second"
        yield Row(f"Batch of {copies}, against one copy's best", figures, rates[copies] / rates[1], least=least)


def demos(folder: Path) -> Iterator[Row]:
    """What must keep up with real time, and starting and ending."""
    for work, run in (
        ("Real-time factor of the demo, every topic", node.listen(".", 40)),
        (
            "Real-time factor of ten rovers, 2D lidar and IMU",
            node.listen("/(scan|imu)$", 20, config=node.fleet_config(folder, 10)),
        ),
    ):
        yield Row(work, f"flat out; worst topic {min(run.delivered.values()):.1%}", run.factor, least=1)
    cold, warm, stop = node.start_and_stop_s()
    yield Row("Warm start of the demo", "", warm, " s", most=3)
    yield Row("Cold start of the demo, against a warm one", f"{cold:.0f} s, {warm:.1f} s", cold / warm, most=8)
    yield Row("From SIGINT to the end", "", stop, " s", most=2)


def main(
    gazebo_prefix: Annotated[Path | None, typer.Option("--gazebo", help="A conda environment with gz-sim8.")] = None,
    ros_setup: Annotated[Path | None, typer.Option(help="A setup.bash that gives ros2_control and sim_bridge.")] = None,
    meshes: Annotated[Path | None, typer.Option(help="A folder of meshes for the third scene.")] = None,
    projects: Annotated[
        Path | None, typer.Option(help="A folder with the projects that docs/performance.md names.")
    ] = None,
    only: Annotated[
        str | None,
        typer.Option(help="races, yard, scans, images, steps, scaling, scale, batches, house or demos. Only prints."),
    ] = None,
    race: Annotated[list[str] | None, typer.Option(help="With --only races: aws_house, nav2, hall and so on.")] = None,
    turns: Annotated[int, typer.Option(min=1, help="Of each simulator in each race.")] = 3,
) -> None:
    """Takes about half an hour. Leave the machine alone meanwhile."""
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        worlds = {name: scenes.FOLDER / f"{name}.xml" for name in ("hall", "statues")}
        third, spec = ("parts", scenes.robot_parts(meshes)) if meshes else ("yard", scenes.yard())
        worlds[third] = scenes.write(spec, Path(scratch))
        groups = {
            "scans": scans(worlds, projects),
            "images": images(worlds, projects),
            "races": races.rows(gazebo_prefix, projects, Path(scratch), race or (), turns),
            "yard": in_third_scene(third, worlds[third]),
            "steps": steps(ros_setup),
            "scaling": scaling(),
            "scale": scale.rows(Path(scratch)),
            "batches": batches(),
            "house": real_worlds.costs(projects),
            "demos": demos(Path(scratch)),
        }
        for row in (row for name, group in groups.items() if only in (None, name) for row in group):
            print(row, flush=True)
            rows.append(row)
    if not only:
        processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        machine = (
            f"Measured on {len(os.sched_getaffinity(0))} cores of {processor[1] if processor else platform.machine()}, "
            f"with no GPU, Python {platform.python_version()} and MuJoCo {mujoco.__version__}."
        )
        table.write(rows, machine, ROOT / "docs/performance.md", ROOT / "docs/images/performance.png")


typer.run(main)
