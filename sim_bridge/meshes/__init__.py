"""Mesh files (STL, OBJ, DAE, glTF) as arrays that MuJoCo takes: coloured parts to look at, convex ones to collide.

Axes are those of Jazzy's RViz: a DAE's unit counts, and no format's idea of which way is up does. Every result is
cached by the content of the files that it came from. trimesh, pycollada and SciPy are slow to import, so the modules
that need them are imported only on a cache miss.
"""

from pathlib import Path

import numpy as np

from sim_bridge.common import array_cache
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_DISTANCE_M
from sim_bridge.meshes.converted import load_converted
from sim_bridge.meshes.part import MeshPart
from sim_bridge.meshes.textures import load_texture

__all__ = ["MeshPart", "concavity", "convex_parts", "load_mesh", "load_texture"]

Scale = tuple[float, float, float]


def load_mesh(path: Path, scale: Scale) -> list[MeshPart]:
    """One part for each material, in metres, with node transforms and `scale` applied.

    Each part has some area and at least the four vertices that MuJoCo asks for, but it may be flat or open. A missing
    material file or texture leaves the part without it. Raises SimBridgeError for a file that cannot be used.
    """
    _, parts = _load_within_reach(path, scale)
    visible = [part for part in (part.scaled(scale) for part in parts) if part.has_area()]
    if not visible:
        raise SimBridgeError(f"{path}: at scale {scale}, the mesh has no surface to show.")
    return visible


def convex_parts(path: Path, scale: Scale, *, decompose: bool) -> list[np.ndarray]:
    """The vertices (n, 3) of the mesh's convex hull or, with `decompose`, of convex pieces that keep its hollows.

    Every piece has volume: a flat one is thickened. Scales that differ only in sign give exact mirror images.
    """
    key, parts = _load_within_reach(path, scale)
    size = np.abs(np.asarray(scale, dtype=float))

    def compute() -> array_cache.Arrays:
        from sim_bridge.meshes import convex

        vertices, faces = convex.welded(parts, size)
        pieces = convex.decomposed(vertices, faces, path) if decompose else [convex.solid_hull(vertices)]
        return {str(index): piece for index, piece in enumerate(pieces)}

    pieces = array_cache.load_or_compute(array_cache.make_key(key, "convex", size.tolist(), decompose), compute)
    return [piece * np.copysign(1.0, scale) for piece in pieces.values()]


def concavity(path: Path, scale: Scale) -> float:
    """Roughly the share of the hull's volume that is open air, from 0 to 1. A sealed hollow counts as solid."""
    key, parts = _load_within_reach(path, scale)
    size = np.abs(np.asarray(scale, dtype=float))

    def compute() -> array_cache.Arrays:
        from sim_bridge.meshes import convex

        return {"share": np.array(convex.empty_share(*convex.welded(parts, size)))}

    return float(array_cache.load_or_compute(array_cache.make_key(key, "concavity", size.tolist()), compute)["share"])


def _load_within_reach(path: Path, scale: Scale) -> tuple[str, list[MeshPart]]:
    key, parts = load_converted(path)
    reach = max(np.abs(part.vertices * np.asarray(scale, dtype=float)).max() for part in parts)
    if reach > MAX_DISTANCE_M:
        raise SimBridgeError(
            f"{path}: at scale {scale} it reaches {reach:.3g} m, past the limit of {MAX_DISTANCE_M:,.0f} m."
        )
    return key, parts
