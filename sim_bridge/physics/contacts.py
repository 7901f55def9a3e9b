"""MuJoCo's contacts, for kernels in the phase `touch`.

The `discrete` integrator works out each one's stiffness and friction cone in the second half of a step.
"""

import numpy as np
from mujoco.introspect import ast_nodes
from mujoco.introspect.structs import STRUCTS

from sim_bridge.common.jit import inline
from sim_bridge.physics.forces import motion_at, velocity_at
from sim_bridge.physics.native import ADDRESS, Record, doubles, ints, layout, record_at
from sim_bridge.physics.vectors import Vector, dot, plus, three

_NUMBERS = {"mjtNum": "f8", "int": "i4", "mjtBool": "?"} | dict.fromkeys(
    ("mjtSize", "size_t", "uintptr_t", "uint64_t"), "i8"
)


def struct(name: str) -> np.dtype:
    """The layout of one of MuJoCo's. A pointer is an address."""
    return layout(*((each.name, _dtype(each.type)) for each in STRUCTS[name].fields))


def _dtype(declared: object) -> np.dtype:
    if isinstance(declared, ast_nodes.ArrayType):
        return np.dtype((_dtype(declared.inner_type), declared.extents))
    if isinstance(declared, ast_nodes.ValueType):
        return np.dtype(_NUMBERS[declared.name]) if declared.name in _NUMBERS else struct(declared.name)
    return np.dtype(ADDRESS)


_JACOBIAN = ("efc_J", "efc_J_rownnz", "efc_J_rowadr", "efc_J_colind")
DATA = struct("mjData")[["ncon", "contact", "efc_pos", "efm_c", *_JACOBIAN]]
_CONTACT = struct("mjContact")
_CONTACT_BYTES = _CONTACT.itemsize
_APART_M = 1.0
_FLAT_M = 1e12


@inline
def contact_count(physics: Record) -> int:
    """Of the present step, for a kernel in the phase `touch`."""
    return int(record_at(physics.data, DATA).ncon)


@inline
def contact_at(physics: Record, index: int) -> Record:
    """An mjContact. One with no constraint has an `efc_address` of -1."""
    return record_at(record_at(physics.data, DATA).contact + index * _CONTACT_BYTES, _CONTACT)


@inline
def is_between_geoms(contact: Record) -> bool:
    """Whether it has a constraint, and no flex is part of it."""
    return bool(contact.efc_address >= 0 and min(contact.geom[0], contact.geom[1]) >= 0)


@inline
def normal_rows(physics: Record, contact: Record) -> int:
    """How many of its constraint's rows, from the first, have a part along the normal."""
    return 1 if physics.is_elliptic else int(max(2 * contact.dim - 2, 1))


@inline
def set_gap(physics: Record, contact: Record, metres: float) -> None:
    """Has the solver take this for the contact's distance. Negative is a depth."""
    for row in range(normal_rows(physics, contact)):
        doubles(record_at(physics.data, DATA).efc_pos)[contact.efc_address + row] = metres


@inline
def switch_off(physics: Record, contact: Record) -> None:
    """It has no force in this step."""
    set_gap(physics, contact, _APART_M)


@inline
def relative_velocity(physics: Record, contact: Record) -> Vector:
    """Of the second shape over the first, where they touch. Along the normal, positive is apart."""
    point, bodies = three(contact.pos, 0), ints(physics.geom_bodyid)
    second = velocity_at(physics, bodies[contact.geom[1]], point)
    return plus(second, velocity_at(physics, bodies[contact.geom[0]], point), -1.0)


@inline
def slip_of(contact: Record, velocity: Vector) -> tuple[float, float]:
    """Along its two tangents, from its `relative_velocity` and the motion of the surfaces themselves."""
    first = dot(velocity, three(contact.frame, 3)) + contact.surfacevel[0]
    return first, dot(velocity, three(contact.frame, 6)) + contact.surfacevel[1]


@inline
def relative_motion(physics: Record, contact: Record, axes: int, rates: int) -> Vector:
    """The second shape's `motion_at` where they touch, less the first one's."""
    point, bodies = three(contact.pos, 0), ints(physics.geom_bodyid)
    second = motion_at(physics, bodies[contact.geom[1]], point, axes, rates)
    return plus(second, motion_at(physics, bodies[contact.geom[0]], point, axes, rates), -1.0)


@inline
def damping_rate(contact: Record) -> float:
    """MuJoCo's b, from either form of `solref`."""
    rate = 2 / contact.solref[0] if contact.solref[0] > 0 else -contact.solref[1]
    return float(rate / contact.solimp[1])


@inline
def part_faster(physics: Record, contact: Record, speed: float) -> None:
    """Adds to the speed at which a contact wants its shapes apart after this step. Its `solref` must be direct.

    With stiffness k, damping b and impedance d, a step h from speed v and distance r aims at
    (v - h k d r) / (1 + h b + h² k d). So r is moved, and d is kept from following it.
    """
    h, position = physics.step_ns / 1e9, doubles(record_at(physics.data, DATA).efc_pos + 8 * contact.efc_address)
    impedance = _impedance(contact, abs(position[0] - contact.includemargin))
    contact.solimp[0] = impedance
    flatten(contact)
    spring = -h * contact.solref[0] * impedance / contact.solimp[1] ** 2
    set_gap(physics, contact, position[0] - speed * (h + (1 + h * damping_rate(contact)) / spring))


@inline
def flatten(contact: Record) -> None:
    """Gives it the impedance `solimp[0]` at any depth."""
    contact.solimp[2] = _FLAT_M


@inline
def _impedance(contact: Record, depth: float) -> float:
    """MuJoCo's sigmoid."""
    low, high, middle, power = contact.solimp[0], contact.solimp[1], contact.solimp[3], contact.solimp[4]
    share = min(depth / contact.solimp[2], 1.0)
    if low == high or contact.solimp[2] == _FLAT_M:
        return float(low)
    if share < middle:
        return float(low + (high - low) * middle * (share / middle) ** power)
    return float(high - (high - low) * (1 - middle) * ((1 - share) / (1 - middle)) ** power)
