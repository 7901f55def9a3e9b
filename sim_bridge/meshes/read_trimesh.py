"""STL, OBJ and glTF, through trimesh's parsers. Their raw output tells what a file gives from what trimesh makes up."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from trimesh.exchange import gltf, obj, stl
from trimesh.scene.transforms import SceneGraph
from trimesh.visual.color import to_rgba
from trimesh.visual.material import PBRMaterial

from sim_bridge.meshes.files import SideFiles
from sim_bridge.meshes.patch import Material, Patch, check_triangle_count, opaque, with_opacity
from sim_bridge.meshes.textures import HALF, IMAGE_ERRORS, decoded, pixels_of

_STL_HEADER_BYTES = 84
_STL_TRIANGLE_BYTES = 50
_GLTF_COMPRESSION = re.compile(rb'"extensionsRequired"\s*:\s*\[[^\]]{0,1000}?"(\w+_compression)"')
_MTL_TEXTURE_OPTIONS = re.compile(r"^(-[a-z]+(\s+([-+.\d]+|on|off))+\s+)+")


def read_stl(data: bytes, _side_files: SideFiles) -> Iterator[Patch]:
    """Binary or ASCII. Its facet normals are left out, since they would show a curved surface as facets."""
    count = int.from_bytes(data[_STL_HEADER_BYTES - 4 : _STL_HEADER_BYTES], "little")
    binary_size = _STL_HEADER_BYTES + count * _STL_TRIANGLE_BYTES
    if binary_size <= len(data):  # four bytes of text would count more triangles than any allowed file holds
        check_triangle_count(count)
        loaded = stl.load_stl_binary(io.BytesIO(data[:binary_size]))
    elif b"\0" in data[:1000]:
        raise ValueError(
            f"it is cut short: its {count:,} triangles need {binary_size:,} bytes, and it has {len(data):,}"
        )
    else:
        check_triangle_count(data.count(b"endfacet"))
        loaded = stl.load_stl_ascii(io.BytesIO(_as_utf8(data)))
    for mesh in loaded.get("geometry", {"": loaded}).values():
        yield from _patches(mesh, np.eye(4), {})


def read_obj(data: bytes, side_files: SideFiles) -> Iterator[Patch]:
    """With the diffuse colours and textures of its MTL file."""
    check_triangle_count(data.count(b"\nf "))
    text = re.sub(rb"(?m)^[ \t]+|[ \t]*(?<![^\s])#.*", b"", _as_utf8(data).replace(b"\t", b" "))
    resolver: Any = _Resolver(side_files)
    materials: dict[int, Material] = {}
    for mesh in obj.load_obj(io.BytesIO(text), resolver=resolver).get("geometry", {}).values():
        yield from _patches(mesh, np.eye(4), materials)


def read_obj_objects(data: bytes, side_files: SideFiles) -> Iterator[Patch]:
    """The same with names, which trimesh does not keep: each object or group is read with no other's faces."""
    head, *rest = re.split(rb"(?m)^[ \t]*[og][ \t]+(.*?)[ \t]*$", _as_utf8(data))
    names, bodies = [b"", *rest[::2]], [head, *rest[1::2]]
    bare = [re.sub(rb"(?m)^[ \t]*f[ \t].*", b"", body) for body in bodies]
    for name in dict.fromkeys(name for name, body, left in zip(names, bodies, bare, strict=True) if body != left):
        text = b"".join(body if each == name else left for each, body, left in zip(names, bodies, bare, strict=True))
        yield from (replace(patch, name=name.decode()) for patch in read_obj(text, side_files))


