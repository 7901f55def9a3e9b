"""Restitution. As in Gazebo, that of two shapes is the product of theirs, so each pair that bounces has its own."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence

import mujoco
import numpy as np

from sim_bridge.model.collisions import Solid

_SOFTEST = 0.03


def name_bouncy(solids: Iterable[Solid]) -> dict[str, float]:
    """Names each geom that has any restitution, and returns it by that name."""
    bouncy = [solid for solid in solids if solid.shape.surface.restitution > 0 and solid.geom.contype]
    for index, solid in enumerate(bouncy):
        solid.geom.name = f"(bouncy {index})"
    return {solid.geom.name: solid.shape.surface.restitution for solid in bouncy}


def add_bouncy_pairs(spec: mujoco.MjSpec, restitutions: Sequence[Mapping[str, float]]) -> None:
    """To a composed world. Each mapping is the scenery's or one robot's, whose geoms do not bounce off each other."""
    for ones, others in itertools.combinations(filter(None, restitutions), 2):
        for names in itertools.product(ones, others):
            one, other = map(spec.geom, names)
            if not (one.contype & other.conaffinity or other.contype & one.conaffinity):
                continue
            stiffness = (_turn_per_step(ones[names[0]] * others[names[1]]) / spec.option.timestep) ** 2
            pair = spec.add_pair(geomname1=one.name, geomname2=other.name, condim=min(one.condim, other.condim))
            pair.friction[:2] = min(one.friction[0], other.friction[0])
            pair.solref, pair.solreffriction, pair.solimp = (-stiffness, 0), one.solref, one.solimp
            pair.margin = np.linalg.norm(spec.option.gravity) / stiffness  # so that it rests at the surface


def _turn_per_step(restitution: float) -> float:
    """ω h of the undamped spring that has this restitution.

    The integrator is implicit, so each step turns the spring's phase by atan(ω h), and shrinks it by √(1 + (ω h)²).
    """
    turns = np.geomspace(10, _SOFTEST, 200)
    return float(np.interp(restitution, (1 + turns**2) ** (-math.pi / 2 / np.arctan(turns)), turns))
