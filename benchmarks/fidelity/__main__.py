"""Prints each figure beside its target, and writes the plots."""

import argparse
import ctypes.util
import importlib
import os
from pathlib import Path

CHECKS = ("odometry", "marker", "allan", "strapdown", "gripper", "renderers")


def main() -> None:
    """Runs the checks that the command line names."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fidelity", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"any of {', '.join(CHECKS)}; by default all")
    parser.add_argument("--plots", type=Path, default=Path(__file__).parents[2] / "docs" / "images", metavar="DIR")
    arguments = parser.parse_args()
    if unknown := {*arguments.checks} - {*CHECKS}:
        parser.error(f"there is no check '{unknown.pop()}'. Choices: {', '.join(CHECKS)}.")
    if ctypes.util.find_library("OSMesa"):
        os.environ.setdefault("MUJOCO_GL", "osmesa")  # MuJoCo reads it on import
    arguments.plots.mkdir(parents=True, exist_ok=True)
    for name in arguments.checks or CHECKS:
        print(name, flush=True)
        for result in importlib.import_module(f"benchmarks.fidelity.{name}").check(arguments.plots):
            print(f"  {result}", flush=True)


if __name__ == "__main__":
    main()
