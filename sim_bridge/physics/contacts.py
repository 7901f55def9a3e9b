"""MuJoCo's contacts, for kernels in the phase `touch`.

The `discrete` integrator works out each one's stiffness and friction cone in the second half of a step.
"""

import numpy as np
from mujoco.introspect import ast_nodes
from mujoco.introspect.structs import STRUCTS

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import ADDRESS, Record, doubles, layout, record_at

_NUMBERS = {"mjtNum": "f8", "int": "i4", "mjtBool": "?"} | dict.fromkeys(
    ("mjtSize", "size_t", "uintptr_t", "uint64_t"), "i8"
)


def _struct(name: str) -> np.dtype:
    """The layout of one of MuJoCo's. A pointer is an address."""
    return layout(*((each.name, _dtype(each.type)) for each in STRUCTS[name].fields))


def _dtype(declared: object) -> np.dtype:
    if isinstance(declared, ast_nodes.ArrayType):
        return np.dtype((_dtype(declared.inner_type), declared.extents))
    if isinstance(declared, ast_nodes.ValueType):
        return np.dtype(_NUMBERS[declared.name]) if declared.name in _NUMBERS else _struct(declared.name)
    return np.dtype(ADDRESS)


DATA = _struct("mjData")[["ncon", "contact", "efc_J", "efc_J_rownnz", "efc_J_rowadr", "efc_pos"]]
_CONTACT = _struct("mjContact")
_CONTACT_BYTES = _CONTACT.itemsize


@inline
def contact_count(physics: Record) -> int:
    return int(record_at(physics.data, DATA).ncon)


@inline
def contact_at(physics: Record, index: int) -> Record:
    """An mjContact. One with no constraint has an `efc_address` of -1."""
    return record_at(record_at(physics.data, DATA).contact + index * _CONTACT_BYTES, _CONTACT)


@inline
def set_gap(physics: Record, contact: Record, metres: float, is_elliptic: bool) -> None:
    """Has the solver take this for the contact's distance. Negative is a depth."""
    for row in range(1 if is_elliptic else max(2 * contact.dim - 2, 1)):
        doubles(record_at(physics.data, DATA).efc_pos)[contact.efc_address + row] = metres
