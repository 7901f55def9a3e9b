"""A mesh file's unscaled parts, from the cache where the file and its side files have been seen before."""

from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from sim_bridge.common import array_cache
from sim_bridge.meshes.files import SideFiles, read_bytes
from sim_bridge.meshes.part import MeshPart

_FORMAT_VERSION = 3
"""Part of every key: raise it when any result of this package changes for the same input."""


def load_converted(path: Path) -> tuple[str, list[MeshPart]]:
    """A cache key that stands for everything that was read, and the parts in metres.

    Only parsing tells which side files a mesh names, so one entry lists them and a second holds the parts.
    """
    data = read_bytes(path)
    file_key = array_cache.make_key(_FORMAT_VERSION, path.suffix.lower(), data)
    if (listing := array_cache.load(file_key)) is not None:
        side_files = SideFiles(path.parent)
        for name in listing["names"].tolist():
            side_files.read(name)
        key = array_cache.make_key(file_key, side_files.digests)
        if (arrays := array_cache.load(key)) is not None:
            return key, _unpack(arrays)

    from sim_bridge.meshes.convert import convert

    side_files = SideFiles(path.parent)
    parts = convert(path, data, side_files)
    key = array_cache.make_key(file_key, side_files.digests)
    array_cache.store(key, _pack(parts))
    array_cache.store(file_key, {"names": np.array(list(side_files.digests), dtype=str)})
    return key, parts


def _pack(parts: list[MeshPart]) -> array_cache.Arrays:
    return {
        f"{name}{index}": np.asarray(value)
        for index, part in enumerate(parts)
        for name, value in vars(part).items()
        if value is not None
    }


def _unpack(arrays: array_cache.Arrays) -> list[MeshPart]:
    parts: list[MeshPart] = []
    while f"vertices{len(parts)}" in arrays:
        values: dict[str, Any] = {field.name: arrays.get(f"{field.name}{len(parts)}") for field in fields(MeshPart)}
        if values["rgba"] is not None:
            values["rgba"] = tuple(values["rgba"].tolist())
        parts.append(MeshPart(**values))
    return parts
