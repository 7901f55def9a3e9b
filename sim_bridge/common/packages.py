"""Finds what a description names by `package://`, `model://`, `file://`, a Fuel URI or a path."""

import functools
import itertools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from lxml import etree

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import folder_entries
from sim_bridge.common.fuel_cache import FuelUri, cache_folders, enclosing_model

_AMENT_PACKAGES = "share/ament_index/resource_index/packages"
_GAZEBO_VARIABLES = ("GZ_SIM_RESOURCE_PATH", "IGN_GAZEBO_RESOURCE_PATH", "GAZEBO_MODEL_PATH", "SDF_PATH")
_CLASSIC_MODELS = "~/.gazebo/models"
_LEVELS_SEARCHED_UPWARD = 5
_LEVELS_OF_RELATIVE_PATHS = 3
_LONGEST_PATH = 64
_LAYOUTS = ("{}", "*/{}", "src/*/{}", "install/*/share/{}")
"""Where a package may lie below a folder."""


class NoPackageError(SimBridgeError):
    """`cause` is without the advice, which a list of these gives only once."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause
        self.advice = advice


class _Listings:
    """What was learnt about folders. It lasts for one load, so that the next one sees new files."""

    def __init__(self) -> None:
        self.at_or_below = functools.cache(self._at_or_below)
        self._manifests = functools.cache(lambda folder: sorted(folder.glob("*/package.xml")))
        self._declared_name = functools.cache(_declared_name)

    def _at_or_below(self, folder: Path, package: str) -> list[Path]:
        """Folders of that name, and those whose package.xml gives that name."""
        folder = Path(os.path.abspath(folder))
        found = [folder] if package in (folder.name, self._declared_name(folder / "package.xml")) else []
        for layout in _LAYOUTS:
            found += sorted(filter(os.path.isdir, folder.glob(layout.format(package))))
        return found + [each.parent for each in self._manifests(folder) if self._declared_name(each) == package]


@dataclass(frozen=True)
class Packages:
    """Looks in the user's folders, the ament index and Gazebo's paths, then in and around the description's package."""

    folder: Path
    """The description's own."""
    given: Sequence[Path] = ()
    including: tuple[Path, ...] = ()
    """The folders of the files that led to this one, the outermost first."""
    _listings: _Listings = field(default_factory=_Listings, compare=False, repr=False)
    _found: dict[tuple[object, ...], Path] = field(default_factory=dict, compare=False, repr=False)

    def within(self, folder: Path) -> "Packages":
        """For a file in `folder` that this one includes. It finds all that this one finds, and shares its memory."""
        return replace(self, folder=folder, including=tuple(dict.fromkeys((*self.including, self.folder))))

    def find(self, package: str) -> Path:
        for found in self._candidates(package):
            return found
        raise SimBridgeError(f"package '{package}' was not found. {self._where_it_looked()}")

    def resolve(self, uri: str) -> Path:
        """An existing file, or a SimBridgeError that says where it looked."""
        return self._first(uri, os.path.isfile)

    def resolve_model(self, uri: str) -> Path:
        """A file, or a folder that holds a model, or else any folder. A SimBridgeError says where it looked."""
        return self._first(uri, _is_model, os.path.isdir)

    def _first(self, uri: str, *tests: Callable[[Path], bool]) -> Path:
        key = (uri, tests, self.folder, self.including)
        if key in self._found:
            return self._found[key]
        tried: dict[str, None] = {}
        for test in tests:
            for path in self._places(uri.strip()):
                tried[str(path)] = None
                if found := next(filter(test, (path, Path(unquote(str(path))))), None):
                    return self._found.setdefault(key, found)
        for test, spelt in itertools.product(tests, tried):
            if test(found := _in_any_case(Path(unquote(spelt)))):
                return self._found.setdefault(key, found)
        raise SimBridgeError(f"'{uri}' was not found. Looked for {', '.join(tried)}.")

    def _places(self, uri: str) -> Iterator[Path]:
        """Where it may be, in order. Raises SimBridgeError where there is no such place."""
        scheme, _, rest = uri.rpartition("://")
        scheme = scheme.removeprefix("file://").lstrip("/")  # as xacro makes of file://$(find a missing package)
        if fuel := FuelUri.parse(uri):
            if not (folder := fuel.cached()):
                cause = f"'{uri}' is not in Gazebo's Fuel cache, {cache_folders()[0]}."
                raise NoPackageError(cause, "`sim_bridge fetch` downloads it.")
            if fuel.kind == "worlds" and not fuel.file:
                yield from sorted([*folder.glob("*.sdf"), *folder.glob("*.world")])
            yield folder / fuel.file
        elif scheme in ("package", "model"):
            yield from self._in_package(uri, *rest.lstrip("/").partition("/")[::2])
        elif scheme in ("", "file"):
            yield from self._at_path(Path(os.path.expanduser(rest)))
        else:
            raise SimBridgeError(f"'{uri}' is not a path, or a package://, model://, file:// or Fuel URI.")

    def _in_package(self, uri: str, package: str, inside: str) -> Iterator[Path]:
        folder = None
        for folder in self._candidates(package):
            yield folder / inside.lstrip("/")
        if inside and (own := enclosing_model(Path(os.path.abspath(self.folder)))):
            yield own / inside.lstrip("/")  # a Fuel model keeps calling itself by the name that it had before
        elif not folder:
            what = "package" if "package://" in uri else "the model or package"
            raise NoPackageError(f"'{uri}' needs {what} '{package}', which was not found.", self._where_it_looked())

    def _at_path(self, path: Path) -> Iterator[Path]:
        if path.is_absolute():
            yield path
            for index in reversed(range(len(path.parts) - 1)):
                if path.parts[index] == "share":
                    inside = path.parts[index + 2 :]
                    yield from (folder.joinpath(*inside) for folder in self._candidates(path.parts[index + 1]))
            return
        near = _upward(self.folder)[:_LEVELS_OF_RELATIVE_PATHS]
        for folder in (*near, *self.given, *search_paths(*_GAZEBO_VARIABLES, "GAZEBO_RESOURCE_PATH")):
            yield folder / path
        yield from (folder / path for folder in (*self.including, *self._own_packages()))

    def _candidates(self, package: str) -> Iterator[Path]:
        if not re.fullmatch(r"\w[\w. +(),&'%-]{0,200}", package):
            return
        for folder in self.given:
            yield from self._listings.at_or_below(folder, package)
        if prefix := ament_prefix(package):
            yield prefix / "share" / package
        for folder in (*resource_paths(), *self._own_packages()):
            if os.path.isdir(folder / package):
                yield folder / package
        for folder in (self.folder, *self.including):
            for above in _upward(folder):
                yield from self._listings.at_or_below(above, package)
        if os.path.isdir(classic := Path(os.path.expanduser(_CLASSIC_MODELS), package)):
            yield classic

    def _own_packages(self) -> Iterator[Path]:
        """The package that each file lies in, and its `models` folder."""
        for folder in (*self.including, self.folder):
            if root := next((each for each in _upward(folder) if os.path.isfile(each / "package.xml")), None):
                yield from (root, root / "models")

    def _where_it_looked(self) -> str:
        given = "".join(f"{folder}, " for folder in (*self.given, *resource_paths()))
        return (
            f"Looked in {given}the ament index, and the folders around {self.folder}. "
            "Source its workspace, or give its folder with --package-path."
        )


