"""From a request to a description, in whichever format it is."""

from sim_bridge.common.notes import Notes
from sim_bridge.description.robot import Description
from sim_bridge.formats.draft import complete
from sim_bridge.formats.source import Request, read_xml
from sim_bridge.formats.urdf.robot import read_robot


def load(request: Request, notes: Notes) -> Description:
    """Raises SimBridgeError for a file that cannot be used."""
    top, packages = read_xml(request, notes)
    if top.tag != "robot":
        raise top.place.error(f"the top element is <{top.tag}>, not <robot>, so this is not a URDF.")
    return complete(read_robot(top, packages, notes), request, notes)
