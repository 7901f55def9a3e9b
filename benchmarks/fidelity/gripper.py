"""The share of each limit at which a surface gripper drops a hanging weight."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.fidelity.results import Result
from benchmarks.fidelity.rigs import device, inertial, spawn
from sim_bridge import Simulation

FORCE_LIMIT_N, TORQUE_LIMIT_N_M, LEVER_M = 100.0, 5.0, 0.25
_PLANK = '<collision><geometry><box size="0.6 0.1 0.04"/></geometry></collision>'


def holds(weight_n: float, lever_m: float) -> bool:
    """Whether a plank still hangs after 2 s, from a pad that far from its centre."""
    sim, mass = Simulation(), weight_n / 9.81
    pad = device('surface_gripper name="base"', force_limit=FORCE_LIMIT_N, torque_limit=TORQUE_LIMIT_N_M)
    gripper = spawn(sim, pad, xyz=(lever_m, 0, 1.03), rpy=(0.7, np.pi / 2, 0), fixed=True).gripper("base")
    plank = spawn(sim, base=inertial(mass, mass * 0.001, mass * 0.03, mass * 0.031) + _PLANK, xyz=(0, 0, 1))
    gripper.close()
    sim.step(1000)
    return bool(abs(plank.link("base").position[2] - 1) < 1e-3)


def check(plots: Path) -> Iterator[Result]:
    """Finds each threshold by bisection."""
    for name, weight_n, lever_m in (("force", FORCE_LIMIT_N, 0.0), ("torque", TORQUE_LIMIT_N_M / LEVER_M, LEVER_M)):
        held, dropped = 0.4, 1.7
        for _ in range(11):
            share = (held + dropped) / 2
            held, dropped = (share, dropped) if holds(share * weight_n, lever_m) else (held, share)
        yield Result(f"{name}: the most that it held, of the limit", 100 * held, "%", above=90)
        yield Result(f"{name}: the least that it dropped, of the limit", 100 * dropped, "%", below=110)
