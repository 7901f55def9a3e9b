"""A closed route for the rover among a world's boxes."""

import mujoco
import numpy as np
from scipy import ndimage, sparse

CELL_M, HALF_SIDE_M = 0.1, 12.0
_MAST_M = 1.2
_COMFORTABLE_M = 1.2


def obstacles(model: mujoco.MjModel) -> np.ndarray:
    """A grid around the origin, indexed by x and y: true under each upright box that reaches below the mast's top."""
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    side = np.arange(-HALF_SIDE_M, HALF_SIDE_M, CELL_M)
    cells = np.stack(np.meshgrid(side, side, indexing="ij"), axis=-1)
    blocked = np.zeros(cells.shape[:2], bool)
    for centre, rotation, half in zip(data.geom_xpos, data.geom_xmat, model.geom_size, strict=True):
        if centre[2] > 0 and centre[2] - half[2] < _MAST_M:
            blocked |= np.all(np.abs((cells - centre[:2]) @ rotation.reshape(3, 3)[:2, :2]) < half[:2], axis=-1)
    return blocked


def loop_through(blocked: np.ndarray, corners: np.ndarray, *, around_m: float) -> np.ndarray:
    """(n, 2) points that pass near each corner, keep that far from the origin, and end where they began."""
    fenced = np.pad(blocked[1:-1, 1:-1], 1, constant_values=True)  # or rows would join end to end
    fenced |= np.hypot(*(np.indices(blocked.shape) * CELL_M - HALF_SIDE_M)) < around_m
    clearance = ndimage.distance_transform_edt(~fenced) * CELL_M
    cost = (_COMFORTABLE_M / clearance.clip(0.01, _COMFORTABLE_M)).ravel() ** 4
    width = blocked.shape[1]
    offsets, lengths = (1, width - 1, width, width + 1), (1, 2**0.5, 1, 2**0.5)
    bands = [length * (cost[:-offset] + cost[offset:]) for offset, length in zip(offsets, lengths, strict=True)]
    graph = sparse.diags(bands, offsets, format="csr")
    roomy = np.argwhere(clearance >= 1.0)
    nearest = [roomy[np.argmin(np.linalg.norm(roomy * CELL_M - HALF_SIDE_M - each, axis=1))] for each in corners]
    stops = [int(x * width + y) for x, y in nearest]
    cells = [stops[0]]
    for goal in (*stops[1:], stops[0]):
        toward = sparse.csgraph.dijkstra(graph, directed=False, indices=goal, return_predecessors=True)[1]
        while cells[-1] != goal:
            cells.append(toward[cells[-1]])
    points = np.column_stack(np.divmod(cells, width)) * CELL_M - HALF_SIDE_M
    return ndimage.gaussian_filter1d(points, 3, axis=0, mode="nearest")
