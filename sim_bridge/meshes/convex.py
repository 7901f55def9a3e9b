"""Convex shapes that stand in for a mesh in collisions, and how far one hull is from the truth."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial import ConvexHull

from sim_bridge.common import limits
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.progress import progress_bars
from sim_bridge.meshes.normals import unique_rows
from sim_bridge.meshes.part import MeshPart
from sim_bridge.meshes.run_coacd import LEVELS

_FLAT_BELOW_M = 1e-4
_THICKENED_TO_M = 1e-3
_MOST_CORNERS = 2562
"""MuJoCo works through a hull at every spawn, and takes seconds for a finely rounded one."""
_GRID_CELLS = 40
_SURFACE_SAMPLES = 150_000


def welded(parts: list[MeshPart], size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and faces of all the parts as one surface, scaled by `size`, with no vertex twice."""
    vertices, index = unique_rows(np.concatenate([part.vertices[part.faces.ravel()] for part in parts]))
    return vertices * size, index.reshape(-1, 3)


def solid_hull(points: np.ndarray) -> np.ndarray:
    """The corners (n, 3) of the points' convex hull, thickened evenly along each direction in which it is flat."""
    for direction in _flat_directions(points):
        offset = direction * _THICKENED_TO_M / 2
        points = np.concatenate([points - offset, points + offset])
    corners = points[_hull(points).vertices]
    return corners if len(corners) <= _MOST_CORNERS else _outermost(corners)


def _outermost(corners: np.ndarray) -> np.ndarray:
    """Those that reach furthest in evenly spread directions. Their hull is within about 0.1% of the full size."""
    scaled = corners / np.ptp(corners, axis=0)
    directions = trimesh.creation.icosphere(subdivisions=4).vertices
    return corners[np.unique([np.argmax(scaled @ direction) for direction in directions])]


def decomposed(vertices: np.ndarray, faces: np.ndarray, path: Path) -> list[np.ndarray]:
    """CoACD's convex pieces of the mesh in `path`, each as from `solid_hull`.

    It tries finer and finer settings, and the last that end within the time limit count.
    """
    pieces = [solid_hull(vertices)]
    if len(_flat_directions(vertices)):
        return pieces
    deadline = time.monotonic() + limits.MAX_DECOMPOSITION_S
    with tempfile.TemporaryDirectory() as scratch, progress_bars(counted=True) as progress:
        np.savez(Path(scratch, "mesh.npz"), vertices=vertices, faces=faces)
        for level in progress.track(range(len(LEVELS)), description=f"Splitting {path.name} into convex pieces"):
            try:
                pieces = _run_coacd(Path(scratch), level, deadline - time.monotonic(), path)
            except subprocess.TimeoutExpired:
                log.warning(
                    "%s: splitting it took over %g s, so it collides as %s. Give it a simpler collision mesh.",
                    path,
                    limits.MAX_DECOMPOSITION_S,
                    f"{len(pieces)} coarser pieces" if level else "its convex hull",
                )
                break
    return pieces


def _run_coacd(scratch: Path, level: int, seconds: float, path: Path) -> list[np.ndarray]:
    """In a process of its own, where it can be interrupted, and can neither print nor crash the caller."""
    files = Path(__file__).with_name("run_coacd.py"), scratch / "mesh.npz", scratch / "pieces.npz"
    command = [sys.executable, *map(str, files), str(level)]
    result = subprocess.run(command, capture_output=True, text=True, check=False, timeout=seconds)
    if result.returncode != 0:
        cause = (result.stderr.strip().splitlines() or [f"exit status {result.returncode}"])[-1]
        raise SimBridgeError(f"{path}: CoACD could not split the mesh ({cause}). Repair it, or use its hull.")
    with np.load(files[-1]) as pieces:
        return sorted((solid_hull(piece) for piece in pieces.values()), key=lambda p: p.mean(axis=0).tolist())


def empty_share(vertices: np.ndarray, faces: np.ndarray) -> float:
    """The share of the hull from which a straight line along some axis leaves without meeting the surface.

    Unlike a ratio of volumes, this holds for surfaces that are open, overlap or are wound either way. Flat gives 0.
    """
    if len(_flat_directions(vertices)):
        return 0.0
    cells = (vertices - vertices.min(axis=0)) / np.ptp(vertices, axis=0) * _GRID_CELLS
    return max(0.0, 1 - _enclosed_cells(cells, faces) / _enclosed_cells(cells, _hull(cells).simplices))


def _enclosed_cells(vertices: np.ndarray, faces: np.ndarray) -> int:
    """How many cells of the unit grid have surface on both sides along every axis."""
    points = trimesh.sample.sample_surface(trimesh.Trimesh(vertices, faces, process=False), _SURFACE_SAMPLES, seed=0)[0]
    surface = np.zeros((_GRID_CELLS,) * 3, dtype=bool)
    surface[tuple(points.astype(int).clip(0, _GRID_CELLS - 1).T)] = True
    enclosed = np.ones_like(surface)
    for axis in range(3):
        enclosed &= np.logical_or.accumulate(surface, axis)
        enclosed &= np.flip(np.logical_or.accumulate(np.flip(surface, axis), axis), axis)
    return int(enclosed.sum())


def _flat_directions(points: np.ndarray) -> np.ndarray:
    """The principal axes (0 to 3, 3) along which the points have next to no extent."""
    centred = points - points.mean(axis=0)
    _, axes = np.linalg.eigh(centred.T @ centred)
    return axes.T[np.ptp(centred @ axes, axis=0) < _FLAT_BELOW_M]


def _hull(points: np.ndarray) -> ConvexHull:
    return ConvexHull(points, qhull_options="Q12")  # Q12 accepts the nearly coincident points that CAD exports have
