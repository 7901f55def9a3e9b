"""A robot's test that needs no ROS. Copy it, point it at your own files, and run it with pytest."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from sim_bridge import Simulation

FILES = Path(__file__).parents[1] / "config"


@pytest.fixture
def sim() -> Iterator[Simulation]:
    with Simulation(FILES / "workshop.xml", seed=1) as simulation:
        yield simulation


def test_rover_sees_the_wall_come_nearer(sim: Simulation) -> None:
    rover = sim.spawn(FILES / "rover.urdf", xyz=(2, 0, 0))  # the east wall is at x = 5
    for wheel in ("left_wheel_joint", "right_wheel_joint"):
        rover.joint(wheel).command(velocity=5.0)  # 0.5 m/s
    sim.step(1000)  # 2 s

    scan = rover.sensor("laser_link").read()
    ahead = round(-scan.angle_min / scan.angle_increment)
    assert scan.ranges[ahead] == pytest.approx(2.0, abs=0.1)
    assert not rover.sensor("bumper_link").read().touching
