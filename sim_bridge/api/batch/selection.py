"""Checks which copies a call is for, and the values that it gives them."""

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array
from sim_bridge.engine.copies import Copies


def select(copies: Copies, envs_idx: ArrayLike | None) -> np.ndarray:
    """The indices of the copies: all for None."""
    try:
        chosen = np.arange(copies.count) if envs_idx is None else np.atleast_1d(envs_idx)
    except ValueError:
        chosen = np.array([None])
    if chosen.size and (
        chosen.dtype.kind not in "iu" or chosen.ndim > 1 or not 0 <= chosen.min() <= chosen.max() < copies.count
    ):
        raise SimBridgeError(f"envs_idx is {envs_idx!r}: it should be whole numbers from 0 to {copies.count - 1}.")
    return chosen.astype(int).ravel()


def one_each(values: ArrayLike, count: int, what: str, *, width: int | None = None) -> Array:
    """A number for each copy, or a row of `width`, from one for all or one for each."""
    shape = () if width is None else (width,)
    wanted = f"one number, or {count}" if width is None else f"{width} numbers, or {count} rows of them"
    try:
        array = np.asarray(values, float)
    except (TypeError, ValueError):
        raise SimBridgeError(f"{what} is {values!r}: it should be {wanted}.") from None
    if array.shape not in (shape, (count, *shape)):
        raise SimBridgeError(f"{what} has the shape {array.shape}: it should be {wanted}.")
    return np.broadcast_to(array, (count, *shape))
