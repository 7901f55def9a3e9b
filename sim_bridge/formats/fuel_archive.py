"""Unpacks a Fuel model's archive into the form that Gazebo's cache holds."""

import os
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from xml.sax.saxutils import escape

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import read_bytes
from sim_bridge.common.fuel_cache import FuelUri
from sim_bridge.common.limits import MAX_FUEL_BYTES, MAX_FUEL_FILES

_BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""With these, zipfile never unpacks more than a file's stated size."""
_MODEL_URI = re.compile(rb"(?<=>)\s*model://[^/<]+/([^<]+)")


def unpack(archive: Path, folder: Path, model: FuelUri) -> None:
    """Writes only plain files, and only inside `folder`. A SimBridgeError gives the cause, with no full stop."""
    try:
        with zipfile.ZipFile(archive) as packed:
            _check(packed.infolist())
            folder.mkdir()
            packed.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise SimBridgeError(f"what the server sent is not a ZIP archive, or is damaged: {error}") from None
    if model.kind == "models":
        if not (folder / "model.config").is_file():
            raise SimBridgeError("its archive has no model.config")
        for file in filter(Path.is_file, folder.glob("*.sdf")):
            _point_at_own_files(file, model)


def _check(members: list[zipfile.ZipInfo]) -> None:
    if len(members) > MAX_FUEL_FILES:
        raise SimBridgeError(f"its archive has more files than the limit of {MAX_FUEL_FILES:,}")
    if sum(member.file_size for member in members) > MAX_FUEL_BYTES:
        raise SimBridgeError(f"its archive unpacks to more than the limit of {MAX_FUEL_BYTES // 2**20:,} MiB")
    for member in members:  # zipfile takes a leading slash for the archive's own top
        if ".." in PurePosixPath(member.filename).parts:
            raise SimBridgeError(f"its archive has {member.filename!r}, which leads out of its folder")
        if member.compress_type not in _BOUNDED_METHODS:
            raise SimBridgeError(f"its archive packs {member.filename!r} by another method than deflate")


def _point_at_own_files(file: Path, model: FuelUri) -> None:
    """Gazebo does not search its cache for `model://`. So it turns those URIs into Fuel's, as it saves a model."""
    files = f"{model.scheme}://{model.host}/1.0/{model.owner}/models/{model.name}/{model.version}/files/"

    def fuel_uri(match: re.Match[bytes]) -> bytes:
        inside = match[1].strip()
        is_own = not inside.endswith(b".sdf") and os.path.exists(os.path.join(bytes(file.parent), inside))
        return escape(files).encode() + inside if inside and is_own else match[0]

    file.write_bytes(_MODEL_URI.sub(fuel_uri, read_bytes(file)))
