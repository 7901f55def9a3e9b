"""Reports what a file has that is not simulated: once for each kind, at its first place."""

import functools
from dataclasses import dataclass

import numpy as np

from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.plugins import plain_name
from sim_bridge.formats.sdf.known import INSIDE_A_STATE, JUDGED_BY_DEVICES, KNOWN, WORLD_FORCES, WORLD_SYSTEMS, Contents
from sim_bridge.formats.sdf.surfaces import SurfaceValues

_AT_REST = 0.01
"""A saved state's bodies tremble. Below this speed they are standing."""


@dataclass(frozen=True)
class _Rules:
    read: frozenset[str]
    known: frozenset[str]
    unsimulated: dict[str, list[tuple[str, str]]]
    """By the first tag of each path."""
    attributes: frozenset[str]


@functools.cache
def _rules(kind: str) -> _Rules:
    """`kind` may be several, joined by |."""
    every = [KNOWN.get(each, Contents()) for each in kind.split("|")]
    unsimulated: dict[str, list[tuple[str, str]]] = {}
    for path, neutral in (item for each in every for item in each.unsimulated.items()):
        unsimulated.setdefault(path.partition("/")[0], []).append((path.partition("/")[2], neutral))
    read = frozenset(name for each in every for name in each.read.split())
    known = read.union(unsimulated, *(each.inert.split() for each in every))
    return _Rules(read, known, unsimulated, frozenset(name for each in every for name in each.attributes.split()))


@functools.cache
def _kind_of(parent: str, tag: str) -> str:
    if parent in ("state/model", "model_state") and tag in INSIDE_A_STATE:
        return INSIDE_A_STATE[tag]
    outer = parent.partition("|")[0].rpartition("/")[2]
    return f"{outer}/{tag}" if f"{outer}/{tag}" in KNOWN else tag


class Audit:
    def __init__(self, notes: Notes) -> None:
        self._notes = notes

    def file(self, top: Element) -> None:
        """An `<sdf>`, or a URDF's `<robot>`."""
        if top.tag != "robot":
            self._check(top, "sdf")
            return
        names = {tag: {each.get("name") for each in top.all(tag)} for tag in ("link", "joint")}
        for gazebo in top.all("gazebo"):
            reference = gazebo.get("reference")
            kinds = [f"gazebo {tag}" for tag in names if reference in names[tag]] if reference else ["gazebo"]
            if kinds:
                self._check(gazebo, "|".join(kinds))

    def _check(self, element: Element, kind: str) -> None:
        rules = _rules(kind)
        for attribute in map(str, element.node.attrib):
            if attribute not in rules.attributes and attribute != "value" and not attribute.startswith("{"):
                what = f"the attribute '{attribute}' of <{element.tag}>"
                self._report(element, what, f"is unknown, and is ignored. {_hint(attribute, rules.attributes)}")
        second = element.first("mu2") if "mu2" in rules.read else None
        if second and element.pick(SurfaceValues, mu="mu1 mu", mu2="mu2", fdir1="fdir1").lacks_direction:
            self._report(second, "a second friction with no <fdir1>", "is not simulated: the larger holds.")
        slip = element.first("slip1", "slip2") if "slip1" in rules.read else None
        values = slip and element.pick(SurfaceValues, slip1="slip1", slip2="slip2", fdir1="fdir1")
        if slip and values and any(values.slip) and not values.is_directed:
            self._report(slip, "slip with no <fdir1>", "is not simulated.")
        for child in element.all() if len(element.node) else ():
            tag = child.tag
            if tag == "plugin" and kind == "world":
                self._world_plugin(child)
            elif tag == "robot" and tag in rules.read:
                self.file(child)
            elif tag in rules.read:
                if tag not in JUDGED_BY_DEVICES and (len(child.node) or len(child.node.attrib)):
                    self._check(child, _kind_of(kind, tag))
            elif tag not in rules.known:
                what = f"<{tag}> in <{element.tag}>"
                self._report(child, what, f"is unknown there, and is ignored. {_hint(tag, rules.known)}")
            for path, neutral in rules.unsimulated.get(tag, ()):
                found = child.first(path) if path else child
                if found and not (neutral and is_neutral(found, neutral)):
                    self._report(found, f"<{found.tag}> in <{found.parent.tag}>", "is not simulated.")

    def _world_plugin(self, plugin: Element) -> None:
        if plain_name(plugin.get("filename")) not in (*WORLD_SYSTEMS, *WORLD_FORCES):
            what = f"the world's plugin '{plugin.get('name')}' ({plugin.get('filename')})"
            self._report(plugin, what, "is not simulated.")

    def _report(self, element: Element, what: str, verdict: str) -> None:
        self._notes.add("not_simulated", element.place, f"{what} {verdict}".strip())


@functools.lru_cache(maxsize=1000)
def _hint(wrong: str, choices: frozenset[str]) -> str:
    """Only the nearest name, since there are many."""
    return suggest(wrong, choices).partition("Choices")[0].removeprefix("There are none.")


def is_neutral(element: Element, neutral: str) -> bool:
    given, wanted = (
        [{"true": "1", "false": "0"}.get(word, word) for word in text.lower().split()]
        for text in (element.text or element.get("value") or neutral, neutral)
    )
    try:
        tolerance = _AT_REST if element.tag.endswith("velocity") else 0
        return bool(np.allclose(np.array(given, dtype=float), np.array(wanted, dtype=float), rtol=0, atol=tolerance))
    except ValueError:
        return given == wanted or (given, wanted) == (["0xffff"], ["65535"])