def read_gltf(data: bytes, side_files: SideFiles) -> Iterator[Patch]:
    """Text or binary. As in Jazzy's RViz, the file's axes are the link's, though glTF calls +Y up."""
    if compression := _GLTF_COMPRESSION.search(data):
        raise ValueError(f"it needs {compression[1].decode()}; export it without compression")
    load: Any = gltf.load_glb if data.startswith(b"glTF") else gltf.load_gltf
    if load is gltf.load_gltf:
        data = json.dumps(json.loads(data)).encode()  # trimesh meets bad JSON by looking for another file
    loaded = load(io.BytesIO(data), resolver=_Resolver(side_files))
    graph = SceneGraph(base_frame=loaded["base_frame"])
    for edge in loaded["graph"]:
        graph.update(**edge)
    materials: dict[int, Material] = {}
    for node in graph.nodes_geometry:
        transform, name = graph[node]
        # trimesh gives each primitive of a mesh with several a node of its own, below the file's.
        is_primitive = loaded["geometry"][name].get("metadata", {}).get("from_gltf_primitive")
        label = str(graph.transforms.parents[node] if is_primitive else node)
        yield from (replace(each, name=label) for each in _patches(loaded["geometry"][name], transform, materials))


class _Resolver:
    """Side files, as trimesh asks for them."""

    def __init__(self, side_files: SideFiles) -> None:
        self._side_files = side_files

    def get(self, name: str) -> bytes:
        data = self._side_files.read(_MTL_TEXTURE_OPTIONS.sub("", name))
        if data is None:
            raise FileNotFoundError(f"it needs '{name}', which is missing")
        if Path(name).suffix.lower() in Image.registered_extensions():
            decoded(name, data, self._side_files)  # trimesh drops a bad image without a word
        return _as_utf8(data) if name.lower().endswith(".mtl") else data

    __getitem__ = get


def _as_utf8(text: bytes) -> bytes:
    return io.TextIOWrapper(io.BytesIO(text), "utf-8-sig", errors="replace").read().encode()


def _patches(mesh: dict[str, Any], transform: np.ndarray, materials: dict[int, Material]) -> Iterator[Patch]:
    """The mesh's triangles; nothing for lines and points. `materials` keeps a texture from being decoded twice."""
    faces = np.asarray(mesh.get("faces", ()))
    if faces.size == 0 or faces.shape[1] < 3:
        return
    if faces.shape[1] > 3:
        faces = np.concatenate([faces[:, [0, corner - 1, corner]] for corner in range(2, faces.shape[1])])

    def at_corners(values: Any) -> np.ndarray | None:
        return None if values is None or len(values) != len(mesh["vertices"]) else np.asarray(values)[faces]

    source = getattr(mesh.get("visual"), "material", None)
    if id(source) not in materials:
        materials[id(source)] = _read_material(source)
    material = materials[id(source)]
    if source is None and mesh.get("vertex_colors") is not None:
        material = Material(opaque(to_rgba(mesh["vertex_colors"]).mean(axis=0) / 255))
    uv = at_corners(getattr(mesh.get("visual"), "uv", None))
    yield Patch(np.asarray(mesh["vertices"])[faces], at_corners(mesh.get("vertex_normals")), uv, material, transform)


def _read_material(source: Any) -> Material:
    if source is None:
        return Material()
    cutoff, blends = None, False
    if isinstance(source, PBRMaterial):
        colour = None if source.baseColorFactor is None else source.baseColorFactor / 255
        image, blends = source.baseColorTexture, source.alphaMode == "BLEND"
        opacity = colour[3] if blends and colour is not None else 1.0
        if source.alphaMode == "MASK":
            cutoff = HALF if source.alphaCutoff is None else source.alphaCutoff
    else:  # trimesh fills in a grey colour and image where an OBJ has none
        colour = source.kwargs.get("kd")
        image = source.image if source.image is not None and "file_path" in source.image.info else None
        opacity = 1.0
        with suppress(ValueError, IndexError):
            opacity = float(np.ravel(source.kwargs.get("d", 1))[-1])
    pixels = None
    if image is not None:
        with suppress(*IMAGE_ERRORS):
            pixels = pixels_of(image, cutoff=cutoff, blends=blends)
    return with_opacity(Material(None if colour is None else opaque(colour), pixels), opacity)
