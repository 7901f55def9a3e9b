"""SDFormat's versions: which file of a model's folder to read, and what older files mean in today's terms."""

import os
import re
from pathlib import Path

from lxml import etree

from sim_bridge.common.files import Place, read_bytes
from sim_bridge.common.notes import Notes
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.values import flag
from sim_bridge.formats.xml_syntax import parse_xml

OLDEST, NEWEST = (1, 4), (1, 12)
NEWEST_OF_CLASSIC = (1, 7)
_FIRST_WITH_FRAMES = (1, 7)
NEWEST_NAME = "1.12"
_NEGATIVE_MEANS = {"ode/mu": "1000", "ode/mu2": "1000", "sensor/update_rate": "0"}
"""To Gazebo Classic, friction with no limit, and a sample at every step."""
_FOREIGN = """.//*[namespace-uri() and local-name() != 'params'][not(ancestor::*[
    namespace-uri() or self::plugin or self::sensor or self::gui or self::auto_inertia_params])]"""


def model_file(path: Path) -> Path:
    """For a model's folder, or its model.config, the file of the newest version. Any other path is returned."""
    config = path if path.name == "model.config" else path / "model.config"
    if not os.path.isfile(config):
        if os.path.isdir(path) and not os.path.isfile(path / "model.sdf"):
            raise Place(str(path)).error("this folder has no model.config or model.sdf, so it is not a model.")
        return path / "model.sdf" if os.path.isdir(path) else path
    top = Element.root(parse_xml(read_bytes(config), str(config)), str(config))
    listed = [(version_of(each) or (0, 0), each) for each in top.all("sdf") if each.text]
    if not listed:
        raise top.place.error('it names no file. Add a line such as <sdf version="1.9">model.sdf</sdf>.')
    _, newest = max(listed, key=lambda each: (each[0] <= NEWEST, each[0]))
    if not os.path.isfile(config.parent / newest.text):
        raise newest.place.error(f"it names '{newest.text}', which is not in {config.parent}.")
    return config.parent / newest.text


def suits_classic(top: Element) -> bool:
    """Whether Gazebo Classic reads that version. Ask before `upgrade`."""
    return (version_of(top) or NEWEST_OF_CLASSIC) <= NEWEST_OF_CLASSIC


def upgrade(top: Element, notes: Notes) -> None:
    """Rewrites `<sdf>`, so that it means in the newest version what it did in its own."""
    version = version_of(top) or NEWEST
    if not OLDEST <= version <= NEWEST:
        text = f"SDFormat {top.get('version')} is outside the known 1.4 to {NEWEST_NAME}, and is read as the nearest."
        notes.add("warning", top.place, text)
    top.node.set("version", NEWEST_NAME)
    _settle_namespaces(top, notes)
    if version < _FIRST_WITH_FRAMES:
        _drop_shadowed_frames(top)
    for world in top.all("world"):
        for tag in ("gravity", "magnetic_field"):
            if (old := world.first(f"physics/{tag}")) and not world.first(tag):
                world.node.append(old.node)
    if version <= NEWEST_OF_CLASSIC:
        for path, meaning in _NEGATIVE_MEANS.items():
            for node in top.node.xpath(f".//{path}[number() < 0]"):
                node.text = meaning
    upgrade_frames(top, axes_are_the_models=version <= OLDEST)


def _settle_namespaces(top: Element, notes: Notes) -> None:
    """A default namespace means nothing. An element with a prefix, such as `<drake:joint>`, is another program's."""
    default = top.node.nsmap.get(None)
    for node in top.node.xpath("descendant-or-self::*[namespace-uri() = $uri]", uri=default) if default else ():
        node.tag = etree.QName(node).localname
    for node in top.node.xpath(_FOREIGN):
        foreign = top.of(node)
        namespace = etree.QName(node).namespace
        prefix = namespace if namespace.isidentifier() else node.prefix  # an undeclared prefix is its own namespace
        notes.add("not_simulated", foreign.place, f"<{prefix}:{foreign.tag}> is no part of SDFormat, and is ignored.")
        foreign.remove()


def _drop_shadowed_frames(top: Element) -> None:
    """Before 1.7, a frame could have a sibling's name."""
    for owner in top.anywhere("world", "model"):
        if frames := list(owner.all("frame")):
            taken = {"", *(each.get("name") for each in owner.all() if each.tag in ("link", "joint", "model"))}
            for frame in frames:
                if frame.get("name") in taken:
                    frame.remove()


def upgrade_frames(top: Element, *, axes_are_the_models: bool = False) -> None:
    """Before 1.7, a pose's frame and an axis's had other spellings."""
    for pose in top.node.iterfind(".//pose[@frame]"):
        if frame := pose.attrib.pop("frame"):
            pose.set("relative_to", pose.get("relative_to") or frame)
    for axis in top.anywhere("axis", "axis2"):
        if axis.parent.tag == "joint" and axis.parent.parent.tag != "robot":
            if flag(axis, "use_parent_model_frame", axes_are_the_models):
                xyz = axis.first("xyz") or axis.add("xyz")
                xyz.node.set("expressed_in", xyz.get("expressed_in") or "__model__")
            axis.discard("use_parent_model_frame")


def version_of(element: Element) -> tuple[int, int] | None:
    if not (text := element.get("version").strip()):
        return None
    if not (match := re.fullmatch(r"([0-9]{1,4})\.([0-9]{1,4})(\.[0-9]+)?", text)):
        raise element.place.error(f"the version is '{text}': it should be one such as '1.9'.")
    return int(match[1]), int(match[2])
