"""Reading a mesh's bytes, and finding the materials, buffers and textures that it names."""

import os
from pathlib import Path
from urllib.parse import unquote

from sim_bridge.common import array_cache, limits
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.packages import Packages

_TEXTURE_FOLDERS = (".", "textures", "../textures", "../materials/textures")


def read_bytes(path: Path) -> bytes:
    """The content of a regular file that is neither empty nor too large. Raises SimBridgeError otherwise."""
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise SimBridgeError(f"{path}: this is not a file.")
        if size == 0:
            raise SimBridgeError(f"{path}: the file is empty.")
        if size > limits.MAX_MESH_BYTES:
            raise SimBridgeError(f"{path}: the file has {size:,} bytes, and the limit is {limits.MAX_MESH_BYTES:,}.")
        data = path.read_bytes()
    except OSError as error:
        raise SimBridgeError(f"{path}: the file cannot be read: {error.strerror}.") from error
    if data.startswith(b"version https://git-lfs"):
        raise SimBridgeError(f"{path}: this is a Git LFS pointer, not the file itself. Run 'git lfs pull'.")
    return data


class SideFiles:
    """The files that one mesh refers to, with a record of what was asked for and what was found."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.digests: dict[str, str] = {}
        self.lacking: dict[str, str] = {}
        """What is wrong with each that cannot be used."""

    def read(self, name: str) -> bytes | None:
        """The content of the file that the mesh calls `name`, or None where there is no usable one.

        Exporters write URL escapes, backslashes and paths of the author's machine, so the bare file name is tried too,
        beside the mesh and in the customary texture folders. Last, it is looked for as a description's URI is.
        """
        data = self._search(name)
        self.digests[name] = array_cache.make_key(data)
        if data is None:
            self.lacking[name] = "is missing"
        return data

    def _search(self, name: str) -> bytes | None:
        written = name.strip().removeprefix("file://").replace("\\", "/")
        for spelling in dict.fromkeys([written, unquote(written)]):
            for place in (spelling, *(f"{folder}/{os.path.basename(spelling)}" for folder in _TEXTURE_FOLDERS)):
                try:
                    return read_bytes(self._folder / place)
                except (SimBridgeError, ValueError):
                    continue
        try:
            return read_bytes(Packages(self._folder).resolve(written))
        except (SimBridgeError, ValueError):
            return None
