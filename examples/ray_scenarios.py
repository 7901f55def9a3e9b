"""Runs seeded scenarios as Ray tasks, and checks them against a serial run. Needs `pip install '.[ray]'`.

It uses the cluster that RAY_ADDRESS names, or else starts one on this machine. Every node needs sim_bridge installed.
"""

import sys
from importlib.resources import files

import numpy as np
import ray
from rich.progress import track

from sim_bridge import Simulation


def scenario(seed: int) -> tuple[float, float, float]:
    """Drives the demo rover at random for 10 s. Returns where it ends, and the least range that its laser saw."""
    random, nearest = np.random.default_rng(seed), np.inf
    with Simulation(files("sim_bridge") / "demos/workshop.xml", seed=seed) as sim:
        rover = sim.spawn(files("sim_bridge") / "demos/rover.urdf")
        for _ in range(10):
            for wheel in ("left_wheel_joint", "right_wheel_joint"):
                rover.joint(wheel).command(velocity=random.uniform(0, 6))
            sim.step(500)
            nearest = min(nearest, float(rover.sensor("laser_link").read().ranges.min()))
        x, y, _ = rover.link("base_link").position.tolist()
    return x, y, nearest


def finished(tasks: list[ray.ObjectRef]) -> None:
    """Waits for them all, with a progress bar."""
    for _ in track(range(len(tasks)), "On Ray"):
        _, tasks = ray.wait(tasks)


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 32)
    ray.init(include_dashboard=False)
    tasks = [ray.remote(scenario).remote(seed) for seed in seeds]
    finished(tasks)
    if ray.get(tasks) != [scenario(seed) for seed in track(seeds, "In series")]:
        sys.exit("The results differ. Do all nodes have the same processor and package versions?")
    print(f"{len(seeds)} scenarios gave the same bits on Ray and in series.")
