"""Bytes to an XML tree, as leniently as ROS's own parser reads them and with no access to other files."""

from lxml import etree

from sim_bridge.files import Place

_ACCEPTED_BY_ROS = ("ERR_HYPHEN_IN_COMMENT", "ERR_RESERVED_XML_NAME", "NS_ERR_UNDEFINED_NAMESPACE", "WAR_NS_URI")


def parse_xml(content: bytes, file: str, *, encoding: str | None = None) -> etree._Element:
    """`encoding` overrides the one that the content declares."""
    parser = etree.XMLParser(
        recover=True, resolve_entities="internal", no_network=True, remove_comments=True, encoding=encoding
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        root = None
    for error in parser.error_log.filter_from_errors():
        if error.type_name not in _ACCEPTED_BY_ROS:
            raise Place(file, error.line).error(f"not well-formed XML: {error.message.strip()}.")
    if root is None:
        raise Place(file, 1).error("not well-formed XML: there is no element in it.")
    for node in root.iter(etree.Element):
        # Gazebo Classic's files use prefixes such as <sensor:camera> without declaring them.
        if ":" in node.tag and node.tag[0] != "{":
            prefix, _, name = node.tag.partition(":")
            node.tag = f"{{{prefix}}}{name}"
    return root
