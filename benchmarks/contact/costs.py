"""What a step costs with 300 loose things, in microseconds of processor time."""

import time
from pathlib import Path

import numpy as np

from benchmarks.contact.worlds import ball, box, cylinder, floor, thing, write
from sim_bridge import Simulation


def crowd_us(folder: Path) -> tuple[float, float]:
    """While they tumble onto a floor, and once they rest."""
    solids, random = (box(0.05, 0.04, 0.03), cylinder(0.02, 0.04), ball(0.02)), np.random.default_rng(0)
    places = [(0.2 * (n % 20), 0.2 * (n // 20), 0.1, *random.uniform(0, 1.5, 3)) for n in range(300)]
    things = "".join(thing(f"thing{n}", solids[n % 3], 0.1, at) for n, at in enumerate(places))
    sim = Simulation(write(folder / "crowd.sdf", floor() + things, 0.002))

    def cost(steps: int) -> float:
        start = time.process_time()
        sim.step(steps)
        return 1e6 * (time.process_time() - start) / steps

    sim.step()
    moving = cost(150)
    sim.step(2500)
    return moving, cost(1000)
