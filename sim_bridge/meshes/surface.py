"""Convex pieces that together are a mesh's surface, so that it collides with its hollows, whichever way it is wound.

Triangles that lie in one plane are merged, and the result is cut into convex polygons. Each becomes a plate, which is
thick only on a side where nothing can be.
"""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull, QhullError

from sim_bridge.meshes.normals import unique_rows
from sim_bridge.meshes.outlines import convex_polygons
from sim_bridge.meshes.part import area_vectors

_TOLERANCE_M = 5e-5
"""How far a plate's face may be from the mesh. It is also half the thickness of the thinnest plate."""
_WELD_M = 1e-6
_SOLID_BELOW_M = 0.25
"""A sealed space that is thinner than this is solid. A larger one may be a room."""
_UNDERLAY_M = 0.01
"""The thickness, downward, of a plate that things may land on and that has no solid below it."""
_LEVEL = 0.7
"""The least upward share of such a plate's normal."""
_MOST_BACKED = 1000
"""Only so many of the largest plates get a thickness: small ones hold things up together."""


def surface_pieces(vertices: np.ndarray, faces: np.ndarray, up: np.ndarray) -> list[np.ndarray]:
    """The vertices (n, 3) of each piece. `up` is a unit vector against gravity."""
    vertices, faces = _cleaned(vertices, faces)
    tolerance = _TOLERANCE_M + 2e-7 * np.abs(vertices).max(initial=0)  # files hold 32-bit floats
    pieces, plates = [], []
    for shell_faces in _shells(faces):
        shell = _Shell(vertices, shell_faces, tolerance)
        if (hull := shell.solid_hull()) is not None:
            pieces.append(hull)
        else:
            plates += [(shell, *plate) for plate in shell.plates()]
    plates.sort(key=lambda plate: -np.ptp(plate[1], axis=0).sum())
    for rank, (shell, polygon, normal) in enumerate(plates):
        depth = shell.backing(polygon, normal, up) if rank < _MOST_BACKED else 0.0
        offsets = (0, depth) if abs(depth) > 2 * _TOLERANCE_M else (-_TOLERANCE_M, _TOLERANCE_M)
        pieces.append(np.concatenate([polygon + offset * normal for offset in offsets]))
    return pieces


