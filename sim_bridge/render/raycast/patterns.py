"""The directions of a scan's rays, arranged in blocks of neighbours."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array, aligned, padded_range
from .lanes import LANES

_BLOCK = LANES * LANES  # rays
_CELLS = 256  # a free pattern is sorted on a grid of this many cells a side
_SPREAD_BITS = np.array([int(f"{cell:b}", 4) for cell in range(_CELLS)], np.uint16)


@dataclass(frozen=True, eq=False)
class ScanPattern:
    """The rays of one scan, in the sensor's frame: azimuth 0 is +x, +π/2 is +y, and elevation rises toward +z.

    Make one with `grid` or `free`. Every ray of a column is cast at the same moment. Arrays by row and column, a
    scan's results too, lie in memory column after column: in time order.
    """

    directions: Array  # float32 (3, rows, columns), unit vectors
    packed: Array  # float32 (packets, 3, 16): the same in packets; some rays are repeated to fill the last ones
    column_sets: Array  # int32 (n, 16): the columns of a packet's rays
    column_set: Array  # int32 (packets,): each packet's row of column_sets
    position: Array  # uint32 (rows, columns): where each ray is among the packets' lanes

    @classmethod
    def grid(cls, elevations_rad: ArrayLike, azimuths_rad: ArrayLike) -> "ScanPattern":
        """Cross (rows,) elevations with (columns,) azimuths. Each should ascend, but need not be evenly spaced."""
        elevations, azimuths = np.asarray(elevations_rad, float), np.asarray(azimuths_rad, float)
        directions = _directions(*np.meshgrid(elevations, azimuths, indexing="ij"))
        _, rows, columns = directions.shape
        aspect = _step(azimuths) / _step(elevations)
        packet_rows = _squarest_height(LANES, aspect, rows)
        block_rows = _squarest_height(_BLOCK, aspect, rows)
        packet_columns, block_columns = LANES // packet_rows, _BLOCK // block_rows
        row = padded_range(rows, block_rows).reshape(-1, 1, block_rows // packet_rows, 1, packet_rows, 1)
        column = padded_range(columns, block_columns).reshape(-1, 1, block_columns // packet_columns, 1, packet_columns)
        column_sets = np.tile(column.reshape(-1, packet_columns), packet_rows)
        numbers = np.arange(len(column_sets), dtype=np.int32).reshape(*column.shape[:3], 1, 1)
        rays = row * columns + column
        up, around = np.indices(rays.shape[:2]).reshape(2, -1)
        order = np.lexsort((up, around, up // (_squarest_height(LANES * _BLOCK, aspect, rows) // block_rows)))
        column_set = np.broadcast_to(numbers, rays.shape)[up[order], around[order], :, :, 0, 0].ravel()
        return cls._pack(directions, rays[up[order], around[order]].ravel(), column_sets, column_set)

    @classmethod
    def free(cls, elevations_rad: ArrayLike, azimuths_rad: ArrayLike) -> "ScanPattern":
        """Take a (rows, columns) elevation and azimuth for each ray, in any order."""
        elevations, azimuths = np.broadcast_arrays(
            np.asarray(elevations_rad, np.float32), np.asarray(azimuths_rad, np.float32)
        )
        directions = _directions(elevations, azimuths)
        up, around = (
            _SPREAD_BITS[np.floor(angles.ravel() * (_CELLS / math.tau)).astype(np.int32) & (_CELLS - 1)]
            for angles in (elevations, azimuths)
        )
        rays = np.argsort(2 * around + up, kind="stable")[padded_range(elevations.size, _BLOCK)]
        column_sets = (rays.astype(np.int32) % elevations.shape[1]).reshape(-1, LANES)
        return cls._pack(directions, rays, column_sets, np.arange(len(column_sets), dtype=np.int32))

    @classmethod
    def _pack(cls, directions: Array, rays: Array, column_sets: Array, column_set: Array) -> "ScanPattern":
        packed = aligned((len(column_set), 3, LANES))
        for axis in range(3):
            packed[:, axis] = directions[axis].take(rays).reshape(-1, LANES)
        position = np.empty(directions[0].size, np.uint32)
        position[rays] = np.arange(len(rays), dtype=np.uint32)
        position = np.asfortranarray(position.reshape(directions.shape[1:]))
        return cls(np.asfortranarray(directions), packed, column_sets, column_set, position)


def _directions(elevations: Array, azimuths: Array) -> Array:
    if elevations.ndim != 2 or not elevations.size or not np.isfinite(elevations + azimuths).all():
        raise ValueError("a scan pattern needs finite angles for at least one row and one column")
    level = np.cos(elevations)
    return np.array([level * np.cos(azimuths), level * np.sin(azimuths), np.sin(elevations)], np.float32)


def _step(angles: Array) -> float:
    return max(float(np.ptp(angles)), 1e-9) / angles.size


def _squarest_height(rays: int, aspect: float, rows: int) -> int:
    """Return the rows, a power of two, of the squarest patch of so many rays, each `aspect` times as wide as high."""
    exponent = round(math.log2(rays * aspect) / 2)
    return 1 << max(0, min(exponent, (rows - 1).bit_length(), rays.bit_length() - 1))
