"""From a request to a description, in whichever format it is. The content decides that, not the suffix."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from lxml import etree

from sim_bridge.common.files import Place
from sim_bridge.common.fuel_cache import FuelUri
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.settings import RobotSettings
from sim_bridge.description.robot import Description
from sim_bridge.description.world import WorldDescription
from sim_bridge.formats.device_tags import Catalog
from sim_bridge.formats.draft import complete
from sim_bridge.formats.elements import Element
from sim_bridge.formats.maps import is_map, read_map
from sim_bridge.formats.sdf.actors import make_models
from sim_bridge.formats.sdf.audit import Audit
from sim_bridge.formats.sdf.documents import Library
from sim_bridge.formats.sdf.frames import Scope
from sim_bridge.formats.sdf.includes import write_out
from sim_bridge.formats.sdf.links import LinkReader
from sim_bridge.formats.sdf.model import draft_of
from sim_bridge.formats.sdf.parts import gather
from sim_bridge.formats.sdf.state import apply_own_states
from sim_bridge.formats.sdf.versions import suits_classic
from sim_bridge.formats.sdf.world import read_world
from sim_bridge.formats.source import Request, read_xml
from sim_bridge.formats.urdf.robot import read_robot


def load(request: Request, notes: Notes, catalog: Catalog) -> Description:
    """A URDF or an SDFormat model. Raises SimBridgeError for a file that cannot be used."""
    top, packages = read_xml(request, notes)
    if top.tag == "robot":
        Audit(notes).file(top)
        return complete(read_robot(top, packages, notes), request, notes, catalog)
    if top.tag != "sdf":
        raise top.place.error(f"the top element is <{top.tag}>, not <robot> or <sdf>, so this is no URDF or SDFormat.")
    if world := top.first("world"):
        raise world.place.error("this is a world, not a robot. Give it as the world.")
    _expand(top, packages, request, notes)
    scope = Scope(_only(top.child("model"), notes))
    return complete(draft_of(scope, gather(scope, LinkReader(packages, notes)), packages), request, notes, catalog)


def load_world(
    path: Path | str,
    *,
    package_paths: Sequence[Path] = (),
    xacro_args: Mapping[str, str] | None = None,
    notes: Notes,
    catalog: Catalog,
    allow_xacro: bool = True,
) -> WorldDescription | None:
    """An SDFormat world or a Nav2 map. None for an MJCF file. A file of SDFormat models is a world of only those."""
    if top_tag(path) == "mujoco":
        return None
    if os.path.isfile(path) and is_map(Path(path)):
        return read_map(Path(path))
    request = replace(_request(path, package_paths, xacro_args), allow_xacro=allow_xacro)
    top, packages = read_xml(request, notes)
    if top.tag != "sdf":
        way_out = " Give it as a robot." if top.tag == "robot" else ""
        raise top.place.error(f"the top element is <{top.tag}>, not <sdf> or <mujoco>, so this is no world.{way_out}")
    may_be_classic = suits_classic(top)
    _expand(top, packages, request, notes)
    if not (world := top.first("world")):
        contents = list(top.all())
        world = top.add("world", name="default")
        world.node.extend(each.node for each in contents)
    return read_world(_only(world, notes), packages, request, notes, catalog, may_be_classic=may_be_classic)


def missing_fuel_uris(
    world_or_model: Path | str, package_paths: Sequence[Path] = (), xacro_args: Mapping[str, str] | None = None
) -> list[str]:
    """The models and files of Fuel that it needs, and that are not in the cache. Those may in turn need others."""
    top, packages = read_xml(_request(world_or_model, package_paths, xacro_args), Notes())
    return list(filter(FuelUri.parse, Library(top, packages, Notes(), allow_xacro=True).missing))


def top_tag(path: Path | str) -> str:
    """That of an XML file's top element, which it reads no further than. Empty for anything else."""
    try:
        with Path(path).open("rb") as file:
            events = etree.iterparse(file, events=("start",), recover=True, resolve_entities=False)
            return str(next(events)[1].tag)
    except (OSError, ValueError, StopIteration, etree.XMLSyntaxError):
        return ""


def _request(path: Path | str, package_paths: Sequence[Path], xacro_args: Mapping[str, str] | None) -> Request:
    settings = RobotSettings(
        description=str(path), package_paths=tuple(package_paths), xacro_args=dict(xacro_args or {})
    )
    return Request(settings, lambda _: Place(str(path)))


def _expand(top: Element, packages: Packages, request: Request, notes: Notes) -> None:
    library = Library(top, packages, notes, allow_xacro=request.allow_xacro)
    library.check_complete(request.settings)
    audit = Audit(notes)
    for document in reversed(library.documents):
        audit.file(document.top)
    write_out(library, notes)
    make_models(top, packages, notes)
    apply_own_states(top)


def _only(chosen: Element, notes: Notes) -> Element:
    """Removes what else its `<sdf>` holds."""
    for other in chosen.parent.all():
        if other.node is not chosen.node and other.tag in ("world", "model", "light"):
            text = f"{other.tag} '{other.get('name')}' is ignored: only {chosen.tag} '{chosen.get('name')}' is read."
            notes.add("not_simulated", other.place, text)
            other.remove()
    return chosen