def _cleaned(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """With near vertices welded, and without triangles that are lines or are there twice."""
    _, index = unique_rows(np.round(vertices / _WELD_M))
    welded = np.empty((index.max() + 1, 3))
    welded[index] = vertices
    faces = index[faces]
    faces = faces[np.unique(np.sort(faces, axis=1), axis=0, return_index=True)[1]]
    triangles = welded[faces]
    longest = np.linalg.norm(triangles - np.roll(triangles, 1, axis=1), axis=2).max(axis=1)
    return welded, faces[2 * np.linalg.norm(area_vectors(triangles), axis=1) > _WELD_M * longest]


def _edge_keys(faces: np.ndarray) -> np.ndarray:
    """(3 m,): a number for each side of each triangle, which triangles that meet there share."""
    following = np.roll(faces, -1, axis=1)
    return (np.minimum(faces, following).astype(np.int64) << 32 | np.maximum(faces, following)).ravel()


def _neighbours(faces: np.ndarray) -> coo_matrix:
    """Which triangles share a side."""
    _, edge = np.unique(_edge_keys(faces), return_inverse=True)
    order = np.argsort(edge, kind="stable")
    # Many triangles can meet at one side. Each is paired with the next three.
    pairs = [
        np.stack([order[:-step], order[step:]])[:, edge[order[:-step]] == edge[order[step:]]] for step in (1, 2, 3)
    ]
    one, other = np.concatenate(pairs, axis=1) // 3
    return coo_matrix((np.ones(2 * len(one)), (np.r_[one, other], np.r_[other, one])), shape=(len(faces),) * 2)


def _shells(faces: np.ndarray) -> list[np.ndarray]:
    """The faces of each connected part."""
    if not len(faces):
        return []
    _, label = connected_components(_neighbours(faces), directed=False)
    return np.split(faces[np.argsort(label, kind="stable")], np.cumsum(np.bincount(label))[:-1])


class _Shell:
    """A connected part of a mesh."""

    def __init__(self, vertices: np.ndarray, faces: np.ndarray, tolerance: float) -> None:
        self._vertices, self._faces, self._tolerance = vertices, faces, tolerance
        self._triangles = vertices[faces]
        used, index = np.unique(faces, return_inverse=True)
        self._corners, self._local_faces = vertices[used], index.reshape(-1, 3)
        areas = area_vectors(self._triangles)
        self._areas = np.linalg.norm(areas, axis=1)
        self._normals = areas / self._areas[:, np.newaxis]
        self._is_sealed = not np.any(np.unique(_edge_keys(faces), return_counts=True)[1] % 2)

    def solid_hull(self) -> np.ndarray | None:
        """Its corners, if it is a convex solid."""
        points = self._corners
        try:
            hull = ConvexHull(points, qhull_options="Q12")
        except QhullError:  # it is flat
            return None
        if not np.isclose(self._areas.sum(), hull.area, rtol=1e-3):
            return None
        planes = hull.equations
        for centres in np.array_split(self._triangles.mean(axis=1), 1 + len(self._faces) * len(planes) // 2**22):
            if (centres @ planes[:, :3].T + planes[:, 3]).max(axis=1, initial=-np.inf).min() < -2 * self._tolerance:
                return None
        thinnest = np.ptp(points @ planes[:: 1 + len(planes) // 100, :3].T, axis=0).min()
        return points[hull.vertices] if 2 * _TOLERANCE_M < thinnest < _SOLID_BELOW_M else None

    def plates(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Convex polygons (k, 3) that cover it, each with the normal about which it runs counter-clockwise."""
        for region in self._flat_regions():
            normal, faces = self._normals[region[0]], self._faces[region]
            if len(region) == 1:
                yield self._triangles[region[0]], normal
                continue
            faces = np.where((self._normals[region] @ normal < 0)[:, np.newaxis], faces[:, ::-1], faces)
            sides = set(zip(faces.ravel().tolist(), np.roll(faces, -1, axis=1).ravel().tolist(), strict=True))
            rim = self._vertices[sorted(side for side in sides if side[::-1] not in sides)]
            origin, axes = self._triangles[region[0], 0], _axes(self._triangles[region[0]], normal)[:2]
            if len(rim):
                for polygon in convex_polygons((rim - origin) @ axes.T, even_odd=False):
                    yield origin + polygon @ axes, normal

    def _flat_regions(self) -> Iterator[list[int]]:
        """Connected triangles that lie in the plane of the first, which is the largest."""
        graph = _neighbours(self._faces).tocsr()
        starts, beside = graph.indptr.tolist(), graph.indices.tolist()
        corners, normals = self._triangles.tolist(), self._normals.tolist()
        is_taken = [False] * len(corners)
        for seed in np.argsort(-self._areas, kind="stable").tolist():
            if is_taken[seed]:
                continue
            (a, b, c), (x, y, z) = normals[seed], corners[seed][0]
            level, region, is_taken[seed] = a * x + b * y + c * z, [seed], True
            for face in region:
                for other in beside[starts[face] : starts[face + 1]]:
                    if not is_taken[other] and all(
                        abs(a * x + b * y + c * z - level) <= self._tolerance for x, y, z in corners[other]
                    ):
                        is_taken[other] = True
                        region.append(other)
            yield region

    def backing(self, polygon: np.ndarray, normal: np.ndarray, up: np.ndarray) -> float:
        """How far a plate may reach along its normal, or against it if negative."""
        down = -1 if normal @ up > 0 else 1
        is_level = abs(normal @ up) > _LEVEL
        if not (self._is_sealed or is_level):
            return 0.0
        axes = _axes(polygon, normal)
        outline = (polygon - polygon[0]) @ axes[:2].T
        facing = _overlapping((self._corners - polygon[0]) @ axes.T, self._local_faces, outline, self._tolerance)
        heights = facing[..., 2]

        def room(side: int) -> float:
            beyond = side * heights[(side * heights).max(axis=1) > 2 * self._tolerance]
            return max(float(beyond.min(initial=np.inf)), 0.0)

        if self._is_sealed:
            weights = np.sqrt(np.arange(2, len(outline) + 2))  # a point that is on no diagonal
            crossings = _heights_at(facing, weights @ outline / weights.sum())
            inward = 1 if np.count_nonzero(crossings > 2 * self._tolerance) % 2 else -1
            if np.any((inward * crossings > 2 * self._tolerance) & (inward * crossings < _SOLID_BELOW_M)):
                return inward * room(inward) / 2
        return down * _UNDERLAY_M if is_level and room(down) >= _SOLID_BELOW_M else 0.0


def _axes(polygon: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Rows: the direction of its first side, that across it, and the normal."""
    along = (polygon[1] - polygon[0]) / np.linalg.norm(polygon[1] - polygon[0])
    return np.array([along, np.cross(normal, along), normal])


def _overlapping(points: np.ndarray, faces: np.ndarray, outline: np.ndarray, tolerance: float) -> np.ndarray:
    """The triangles (m, 3, 3) that, seen along z, are not wholly outside any side of a counter-clockwise outline."""
    for start, run in zip(outline, np.roll(outline, -1, axis=0) - outline, strict=True):
        is_within = (points[:, :2] - start) @ (-run[1], run[0]) > 2 * tolerance * np.hypot(*run)
        faces = faces[is_within[faces[:, 0]] | is_within[faces[:, 1]] | is_within[faces[:, 2]]]
    return points[faces]


def _heights_at(triangles: np.ndarray, point: np.ndarray) -> np.ndarray:
    """The z at which a line along z through a point (x, y) meets each triangle that it meets."""
    following, opposite = (np.roll(triangles[..., :2] - point, -step, axis=1) for step in (1, 2))
    weights = following[..., 0] * opposite[..., 1] - following[..., 1] * opposite[..., 0]
    is_met = np.all(weights > 0, axis=1) | np.all(weights < 0, axis=1)
    return np.asarray((weights * triangles[..., 2]).sum(axis=1)[is_met] / weights.sum(axis=1)[is_met])
