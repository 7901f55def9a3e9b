"""The Allan deviation of a resting IMU gives back its white noise and its random walk."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.fidelity.results import Result, new_plot, save_plot
from benchmarks.fidelity.rigs import device, spawn
from sim_bridge import Simulation

RATE_HZ, SECONDS = 100, 2000
CHANNELS = {"acc": (0.02, 1e-3, "m/s²"), "gyro": (2e-3, 5e-5, "rad/s"), "mag": (3e-7, 2e-8, "T")}
"""Each sample's white noise and random walk."""


def allan_variance(samples: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Overlapping, of each column, for clusters of so many samples."""
    sums = np.cumsum(samples - samples[0], axis=0)
    return np.array([np.mean((sums[2 * m :] - 2 * sums[m:-m] + sums[: -2 * m]) ** 2, 0) / (2 * m * m) for m in lengths])


def check(plots: Path) -> Iterator[Result]:
    """Fits both terms to each of the nine axes."""
    tags = {f"{name}_noise": noise for name, (noise, _, _) in CHANNELS.items()}
    tags |= {f"{name}_random_walk": walk for name, (_, walk, _) in CHANNELS.items()}
    sim = Simulation(timestep=1 / RATE_HZ)
    imu = spawn(sim, device('sensor name="base" type="imu"', **tags), rpy=(0.3, -0.4, 1.1), fixed=True).sensor("base")
    samples = np.empty((RATE_HZ * SECONDS, 3, 3))
    for sample in samples:
        sim.step()
        sample[:] = [*imu.read()]

    lengths = np.unique(np.geomspace(1, 2000, 30).astype(int))
    terms = np.column_stack([1 / lengths, (2 * lengths**2 + 1) / (6 * lengths)])
    plot = new_plot(3)
    for index, (axes, (name, (noise, walk, unit))) in enumerate(
        zip(plot.subplots(1, 3), CHANNELS.items(), strict=True)
    ):
        variances = allan_variance(samples[:, index], lengths)
        fits = []
        for variance in variances.T:
            weights = 1 / (variance * np.sqrt(lengths))  # an estimate's scatter grows with the root of the length
            fits.append(np.sqrt(np.linalg.lstsq(terms * weights[:, np.newaxis], variance * weights, rcond=None)[0]))
        errors = 100 * np.abs(np.divide(fits, (noise, walk)) - 1).max(axis=0)
        yield Result(f"{name}: error of the white noise, worst axis", errors[0], "%", below=10)
        yield Result(f"{name}: error of the random walk, worst axis", errors[1], "%", below=10)
        axes.loglog(lengths / RATE_HZ, np.sqrt(terms @ (noise**2, walk**2)), "k", lw=1, label="configured")
        axes.loglog(lengths / RATE_HZ, np.sqrt(variances), ".", ms=4, label=[*"xyz"])
        axes.set(title=f"{name}: Allan deviation, {unit}", xlabel="cluster time, s")
    plot.legend(*plot.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    save_plot(plot, plots, "allan")
