"""XML elements that know their place, and give their attributes and children as unchecked settings."""

import copy
from collections.abc import Iterator
from typing import Any

from lxml import etree

from sim_bridge.common.files import Place
from sim_bridge.common.limits import MAX_NESTING
from sim_bridge.common.validation import KeyPath, Raw, S
from sim_bridge.formats.xacro_process import PLACE_ATTRIBUTE


class Element:
    """`scope`, such as "arm::", goes before the names of links and joints that a nested model's element gives."""

    def __init__(self, node: etree._Element, places: dict[etree._Element, Place], scope: str = "") -> None:
        self.node = node
        self.scope = scope
        self._places = places

    @classmethod
    def root(cls, node: etree._Element, file: str) -> "Element":
        places = {}
        for each in node.iter(etree.Element):
            source, _, line = str(each.attrib.pop(PLACE_ATTRIBUTE, "")).rpartition(":")
            places[each] = Place(source, int(line)) if line.isdecimal() else Place(file, each.sourceline)
        for deep in node.iterfind("/".join("*" * MAX_NESTING)):
            raise places[deep].error(f"elements are nested deeper than the limit of {MAX_NESTING}.")
        return cls(node, places)

    @property
    def place(self) -> Place:
        return self._places[self.node]

    @property
    def tag(self) -> str:
        return str(self.node.tag).rpartition("}")[2]

    @property
    def text(self) -> str:
        """The element's own text, without comments or the space around it."""
        if not len(self.node):
            return (self.node.text or "").strip()
        return "".join([self.node.text or "", *(child.tail or "" for child in self.node)]).strip()

    def get(self, attribute: str, default: str = "") -> str:
        return self.node.get(attribute, default)

    def require(self, attribute: str) -> str:
        if not self.get(attribute):
            raise self.place.error(f"<{self.tag}> needs the attribute '{attribute}'.")
        return self.get(attribute)

    def all(self, path: str = "*") -> Iterator["Element"]:
        """Descendants along a path of tags, in any XML namespace."""
        return (Element(node, self._places, self.scope) for node in self._nodes(path))

    def first(self, *paths: str) -> "Element | None":
        for path in paths:
            for node in self._nodes(path):
                return Element(node, self._places, self.scope)
        return None

    def _nodes(self, path: str) -> list[etree._Element]:
        nodes = [self.node]
        for step in path.split("/"):
            nodes = [child for node in nodes for child in node.iterchildren("{*}" + step)]
        return nodes

    def anywhere(self, *tags: str) -> Iterator["Element"]:
        """Descendants with one of these tags, at any depth."""
        return (Element(node, self._places, self.scope) for node in list(self.node.iterdescendants(*tags)))

    def of(self, node: etree._Element) -> "Element":
        """Another node of the same file."""
        return Element(node, self._places, self.scope)

    @property
    def parent(self) -> "Element":
        return self.of(self.node.getparent())

    def scoped(self, scope: str) -> "Element":
        return Element(self.node, self._places, scope)

    def child(self, path: str) -> "Element":
        found = self.first(path)
        if found is None:
            name = f" '{self.get('name')}'" if self.get("name") else ""
            raise self.place.error(f"<{self.tag}>{name} needs a <{path}> inside it.")
        return found

    def text_of(self, *paths: str, default: str = "") -> str:
        found = self.first(*paths)
        return (found.text if found else "") or default

    def attributes(self, model: type[S]) -> S:
        """The attributes that `model` declares, checked. Others are ignored, as ROS's parser ignores them."""
        values = {key: self.get(key).strip() for key in model.model_fields if key in self.node.attrib}
        return Raw.at(Place(f"{self.place}: <{self.tag}>"), values).check(model)

    def pick(self, model: type[S], **paths: str) -> S:
        """For each key, the value at the first of its space-separated paths that exists, checked."""
        values: dict[str, str] = {}
        places: dict[KeyPath, Place] = {}
        for key, choices in paths.items():
            found = self.first(*choices.split())
            if found and (text := found.text or found.get("value")):
                values[key], places[(key,)] = text, found.place
        return Raw.at(self.place, values, places).check(model)

    def leaves(self, model: type[S], **defaults: object) -> S:
        """The children that `model` declares, checked. `defaults` stand in for those that are absent or empty."""
        values = dict(defaults)
        places: dict[KeyPath, Place] = {}
        for node in self.node.iterchildren(*("{*}" + key for key in model.__pydantic_fields__), reversed=True):
            if text := (node.text or "").strip():
                key = node.tag.rpartition("}")[2]
                values[key], places[(key,)] = text, self._places[node]
        return Raw.at(self.place, values, places).check(model)

    def contents(self) -> Raw:
        """The children by tag: text for a leaf, a mapping otherwise. An empty one counts as absent."""
        places: dict[KeyPath, Place] = {}

        def gather(parent: Element, keys: KeyPath) -> dict[str, Any]:
            values: dict[str, Any] = {}
            for child in parent.all():
                value = gather(child, (*keys, child.tag)) or child.text
                if child.tag in values and values[child.tag] != value:
                    raise child.place.error(f"<{child.tag}> is given twice, with different values. Keep one.")
                places[(*keys, child.tag)] = child.place
                if value:
                    values[child.tag] = value
            return values

        return Raw.at(self.place, gather(self, ()), places)

    def add(self, tag: str, text: str | None = None, **attributes: str) -> "Element":
        """A new last child, with this element's place."""
        node = etree.SubElement(self.node, tag, attributes)
        node.text = text
        self._places[node] = self.place
        return Element(node, self._places, self.scope)

    def add_copy(self, source: "Element") -> "Element":
        """A new last child, whose parts keep the places that they have in `source`."""
        node = copy.deepcopy(source.node)
        self.node.append(node)
        places = map(source._places.__getitem__, source.node.iter(etree.Element))
        self._places.update(zip(node.iter(etree.Element), places, strict=True))
        return Element(node, self._places, self.scope)

    def put(self, tag: str, text: str | None = None, **attributes: str) -> "Element":
        """A new child, in place of any with that tag."""
        self.discard(tag)
        return self.add(tag, text, **attributes)

    def discard(self, path: str) -> None:
        for each in self.all(path):
            each.remove()

    def remove(self) -> None:
        self.node.getparent().remove(self.node)
