"""The description as other nodes get it."""

from contextlib import suppress

from lxml import etree

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.packages import ament_prefix
from sim_bridge.description.robot import Description
from sim_bridge.formats.urdf.writing import write_urdf


def urdf_of(description: Description) -> etree._Element:
    """Its `<robot>`. For SDFormat, one is written, with the model's `<ros2_control>` blocks."""
    top = etree.fromstring(description.text.encode(), etree.XMLParser(resolve_entities=False))
    if etree.QName(top).localname == "robot":
        return top
    robot = write_urdf(description)
    robot.extend(top.findall("{*}model/{*}ros2_control"))
    return robot


def published_urdf(description: Description) -> str:
    """The expanded URDF. A mesh or texture that RViz could not find by its own means gets a `file://` URI."""
    robot = urdf_of(description)
    for element in robot.iter("{*}mesh", "{*}texture"):
        uri = element.get("filename", "")
        if not (uri.startswith("package://") and ament_prefix(uri.split("/")[2])):
            with suppress(SimBridgeError):
                element.set("filename", description.packages.resolve(uri).absolute().as_uri())
    return etree.tostring(robot, encoding="unicode")
