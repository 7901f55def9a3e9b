"""A model's shapes, and the list of those that one cast may hit."""

import math
from typing import NamedTuple

import mujoco
import numpy as np

from sim_bridge.common.jit import inline, kernel

from .arrays import Array
from .lanes import LANES
from .meshes import Mesh, read_height_field, read_mesh
from .shapes import CAPSULE, CYLINDER, ELLIPSOID, ENDLESS, HFIELD, MESH, PLANE
from .trees import Tree

# The rows of Targets.table.
CENTRE, DISTANCE, AXES, HALF, TARGET_ROWS = 0, 3, 4, 13, 16

_SPHERE, _SDF = int(mujoco.mjtGeom.mjGEOM_SPHERE), int(mujoco.mjtGeom.mjGEOM_SDF)


class Poses(NamedTuple):
    """Where a model's geoms and lights are at one moment: float64 arrays, named and shaped as in MjData."""

    geom_xpos: Array
    geom_xmat: Array
    light_xpos: Array
    light_xdir: Array

    @classmethod
    def of(cls, data: mujoco.MjData) -> "Poses":
        """Copy the poses that MuJoCo last computed."""
        return cls(data.geom_xpos.copy(), data.geom_xmat.copy(), data.light_xpos.copy(), data.light_xdir.copy())


class Geoms(NamedTuple):
    """Each geom's shape. Kernels work in its *box frame*: its own axes, at the centre of its bounding box."""

    kind: Array  # int32 (ngeom,): a sphere is an ELLIPSOID, and all that has triangles is a MESH
    root: Array  # int32 (ngeom,): a mesh's root node
    centre: Array  # float32 (ngeom, 3), in the geom's frame
    half: Array  # float32 (ngeom, 3)
    casts_shadows: Array  # bool (ngeom,)


class Targets(NamedTuple):
    """The geoms of one cast, nearest first, in the world's axes and measured from the cast's reference point."""

    geom: Array  # int64 (n,)
    table: Array  # float32 (n / 16, TARGET_ROWS, 16): centre, distance to the box, axes, half-sizes


def read_meshes(model: mujoco.MjModel) -> tuple[list[Mesh], Array]:
    """Return the meshes and height fields in use, and each geom's index among them, or -1."""
    meshes: list[Mesh] = []
    index = np.full(model.ngeom, -1)
    for kinds, read in (((MESH, _SDF), read_mesh), ((HFIELD,), read_height_field)):
        users = np.isin(model.geom_type, kinds)
        assets, inverse = np.unique(model.geom_dataid[users], return_inverse=True)
        index[users] = len(meshes) + inverse
        meshes += [read(model, asset) for asset in assets]
    return meshes, index


def read_geoms(model: mujoco.MjModel, trees: list[Tree], mesh_of_geom: Array) -> Geoms:
    """Copy the shapes of all geoms."""
    kind, half = model.geom_type.astype(np.int32), model.geom_size.astype(np.float32)
    rods, spheres, planes = np.isin(kind, (CAPSULE, CYLINDER)), kind == _SPHERE, kind == PLANE
    half[rods] = half[rods][:, [0, 0, 1]]
    half[kind == CAPSULE, 2] += half[kind == CAPSULE, 0]
    half[spheres], kind[spheres] = half[spheres, :1], ELLIPSOID
    half[planes] = np.where(half[planes] > 0, half[planes], ENDLESS) * (1, 1, 0)
    geoms = Geoms(kind, np.zeros_like(kind), np.zeros_like(half), half, np.ones(len(kind), bool))
    for geom in np.flatnonzero(mesh_of_geom >= 0):
        tree = trees[mesh_of_geom[geom]]
        kind[geom], geoms.root[geom], geoms.centre[geom], half[geom] = MESH, tree.root, tree.centre, tree.half
    return geoms


def find_targets(geoms: Geoms, poses: Poses, seen: Array, reference_W: Array, reach: float) -> Targets:
    """List the seen geoms that come within `reach` of the reference point."""
    if not len(geoms.kind) == len(seen) == len(poses.geom_xpos) == len(poses.geom_xmat):
        raise ValueError(f"the poses and the mask of geoms must be for this scene's {len(geoms.kind)} geoms")
    listed = np.flatnonzero(seen)
    rows = np.empty((len(listed), TARGET_ROWS), np.float32)
    _place(geoms, listed, poses.geom_xpos, poses.geom_xmat, reference_W, rows)
    chosen = np.flatnonzero(rows[:, DISTANCE] <= reach)
    chosen = chosen[np.argsort(rows[chosen, DISTANCE], kind="stable")]
    table = np.full((len(chosen) + -len(chosen) % LANES, TARGET_ROWS), math.nan, np.float32)  # which no test passes
    table[: len(chosen)] = rows[chosen]
    return Targets(listed[chosen], table.reshape(-1, LANES, TARGET_ROWS).swapaxes(1, 2).copy())


@kernel
def _place(geoms: Geoms, listed: Array, xpos: Array, xmat: Array, reference_W: Array, rows: Array) -> None:
    for index in range(len(rows)):
        geom = listed[index]
        row, half = rows[index], geoms.half[geom]
        for i in range(3):
            centre = xpos[geom, i] - reference_W[i]
            for axis in range(3):
                centre += xmat[geom, 3 * i + axis] * geoms.centre[geom, axis]
                row[AXES + 3 * axis + i] = xmat[geom, 3 * i + axis]
            row[CENTRE + i], row[HALF + i] = centre, half[i]
        square = 0.0
        for axis in range(3):
            gap = max(abs(_dot(row, CENTRE, row, AXES + 3 * axis)) - half[axis], 0.0)
            square += gap * gap
        row[DISTANCE] = math.sqrt(square)


@inline
def _dot(a: Array, i: int, b: Array, j: int) -> float:
    product: float = a[i] * b[j] + a[i + 1] * b[j + 1] + a[i + 2] * b[j + 2]
    return product
