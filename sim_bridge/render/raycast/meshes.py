"""The triangles of a model's meshes and height fields."""

from typing import NamedTuple

import mujoco
import numpy as np

from .arrays import Array


class Mesh(NamedTuple):
    """Triangles in a geom's frame. Each `*_faces` is int32 (n, 3), and indexes the float32 array before it."""

    vertices: Array
    faces: Array
    normals: Array
    normal_faces: Array
    uvs: Array  # empty where the mesh has no texture coordinates
    uv_faces: Array


def read_mesh(model: mujoco.MjModel, mesh: int) -> Mesh:
    """Return views of a mesh asset."""
    faces = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
    return Mesh(
        model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]],
        model.mesh_face[faces],
        model.mesh_normal[model.mesh_normaladr[mesh] :][: model.mesh_normalnum[mesh]],
        model.mesh_facenormal[faces],
        model.mesh_texcoord[model.mesh_texcoordadr[mesh] :][: model.mesh_texcoordnum[mesh]],
        model.mesh_facetexcoord[faces],
    )


def read_height_field(model: mujoco.MjModel, field: int) -> Mesh:
    """Triangulate a height field as MuJoCo does, and close it with its sides and base."""
    rows, columns = int(model.hfield_nrow[field]), int(model.hfield_ncol[field])
    half_x, half_y, top, base = model.hfield_size[field]
    heights = top * model.hfield_data[model.hfield_adr[field] :][: rows * columns].reshape(rows, columns)
    x, y = np.linspace(-half_x, half_x, columns), np.linspace(-half_y, half_y, rows)
    surface = np.stack([*np.meshgrid(x, y), heights], axis=-1).reshape(-1, 3)
    slope_y, slope_x = np.gradient(heights, y[1] - y[0], x[1] - x[0])
    normals = np.stack([-slope_x, -slope_y, np.ones_like(heights)], axis=-1).reshape(-1, 3)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)

    grid = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    rim = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
    foot = grid.size + np.arange(rim.size, dtype=np.int32)
    quads = np.concatenate(
        [
            np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4),
            np.stack([rim, foot, np.roll(foot, -1), np.roll(rim, -1)], axis=-1),
            foot[np.cumsum([0, columns - 1, rows - 1, columns - 1])][np.newaxis, ::-1],
        ]
    )
    faces = np.ascontiguousarray(quads[:, [0, 1, 2, 0, 2, 3]]).reshape(-1, 3)
    vertices = np.concatenate([surface, surface[rim] * (1, 1, 0) - (0, 0, base)]).astype(np.float32)
    normals = np.concatenate([normals, np.zeros((1, 3))]).astype(np.float32)
    normal_faces = faces.copy()
    normal_faces[np.any(faces >= grid.size, axis=1)] = grid.size  # a zero normal leaves the sides and base flat
    return Mesh(vertices, faces, normals, normal_faces, np.empty((0, 2), np.float32), faces)
