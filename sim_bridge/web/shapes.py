"""A model's shapes and textures as glTF, which is what a browser draws."""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import mujoco
import numpy as np
import trimesh
from PIL import Image
from trimesh.visual.material import PBRMaterial

from sim_bridge.common.frames import Array, Pose
from sim_bridge.render.raycast.meshes import read_height_field, read_mesh

AMBIENT = 1.3
SUN = 1.6
"""Intensities, of which π shows a surface's own colour."""
TOWARD_SUN = (0.5, -0.25, 1.0)

_GEOM = mujoco.mjtGeom
_ROLE = mujoco.mjtTextureRole
_DEFAULT_RGBA = (0.5, 0.5, 0.5, 1.0)
"""A geom of any other colour overrides its material's."""
_ENDLESS_HALF_M = 200.0
_LARGEST_TEXTURE = 1024
_TEXEL_BUDGET = 8 * 2**20
"""For one file. Past it, its textures are halved."""
_AROUND = 32
_DISPLAY_GAMMA = 2.2


class _Surface(NamedTuple):
    """Triangles in a geom's frame. `uv` has its origin at an image's top left."""

    vertices: Array
    normals: Array
    faces: np.ndarray
    uv: Array


def colour_of(model: mujoco.MjModel, geom: int) -> Array:
    """Red, green, blue and opacity."""
    material = model.geom_matid[geom]
    inherits = material >= 0 and np.array_equal(model.geom_rgba[geom], _DEFAULT_RGBA)
    return model.mat_rgba[material] if inherits else model.geom_rgba[geom]


def to_glb(model: mujoco.MjModel, placed: Sequence[tuple[int, Pose]], *, is_still: bool) -> bytes:
    """Geoms, each with its pose. Those that look alike become one mesh.

    Still ones get their light in their vertices' colours, which a browser with no GPU draws several times as fast.
    """
    looks: dict[tuple[int, tuple[float, ...]], list[_Surface]] = {}
    for geom, X_BG in placed:
        texture = _texture_of(model, geom)
        surface = _surface(model, geom)
        uv = _mapped(model, geom, texture, surface) if texture >= 0 else surface.uv
        moved = _Surface(X_BG.apply(surface.vertices), surface.normals @ X_BG.rotation.T, surface.faces, uv)
        looks.setdefault((texture, tuple(colour_of(model, geom).tolist())), []).append(moved)
    images = _images(model, {texture for texture, _ in looks if texture >= 0})
    scene = trimesh.Scene()
    for (texture, rgba), surfaces in looks.items():
        scene.add_geometry(_mesh(surfaces, rgba, images.get(texture), is_lit=is_still))
    options = {"include_normals": not is_still, "tree_postprocessor": _leave_unlit if is_still else None}
    return bytes(scene.export(file_type="glb", **options))


def _leave_unlit(tree: dict[str, Any]) -> None:
    tree["extensionsUsed"] = ["KHR_materials_unlit"]
    for material in tree["materials"]:
        material["extensions"] = {"KHR_materials_unlit": {}}


def _mesh(
    surfaces: list[_Surface], rgba: tuple[float, ...], image: Image.Image | None, *, is_lit: bool
) -> trimesh.Trimesh:
    firsts = np.cumsum([0, *(len(each.vertices) for each in surfaces)])
    material = PBRMaterial(
        baseColorFactor=np.clip(rgba, 0, 1) ** [*[_DISPLAY_GAMMA] * 3, 1],
        baseColorTexture=image,
        metallicFactor=0.0,
        roughnessFactor=0.8,
        doubleSided=True,
        alphaMode="BLEND" if rgba[3] < 1 else "MASK" if image and image.mode == "RGBA" else "OPAQUE",
    )
    uv = np.concatenate([each.uv for each in surfaces]) * (1, -1) + (0, 1) if image else None  # trimesh's v is up
    normals = np.concatenate([each.normals for each in surfaces])
    visual = trimesh.visual.TextureVisuals(uv=uv, material=material)
    if is_lit:
        light = (AMBIENT + SUN * (normals @ _unit(np.array(TOWARD_SUN))).clip(0)) / np.pi
        visual.vertex_attributes["color"] = (255 * np.column_stack([light, light, light, light * 0 + 1])).astype("u1")
    return trimesh.Trimesh(
        np.concatenate([each.vertices for each in surfaces]),
        np.concatenate([each.faces + first for each, first in zip(surfaces, firsts, strict=False)]),
        vertex_normals=normals,
        visual=visual,
        process=False,
    )


