"""What the AWS house costs: the time to start in it, and a step of the rover there against one on a plane."""

import resource
import signal
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import stepping
from benchmarks.node import ROVER
from benchmarks.processes import memory_mb, simulator
from benchmarks.sites import SITES
from benchmarks.table import Row
from sim_bridge import Simulation

_CLEAR_FLOOR = ((4.0, -1.5, 0.11), (-3.5, -0.5, 0.11), (-1.0, 1.0, 0.11))
"""In the kitchen, by the bed and by the sofa: the rover's circle is free from each."""
_KERNELS = "NUMBA_CACHE_DIR"


def costs(projects: Path | None) -> Iterator[Row]:
    """`projects` is the folder that has `aws_house`."""
    if projects is None:
        yield Row("Starts and steps in `aws_house`", "needs --projects", None)
        return
    house = projects / SITES["aws_house"].world
    with tempfile.TemporaryDirectory() as kernels, tempfile.TemporaryDirectory() as scratch:
        _start(house, {_KERNELS: kernels})
        starts = [_start(house, {_KERNELS: kernels, "SIM_BRIDGE_CACHE": scratch}) for _ in range(4)]
    for work, (wall_s, cpu_s, peak_mb), most in (("Cold", starts[0], 20), ("Warm", sorted(starts[1:])[1], 4)):
        figures = f"{cpu_s:.1f} s of processor time to its end, {peak_mb:.0f} MB"
        yield Row(f"{work} start in `aws_house`, kernels aside", figures, wall_s, " s", most=most)
    there_us, plane_us = max((_step_us(house, xyz) for xyz in _CLEAR_FLOOR), key=lambda pair: pair[0] / pair[1])
    figures = f"{there_us:.1f} µs, {plane_us:.1f} µs; the worst of {len(_CLEAR_FLOOR)} places"
    yield Row("A step in `aws_house`, against one on a plane", figures, there_us / plane_us, most=4)


def _start(world: Path, variables: dict[str, str]) -> tuple[float, float, float]:
    """Wall seconds until `sim_bridge run` is ready with the rover, its processor seconds, and its peak megabytes."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    with simulator(ROVER, f"--world={world}", "--xyz", *_CLEAR_FLOOR[0], variables=variables) as process:
        wall_s, peak_mb = time.perf_counter() - start, memory_mb(process.pid)
        process.send_signal(signal.SIGINT)
        process.wait()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall_s, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak_mb


def _step_us(world: Path, xyz: tuple[float, float, float]) -> tuple[float, float]:
    """The circling rover's, in that world and on a plane with the same timestep."""
    there = Simulation(world)
    sims = there, Simulation(timestep=there.timestep)
    for sim in sims:
        rover = sim.spawn(ROVER, xyz=xyz)
        for wheel, speed in zip(stepping.SPEEDS, (-1.0, 3.0), strict=True):
            rover.joint(wheel).command(velocity=speed)
        sim.step(500)
    pair = stepping.paired_us(*(partial(sim.step, stepping.SHORT_TURN) for sim in sims))
    if np.linalg.norm(np.subtract(*(sim.robot("rover").link("base_link").angular_velocity for sim in sims))) > 0.05:
        raise RuntimeError(f"The rover that started at {xyz} did not circle freely.")
    return pair
