"""Prints the tables of the fidelity page's section on contact."""

import logging
import tempfile
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.contact import engines, skid
from benchmarks.contact.problems import problems

_STEPS_S = (0.001, 0.002, 0.004)
_RATES_RAD_S = (0.3, 1.0, 3.0)


def _row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def main(gazebo: Annotated[Path | None, typer.Option(help="A conda environment with gz-sim8.")] = None) -> None:
    """Each error is the worst at steps of 1, 2 and 4 ms."""
    logging.disable()
    runs = {"sim_bridge": engines.in_sim_bridge, "Plain MuJoCo": engines.in_plain_mujoco}
    if gazebo:
        runs["Gazebo"] = partial(engines.in_gazebo, gazebo)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _row("Problem", *runs)
        for problem in problems(folder):
            errors = (max(problem.error(run(problem, step, folder)) for step in _STEPS_S) for run in runs.values())
            _row(problem.name, *(f"{each:.2%}" if each < 1 else "100% or more" for each in errors))
        del runs["Plain MuJoCo"]
        _row("Base", *(f"{name} at {rate} rad/s" for rate in _RATES_RAD_S for name in runs), "Highest hop")
        for base in skid.BASES:
            turns = [skid.turning(base, rate) for rate in _RATES_RAD_S]
            tracks = [(turn, name, run(turn, 0.001, folder)) for turn in turns for name, run in runs.items()]
            hop_m = max(skid.hop_m(track) for _, name, track in tracks if name == "sim_bridge")
            _row(base.name, *(f"{turn.error(track):.0%}" for turn, _, track in tracks), f"{1000 * hop_m:.2f} mm")


typer.run(main)