def ament_prefix(package: str) -> Path | None:
    """Where a package of a sourced workspace is installed."""
    prefixes = search_paths("AMENT_PREFIX_PATH")
    return next((each for each in prefixes if os.path.isfile(each / _AMENT_PACKAGES / package)), None)


def resource_paths() -> list[Path]:
    """The folders that Gazebo's variables name."""
    return search_paths(*_GAZEBO_VARIABLES)


def search_paths(*variables: str) -> list[Path]:
    entries = (entry for name in variables for entry in os.environ.get(name, "").split(os.pathsep))
    return [Path(os.path.abspath(entry)) for entry in dict.fromkeys(entries) if entry]


def _upward(folder: Path) -> list[Path]:
    folder = Path(os.path.abspath(folder))
    return [folder, *folder.parents[:-1]][:_LEVELS_SEARCHED_UPWARD]


def _in_any_case(path: Path) -> Path:
    """As it is spelt on disk. Models that were made on Windows or macOS often differ in their capitals."""
    if os.path.lexists(path) or len(path.parts) > _LONGEST_PATH or path.parent == path:
        return path
    folder = _in_any_case(path.parent)
    names = [name for name in folder_entries(folder) if name.lower() == path.name.lower()]
    return folder / (names[0] if len(names) == 1 else path.name)


def _is_model(path: Path) -> bool:
    return any(map(os.path.isfile, (path, path / "model.config", path / "model.sdf")))


def _declared_name(manifest: Path) -> str:
    try:
        return etree.parse(manifest, etree.XMLParser(resolve_entities=False)).findtext("name", "").strip()
    except (OSError, etree.XMLSyntaxError):
        return ""
