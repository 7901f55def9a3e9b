"""Geometry on sixteen 3-vectors at a time."""

from typing import Any, TypeAlias

from sim_bridge.common.jit import inline

from .arrays import Array
from .lanes import Floats, Vec, fma, inverse_sqrt, maximum, minimum, where
from .moves import greatest, item, lane_numbers, least, load, spread, store, vec

Frame: TypeAlias = tuple[Vec, Vec, Vec]  # a frame's x, y and z axes: the columns of its rotation matrix


@inline
def load_vec(array: Array, row: int) -> Vec:
    """Read three rows."""
    return vec(load(array, row), load(array, row + 1), load(array, row + 2))


@inline
def store_vec(array: Array, row: int, value: Vec) -> None:
    """Write three rows."""
    store(array, row, value.x)
    store(array, row + 1, value.y)
    store(array, row + 2, value.z)


@inline
def pick_vec(array: Array, row: int, lane: int) -> Vec:
    """Read one lane of three rows into every lane."""
    return vec(spread(item(array, row, lane)), spread(item(array, row + 1, lane)), spread(item(array, row + 2, lane)))


@inline
def pick_run(array: Array, index: int) -> Vec:
    """Read three elements that follow each other into every lane."""
    return vec(spread(item(array, 0, index)), spread(item(array, 0, index + 1)), spread(item(array, 0, index + 2)))


@inline
def put_vec(array: Array, row: int, lane: int, value: Vec) -> None:
    """Write one lane of three rows."""
    store_vec(array, row, where(lane_numbers() == lane, value, load_vec(array, row)))


@inline
def load_three(array: Array, row: int) -> tuple[Vec, Vec, Vec]:
    """Read nine rows."""
    return load_vec(array, row), load_vec(array, row + 3), load_vec(array, row + 6)


@inline
def pick_three(array: Array, row: int, lane: int) -> tuple[Vec, Vec, Vec]:
    """Read one lane of nine rows into every lane."""
    return pick_vec(array, row, lane), pick_vec(array, row + 3, lane), pick_vec(array, row + 6, lane)


@inline
def constant(x: float, y: float, z: float) -> Vec:
    """Put one vector in every lane."""
    return vec(spread(x), spread(y), spread(z))


@inline
def triple(values: Any) -> Vec:
    """Put the first three numbers of an array or a tuple in every lane."""
    return constant(values[0], values[1], values[2])


@inline
def dot(a: Vec, b: Vec) -> Floats:
    """Return the scalar product."""
    return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z))


@inline
def cross(a: Vec, b: Vec) -> Vec:
    """Return the vector product."""
    return vec(a.y, a.z, a.x) * vec(b.z, b.x, b.y) - vec(a.z, a.x, a.y) * vec(b.y, b.z, b.x)


@inline
def unit(a: Vec) -> Vec:
    """Scale to length 1. Zero stays zero."""
    return a * inverse_sqrt(maximum(dot(a, a), 1e-36))


@inline
def into(frame: Frame, a: Vec) -> Vec:
    """Express a vector in a frame's axes."""
    return vec(dot(frame[0], a), dot(frame[1], a), dot(frame[2], a))


@inline
def out_of(frame: Frame, a: Vec) -> Vec:
    """Undo `into`."""
    return fma(frame[0], a.x, fma(frame[1], a.y, frame[2] * a.z))


@inline
def max_component(a: Vec) -> Floats:
    """Return the largest of x, y and z."""
    return maximum(maximum(a.x, a.y), a.z)


@inline
def min_component(a: Vec) -> Floats:
    """Return the smallest of x, y and z."""
    return minimum(minimum(a.x, a.y), a.z)


@inline
def enclose(low: Vec, high: Vec) -> tuple[Vec, Vec]:
    """Put the lowest and highest corner of the box around all lanes' boxes in every lane."""
    return vec(least(low.x), least(low.y), least(low.z)), vec(greatest(high.x), greatest(high.y), greatest(high.z))


@inline
def clamp(value: Floats, low: float, high: float) -> Floats:
    """Limit Floats or a Vec to a range. NaN becomes `low`."""
    return minimum(maximum(value, low), high)
