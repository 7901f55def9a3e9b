"""Finds and parses, once each, the files that an SDFormat file includes. It copies nothing, so it refuses quickly."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sim_bridge.common.errors import MissingAssetError, SimBridgeError
from sim_bridge.common.files import Place, read_bytes
from sim_bridge.common.fuel_cache import FuelUri
from sim_bridge.common.limits import MAX_INCLUDE_DEPTH
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import NoPackageError, Packages
from sim_bridge.common.settings import RobotSettings
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.size import Size
from sim_bridge.formats.sdf.stock import stock_model
from sim_bridge.formats.sdf.versions import model_file, suits_classic, upgrade
from sim_bridge.formats.source import after_xacro
from sim_bridge.formats.xml_syntax import parse_xml

_FILE_TAGS = {
    "uri": ("mesh", "heightmap", "script"),
    "albedo_map": ("metal", "specular"),
    "diffuse": ("texture",),
    "filename": ("skin", "animation"),
}
"""The tags that name a file, and inside which others they do."""
_SOLID = ("mesh", "heightmap")


@dataclass(eq=False)
class Document:
    """`size` and `depth` count what it includes."""

    top: Element
    size: Size
    may_be_classic: bool
    depth: int = 0
    includes: list[tuple[Element, "Document"]] = field(default_factory=list)


@dataclass(frozen=True)
class Missing:
    place: Place
    error: SimBridgeError
    is_needed: bool

    def __str__(self) -> str:
        return f"{self.place}: {self.error.cause if isinstance(self.error, NoPackageError) else self.error}"


class Library:
    """A file and all that it includes. The paths in included files are made absolute, so that they can be moved."""

    def __init__(self, top: Element, packages: Packages, notes: Notes, *, allow_xacro: bool) -> None:
        self._notes = notes
        self._allow_xacro = allow_xacro
        self._by_file: dict[str, Document] = {}
        self._open: list[str] = [os.path.realpath(top.place.file)]
        self.missing: dict[str, Missing] = {}
        """By URI: the models and collision meshes that were not found, and the files that Fuel's cache lacks."""
        self.documents: list[Document] = []
        """Each after those that it includes."""
        self._read(top, packages)

    def check_complete(self, settings: RobotSettings) -> None:
        """One error for all that is missing."""
        if not any(each.is_needed for each in self.missing.values()):
            return
        lines = [f"{settings.description}: {len(self.missing)} of the things that it needs cannot be found:"]
        lines += [f"  {each}" for each in self.missing.values()]
        local = {uri: each.error for uri, each in self.missing.items() if not FuelUri.parse(uri)}
        lines += [error.advice for error in local.values() if isinstance(error, NoPackageError)][:1]
        if any(uri.startswith("model://") and isinstance(error, NoPackageError) for uri, error in local.items()):
            lines.append("Gazebo Classic's stock models are in the repository osrf/gazebo_models.")
        if any(map(FuelUri.parse, self.missing)):
            words = [settings.description, *(f"--package-path={path}" for path in settings.package_paths)]
            words += [f"--xacro-arg={name}:={value}" for name, value in settings.xacro_args.items()]
            lines.append(f"To download those that are on Fuel, run: sim_bridge fetch {shlex.join(words)}")
        raise MissingAssetError("\n".join(lines))

    def _read(self, top: Element, packages: Packages) -> Document:
        may_be_classic = top.tag == "sdf" and suits_classic(top)
        if top.tag == "sdf":
            upgrade(top, self._notes)
        self._find_files(top, packages)
        document = Document(top, Size.of(top).checked(top.place), may_be_classic)
        found: dict[str, Document | None] = {}
        for include in _includes(top) if top.tag == "sdf" else ():
            uri = include.child("uri")
            if uri.text not in found:
                found[uri.text] = self._included(uri, packages)
            if inner := found[uri.text]:
                document.size = document.size.plus(inner.size, include.place)
                document.depth = max(document.depth, inner.depth + 1)
                document.includes.append((include, inner))
                _check_depth(document.depth, include)
        self.documents.append(document)
        return document

    def _included(self, uri: Element, packages: Packages) -> Document | None:
        if not uri.text:
            raise uri.place.error("the <uri> of an <include> is empty. Name a model, as in model://table.")
        try:
            found = packages.resolve_model(uri.text)
        except SimBridgeError as error:
            found, cause = None, error
        if (stock := stock_model(uri.text)) and not (found and os.path.isfile(found / "model.config")):
            return self._read(Element.root(parse_xml(stock.encode(), uri.text), uri.text), packages)
        if found is None:
            self.missing.setdefault(uri.text, Missing(uri.place, cause, is_needed=True))
            return None
        try:
            path = model_file(found)
        except SimBridgeError as error:
            raise uri.place.error(f"'{uri.text}' cannot be included: {error}") from None
        key = os.path.realpath(path)
        if key in self._open:
            cycle = " -> ".join([*self._open[self._open.index(key) :], key])
            raise uri.place.error(f"the includes make a cycle: {cycle}. Remove one.")
        if key not in self._by_file:
            _check_depth(len(self._open), uri)
            self._open.append(key)
            self._by_file[key] = self._parsed(path, packages.within(path.absolute().parent))
            self._open.pop()
        return self._by_file[key]

    def _parsed(self, path: Path, packages: Packages) -> Document:
        root = parse_xml(read_bytes(path), str(path))
        root, _ = after_xacro(root, str(path), packages, {}, self._notes, allow_xacro=self._allow_xacro)
        top = Element.root(root, str(path))
        if top.tag != "robot" and not (top.tag == "sdf" and top.first("model", "light", "actor")):
            raise top.place.error("this file is included, but holds no <model>, <light>, <actor> or URDF <robot>.")
        return self._read(top, packages)

    def _find_files(self, top: Element, packages: Packages) -> None:
        for element, uri in _named_files(top):
            try:
                path = (packages.resolve_model if element.parent.tag == "script" else packages.resolve)(uri)
            except SimBridgeError as error:
                is_needed = element.parent.tag in _SOLID and bool(element.node.xpath("ancestor::collision"))
                if is_needed and top.tag == "sdf":
                    self.missing[uri] = Missing(element.place, error, is_needed)
                elif FuelUri.parse(uri):
                    self.missing.setdefault(uri, Missing(element.place, error, is_needed))
                if "://" in uri:
                    continue
                path = packages.folder / uri
            if packages.including and element.get("filename"):
                element.node.set("filename", os.path.abspath(path))
            elif packages.including:
                element.node.text = os.path.abspath(path)


def _named_files(top: Element) -> Iterator[tuple[Element, str]]:
    for element in top.anywhere(*_FILE_TAGS):
        if element.parent.tag in _FILE_TAGS[element.tag] and element.text not in ("", "__default__"):
            yield element, element.text
    if top.tag == "robot":
        yield from ((each, each.get("filename")) for each in top.anywhere("mesh", "texture") if each.get("filename"))


def _includes(parent: Element) -> Iterator[Element]:
    for child in parent.all():
        if child.tag == "include":
            yield child
        elif child.tag in ("world", "model", "population", "state", "insertions"):
            yield from _includes(child)


def _check_depth(depth: int, element: Element) -> None:
    if depth > MAX_INCLUDE_DEPTH:
        raise element.place.error(f"includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}.")
