"""3-vectors as tuples, read from MuJoCo's arrays by address."""

import math

import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import doubles

Vector = tuple[float, float, float]


@inline
def vector(array: int, row: int) -> Vector:
    """A row of an (n, 3) array."""
    values = doubles(array)
    return values[3 * row], values[3 * row + 1], values[3 * row + 2]


@inline
def three(values: np.ndarray, first: int) -> Vector:
    """Consecutive values of a record's array."""
    return values[first], values[first + 1], values[first + 2]


@inline
def plus(a: Vector, b: Vector, scale: float) -> Vector:
    """a + scale * b."""
    return a[0] + scale * b[0], a[1] + scale * b[1], a[2] + scale * b[2]


@inline
def dot(a: Vector, b: Vector) -> float:
    """The scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inline
def cross(a: Vector, b: Vector) -> Vector:
    """The vector product."""
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inline
def scaled(a: Vector, scale: float) -> Vector:
    """scale * a."""
    return scale * a[0], scale * a[1], scale * a[2]


@inline
def length(a: Vector) -> float:
    """The Euclidean norm."""
    return math.sqrt(dot(a, a))


@inline
def in_world(rotations: int, row: int, v_B: Vector) -> Vector:
    """Undoes `in_frame`."""
    first = 3 * row
    return (
        dot(vector(rotations, first), v_B),
        dot(vector(rotations, first + 1), v_B),
        dot(vector(rotations, first + 2), v_B),
    )


@inline
def in_frame(rotations: int, row: int, v_W: Vector) -> Vector:
    """A world vector in the frame whose rotation is a row of an (n, 9) array."""
    along_x = plus((0.0, 0.0, 0.0), vector(rotations, 3 * row), v_W[0])
    return plus(plus(along_x, vector(rotations, 3 * row + 1), v_W[1]), vector(rotations, 3 * row + 2), v_W[2])
