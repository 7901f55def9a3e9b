"""How large an SDFormat file becomes once its includes and populations are written out."""

from dataclasses import dataclass

from lxml import etree

from sim_bridge.common.files import Place
from sim_bridge.common.limits import MAX_EXPANDED_BYTES, MAX_EXPANDED_ELEMENTS, MAX_EXPANDED_PARTS
from sim_bridge.description.tree import check_counts
from sim_bridge.formats.elements import Element


@dataclass(frozen=True)
class Size:
    parts: int
    """Models and links."""
    elements: int
    bytes: int

    @classmethod
    def of(cls, element: Element) -> "Size":
        parts = sum(1 for _ in element.node.iter("model", "link"))
        return cls(parts, int(element.node.xpath("count(descendant-or-self::*)")), len(etree.tostring(element.node)))

    def plus(self, other: "Size", place: Place, times: int = 1) -> "Size":
        """Raises SimBridgeError past the limits."""
        total = Size(
            self.parts + times * other.parts, self.elements + times * other.elements, self.bytes + times * other.bytes
        )
        return total.checked(place)

    def checked(self, place: Place) -> "Size":
        for count, limit, named in (
            (self.parts, MAX_EXPANDED_PARTS, f"{MAX_EXPANDED_PARTS:,} models and links"),
            (self.elements, MAX_EXPANDED_ELEMENTS, f"{MAX_EXPANDED_ELEMENTS:,} elements"),
            (self.bytes, MAX_EXPANDED_BYTES, f"{MAX_EXPANDED_BYTES // 2**20} MiB"),
        ):
            if count > limit:
                raise place.error(f"with all includes and populations written out, it passes the limit of {named}.")
        return self


def check_robot_size(model: Element) -> None:
    """Before its parts are read, which takes far longer. Joints that must close loops count as moving ones."""
    holders = [model, *model.anywhere("model", "robot")]
    links = [link for holder in holders for link in holder.all("link")]
    kinds = [joint.get("type") for holder in holders for joint in holder.all("joint")]
    check_counts(
        model.place,
        links=len(links),
        shapes=sum(1 for link in links for _ in link.node.iterchildren("visual", "collision")),
        moving_joints=max(len(kinds) - kinds.count("fixed"), len(kinds) - len(links)),
    )
