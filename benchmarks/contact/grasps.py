"""Seeded trials in which an arm picks a thing up, swings it and puts it down."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh

from benchmarks.contact import worlds
from benchmarks.contact.arms import Arm

_LIGHTEST_KG = 0.02
_HEIGHT_M = 0.05
_GRASP_HEIGHT_M = 0.033
_LIFT_M = 0.06
_SWINGS = 2


class Outcome(NamedTuple):
    """`slip_m` is in the hand, over the swings. `miss_m` is from the place where it should stand."""

    slip_m: float
    miss_m: float
    is_upright: bool

    @property
    def is_success(self) -> bool:
        return self.slip_m < 0.005 and self.miss_m < 0.01 and self.is_upright


def _solid(seed: int, width: float, scratch: Path) -> worlds.Solid:
    """A box, a cylinder, or a mesh: a prism with six sides, of which two face the fingers."""
    if seed % 3 == 0:
        return worlds.box(0.8 * width, width, _HEIGHT_M)
    round_one = worlds.cylinder(width / 2, _HEIGHT_M)
    if seed % 3 == 1:
        return round_one
    trimesh.creation.cylinder(width / math.sqrt(3), _HEIGHT_M, sections=6).export(scratch / f"prism{seed}.stl")
    return worlds.mesh(scratch / f"prism{seed}.stl")._replace(moments=round_one.moments)


def trial(arm: Arm, seed: int, scratch: Path) -> Outcome:
    """The thing lies up to 2 mm and 5° off the grasp. The first six seeds give each shape the two extreme masses."""
    rig, sim, random = arm.rig, arm.sim, np.random.default_rng(seed)
    heaviness = seed // 3 if seed < 6 else random.uniform()
    mass = _LIGHTEST_KG * (rig.payload_kg / _LIGHTEST_KG) ** heaviness
    spots, paths = [], []
    for bearing, reach, twist in random.uniform((-1, rig.reach_m[0], -0.7), (1, rig.reach_m[1], 0.7), (2, 3)):
        yaw = bearing + twist * rig.can_twist
        spot = reach * np.array([math.cos(bearing), math.sin(bearing), 0]) + (0.012 * (not rig.can_twist), 0, 0)
        spots.append((spot, yaw))
        heights = _GRASP_HEIGHT_M + np.linspace(0, _LIFT_M, 6)
        paths.append([arm.solve(np.add(spot, (0, 0, height)), yaw) for height in heights])
    (pick, yaw), (place, _) = spots

    arm.start_at(paths[0][-1])
    model = worlds.thing("thing", _solid(seed, random.uniform(*rig.width_m), scratch), mass, ())
    (scratch / "thing.sdf").write_text(f'<sdf version="1.10">{model}</sdf>')
    xyz = np.add(pick, (*random.uniform(-0.002, 0.002, 2), _HEIGHT_M / 2))
    thing = sim.spawn(scratch / "thing.sdf", xyz=xyz, rpy=(0, 0, yaw + random.uniform(-0.087, 0.087))).link("thing")
    hand = arm.robot.link(rig.hand)

    arm.move(paths[0][::-1], 0.8)
    arm.grip(closed=True)
    arm.move(paths[0], 0.8)
    held_H = (thing.position - hand.position) @ hand.rotation
    for goal in [paths[0][-1] + np.eye(len(rig.home))[0], paths[0][-1]] * _SWINGS:
        arm.move([goal], 1.0)
    slip_m = math.dist((thing.position - hand.position) @ hand.rotation, held_H)
    arm.move([paths[1][-1]], 2.0)
    arm.move(paths[1][::-1], 0.8)
    arm.grip(closed=False)
    arm.move(paths[1], 0.8)
    outcome = Outcome(
        slip_m, math.dist(thing.position, np.add(place, (0, 0, _HEIGHT_M / 2))), thing.rotation[2, 2] > 0.99
    )
    sim.delete("thing")
    return outcome
