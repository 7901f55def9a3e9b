"""The long checks of memory: `python -m benchmarks.endurance [SIMULATED_SECONDS]`."""

import gc
import os
import sys

import numpy as np
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from benchmarks import node as runs
from benchmarks.processes import LOCAL, memory_mb
from sim_bridge.engine import run_plan
from sim_bridge.engine.core import Engine
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.parameters import Parameters
from sim_bridge.ros.player import Player

CYCLES = 200
_SETTLING_CYCLES = 20


def churn() -> None:
    """Spawns and deletes a second demo rover on a live node, and then resets, with steps in between."""
    os.environ.update(LOCAL)
    rclpy.init()
    plan, node = run_plan.plan({}), Node("sim_bridge")
    engine = Engine(plan.run)
    engine.spawn(plan.requests)
    bridge = Bridge(node, engine)
    bridge.changed()
    Parameters(Player(bridge, SingleThreadedExecutor(), plan.run), plan.run)

    def respawn(number: int) -> None:
        bridge.spawn(run_plan.plan({"name": f"visitor{number}", "xyz": (-2, -1, 0)}).requests)
        engine.step(50)
        bridge.delete(f"visitor{number}")

    def reset(_: int) -> None:
        engine.step(50)
        bridge.reset(state=True, clock=True, spawned=True)

    for cycle in (respawn, reset):
        marks = []
        for number in range(_SETTLING_CYCLES + CYCLES):
            cycle(number)
            if number + 1 in (_SETTLING_CYCLES, _SETTLING_CYCLES + CYCLES):
                gc.collect()
                marks.append((memory_mb(os.getpid(), "VmRSS"), sorted(node.get_topic_names_and_types())))
        (before, topics), (after, topics_after) = marks
        print(
            f"{CYCLES} of {cycle.__name__}: {before:.0f} MB, then {after:.0f} MB; same topics: {topics == topics_after}"
        )
    bridge.close()
    rclpy.shutdown()


def soak(seconds: float) -> None:
    """The demo flat out, with every topic subscribed."""
    run = runs.listen(".", seconds)
    quarters = ", ".join(f"{np.median(part):.0f}" for part in np.array_split(run.resident_mb, 4))
    inexact = {topic: share for topic, share in run.delivered.items() if abs(share - 1) > 1e-9}
    print(f"{seconds:g} s at {run.factor:.1f} times real time: {quarters} MB; stale stamps: {run.stale_stamps}")
    print(f"{len(run.delivered) - len(inexact)} topics with exact counts; others: {inexact}")


if __name__ == "__main__":
    churn()
    soak(float(sys.argv[1]) if len(sys.argv) > 1 else 3600)