def _texture_of(model: mujoco.MjModel, geom: int) -> int:
    if (material := model.geom_matid[geom]) < 0:
        return -1
    rgb, rgba = model.mat_texid[material, [int(_ROLE.mjTEXROLE_RGB), int(_ROLE.mjTEXROLE_RGBA)]].tolist()
    return int(rgb if rgb >= 0 else rgba)


def _images(model: mujoco.MjModel, textures: set[int]) -> dict[int, Image.Image]:
    texels = (model.tex_width * model.tex_height)[list(textures)]
    side = _LARGEST_TEXTURE
    while np.minimum(texels, side**2).sum() > _TEXEL_BUDGET:
        side //= 2
    images: dict[int, Image.Image] = {}
    for texture in textures:
        pixels = model.tex(texture).data
        image = Image.fromarray(pixels if pixels.shape[2] >= 3 else pixels[..., 0])
        image, file = image.reduce(-(-min(image.size) // side)), io.BytesIO()
        if image.mode == "RGBA" and pixels[..., 3].min() < 255:
            images[texture] = image
            continue
        image.convert("RGB").save(file, "JPEG", quality=92)
        images[texture] = Image.open(file)  # trimesh keeps a file's format, and PNG takes ten times as long
    return images


def _mapped(model: mujoco.MjModel, geom: int, texture: int, surface: _Surface) -> Array:
    """As MuJoCo lays a texture."""
    material, kind, size = model.geom_matid[geom], model.geom_type[geom], model.geom_size[geom, :2]
    if model.tex_type[texture] != mujoco.mjtTexture.mjTEXTURE_2D:
        return _on_cube(model, geom, texture, surface)
    is_endless = size <= 0
    size = np.where(is_endless, 1.0, size)
    repeat = np.where(model.mat_texrepeat[material] > 0, model.mat_texrepeat[material], 1.0)
    repeat = repeat * size if model.mat_texuniform[material] else repeat
    planar = surface.vertices[:, :2] * repeat / size * (0.5, -0.5)
    if kind == _GEOM.mjGEOM_PLANE:
        return planar + np.where(is_endless, 0.0, repeat / 2) - 0.5 * is_endless.any()
    has_own = kind == _GEOM.mjGEOM_MESH and model.mesh_texcoordadr[model.geom_dataid[geom]] >= 0
    return surface.uv * repeat if has_own or model.geom_dataid[geom] < 0 else planar - 0.5


def _on_cube(model: mujoco.MjModel, geom: int, texture: int, surface: _Surface) -> Array:
    """Each vertex takes the face that its normal points to. That is exact for a cube."""
    half = np.abs(surface.vertices).max(axis=0).clip(1e-9)
    x, y, z = (surface.vertices / half).T
    axis = np.abs(surface.normals).argmax(axis=1)
    sign = np.sign(surface.normals[np.arange(len(axis)), axis])
    u, v = np.choose(axis, [-sign * z, x, sign * x]), np.choose(axis, [-y, sign * z, -y])
    faces = model.tex_height[texture] // model.tex_width[texture]
    return np.column_stack([(u + 1) / 2, ((2 * axis + (sign < 0)) % faces + (v + 1) / 2) / faces])


def _surface(model: mujoco.MjModel, geom: int) -> _Surface:
    kind, size = _GEOM(model.geom_type[geom]), model.geom_size[geom]
    if kind == _GEOM.mjGEOM_PLANE:
        return _face(np.append(np.where(size[:2] > 0, size[:2], _ENDLESS_HALF_M), 0.0), 2, 1)
    if kind == _GEOM.mjGEOM_BOX:
        return _joined([_face(size, axis, sign) for axis in range(3) for sign in (1, -1)])
    if model.geom_dataid[geom] >= 0 and kind in (_GEOM.mjGEOM_MESH, _GEOM.mjGEOM_SDF, _GEOM.mjGEOM_HFIELD):
        return _triangles(model, geom)
    down = np.linspace(0, np.pi, _AROUND // 2 + 1)
    arc = np.column_stack([np.sin(down), np.cos(down)])
    if kind == _GEOM.mjGEOM_CYLINDER:
        profile = np.array([[0, 1], [1, 1], [1, 1], [1, -1], [1, -1], [0, -1]]) * size[:2]
        side = _revolved(profile, np.array([[0, 1], [0, 1], [1, 0], [1, 0], [0, -1], [0, -1]]), profile[:, 1] / size[1])
        on_cap = np.abs(side.normals[:, 2:]) > 0.5
        return side._replace(uv=np.where(on_cap, (side.vertices[:, :2] / size[0] + 1) / 2, side.uv))
    if kind == _GEOM.mjGEOM_CAPSULE:
        half, across = np.arange(_AROUND // 4 + 1), [_AROUND // 4] * 2
        rows = np.concatenate([half, across, half + _AROUND // 4])
        ends = np.repeat([1, -1], len(rows) // 2)[:, np.newaxis] * (0, size[1])
        heights = np.linspace(1, -1, len(half))
        return _revolved(arc[rows] * size[0] + ends, arc[rows], np.concatenate([heights, (1, -1), heights]))
    ball = _revolved(arc, arc, 1 - 2 * down / np.pi)
    radii = size if kind == _GEOM.mjGEOM_ELLIPSOID else np.full(3, size[0])
    return ball._replace(vertices=ball.vertices * radii, normals=_unit(ball.normals / radii))


def _face(half: Array, axis: int, sign: int) -> _Surface:
    """One of a box's six."""
    across = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
    corners = np.insert(across, axis, sign, axis=1)
    faces = np.array([[0, 1, 2], [0, 2, 3]])[:, :: sign * (-1 if axis == 1 else 1)]
    return _Surface(corners * half, np.tile(sign * np.eye(3)[axis], (4, 1)), faces, (across * (1, -1) + 1) / 2)


def _joined(surfaces: list[_Surface]) -> _Surface:
    moved = [each._replace(faces=each.faces + index * len(each.vertices)) for index, each in enumerate(surfaces)]
    return _Surface(*map(np.concatenate, zip(*moved, strict=True)))


def _revolved(profile: Array, normals: Array, heights: Array) -> _Surface:
    """From radius and z, top to bottom. An image wraps it from a height of 1 to one of -1."""
    turns = np.linspace(0, 1, _AROUND + 1)
    ring = np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns), np.ones_like(turns)])
    vertices, normals = ((each[:, np.newaxis, [0, 0, 1]] * ring).reshape(-1, 3) for each in (profile, normals))
    grid = np.arange(len(vertices)).reshape(len(profile), -1)
    quads = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=-1).reshape(-1, 4)
    uv = np.stack(np.meshgrid(turns, (1 - heights) / 2), axis=-1).reshape(-1, 2)
    return _Surface(vertices, normals, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), uv)


def _triangles(model: mujoco.MjModel, geom: int) -> _Surface:
    """MuJoCo indexes positions, normals and texture coordinates apart, and glTF together."""
    read = read_height_field if model.geom_type[geom] == _GEOM.mjGEOM_HFIELD else read_mesh
    mesh = read(model, model.geom_dataid[geom])
    uvs, uv_faces = (mesh.uvs, mesh.uv_faces) if len(mesh.uvs) else (np.zeros((1, 2)), np.zeros_like(mesh.faces))
    corners = mesh.vertices[mesh.faces]
    flat = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))[:, np.newaxis]
    normals = mesh.normals[mesh.normal_faces]
    is_crease = np.sum(normals * flat, axis=2, keepdims=True) < 0.8  # as MuJoCo draws it
    own_normal = len(mesh.normals) + np.arange(len(mesh.faces))[:, np.newaxis]
    keys = np.where(is_crease[..., 0], own_normal, mesh.normal_faces).astype(np.int64) * len(mesh.vertices) + mesh.faces
    keys = np.unique(keys.ravel(), return_inverse=True)[1] * len(uvs) + uv_faces.ravel()
    _, kept, faces = np.unique(keys, return_index=True, return_inverse=True)
    normals = np.where(is_crease, flat, normals).reshape(-1, 3)[kept]
    return _Surface(corners.reshape(-1, 3)[kept], normals, faces.reshape(-1, 3), uvs[uv_faces.ravel()[kept]])


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-30)
