"""The meshes, height fields, textures and materials of one spec. Shapes that need the same one share it."""

import functools
from collections.abc import Callable, Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import mujoco
import numpy as np

from sim_bridge.common.limits import MAX_SURFACE_TRIANGLES
from sim_bridge.description.geometry import Mesh, Terrain
from sim_bridge.description.links import Material
from sim_bridge.meshes import MeshFile, MeshPart, load_heights, load_texture
from sim_bridge.meshes.textures import reduced
from sim_bridge.model.shapes import THINNEST_M, Form
from sim_bridge.render.raycast.materials import NO_SHADOW

_Made = TypeVar("_Made")
_MESH = mujoco.mjtGeom.mjGEOM_MESH
_SHELL = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
_RGBA = 4
_LARGE_SIDE = 1024
_FINEST_M = 1e-3
"""About what a pixel of a VGA camera covers at 0.4 m."""
_TERRAIN_BASE_M = 1.0
"""The depth of the solid ground below a terrain's lowest point."""


class Assets:
    """An `identity` is whatever tells one asset of its kind from another.

    Given `images`, it leaves flat textures blank, and puts their pixels there by name: a spec copies them slowly.
    """

    def __init__(self, spec: mujoco.MjSpec, images: dict[str, np.ndarray] | None = None) -> None:
        self.most_triangles = MAX_SURFACE_TRIANGLES
        """Of a mesh that collides as its surface."""
        self._spec, self._images = spec, images
        self._made: dict[Hashable, Any] = {}
        self._count = 0

    def once(self, identity: Hashable, make: Callable[[], _Made]) -> _Made:
        if identity not in self._made:
            self._made[identity] = make()
        made: _Made = self._made[identity]
        return made

    def mesh_file(self, path: Path, mesh: Mesh) -> MeshFile:
        return self.once(
            ("file", path, mesh), lambda: MeshFile(path, mesh.scale, mesh.part, is_centred=mesh.is_centred)
        )

    def image(self, material: Material) -> np.ndarray:
        """Of one that has a texture."""
        path, has_holes = material.texture, material.has_holes
        assert path
        return self.once(("image", path, has_holes), lambda: load_texture(path, has_holes=has_holes))

    def hulls(self, pieces: Sequence[np.ndarray]) -> list[Form]:
        """Of convex solids, from their vertices (n, 3)."""
        return [{"type": _MESH, "meshname": self._add_mesh("hull", piece).name} for piece in pieces]

    def plates(self, pieces: Sequence[np.ndarray]) -> list[Form]:
        """The same for pieces that need no mass, and may be thin and far from the origin: MuJoCo keeps 32 bits."""
        centres = (piece.mean(axis=0) for piece in pieces)
        return [
            {"type": _MESH, "meshname": self._add_mesh("plate", piece - centre, inertia=_SHELL).name, "pos": centre}
            for piece, centre in zip(pieces, centres, strict=True)
        ]

    def visual(self, identity: Hashable, part: MeshPart) -> Form:
        def add() -> Form:
            mesh = self._add_mesh("mesh", part.vertices, inertia=_SHELL)
            mesh.usernormal = part.normals.ravel().data
            mesh.userface = part.faces.ravel().data
            if part.uv is not None:
                mesh.usertexcoord = part.uv.ravel().data
            return {"type": _MESH, "meshname": mesh.name}

        return self.once(("mesh", identity, part.uv is None), add)

    def terrain(self, path: Path, terrain: Terrain) -> Form:
        def add() -> Form:
            heights = load_heights(path, terrain.size[2])[::-1]
            # MuJoCo stretches the heights to fill the field's size.
            size = np.maximum([terrain.size[0] / 2, terrain.size[1] / 2, np.ptp(heights), _TERRAIN_BASE_M], THINNEST_M)
            rows, columns = heights.shape
            field = self._spec.add_hfield(name=self._name("terrain"), nrow=rows, ncol=columns, size=size)
            field.userdata = heights.ravel()
            return {"type": mujoco.mjtGeom.mjGEOM_HFIELD, "hfieldname": field.name, "pos": (0, 0, heights.min())}

        return self.once(("terrain", path, terrain), add)

    def part_texture(self, part: MeshPart) -> str:
        """A large one is made smaller, as far as its texels stay finer than a camera resolves."""
        assert part.texture is not None
        image, factor = part.texture, 1
        while max(image.shape) >= 2 * factor * _LARGE_SIDE and 0 < 2 * factor * part.texel_m() <= _FINEST_M:
            factor *= 2
        if factor > 1:
            image = self.once(("reduced", part.texture_key, factor), functools.partial(reduced, image, factor))
        return self.texture((part.texture_key, factor), image, cube=False)

    def texture(self, identity: Hashable, image: np.ndarray, *, cube: bool) -> str:
        """A cube texture shows the image on every side of a primitive."""

        def add() -> str:
            pixels = image
            if cube:
                side = max(image.shape[:2])
                rows, columns = (np.arange(side) * length // side for length in image.shape[:2])
                pixels = image[rows][:, columns]
            kind = mujoco.mjtTexture.mjTEXTURE_CUBE if cube else mujoco.mjtTexture.mjTEXTURE_2D
            height, width, channels = pixels.shape
            texture = self._spec.add_texture(name=self._name("texture"), type=kind, height=height, width=width)
            texture.nchannel = channels
            if cube or channels == _RGBA or self._images is None:
                texture.data = pixels.tobytes()
            else:
                texture.builtin, self._images[texture.name] = mujoco.mjtBuiltin.mjBUILTIN_FLAT, pixels
            return str(texture.name)

        return self.once(("texture", identity, cube), add)

    def material(self, texture: str | None, finish: Material, *, repeat: tuple[float, float] = (1, 1)) -> Form:
        """Nothing where MuJoCo's default serves."""
        if texture is None and finish.specular is None and not finish.emission and finish.casts_shadows:
            return {}

        def add() -> Form:
            name = self._name("material") + ("" if finish.casts_shadows else NO_SHADOW)
            material = self._spec.add_material(name=name, emission=finish.emission)
            if finish.specular is not None:
                material.specular = finish.specular
            if texture:
                material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = texture
                if self._spec.texture(texture).nchannel == _RGBA:
                    material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGBA] = texture
                material.texrepeat = repeat
            return {"material": material.name}

        return self.once(("material", texture, repeat, finish.specular, finish.emission, finish.casts_shadows), add)

    def _add_mesh(self, kind: str, vertices: np.ndarray, **options: Any) -> mujoco.MjsMesh:
        mesh = self._spec.add_mesh(name=self._name(kind), **options)
        # MuJoCo copies a buffer several times faster than an array or a list.
        mesh.uservert = vertices.astype(np.float32).ravel().data
        return mesh

    def _name(self, kind: str) -> str:
        self._count += 1
        return f"{kind}{self._count}"
