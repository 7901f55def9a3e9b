"""What a model's geoms look like, copied in the form that the kernels read."""

from collections.abc import Sequence
from typing import NamedTuple

import mujoco
import numpy as np

from .arrays import Array
from .geometry import Geoms
from .meshes import Mesh
from .shapes import ENDLESS, HFIELD, MESH, PLANE
from .textures import Textures, read_textures
from .trees import Tree

# How a point finds its place in a texture: not at all, by its direction from the geom's origin, by its x and y, by
# the mesh's coordinates, or by the primitive's own.
PLAIN, CUBE, PLANAR, MAPPED, WRAPPED = range(5)

NO_SHADOW = " (no shadow)"  # ends the name of a material that casts none, for which MuJoCo has no field
_MOST_GLASSY = 0.5  # an alpha up to this lets all light through
_DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)  # a geom of any other colour overrides its material's
_MATERIAL = np.dtype(
    [
        ("rgba", np.float32, 4),
        ("emission", np.float32),
        ("specular", np.float32),
        ("shininess", np.float32),  # the exponent
        ("mapping", np.int32),
        ("has_holes", np.bool_),  # whether the texture's alpha counts
        ("casts_shadows", np.bool_),
        ("level", np.int64),  # the texture's first
        ("scale", np.float32, 3),  # of the texture coordinates
        ("shift", np.float32, 3),
    ],
    align=True,
)


class Looks(NamedTuple):
    """The appearance of all geoms."""

    materials: Array  # a record for each geom
    textures: Textures
    sky: int  # the skybox's first level, or -1
    normals: Array  # float32 (n, 3)
    normal_faces: Array  # int32 (slots, 3)
    uvs: Array  # float32 (n, 2)
    uv_faces: Array  # int32 (slots, 3)


def read_looks(model: mujoco.MjModel, geoms: Geoms, meshes: Sequence[Mesh], trees: Sequence[Tree]) -> Looks:
    """Copy the materials and textures in use, and the meshes' normals and texture coordinates."""
    materials = np.zeros(model.ngeom, _MATERIAL)
    materials["rgba"], materials["specular"], materials["shininess"] = model.geom_rgba, 0.5, 64.0
    users = np.flatnonzero(model.geom_matid >= 0)
    used = model.geom_matid[users]
    materials["emission"][users] = model.mat_emission[used]
    materials["specular"][users] = model.mat_specular[used]
    materials["shininess"][users] = 128.0 * model.mat_shininess[used]
    inherits = np.all(model.geom_rgba[users] == _DEFAULT_RGBA, axis=1)
    materials["rgba"][users[inherits]] = model.mat_rgba[used[inherits]]
    shadeless = [each for each in range(model.nmat) if model.material(each).name.endswith(NO_SHADOW)]
    materials["casts_shadows"] = (materials["rgba"][:, 3] > _MOST_GLASSY) & ~np.isin(model.geom_matid, shadeless)

    roles = model.mat_texid[used]
    rgb, rgba = roles[:, mujoco.mjtTextureRole.mjTEXROLE_RGB], roles[:, mujoco.mjtTextureRole.mjTEXROLE_RGBA]
    texture = np.where(rgb >= 0, rgb, rgba)
    materials["has_holes"][users] = (rgba >= 0) & (rgba == texture)
    users, texture = users[texture >= 0], texture[texture >= 0]
    skyboxes = np.flatnonzero(model.tex_type == mujoco.mjtTexture.mjTEXTURE_SKYBOX)[:1]
    textures, first_level = read_textures(model, np.union1d(texture, skyboxes))
    materials["level"][users] = first_level[texture]
    for geom, kind in zip(users, model.tex_type[texture], strict=True):
        mapping = _flat_mapping if kind == mujoco.mjtTexture.mjTEXTURE_2D else _cube_mapping
        material = materials[geom]
        material["mapping"], material["scale"], material["shift"] = mapping(model, geoms, geom)

    sky = int(first_level[skyboxes[0]]) if len(skyboxes) else -1
    normals = _join([(mesh.normals, mesh.normal_faces) for mesh in meshes], trees, 3)
    uvs = _join([(mesh.uvs, mesh.uv_faces) for mesh in meshes], trees, 2)
    return Looks(materials, textures, sky, *normals, *uvs)


def _cube_mapping(model: mujoco.MjModel, geoms: Geoms, geom: int) -> tuple[int, Array, Array]:
    uniform, scale = model.mat_texuniform[model.geom_matid[geom]], np.ones(3)
    if geoms.kind[geom] == MESH and uniform:
        scale = model.geom_size[geom]
    elif geoms.kind[geom] not in (MESH, PLANE) and not uniform:
        scale = 1.0 / geoms.half[geom]
    return CUBE, scale, scale * geoms.centre[geom]


def _flat_mapping(model: mujoco.MjModel, geoms: Geoms, geom: int) -> tuple[int, Array, Array]:
    """Lay a 2D texture as MuJoCo's OpenGL renderer does."""
    material, kind = model.geom_matid[geom], geoms.kind[geom]
    size = (model.geom_size if kind == MESH else geoms.half)[geom] * (1, 1, 0)
    endless = size >= ENDLESS
    size = np.where(endless | (size <= 0), 1.0, size)
    repeat = np.append(model.mat_texrepeat[material], 0.0)
    repeat = np.where(repeat > 0, repeat, 1.0) * (size if model.mat_texuniform[material] else 1.0)
    per_metre = repeat / size * (0.5, -0.5, 0.0)
    if kind == PLANE:
        return PLANAR, per_metre, np.where(endless, 0.0, repeat / 2) - 0.5 * endless.any()
    if kind != MESH:
        return WRAPPED, repeat, np.zeros(3)
    if model.geom_type[geom] != HFIELD and model.mesh_texcoordadr[model.geom_dataid[geom]] >= 0:
        return MAPPED, repeat, np.zeros(3)
    return PLANAR, per_metre, per_metre * geoms.centre[geom] - 0.5


def _join(attributes: Sequence[tuple[Array, Array]], trees: Sequence[Tree], width: int) -> tuple[Array, Array]:
    """Join the meshes' values of one attribute, and index them by slot."""
    indices = np.zeros((sum(len(tree.order) for tree in trees), 3), np.int32)
    slot = first = 0
    for (values, faces), tree in zip(attributes, trees, strict=True):
        if len(values):
            np.add(faces.take(tree.order, axis=0), first, out=indices[slot : slot + len(tree.order)])
        slot, first = slot + len(tree.order), first + len(values)
    return np.concatenate([np.empty((0, width), np.float32), *(values for values, _ in attributes)]), indices
