"""Places in users' files, and reading such a file whole."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_FILE_BYTES

IS_UTF16 = "it is UTF-16 text. Save it as UTF-8"


@dataclass(frozen=True)
class Place:
    """A file, or whatever else gave the input, and a line in it where there is one."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"

    def error(self, cause: str) -> SimBridgeError:
        """An error to raise, whose message starts with this place."""
        return SimBridgeError(f"{self}: {cause}")


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise SimBridgeError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}.") from None
    if len(content) > MAX_FILE_BYTES:
        raise SimBridgeError(f"{path}: the file is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB.")
    return content


def is_utf16(content: bytes) -> bool:
    """For the message of a reader that has failed. Editors start such a file with a mark."""
    return content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))


def folder_entries(folder: Path) -> list[str]:
    """Sorted names. Empty where it cannot be listed."""
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []
