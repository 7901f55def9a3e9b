"""Forces on bodies, for kernels in the phase `force`. All vectors are in the world's frame."""

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import Record, doubles, ints
from sim_bridge.physics.parts import StepKernel
from sim_bridge.physics.vectors import Vector, cross, plus, vector


@inline
def add_wrench(physics: Record, body: int, force: Vector, torque: Vector) -> None:
    """For this step, in the world's frame. The force acts at the body's centre of mass."""
    applied = doubles(physics.xfrc_applied + 48 * body)
    for axis in range(3):
        applied[axis] += force[axis]
        applied[3 + axis] += torque[axis]


@inline
def add_force(physics: Record, body: int, force: Vector, point: Vector) -> None:
    """For this step, at a point. Both are in the world's frame."""
    add_wrench(physics, body, force, cross(plus(point, vector(physics.xipos, body), -1.0), force))


@inline
def velocity_at(physics: Record, body: int, point: Vector) -> Vector:
    """Of a point that moves with the body. Both are in the world's frame."""
    arm = plus(point, vector(physics.subtree_com, ints(physics.body_rootid)[body]), -1.0)
    return plus(vector(physics.cvel, 2 * body + 1), cross(vector(physics.cvel, 2 * body), arm), 1.0)


@inline
def last_dof(physics: Record, body: int) -> int:
    """Of those that move the body, or -1. `dof_parentid` leads to the others."""
    carrier = ints(physics.body_weldid)[body]
    count = ints(physics.body_dofnum)[carrier]
    return int(ints(physics.body_dofadr)[carrier] + count - 1) if count else -1


@inline
def motion_at(physics: Record, body: int, point: Vector, axes: int, rates: int) -> Vector:
    """The linear part, at a point, of the sum over the body's dofs of a spatial axis times a rate. Both are arrays."""
    angular = linear = (0.0, 0.0, 0.0)
    dof = last_dof(physics, body)
    while dof >= 0:
        angular = plus(angular, vector(axes, 2 * dof), doubles(rates)[dof])
        linear = plus(linear, vector(axes, 2 * dof + 1), doubles(rates)[dof])
        dof = ints(physics.dof_parentid)[dof]
    arm = plus(point, vector(physics.subtree_com, ints(physics.body_rootid)[body]), -1.0)
    return plus(linear, cross(angular, arm), 1.0)


@inline
def drift_at(physics: Record, body: int, point: Vector) -> tuple[Vector, Vector]:
    """The linear and the angular part of the body's spatial acceleration at a point, were no joint to accelerate."""
    angular, dof = (0.0, 0.0, 0.0), last_dof(physics, body)
    while dof >= 0:
        angular = plus(angular, vector(physics.cdof_dot, 2 * dof), doubles(physics.qvel)[dof])
        dof = ints(physics.dof_parentid)[dof]
    return motion_at(physics, body, point, physics.cdof_dot, physics.qvel), angular


def _apply(physics: Record, held: Record) -> None:
    force, torque = held.force, held.torque
    add_wrench(physics, held.body, (force[0], force[1], force[2]), (torque[0], torque[1], torque[2]))


HELD_WRENCH = StepKernel(state=[("force", "f8", 3), ("torque", "f8", 3)], constants=[("body", "i8")], force=_apply)
"""Applies in every step what Python last wrote."""
