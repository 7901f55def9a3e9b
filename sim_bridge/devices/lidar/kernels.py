"""A lidar's loops that come before and after ray casting."""

import math

import numpy as np

from sim_bridge.plugin import kernel


@kernel
def follow_trail(trail: np.ndarray, first: float, pace: float, origins: np.ndarray, rotations: np.ndarray) -> None:
    """The pose at step `first + pace * column` for each column, from a ring that has one for each whole step."""
    for column in range(len(origins)):
        step = first + pace * column
        before, after, share = trail[int(step) % len(trail)], trail[(int(step) + 1) % len(trail)], step - int(step)
        R = rotations[column]
        for i in range(3):
            origins[column, i] = before[i] + share * (after[i] - before[i])
            for j in range(2):
                R[i, j] = before[3 + 3 * i + j] + share * (after[3 + 3 * i + j] - before[3 + 3 * i + j])
        # A blend of two rotations is not quite one.
        for j in range(2):
            overlap = j * (R[0, 0] * R[0, 1] + R[1, 0] * R[1, 1] + R[2, 0] * R[2, 1])
            for i in range(3):
                R[i, j] -= overlap * R[i, 0]
            scale = 1 / math.sqrt(R[0, j] ** 2 + R[1, j] ** 2 + R[2, j] ** 2)
            for i in range(3):
                R[i, j] *= scale
        for i in range(3):
            R[i, 2] = R[(i + 1) % 3, 0] * R[(i + 2) % 3, 1] - R[(i + 2) % 3, 0] * R[(i + 1) % 3, 1]


@kernel
def pack_cloud(
    ranges: np.ndarray,
    intensities: np.ndarray,
    directions: np.ndarray,
    column_s: float,
    floats: np.ndarray,
    words: np.ndarray,
) -> int:
    """Writes the finite returns in order, and counts them. The inputs are indexed by column, then row.

    `floats` and `words` are one (rays, 5 or 6) array: x, y, z, intensity, ring and perhaps time.
    """
    count, last = np.uint64(0), floats.shape[1] - 1
    for column in range(ranges.shape[0]):
        time = np.float32(column * column_s)
        for row in range(ranges.shape[1]):
            distance = ranges[column, row]
            x, y, z = directions[column, row, 0], directions[column, row, 1], directions[column, row, 2]
            floats[count, 0], floats[count, 1], floats[count, 2] = distance * x, distance * y, distance * z
            floats[count, 3] = intensities[column, row]
            floats[count, last] = time  # the ring replaces it where there is no time
            words[count, 4] = row
            count += np.uint64(abs(distance) < np.float32(np.inf))
    return int(count)


def warm_up() -> None:
    """Loads or compiles the lidars' kernels."""
    follow_trail(np.ones((1, 12)), 0.0, 0.0, np.empty((0, 3)), np.empty((0, 3, 3)))
    nothing = np.empty((0, 0), np.float32)
    pack_cloud(nothing, nothing, np.empty((0, 0, 3), np.float32), 0.0, nothing, nothing.view("u4"))
