"""How truly a folder's wheeled robots drive, and how soon its robots start: `python -m benchmarks.robots FOLDER`.

FOLDER holds one `NAME/robot.urdf` for each robot. Commands come from rolling without slip, with the wheels' places,
axes and radii as the file gives them. No gain or friction is set.
"""

import argparse
import logging
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sim_bridge import Simulation
from sim_bridge.api.handles import Robot

SPEED_M_S = 0.2
"""Or 80% of what the wheels' velocity limits allow, with the spin slowed to match."""
SPIN_RAD_S = 0.5
"""On the spot. A car drives a circle of `CIRCLE_WHEELBASES` instead."""
CIRCLE_WHEELBASES = 4.0
SECONDS = 4.0
BOX_FLOOR = '<mujoco><worldbody><geom type="box" size="20 20 0.1" pos="0 0 -0.1"/></worldbody></mujoco>'
_UP = np.array([0.0, 0.0, 1.0])
_FIRST_STEP = """
import logging, os, sys, time
from sim_bridge import Simulation
logging.disable()
sim = Simulation()
sim.spawn(sys.argv[1])
sim.step()
print(time.process_time(), flush=True)
os._exit(0)
"""


@dataclass(frozen=True)
class Drive:
    """Shares are of what was commanded, from standstill. `shake_m_s2` is the RMS of the vertical acceleration."""

    distance_share: float
    turn_share: float
    drift_rad: float
    shake_m_s2: float


class Vehicle:
    """A robot at rest on a floor, with a velocity interface on each wheel if its file gives it no commands."""

    def __init__(self, description: Path, world: Path | None = None, **settings: Any) -> None:
        self.sim = Simulation(world)
        self.robot = self.sim.spawn(description, **settings)
        self.radii = _wheel_radii(self.robot)
        if self.radii and not any(self.robot.joint(name).interfaces for name in self.robot.joints):
            self.sim.delete(self.robot.name)
            self.robot = self.sim.spawn(description, actuate=dict.fromkeys(self.radii, "velocity"), **settings)
        self.base = self.robot.link(self.robot.links[0])
        frames = {name: self.sim.data.joint(f"{self.robot.name}/{name}") for name in self.robot.joints}
        self._places = {name: (frame.xanchor.copy(), frame.xaxis.copy()) for name, frame in frames.items()}
        self.wheels = [name for name in self.radii if "velocity" in self.robot.joint(name).interfaces]
        if self.wheels:
            self._centre_W = np.mean([self._places[name][0] for name in self.wheels], axis=0)
            self._centre_B = self._centre_W - self.base.position
            self.steering = [name for name in self.robot.joints if self._steers(name)]
            self.sim.step(round(1 / self.sim.timestep))

    def command(self, speed: float, spin: float) -> None:
        """For the point midway between the driven wheels."""
        for name in self.wheels + self.steering:
            anchor, axis = self._places[name]
            velocity = np.array([speed, 0, 0]) + np.cross(spin * _UP, anchor - self._centre_W)
            if name in self.steering:
                self.robot.joint(name).command(position=axis[2] * np.arctan(velocity[1] / velocity[0]))
            else:
                self.robot.joint(name).command(velocity=velocity @ np.cross(axis, _UP) / self.radii[name])

    def run(self, seconds: float) -> tuple[float, float, float]:
        """The advance along the first heading, the turn, and the shake after the first second."""
        start, heading, rises, yaws = self._centre(), self.base.rotation[:, 0], [], []
        for _ in range(round(seconds / self.sim.timestep)):
            yaws.append(np.arctan2(*self.base.rotation[1::-1, 0]))
            self.sim.step()
            rises.append(self.base.linear_velocity[2])
        accelerations = np.diff(rises)[round(1 / self.sim.timestep) :] / self.sim.timestep
        turn = np.unwrap(yaws)[-1] - yaws[0]
        return float((self._centre() - start) @ heading), float(turn), float(np.sqrt(np.mean(accelerations**2)))

    def drive(self) -> Drive:
        """Straight ahead, a stop, and a left turn."""
        joints = self.robot._instance.description.joints
        speed = min(SPEED_M_S, *(0.8 * joints[name].velocity * self.radii[name] for name in self.wheels))
        self.command(speed, 0)
        distance, drift, shake = self.run(SECONDS)
        for name in self.wheels:
            self.robot.joint(name).command(velocity=0)
        self.sim.step(round(1 / self.sim.timestep))
        wheelbase = max((abs(self._places[name][0][0] - self._centre_W[0]) for name in self.steering), default=0)
        spin = speed / (CIRCLE_WHEELBASES * wheelbase) if wheelbase else SPIN_RAD_S * speed / SPEED_M_S
        self.command(speed if wheelbase else 0, spin)
        _, turn, turning_shake = self.run(SECONDS)
        return Drive(distance / (speed * SECONDS), turn / (spin * SECONDS), drift, max(shake, turning_shake))

    def _centre(self) -> np.ndarray:
        return self.base.position + self.base.rotation @ self._centre_B

    def _steers(self, name: str) -> bool:
        anchor, axis = self._places[name]
        is_low = anchor[2] < self._centre_W[2] + max(self.radii.values())
        return abs(axis[2]) > 0.9 and is_low and "position" in self.robot.joint(name).interfaces


def _wheel_radii(robot: Robot) -> dict[str, float]:
    """By the joint that turns each wheel: its own, or the one that it mimics."""
    instance = robot._instance
    mimics = {name: joint.mimic.joint for name, joint in instance.description.joints.items() if joint.mimic}
    return {mimics.get(name, name): radius for name, radius in instance.blueprint.wheel_radii.items()}


def start_seconds(description: Path) -> list[tuple[float, float]]:
    """Wall and CPU time from a process's start to its first step: with no mesh or kernel cached, and then again."""
    times = []
    with tempfile.TemporaryDirectory() as cache:
        caches = os.environ | {"SIM_BRIDGE_CACHE": cache, "NUMBA_CACHE_DIR": cache}
        for _ in range(2):
            start = time.perf_counter()
            cpu = subprocess.check_output([sys.executable, "-c", _FIRST_STEP, description], env=caches)
            times.append((time.perf_counter() - start, float(cpu)))
    return times


def main() -> None:
    """Prints both tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--start", nargs="*", default=["ur5e"], metavar="NAME", help="the robots whose start to time")
    arguments = parser.parse_args()
    logging.disable()
    print(f"{'Robot':20}{'Floor':7}{'Distance':>9}{'Turn':>8}{'Drift, °':>10}{'Shake, m/s²':>13}")
    with tempfile.TemporaryDirectory() as scratch:
        box = Path(scratch, "box.xml")
        box.write_text(BOX_FLOOR)
        for description in sorted(arguments.folder.glob("*/robot.urdf")):
            for floor, world in (("plane", None), ("box", box)):
                vehicle = Vehicle(description, world)
                if not vehicle.wheels:
                    break
                drive = vehicle.drive()
                print(
                    f"{description.parent.name:20}{floor:7}{drive.distance_share:9.1%}{drive.turn_share:8.1%}"
                    f"{np.degrees(drive.drift_rad):10.2f}{drive.shake_m_s2:13.4f}"
                )
    for name in arguments.start:
        times = start_seconds(arguments.folder / name / "robot.urdf")
        for which, (wall, cpu) in zip(("first", "second"), times, strict=True):
            print(f"{name}, {which} start: {wall:.2f} s to the first step ({cpu:.2f} s of CPU time)")


if __name__ == "__main__":
    main()
