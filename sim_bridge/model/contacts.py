"""How robots' shapes touch: stiffness, whose friction counts, and what collides with what."""

import itertools
from collections.abc import Iterator

import mujoco

from sim_bridge.common.frames import Array
from sim_bridge.description.robot import Description
from sim_bridge.model.names import body_name
from sim_bridge.physics.firmness import CUSHION_M, CUSHION_SOLIMP, CUSHION_SOLREF, HARD_SOLIMP, HARD_SOLREF
from sim_bridge.physics.pads import PAD_LEVER_M, PAD_PRIORITY

DEFAULT_FRICTION = 1.0
WORLD_PRIORITY = PAD_PRIORITY
"""Added to a priority that a world gives a geom, so that it outranks every link."""

_FRICTIONLESS_BELOW = 1e-3
_ROBOT_BITS = range(16, 31)
ANY_ROBOT = sum(1 << bit for bit in _ROBOT_BITS)
PLAIN = 1
"""The contype of a geom with no bitmask of its own."""
_EVERY_BIT = 0xFFFF


def friction_fields(friction: float) -> tuple[float, int, int]:
    """A geom's coefficient, `condim` and priority.

    MuJoCo takes the larger of two frictions unless one geom has priority. Here the slipperier link has it.
    """
    condim = 1 if friction < _FRICTIONLESS_BELOW else 3
    return max(friction, _FRICTIONLESS_BELOW), condim, 1 + int((WORLD_PRIORITY - 2) / (1 + friction))


def set_surface(geom: mujoco.MjsGeom, friction: float) -> None:
    geom.friction[0], geom.condim, geom.priority = friction_fields(friction)
    geom.solref, geom.solimp = HARD_SOLREF, HARD_SOLIMP


def make_pad(geom: mujoco.MjsGeom) -> None:
    """For a finger's shape, unless it has no friction."""
    if geom.condim > 1:
        geom.condim, geom.priority, geom.friction[1] = 4, PAD_PRIORITY, geom.friction[0] * PAD_LEVER_M


def cushion(geom: mujoco.MjsGeom) -> None:
    """For a tyre, a roller or a caster, which then rides a fraction of a millimetre above the floor."""
    geom.margin = 0.75 * CUSHION_M
    geom.solref, geom.solimp = CUSHION_SOLREF, CUSHION_SOLIMP


def cushion_roller(geom: mujoco.MjsGeom) -> None:
    """The same numbers in their other form, which the loop leaves alone.

    The lift of a roller that slips is what spins it up before it has to carry the wheel.
    """
    cushion(geom)
    damping, stiffness = -CUSHION_SOLREF[1], -CUSHION_SOLREF[0]
    geom.solref = [2 / damping, damping / (2 * stiffness**0.5)]


def harden_defaults(spec: mujoco.MjSpec) -> None:
    """Of an MJCF scene. A geom with its own `solref` or `solimp`, or in a `<pair>`, stays as it is."""
    default = mujoco.MjSpec().default.geom
    solref, solimp = default.solref.tolist(), default.solimp.tolist()
    paired = {name for pair in spec.pairs for name in (pair.geomname1, pair.geomname2)}
    for geom in spec.geoms:
        if geom.solref.tolist() == solref and geom.solimp.tolist() == solimp and geom.name not in paired:
            geom.solref, geom.solimp = HARD_SOLREF, HARD_SOLIMP


def mix_as_gazebo(geom: mujoco.MjsGeom) -> None:
    """For a world whose options give a contact the smaller friction and the softer side's softness.

    Priority would take both from one side, and a slippery floor would then cost a tyre its cushion.
    """
    if geom.priority != PAD_PRIORITY:
        geom.priority = int(geom.condim == 1)


def set_bitmask(geom: mujoco.MjsGeom, bitmask: int) -> None:
    """Two geoms with masks of their own collide if those share a bit. Each collides with all that have none."""
    if (bitmask := bitmask & _EVERY_BIT) != _EVERY_BIT:
        bits = (bitmask & 0x7FFF) << 1 | -(bitmask >> 15 << 31)  # those that are not PLAIN's or robots'
        geom.contype, geom.conaffinity = bits, bits and bits | PLAIN | ANY_ROBOT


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
        yield contype, (ANY_ROBOT & ~contype) | PLAIN


def exclude_overlapping(
    spec: mujoco.MjSpec, model: mujoco.MjModel, data: mujoco.MjData, description: Description
) -> None:
    """For a robot that collides with itself: excludes the links that are adjacent, or overlap in `data`.

    Links that no chain of joints connects are separate things, which may well start in touch.
    """
    touching = (model.geom_bodyid[contact.geom] for contact in data.contact)
    pairs = {(one, other) for one, other in touching if model.body_rootid[one] == model.body_rootid[other]}
    # MuJoCo leaves out parent and child by itself, except where the parent is fixed to the world.
    weld, root = model.body_weldid, model.body_rootid
    base = [body for body in range(1, model.nbody) if weld[body] == 0]
    first = [body for body in range(1, model.nbody) if weld[body] and weld[model.body_parentid[weld[body]]] == 0]
    pairs.update((one, other) for one, other in itertools.product(base, first) if root[one] == root[other])
    for joint in description.loops.values():
        ends = (model.body(body_name(link)).id for link in (joint.parent, joint.child))
        parent, child = ([body for body in range(1, model.nbody) if weld[body] == weld[end]] for end in ends)
        pairs.update((one, other) for one, other in itertools.product(parent, child) if one != other)
    for one, other in sorted({tuple(sorted(pair)) for pair in pairs}):
        spec.add_exclude(bodyname1=model.body(one).name, bodyname2=model.body(other).name)


def exclude_masked(spec: mujoco.MjSpec, self_colliding: frozenset[str]) -> None:
    """Keeps a link with a bitmask from touching the robot's others: it has no bits left that could say so."""
    contypes = {body.name: {geom.contype for geom in body.geoms} - {0} for body in spec.bodies}
    apart = [name for name, each in contypes.items() if each and name not in self_colliding]
    masked = [name for name in apart if contypes[name] != {PLAIN}]
    pairs = {tuple(sorted(pair)) for pair in itertools.product(masked, apart) if pair[0] != pair[1]}
    for one, other in sorted(pairs - {tuple(sorted((each.bodyname1, each.bodyname2))) for each in spec.excludes}):
        spec.add_exclude(bodyname1=one, bodyname2=other)
