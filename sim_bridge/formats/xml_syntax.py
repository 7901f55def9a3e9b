"""Bytes to an XML tree, as leniently as ROS's own parser reads them and with no access to other files."""

import re

from lxml import etree

from sim_bridge.common.files import Place
from sim_bridge.common.limits import MAX_ELEMENTS

_ACCEPTED_BY_ROS = (
    "ERR_HYPHEN_IN_COMMENT",
    "ERR_RESERVED_XML_NAME",
    "NS_ERR_UNDEFINED_NAMESPACE",
    "NS_ERR_QNAME",
    "WAR_NS_URI",
)


def parse_xml(content: bytes, file: str, *, encoding: str | None = None) -> etree._Element:
    """`encoding` overrides the one that the content declares."""
    if content.count(b"<") - content.count(b"</") > MAX_ELEMENTS:
        raise Place(file).error(f"it has more elements than the limit of {MAX_ELEMENTS:,}.")
    parser = etree.XMLParser(
        recover=True, resolve_entities="internal", no_network=True, remove_comments=True, encoding=encoding
    )
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        root = None
    for error in parser.error_log.filter_from_errors():
        is_of_a_reference = error.type_name in ("ERR_NAME_REQUIRED", "ERR_ENTITYREF_SEMICOL_MISSING")
        if is_of_a_reference and (escaped := _escape_ampersands(content)) != content:
            return parse_xml(escaped, file, encoding=encoding)
        if error.type_name not in _ACCEPTED_BY_ROS:
            raise Place(file, error.line).error(f"not well-formed XML: {error.message.strip()}.")
    if root is None:
        raise Place(file, 1).error("not well-formed XML: there is no element in it.")
    for node in root.iter(etree.Element):
        try:
            _declare_prefixes(node)
        except ValueError as error:
            raise Place(file, node.sourceline).error(f"not well-formed XML: {error}.") from None
    return root


def _escape_ampersands(content: bytes) -> bytes:
    """Those that start no reference, as in "door & frame"."""
    pattern = rb"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?[\w.-]+;)"
    return re.sub(pattern, lambda match: match[1] or b"&amp;", content)


def _declare_prefixes(node: etree._Element) -> None:
    """Gazebo's files use prefixes, as in <sensor:camera> and gz:expressed_in, without declaring them."""

    def declared(name: str) -> str:
        return "{{{}}}{}".format(*re.split(":+", name, maxsplit=1)) if ":" in name and name[0] != "{" else name

    if declared(node.tag) != node.tag:
        node.tag = declared(node.tag)
    if any(declared(name) != name for name in node.attrib):
        values = {declared(each.attrname): str(each) for each in node.xpath("@*")}
        node.attrib.clear()
        node.attrib.update(values)
