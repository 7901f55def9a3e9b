"""A mesh file's unscaled parts, from the cache where the file and its side files have been seen before."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim_bridge.common import array_cache
from sim_bridge.meshes.files import SideFiles, read_bytes
from sim_bridge.meshes.part import MeshPart

_FORMAT_VERSION = 7
"""Part of every key: raise it when any result of this package changes for the same input."""


class Converted(NamedTuple):
    key: str
    """For the cache. It stands for everything that was read."""
    parts: list[MeshPart]
    """In metres."""
    faults: list[str]
    """A phrase for each material file or texture that could not be used."""


def load_converted(path: Path, only: str | None) -> Converted:
    """Only parsing tells which side files a mesh names, so one entry lists them and a second holds the parts."""
    data = read_bytes(path)
    file_key = array_cache.make_key(_FORMAT_VERSION, path.suffix.lower(), data, only)
    if (listing := array_cache.load(file_key)) is not None:
        side_files = SideFiles(path.parent)
        for name in listing["names"].tolist():
            side_files.read(name)
        key = array_cache.make_key(file_key, side_files.digests)
        if (arrays := array_cache.load(key)) is not None and (parts := _unpack(arrays)):
            return Converted(key, parts, arrays["faults"].tolist())

    from sim_bridge.meshes.convert import convert

    side_files = SideFiles(path.parent)
    parts = [
        part if part.texture is None else replace(part, texture_key=array_cache.store_pixels(part.texture))
        for part in convert(path, data, side_files, only)
    ]
    key = array_cache.make_key(file_key, side_files.digests)
    faults = [f"'{name}' {fault}" for name, fault in side_files.lacking.items()]
    array_cache.store(key, {**_pack(parts), "faults": np.array(faults, dtype=str)})
    array_cache.store(file_key, {"names": np.array(list(side_files.digests), dtype=str)})
    return Converted(key, parts, faults)


def _pack(parts: list[MeshPart]) -> array_cache.Arrays:
    return {
        f"{name}{index}": np.asarray(value)
        for index, part in enumerate(parts)
        for name, value in vars(part).items()
        if value is not None and name != "texture"
    }


def _unpack(arrays: array_cache.Arrays) -> list[MeshPart]:
    """None at all if a texture has gone from the cache."""
    parts: list[MeshPart] = []
    while f"vertices{len(parts)}" in arrays:
        values: dict[str, Any] = {field.name: arrays.get(f"{field.name}{len(parts)}") for field in fields(MeshPart)}
        if values["rgba"] is not None:
            values["rgba"] = tuple(values["rgba"].tolist())
        if values["texture_key"] is not None:
            values["texture_key"] = values["texture_key"].item()
            values["texture"] = array_cache.load_pixels(values["texture_key"])
            if values["texture"] is None:
                return []
        parts.append(MeshPart(**values))
    return parts
