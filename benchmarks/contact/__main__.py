"""Prints the tables of the fidelity page's section on contact."""

import logging
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated

import numpy as np
import typer

from benchmarks.contact import engines, skid
from benchmarks.contact.arms import RIGS, Arm
from benchmarks.contact.costs import crowd_us
from benchmarks.contact.grasps import trial
from benchmarks.contact.problems import Problem, problems

_Run = Callable[[Problem, float, Path], np.ndarray]
_STEPS_S = (0.001, 0.002, 0.004)
_RATES_RAD_S = (0.3, 1.0, 3.0)


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def _problems(runs: dict[str, _Run], folder: Path) -> None:
    _row("Problem", *runs)
    for problem in problems(folder):
        errors = (max(problem.error(run(problem, step, folder)) for step in _STEPS_S) for run in runs.values())
        _row(problem.name, *(f"{each:.3%}" if each < 1 else "100% or more" for each in errors))


def _skids(runs: dict[str, _Run], folder: Path) -> None:
    _row("Base", *(f"{name} at {rate} rad/s" for rate in _RATES_RAD_S for name in runs), "Highest hop")
    for base in skid.BASES:
        turns = [skid.turning(base, rate) for rate in _RATES_RAD_S]
        tracks = [(turn, name, run(turn, 0.001, folder)) for turn in turns for name, run in runs.items()]
        hop_m = max(skid.hop_m(track) for _, name, track in tracks if name == "sim_bridge")
        _row(base.name, *(f"{turn.error(track):.0%}" for turn, _, track in tracks), f"{1000 * hop_m:.2f} mm")


def _grasps(robots: Path, folder: Path) -> None:
    _row("Gripper", "Payload", "Successes of 100", "Median slip", "Worst slip", "Worst miss")
    for rig in RIGS:
        arm = Arm(rig, robots, folder, 0.002)
        outcomes = [trial(arm, seed, folder) for seed in range(100)]
        slips_m, misses_m, _ = zip(*outcomes, strict=True)
        lengths = (f"{1000 * each:.2f} mm" for each in (median(slips_m), max(slips_m), max(misses_m)))
        _row(rig.name, f"{rig.payload_kg} kg", str(sum(each.is_success for each in outcomes)), *lengths)


def main(
    gazebo: Annotated[Path | None, typer.Option(help="A conda environment with gz-sim8.")] = None,
    robots: Annotated[Path | None, typer.Option(help="A folder with the three grippers' NAME/robot.urdf.")] = None,
    only: Annotated[str | None, typer.Option(help="problems, skids, crowd or grasps.")] = None,
) -> None:
    """Takes about ten minutes with both options."""
    logging.disable()
    ours: dict[str, _Run] = {"sim_bridge": engines.in_sim_bridge}
    theirs: dict[str, _Run] = {"Gazebo": partial(engines.in_gazebo, gazebo)} if gazebo else {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if only in (None, "problems"):
            _problems(ours | {"Plain MuJoCo": engines.in_plain_mujoco} | theirs, folder)
        if only in (None, "skids"):
            _skids(ours | theirs, folder)
        if only in (None, "crowd"):
            print("A step with 300 things: {:.0f} µs while they move, {:.0f} µs at rest".format(*crowd_us(folder)))
        if robots and only in (None, "grasps"):
            _grasps(robots, folder)


typer.run(main)
