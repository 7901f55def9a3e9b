"""From a file's bytes to parts: choose the reader, place its patches, and merge those that look the same."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from sim_bridge.common import array_cache
from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import IS_UTF16, is_utf16
from sim_bridge.meshes.files import SideFiles
from sim_bridge.meshes.normals import creased_normals, unique_rows
from sim_bridge.meshes.part import MeshPart, mirrors, transform_normals, unit_normals
from sim_bridge.meshes.patch import Material, Patch, check_triangle_count
from sim_bridge.meshes.read_dae import read_dae
from sim_bridge.meshes.read_trimesh import read_gltf, read_obj, read_obj_objects, read_stl

_DECIMAL_COMMA = re.compile(rb"(?m)^[ \t]{0,99}(?:vertex|v[nt]?)[ \t][-+.\deE \t]{0,200}?([-+]?\d{1,30},\d{1,30})")
_READERS = {".stl": read_stl, ".obj": read_obj, ".dae": read_dae, ".gltf": read_gltf, ".glb": read_gltf}


def convert(path: Path, data: bytes, side_files: SideFiles, only: str | None) -> list[MeshPart]:
    """At least one part, from `data`, which is the content of `path`. Raises SimBridgeError for a bad file.

    `only` names the one node or object to keep.
    """
    suffix = path.suffix.lower()
    if suffix not in _READERS:
        raise SimBridgeError(f"{path}: '{path.suffix}' is not a known mesh format. Choices: {', '.join(_READERS)}.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            read = read_obj_objects if suffix == ".obj" and only is not None else _READERS[suffix]
            patches = read(data, side_files)
            groups = _group_by_material(patches if only is None else _named(patches, only))
    except Exception as error:  # the parsers meet a malformed file with whatever their next line happens to raise
        cause = str(error) if isinstance(error, ValueError | OSError | SyntaxError) else f"it is malformed ({error!r})"
        cause = _fault_of_text(data) or cause
        raise SimBridgeError(f"{path}: this {suffix[1:].upper()} file cannot be used: {cause}.") from error
    if not groups and (fault := _fault_of_text(data)):
        raise SimBridgeError(f"{path}: this {suffix[1:].upper()} file cannot be used: {fault}.")
    if not groups:
        raise SimBridgeError(f"{path}: no triangles were found in this {suffix[1:].upper()} file.")
    return [_merge(patches) for patches in groups]


def _fault_of_text(data: bytes) -> str | None:
    """Two that make the parsers of STL and OBJ name a wrong cause."""
    if found := _DECIMAL_COMMA.search(data):
        line = data.count(b"\n", 0, found.start(1)) + 1
        return f"the number '{found[1].decode()}' on line {line} cannot be read. Write decimals with a point"
    return IS_UTF16 if is_utf16(data) else None


def _named(patches: Iterable[Patch], name: str) -> Iterator[Patch]:
    names = set()
    for patch in patches:
        names.add(patch.name)
        if patch.name == name:
            yield patch
    if name not in names:
        raise ValueError(f"it has no part '{name}'. {suggest(name, names - {''}).removesuffix('.')}")


def _group_by_material(patches: Iterable[Patch]) -> list[list[Patch]]:
    groups = defaultdict(list)
    count = 0
    for patch in patches:
        count += len(patch.positions)
        check_triangle_count(count)
        texture = None if patch.uv is None else patch.material.texture
        image = None if texture is None else array_cache.make_key(texture.shape, texture.tobytes())
        groups[patch.material.rgba, image, patch.uv is None].append(
            _placed(replace(patch, material=Material(patch.material.rgba, texture)))
        )
    return list(groups.values())


def _placed(patch: Patch) -> Patch:
    """The patch in the mesh's frame, without its normals where they are unusable."""
    linear = patch.transform[:3, :3]
    order = slice(None, None, -1 if mirrors(linear) else 1)
    positions = (patch.positions[:, order] @ linear.T + patch.transform[:3, 3]).astype(np.float32)
    if not np.isfinite(positions).all():
        raise ValueError("a vertex is not a finite number")
    normals = None
    if patch.normals is not None and np.isfinite(patch.normals).all() and patch.normals.any():
        normals = unit_normals(transform_normals(patch.normals[:, order], linear))
    uv = None if patch.uv is None else np.nan_to_num(patch.uv[:, order, :2])
    return Patch(positions, normals, uv, patch.material, np.eye(4))


def _merge(patches: list[Patch]) -> MeshPart:
    """One part from placed patches of one material. Corners that agree in everything become one vertex."""
    material = patches[0].material
    corners = np.concatenate([_corner_rows(patch) for patch in patches])
    rows, faces = unique_rows(corners.reshape(-1, corners.shape[-1]).astype(np.float32))
    if len(rows) == 3:  # MuJoCo wants four vertices; the added one is in no face
        rows = np.vstack([rows, rows.mean(axis=0)])
    return MeshPart(
        vertices=rows[:, :3].copy(),
        faces=faces.reshape(-1, 3).astype(np.int32),
        normals=rows[:, 3:6].copy(),
        uv=None if patches[0].uv is None else rows[:, 6:].copy(),
        rgba=material.rgba,
        texture=material.texture,
    )


def _corner_rows(patch: Patch) -> np.ndarray:
    """(m, 3, 6 or 8): position, normal and, where the file gives it, MuJoCo's uv."""
    columns = [patch.positions, creased_normals(patch.positions) if patch.normals is None else patch.normals]
    if patch.uv is not None:
        columns.append(patch.uv * (1, -1) + (0, 1))
    return np.concatenate(columns, axis=-1)
