"""Mesh files (STL, OBJ, DAE, glTF) as arrays that MuJoCo takes: coloured parts to look at, convex ones to collide.

Axes are those of Jazzy's RViz and of Gazebo: a DAE's unit counts, and no format's idea of which way is up does. Every
result is cached by the content of the files that it came from. trimesh, pycollada and SciPy are slow to import, so the
modules that need them are imported only on a cache miss.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from sim_bridge.common import array_cache
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_DISTANCE_M, MAX_SURFACE_TRIANGLES
from sim_bridge.meshes.converted import load_converted
from sim_bridge.meshes.part import MeshPart
from sim_bridge.meshes.textures import load_heights, load_texture

__all__ = ["MeshFile", "MeshPart", "load_heights", "load_texture"]

Scale = tuple[float, float, float]


class MeshFile:
    """A file at a scale. Raises SimBridgeError for one that cannot be used.

    `only` names the one node or object to keep, and `is_centred` moves the middle of its bounding box to the origin.
    """

    def __init__(self, path: Path, scale: Scale, only: str | None = None, *, is_centred: bool = False) -> None:
        self._path, self._scale = path, scale
        self._size = np.abs(np.asarray(scale, dtype=float))
        key, self._parts, self.faults = load_converted(path, only)
        self._key = array_cache.make_key(key, self._size.tolist(), is_centred)
        self.triangles = sum(len(part.faces) for part in self._parts)
        if is_centred:
            points = np.concatenate([part.vertices for part in self._parts])
            middle = (points.min(axis=0) + points.max(axis=0)) / 2
            self._parts = [replace(part, vertices=part.vertices - middle) for part in self._parts]
        reach = max(np.abs(part.vertices * self._size).max() for part in self._parts)
        if reach > MAX_DISTANCE_M:
            raise SimBridgeError(
                f"{path}: at scale {scale} it reaches {reach:.3g} m, past the limit of {MAX_DISTANCE_M:,.0f} m."
            )

    def parts(self) -> list[MeshPart]:
        """One for each material, in metres, with node transforms and the scale applied.

        Each has some area and at least the four vertices that MuJoCo asks for, but it may be flat or open. One whose
        material file or texture is among `faults` is without it.
        """
        visible = [part for part in (part.scaled(self._scale) for part in self._parts) if part.has_area()]
        if not visible:
            raise SimBridgeError(f"{self._path}: at scale {self._scale}, the mesh has no surface to show.")
        return visible

    def convex_parts(self, *, decompose: bool) -> list[np.ndarray]:
        """The vertices (n, 3) of the mesh's convex hull or, with `decompose`, of convex pieces that keep its hollows.

        Every piece has volume: a flat one is thickened. Scales that differ only in sign give exact mirror images.
        """

        def compute() -> list[np.ndarray]:
            from sim_bridge.meshes import convex

            vertices, faces = convex.welded(self._parts, self._size)
            return convex.decomposed(vertices, faces, self._path) if decompose else [convex.solid_hull(vertices)]

        return self._pieces(compute, "convex", decompose)

    def diagonal_m(self) -> float:
        """Of its bounding box."""
        points = np.concatenate([part.vertices for part in self._parts])
        return float(np.linalg.norm(np.ptp(points, axis=0) * self._size))

    def surface_pieces(self, up: np.ndarray, most: int = MAX_SURFACE_TRIANGLES) -> list[np.ndarray]:
        """The vertices (n, 3) of convex pieces that together are its surface. `up` is a unit vector against gravity.

        A mesh with more triangles than `most` is first simplified to that many.
        """
        up = np.round(up * np.copysign(1.0, self._scale), 1) + 0.0

        def compute() -> list[np.ndarray]:
            from sim_bridge.meshes import convex, surface

            vertices, faces = convex.welded(self._parts, self._size)
            if len(faces) > most:
                import fast_simplification

                vertices, faces = fast_simplification.simplify(vertices, faces, target_count=most)
            return surface.surface_pieces(vertices, faces, up) or [convex.solid_hull(vertices)]

        return self._pieces(compute, "surface", up.tolist(), min(most, self.triangles))

    def enclosure(self, most: int) -> tuple[np.ndarray, bool]:
        """About `most` triangles (n, 3, 3) or fewer around its volume, and whether they are not its convex hull's."""

        def compute() -> array_cache.Arrays:
            from sim_bridge.meshes import closed, convex

            triangles, is_own = closed.enclosure(*convex.welded(self._parts, self._size), most)
            return {"triangles": triangles, "is_own": np.array(is_own)}

        arrays = array_cache.load_or_compute(array_cache.make_key(self._key, "enclosure", most), compute)
        return arrays["triangles"] * np.copysign(1.0, self._scale), bool(arrays["is_own"])

    def concavity(self) -> float:
        """Roughly the share of the hull's volume that is open air, from 0 to 1. A sealed hollow counts as solid."""

        def compute() -> array_cache.Arrays:
            from sim_bridge.meshes import convex

            return {"share": np.array(convex.empty_share(*convex.welded(self._parts, self._size)))}

        return float(array_cache.load_or_compute(array_cache.make_key(self._key, "concavity"), compute)["share"])

    def _pieces(self, compute: Callable[[], list[np.ndarray]], *purpose: object) -> list[np.ndarray]:
        def joined() -> array_cache.Arrays:
            pieces = compute()
            return {"vertices": np.concatenate(pieces), "counts": np.array([len(piece) for piece in pieces])}

        arrays = array_cache.load_or_compute(array_cache.make_key(self._key, *purpose), joined)
        return np.split(arrays["vertices"] * np.copysign(1.0, self._scale), np.cumsum(arrays["counts"])[:-1])
