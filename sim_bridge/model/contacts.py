"""How robots' shapes touch: stiffness, whose friction counts, and what collides with what."""

import itertools
from collections.abc import Iterator

import mujoco

from sim_bridge.common.frames import Array

DEFAULT_FRICTION = 1.0
WORLD_PRIORITY = 2000
"""Added to a priority that a world gives a geom, so that it outranks every link."""

_FRICTIONLESS_BELOW = 1e-3
_ROBOT_BITS = range(16, 31)
ANY_ROBOT = sum(1 << bit for bit in _ROBOT_BITS)


def set_surface(geom: mujoco.MjsGeom, friction: float) -> None:
    """MuJoCo takes the larger of two frictions unless one geom has priority. Here the slipperier link has it."""
    geom.friction[0] = max(friction, _FRICTIONLESS_BELOW)
    geom.condim = 1 if friction < _FRICTIONLESS_BELOW else 3
    geom.priority = 1 + int((WORLD_PRIORITY - 2) / (1 + friction))
    # Creep under a steady load goes with (1 - solimp[0]) * solref[0]. These keep a pinched object in place for
    # minutes without the no-slip solver, which doubles the cost of a step.
    # Shapes that overlap part at depth / (2 solref[0] solref[1]²). A damping ratio of 1 would fling them apart.
    geom.solref = [0.005, 3.0]
    geom.solimp[:3] = [0.998, 0.9999, 0.001]


def make_rigid(solref: Array, solimp: Array) -> None:
    """Sets a joint limit's or an equality's parameters to as hard as the step allows."""
    solref[:] = [0.004, 1.0]
    solimp[:3] = [0.9999, 0.9999, 0.001]


def collision_masks() -> Iterator[tuple[int, int]]:
    """(contype, conaffinity) pairs, each of which collides with the world and with every other, but not itself.

    Each contype is a different choice of 7 bits out of 15, so none lies within another; conaffinity is the rest.
    """
    for bits in itertools.combinations(_ROBOT_BITS, 7):
        contype = sum(1 << bit for bit in bits)
        yield contype, (ANY_ROBOT & ~contype) | 1


def exclude_overlapping(spec: mujoco.MjSpec, model: mujoco.MjModel, data: mujoco.MjData) -> None:
    """For a robot that collides with itself: excludes the links that are adjacent, or overlap in `data`."""
    pairs = {tuple(sorted(model.geom_bodyid[contact.geom])) for contact in data.contact}
    # MuJoCo leaves out parent and child by itself, except where the parent is fixed to the world.
    weld = model.body_weldid
    base = [body for body in range(1, model.nbody) if weld[body] == 0]
    first = [body for body in range(1, model.nbody) if weld[body] and weld[model.body_parentid[weld[body]]] == 0]
    pairs.update(tuple(sorted(pair)) for pair in itertools.product(base, first))
    for one, other in sorted(pairs):
        spec.add_exclude(bodyname1=model.body(one).name, bodyname2=model.body(other).name)
