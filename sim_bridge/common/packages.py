"""Finds the files that a description names by `package://`, `model://`, `file://` or a relative path."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from sim_bridge.common.errors import SimBridgeError

_AMENT_PACKAGES = "share/ament_index/resource_index/packages"
_LEVELS_SEARCHED_UPWARD = 5
_LAYOUTS = ("{}", "*/{}", "src/*/{}", "install/*/share/{}")
"""Where a package may lie below a folder."""


@dataclass(frozen=True)
class Packages:
    """Looks in the user's folders, then the ament index and Gazebo's paths, then around the description."""

    folder: Path
    """The description's own."""
    given: Sequence[Path] = ()

    def find(self, package: str) -> Path:
        for found in self._candidates(package):
            return found
        raise SimBridgeError(f"package '{package}' was not found. {self._where_it_looked()}")

    def resolve(self, uri: str) -> Path:
        """An existing file, or a SimBridgeError that says where it looked."""
        scheme, _, rest = uri.strip().replace("file://package://", "package://").rpartition("://")
        if scheme in ("package", "model"):
            package, _, inside = rest.lstrip("/").partition("/")
            tried = [found / inside for found in self._candidates(package)]
            if not tried:
                raise SimBridgeError(
                    f"'{uri}' needs package '{package}', which was not found. {self._where_it_looked()}"
                )
        elif scheme in ("", "file"):
            tried = [folder / os.path.expanduser(rest) for folder in [*self._upward()[:3], *self.given]]
        else:
            raise SimBridgeError(f"'{uri}' is not a path, or a package://, model:// or file:// URI.")
        for path in tried:
            for spelling in (path, Path(unquote(str(path)))):
                if os.path.isfile(spelling):
                    return spelling
        raise SimBridgeError(f"'{uri}' was not found. Looked for {', '.join(dict.fromkeys(map(str, tried)))}.")

    def _upward(self) -> list[Path]:
        folder = Path(os.path.abspath(self.folder))
        return [folder, *folder.parents[:-1]][:_LEVELS_SEARCHED_UPWARD]

    def _candidates(self, package: str) -> Iterator[Path]:
        if not re.fullmatch(r"\w[\w. +-]{0,200}", package):
            return
        for folder in self.given:
            yield from _at_or_below(folder, package)
        if prefix := ament_prefix(package):
            yield prefix / "share" / package
        for folder in _path_variable("GZ_SIM_RESOURCE_PATH") + _path_variable("GAZEBO_MODEL_PATH"):
            if os.path.isdir(folder / package):
                yield folder / package
        for folder in self._upward():
            yield from _at_or_below(folder, package)

    def _where_it_looked(self) -> str:
        given = "".join(f"{folder}, " for folder in self.given)
        return (
            f"Looked in {given}the ament index, and the folders around {self.folder}. "
            "Source its workspace, or give its folder with --package-path."
        )


def ament_prefix(package: str) -> Path | None:
    """Where a package of a sourced workspace is installed."""
    prefixes = _path_variable("AMENT_PREFIX_PATH")
    return next((each for each in prefixes if os.path.isfile(each / _AMENT_PACKAGES / package)), None)


def _path_variable(name: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(name, "").split(os.pathsep) if entry]


def _at_or_below(folder: Path, package: str) -> Iterator[Path]:
    """Folders of that name, and those whose package.xml gives that name."""
    folder = Path(os.path.abspath(folder))
    if folder.name == package or _declared_name(folder / "package.xml") == package:
        yield folder
    for layout in _LAYOUTS:
        yield from sorted(found for found in folder.glob(layout.format(package)) if os.path.isdir(found))
    yield from sorted(found.parent for found in folder.glob("*/package.xml") if _declared_name(found) == package)


def _declared_name(manifest: Path) -> str:
    try:
        return etree.parse(manifest, etree.XMLParser(resolve_entities=False)).findtext("name", "").strip()
    except (OSError, etree.XMLSyntaxError):
        return ""
