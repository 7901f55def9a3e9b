"""Links' collision and visual shapes as geoms, with the meshes and textures that they need."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from sim_bridge import meshes
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Box, Capsule, Cylinder, Mesh, Sphere
from sim_bridge.description.links import Link, Shape
from sim_bridge.model.contacts import DEFAULT_FRICTION, set_surface

SEEN_GROUP = 2
HIDDEN_GROUP = 3
"""MuJoCo shows groups 0 to 2 by default, and sensors see the same."""

_GREY = (0.7, 0.7, 0.7, 1.0)
_THINNEST_M = 1e-4
_NOTICEABLY_CONCAVE = 0.3


class ShapeBuilder:
    """Adds shapes to one robot's spec. Links that use the same mesh at the same scale share it."""

    def __init__(self, spec: mujoco.MjSpec, notes: Notes) -> None:
        self._spec = spec
        self._notes = notes
        self._assets: dict[tuple[Any, ...], str] = {}

    def add_collisions(self, body: mujoco.MjsBody, link: Link, *, decompose: bool) -> None:
        for shape in link.collisions:
            for form in self._collision_forms(link, shape, decompose=decompose):
                geom = body.add_geom(
                    pos=shape.pose.position, quat=shape.pose.wxyz, density=0, group=HIDDEN_GROUP, **form
                )
                coloured = (each.material.rgba for each in (shape, *link.visuals) if each.material.rgba)
                geom.rgba = (*next(coloured, _GREY)[:3], 1)
                set_surface(geom, DEFAULT_FRICTION if link.friction is None else link.friction)

    def add_visuals(self, body: mujoco.MjsBody, link: Link) -> bool:
        """Whether the link has a usable visual."""
        added = False
        for shape in link.visuals:
            try:
                forms = list(self._visual_forms(link, shape))
            except SimBridgeError as error:
                self._notes.add("warning", shape.place, f"a visual of link '{link.name}' is left out: {error}")
                continue
            for form in forms:
                placed = {"pos": shape.pose.position, "quat": shape.pose.wxyz, "group": SEEN_GROUP}
                body.add_geom(density=0, contype=0, conaffinity=0, **placed, **form)
                added = True
        return added

    def _collision_forms(self, link: Link, shape: Shape, *, decompose: bool) -> Iterator[dict[str, Any]]:
        if not (isinstance(shape.geometry, Mesh) and shape.file):
            yield from self._primitive(link, shape)
            return
        scale = shape.geometry.scale
        with _naming(link, shape):
            pieces = meshes.convex_parts(shape.file, scale, decompose=decompose)
            empty = 0.0 if decompose else meshes.concavity(shape.file, scale)
        if empty > _NOTICEABLY_CONCAVE:
            text = f"link '{link.name}' collides as its convex hull, {empty:.0%} of which is empty; see 'decompose'."
            self._notes.add("info", shape.place, text)
        for index, vertices in enumerate(pieces):
            name, is_new = self._asset("hull", shape.file, scale, decompose, index)
            if is_new:
                self._spec.add_mesh(name=name, uservert=vertices.ravel().tolist())
            yield {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": name}

    def _visual_forms(self, link: Link, shape: Shape) -> Iterator[dict[str, Any]]:
        """As in RViz, a mesh's own colours win over the URDF's material."""
        material = shape.material
        try:
            image = meshes.load_texture(material.texture) if material.texture else None
        except SimBridgeError as error:
            self._notes.add("warning", link.place, f"a texture of link '{link.name}' is left out: {error}")
            image = None
        rgba = material.rgba or (_GREY if image is None else (1, 1, 1, 1))
        if not (isinstance(shape.geometry, Mesh) and shape.file):
            look = self._textured(image, material.texture, cube=True)
            yield from (form | look | {"rgba": rgba} for form in self._primitive(link, shape))
            return
        for index, part in enumerate(meshes.load_mesh(shape.file, shape.geometry.scale)):
            name, is_new = self._asset("mesh", shape.file, shape.geometry.scale, index)
            if is_new:
                self._add_visual_mesh(name, part)
            if part.texture is not None and part.uv is not None:
                look = self._textured(part.texture, shape.file, index) | {"rgba": part.rgba or (1, 1, 1, 1)}
            else:
                look = self._textured(None if part.uv is None else image, material.texture) | {
                    "rgba": part.rgba or rgba
                }
            yield {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": name} | look

    def _primitive(self, link: Link, shape: Shape) -> Iterator[dict[str, Any]]:
        geometry, kinds = shape.geometry, mujoco.mjtGeom
        assert isinstance(geometry, Box | Sphere | Cylinder)
        if isinstance(geometry, Box):
            kind, size = kinds.mjGEOM_BOX, [side / 2 for side in geometry.size]
        elif isinstance(geometry, Sphere):
            kind, size = kinds.mjGEOM_SPHERE, [geometry.radius]
        else:
            kind = kinds.mjGEOM_CAPSULE if isinstance(geometry, Capsule) else kinds.mjGEOM_CYLINDER
            size = [geometry.radius, geometry.length / 2]
        if not min(size):
            outcome = f"is made {_THINNEST_M * 1000:g} mm thick" if max(size) else "is left out"
            self._notes.add("repair", link.place, f"a shape of link '{link.name}' has a size of 0, and {outcome}.")
        if max(size):
            yield {"type": kind, "size": [max(half, _THINNEST_M / 2) for half in size] + [0] * (3 - len(size))}

    def _add_visual_mesh(self, name: str, part: meshes.MeshPart) -> None:
        mesh = self._spec.add_mesh(name=name, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        # MuJoCo copies a buffer several times faster than an array or a list.
        mesh.uservert = part.vertices.ravel().data
        mesh.usernormal = part.normals.ravel().data
        mesh.userface = part.faces.ravel().data
        if part.uv is not None:
            mesh.usertexcoord = part.uv.ravel().data

    def _textured(
        self, image: NDArray[np.uint8] | None, *source: Path | int | None, cube: bool = False
    ) -> dict[str, Any]:
        """A cube texture shows the image on every side of a primitive."""
        if image is None:
            return {}
        name, is_new = self._asset("texture", *source, cube)
        if is_new:
            if cube:
                side = max(image.shape[:2])
                rows, columns = (np.arange(side) * length // side for length in image.shape[:2])
                image = image[rows][:, columns]
            kind = mujoco.mjtTexture.mjTEXTURE_CUBE if cube else mujoco.mjtTexture.mjTEXTURE_2D
            texture = self._spec.add_texture(
                name=name, type=kind, height=image.shape[0], width=image.shape[1], nchannel=3
            )
            texture.data = image.tobytes()
            self._spec.add_material(name=name).textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        return {"material": name}

    def _asset(self, kind: str, *identity: Any) -> tuple[str, bool]:
        """The asset's name, and whether this is its first use."""
        is_new = (kind, *identity) not in self._assets
        return self._assets.setdefault((kind, *identity), f"{kind}{len(self._assets)}"), is_new


@contextmanager
def _naming(link: Link, shape: Shape) -> Iterator[None]:
    try:
        yield
    except SimBridgeError as error:
        raise shape.place.error(f"the collision mesh of link '{link.name}' cannot be used: {error}") from None
