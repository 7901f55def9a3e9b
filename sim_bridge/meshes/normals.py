"""Normals for triangles that come with none."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from sim_bridge.meshes.part import area_vectors, unit_normals

_CREASE_RAD = np.radians(35)


def unique_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of a float array (n, k), and where each given row is among them.

    Comparing rows as bytes is several times faster than `np.unique(axis=0)`.
    """
    rows = np.ascontiguousarray(rows + 0.0)  # -0.0 becomes 0.0
    as_bytes = rows.view(np.dtype((np.void, rows.itemsize * rows.shape[1]))).ravel()
    _, first, index = np.unique(as_bytes, return_index=True, return_inverse=True)
    return rows[first], index


def creased_normals(triangles: np.ndarray) -> np.ndarray:
    """A unit normal for each corner of triangles (m, 3, 3): shared across gentle edges, and split along sharp ones."""
    _, vertex = unique_rows(triangles.reshape(-1, 3))
    triangles = triangles.astype(float)
    areas = area_vectors(triangles)
    face_normal = np.repeat(unit_normals(areas) * areas.any(axis=1, keepdims=True), 3, axis=0)

    # Edge i runs from corner i to its triangle's next corner; a neighbour has the same edge the other way round.
    following = np.roll(np.arange(len(vertex)).reshape(-1, 3), -1, axis=1).ravel()
    start, end = vertex, vertex[following]
    edge = np.minimum(start, end) * len(vertex) + np.maximum(start, end)
    order = np.argsort(edge, kind="stable")
    a, b = order[:-1], order[1:]
    gentle = np.einsum("ij,ij->i", face_normal[a], face_normal[b]) > np.cos(_CREASE_RAD)
    joined = (edge[a] == edge[b]) & (start[a] == end[b]) & gentle
    a, b = a[joined], b[joined]
    pairs = np.concatenate([a, following[a]]), np.concatenate([following[b], b])
    count, fan = connected_components(
        coo_matrix((np.ones(2 * len(a)), pairs), shape=(len(vertex),) * 2), directed=False
    )

    # Weighting by the corner's angle makes the result independent of how a surface was cut into triangles.
    forward = unit_normals(np.roll(triangles, -1, axis=1) - triangles)
    angle = np.arccos(np.clip(-(forward * np.roll(forward, 1, axis=1)).sum(axis=-1), -1, 1)).ravel()
    sums = np.stack([np.bincount(fan, angle * component, count) for component in face_normal.T], axis=1)
    return unit_normals(sums)[fan].reshape(-1, 3, 3)
