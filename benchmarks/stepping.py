"""What stepping and reading cost in Python, against bare MuJoCo."""

import copy
import multiprocessing
import os
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import mujoco
import numpy as np

from benchmarks import raycast, scenes
from benchmarks.node import ROVER
from benchmarks.processes import memory_mb
from sim_bridge import Batch, Simulation

HALL = scenes.FOLDER / "hall.xml"
SPEEDS = {"left_wheel_joint": 3.0, "right_wheel_joint": 5.0}
STEPS = 2000
SHORT_TURN = 500
BATCH_TURN = 51_200


def circling(world: Path | None, count: int = 1) -> Simulation:
    """Rovers that are under way."""
    sim = Simulation(world)
    for index in range(count):
        rover = sim.spawn(ROVER, xyz=(4 * index, 0, 0.1))
        for wheel, speed in SPEEDS.items():
            rover.joint(wheel).command(velocity=speed)
    sim.step(500)
    return sim


def bare(model: mujoco.MjModel, data: mujoco.MjData) -> Callable[[int], None]:
    """`mj_step` on a copy, whose velocity actuators keep it moving."""
    model = copy.copy(model)
    twin = mujoco.MjData(model)
    twin.qpos, twin.qvel, twin.ctrl = data.qpos, data.qvel, data.ctrl
    return partial(mujoco.mj_step, model, twin)


def paired_us(ours: Callable[[], object], theirs: Callable[[], object]) -> tuple[float, float]:
    """The process's CPU time for a step, from works of `SHORT_TURN` steps each.

    They take many short turns, and the pair with the median ratio counts: a shared processor's speed drifts.
    """
    pairs = []
    for _ in range(101):
        marks = [time.process_time()]
        for work in (ours, theirs):
            work()
            marks.append(time.process_time())
        pairs.append(1e6 * np.diff(marks) / SHORT_TURN)
    ours_us, theirs_us = sorted(pairs, key=lambda pair: pair[0] / pair[1])[len(pairs) // 2]
    return float(ours_us), float(theirs_us)


def step_us(at_once: int) -> tuple[float, float]:
    """A step in `hall`, ours and bare, where each call takes that many."""

    def turn(step: Callable[[int], None]) -> None:
        for _ in range(SHORT_TURN // at_once):
            step(at_once)

    sim = circling(HALL)
    return paired_us(partial(turn, sim.step), partial(turn, bare(sim.model, sim.data)))


def scan_ms(world: Path, turns: int = 8) -> tuple[float, float]:
    """A whole OS1 reading of the moving rover, and `mj_multiRay` for as many rays from the same place: medians."""
    sim = circling(world)
    rover, times = sim.robot("rover"), []
    directions = raycast.os1().directions.reshape(3, -1).T.astype(float).ravel()
    count, shown = len(directions) // 3, np.array([1, 1, 1, 0, 0, 0], np.uint8)
    for _ in range(turns):
        ours = []
        for _ in range(3):
            sim.step(50)
            ours.append(raycast.best_ms(rover.sensor("lidar_link").read, 1))
        rays = (
            rover.link("lidar_link").position,
            directions,
            shown,
            True,
            -1,
            np.empty(count, np.int32),
            np.empty(count),
        )
        times.append(
            (min(ours), raycast.best_ms(partial(mujoco.mj_multiRay, sim.model, sim.data, *rays, None, count, 120), 2))
        )
    ours_ms, theirs_ms = np.median(times, axis=0)
    return float(ours_ms), float(theirs_ms)


def fleet_cost(count: int) -> tuple[float, float]:
    """Microseconds a step and peak megabytes, in a process of its own, for that many rovers on a plane."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_fleet_cost, (count,))


def _fleet_cost(count: int) -> tuple[float, float]:
    return 1e3 * raycast.best_ms(partial(circling(None, count).step, STEPS), 7) / STEPS, memory_mb(os.getpid())


def batch_steps_per_s(sizes: tuple[int, ...], turns: int = 9) -> dict[int, float]:
    """Over all copies of the rover on a plane, in wall time, on all cores: each size's best of turns that alternate.

    One copy has the better rate of a `Batch` and of a `Simulation`.
    """
    runs: list[tuple[int, Batch | Simulation]] = [(1, circling(None))]
    for copies in sizes:
        batch = Batch(ROVER, copies=copies, xyz=(0, 0, 0.1))
        for wheel, speed in SPEEDS.items():
            batch.joint(wheel).command(velocity=speed)
        batch.step(500)
        runs.append((copies, batch))
    best = dict.fromkeys((1, *sizes), 0.0)
    for copies, world in runs * turns:
        steps, start = BATCH_TURN // copies, time.perf_counter()
        world.step(steps)
        best[copies] = max(best[copies], copies * steps / (time.perf_counter() - start))
    return best
