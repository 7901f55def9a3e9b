"""Seeded sequences of calls on the Python interface. FUZZ_ROUNDS=100 makes the search longer.

One simulation gets every call, and detours that end in a restore. Its twin gets only the calls that were accepted, and
no detour. The two must keep the same bits.
"""

import os
import random
from operator import methodcaller

import pytest
from support.damage import JUNK
from support.rover import CONFIG, noisy_rover

from sim_bridge import PhysicsError, SimBridgeError, Simulation

NAMES = ("a", "b", "c")
JOINTS = ("left_wheel_joint", "right_wheel_joint", "lift_joint")


class Caller:
    """Draws chains of calls. Each call is made on the result of the one before."""

    def __init__(self, seed, rover):
        self.random, self.rover = random.Random(seed), rover

    def draw(self, present):
        choice, uniform = self.random.choice, self.random.uniform
        name, xyz = choice([*present, *present, choice(NAMES)]), (uniform(-2, 2), uniform(-2, 2), uniform(0.1, 1))
        robot, joint = ("robot", name), choice(JOINTS)
        interface = "position" if joint == "lift_joint" else "velocity"
        chain = choice(
            [
                *[[("step", choice([1, 7, 60]))]] * 5,
                [("spawn", self.rover, {"name": choice(NAMES), "xyz": xyz})],
                [("spawn_shape", "box", {"size": (0.1, 0.2, 0.3), "name": choice(NAMES), "xyz": xyz, "mass": 1})],
                [("delete", name)],
                [("reset", {"keep_time": choice([True, False])})],
                [("contacts", name)],
                [("restore", self.rover)],
                [robot, ("set_pose", xyz, (0, 0, uniform(-3, 3)))],
                [robot, ("set_twist", xyz)],
                *[[robot, ("joint", joint), ("command", {interface: uniform(-5, 5)})]] * 3,
                [robot, ("gripper", "gripper_link"), (choice(["close", "open"]),)],
                [robot, ("link",), (choice(["set_mass", "set_friction"]), uniform(0.5, 2))],
                [robot, ("sensor", choice(["imu_link", "laser_link", "bumper_link"])), ("read",)],
            ]
        )
        return [self._call(*each) for each in chain]

    def _call(self, method, *arguments):
        """Now and then an argument is junk."""
        keywords = arguments[-1] if arguments and isinstance(arguments[-1], dict) else None
        values = [*map(self._spoilt, arguments[:-1] if keywords else arguments)]
        return methodcaller(method, *values, **{key: self._spoilt(value) for key, value in (keywords or {}).items()})

    def _spoilt(self, value):
        return self.random.choice(JUNK) if self.random.random() < 0.1 else value


def is_accepted(sim, chain):
    """A step that diverges keeps those before it."""
    target = sim
    try:
        for call in chain:
            target = call(target)
    except SimBridgeError as error:
        return isinstance(error, PhysicsError)
    return True


def state(sim):
    imus = [sim.robot(name).sensor("imu_link").read() for name in sim.robots if sim.robot(name).joints]
    readings = [each and each.lin_acc.tobytes() for each in imus]
    return sim.time, sim.robots, sim.data.qpos.tobytes(), sim.data.qvel.tobytes(), readings


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_ROUNDS", "2"))))
def test_refused_calls_and_restored_detours_leave_no_trace(tmp_path, seed):
    caller = Caller(seed, noisy_rover(tmp_path))
    sim, twin = (Simulation(CONFIG / "workshop.xml", seed=seed) for _ in range(2))
    for each in (sim, twin):
        each.spawn(caller.rover, name="a")
    history = []
    for _ in range(100):
        if caller.random.random() < 0.08:
            sim.save(tmp_path / "here.npz")
            for _ in range(6):
                chain = caller.draw(sim.robots)
                history.append(("detour", chain, is_accepted(sim, chain)))
            sim.restore(tmp_path / "here.npz")
        history.append(chain := caller.draw(sim.robots))
        if is_accepted(sim, chain):
            assert is_accepted(twin, chain), history[-10:]
        assert state(sim) == state(twin), history[-10:]
