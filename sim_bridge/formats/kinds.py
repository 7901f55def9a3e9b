"""Tells a world's file from a robot's, by its content."""

from pathlib import Path

from lxml import etree

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import read_bytes
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.formats.maps import is_map
from sim_bridge.formats.source import Request, read_xml
from sim_bridge.formats.xml_syntax import parse_xml


def is_world(request: Request) -> bool:
    """False too for what cannot be read, so that the reader of robots says why."""
    location = request.settings.description
    try:
        packages = Packages(Path.cwd(), request.settings.package_paths)
        path = packages.resolve(location) if "://" in location else Path(location)
        if not path.is_file():  # a pipe can be read only once
            return False
        if is_map(path):
            return True
        root = parse_xml(read_bytes(path), str(path))
        if etree.QName(root).localname != "sdf":
            return bool(root.tag == "mujoco")
        if root.find(".//{*}world") is not None or root.find("{*}model") is not None:
            return root.find(".//{*}world") is not None
        return read_xml(request, Notes())[0].first("world") is not None  # a macro may give it
    except SimBridgeError:
        return False
