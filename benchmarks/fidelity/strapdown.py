"""An ideal IMU on a tumbling, thrusting body, integrated for 5 s, follows the true path."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.fidelity.results import Result
from benchmarks.fidelity.rigs import device, inertial, mount, spawn
from sim_bridge import Simulation

SECONDS = 5


def drift_percent(world: Path, gravity_W: np.ndarray, rate_hz: int) -> float:
    """The largest distance from the true path, as a share of its length. Only the first pose and velocity are given."""
    sim = Simulation(world, gravity=gravity_W)
    robot = spawn(
        sim,
        mount("imu", (0.2, -0.1, 0.15), (0.3, -0.4, 1.1)),
        mount("nozzle", (0.004, 0.002, -0.2), (0.02, 0, 0)),
        device('sensor name="imu" type="imu"', update_rate=rate_hz),
        device('thruster name="nozzle"'),
        base=inertial(2, 0.05, 0.08, 0.11),
        rpy=(0.5, 0.2, -1),
    )
    robot.set_twist((0.5, 0, 0), (1.5, -2, 1))
    imu, link, dt = robot.sensor("imu"), robot.link("imu"), 1 / rate_hz
    readings, path_W = [], []
    for index in range(SECONDS * rate_hz + 1):
        robot.thruster("nozzle").force = 10 + 8 * np.sin(3 * sim.time)
        sim.step(round(dt / sim.timestep))
        readings.append(imu.read())
        path_W.append(link.position)
        if index == 0:
            R_WS, velocity_W = Rotation.from_matrix(link.rotation), link.linear_velocity

    position_W, errors = path_W[0], []
    for before, after, true_W in zip(readings, readings[1:], path_W[1:], strict=False):
        turned = R_WS * Rotation.from_rotvec((before.ang_vel + after.ang_vel) * dt / 2)
        gain_W = ((R_WS.apply(before.lin_acc) + turned.apply(after.lin_acc)) / 2 + gravity_W) * dt
        position_W, velocity_W, R_WS = position_W + (velocity_W + gain_W / 2) * dt, velocity_W + gain_W, turned
        errors.append(np.linalg.norm(position_W - true_W))
    return float(100 * max(errors) / np.linalg.norm(np.diff(path_W, axis=0), axis=1).sum())


def check(plots: Path) -> Iterator[Result]:
    """With no gravity too, since a long fall makes any error look small."""
    with tempfile.TemporaryDirectory() as folder:
        world = Path(folder, "void.xml")
        world.write_text("<mujoco/>")
        for name, gravity, rate_hz in (("gravity", -9.81, 500), ("no gravity", 0, 500), ("no gravity", 0, 100)):
            drift = drift_percent(world, np.array([0, 0, gravity]), rate_hz)
            yield Result(f"largest error over the path's length, {name}, {rate_hz} Hz", drift, "%", below=1)
