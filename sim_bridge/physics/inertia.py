"""Inertia that kernels add for one step, such as that of the water around a hull. Gravity does not act on it.

It joins MuJoCo's own matrix, so it is solved together with contacts and servos, and is stable at any size.
"""

from sim_bridge.common.jit import inline
from sim_bridge.physics.forces import last_dof
from sim_bridge.physics.native import Record, doubles, ints
from sim_bridge.physics.vectors import Vector, cross, dot, plus, vector


@inline
def add_inertia(physics: Record, body: int, point: Vector, linear: Vector, angular: Vector, amount: float) -> None:
    """The body resists a change in `linear · v + angular · ω` as a mass of that amount would. v is the point's.

    For the phase `force`, on a link for which the device has called `allow_added_inertia`. A drag of slope c adds
    c times the step's length, and is then stable however light the body is.
    """
    arm = plus(point, vector(physics.subtree_com, ints(physics.body_rootid)[body]), -1.0)
    moment, dof = plus(angular, cross(arm, linear), 1.0), last_dof(physics, body)
    while dof >= 0:
        own = amount * _share(physics, dof, linear, moment)
        first = ints(physics.M_rowadr)[dof]
        for at in range(first, first + ints(physics.M_rownnz)[dof]):
            doubles(physics.added_M)[at] += own * _share(physics, ints(physics.M_colind)[at], linear, moment)
        dof = ints(physics.dof_parentid)[dof]
    physics.has_added_inertia = True


@inline
def _share(physics: Record, dof: int, linear: Vector, moment: Vector) -> float:
    return dot(moment, vector(physics.cdof, 2 * dof)) + dot(linear, vector(physics.cdof, 2 * dof + 1))


@inline
def join_added(physics: Record) -> None:
    for at in range(physics.nC):
        doubles(physics.M)[at] += doubles(physics.added_M)[at]


@inline
def clear_added(physics: Record) -> None:
    for at in range(physics.nC if physics.has_added_inertia else 0):
        doubles(physics.added_M)[at] = 0.0
    physics.has_added_inertia = False
