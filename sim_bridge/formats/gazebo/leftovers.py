"""Finds what a `<sensor>` holds that its device does not read."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from sim_bridge.common.notes import Notes
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.audit import is_neutral


def note_leftovers(
    sensor: Element, handled: str, neutral: Mapping[str, str], notes: Notes, plugin: Element | None
) -> None:
    """Of its plugins, only `plugin` is looked into."""
    patterns, told = handled.split(), set[str]()
    for child in sensor.all():
        if child.tag == "plugin" and not (plugin and child.node is plugin.node):
            continue
        for path, leaf in _leaves(child, child.tag):
            passes = any(fnmatchcase(path, pattern) for pattern in patterns) or any(
                fnmatchcase(path, pattern) and is_neutral(leaf, value) for pattern, value in neutral.items()
            )
            what = f"<{leaf.tag}> in <{leaf.parent.tag}>"
            if not passes and what not in told:
                told.add(what)
                notes.add("not_simulated", leaf.place, f"{what} of sensor '{sensor.get('name')}' is not simulated.")


def _leaves(element: Element, path: str) -> Iterator[tuple[str, Element]]:
    """Those that say something."""
    if element.text:
        yield path, element
    for child in element.all():
        yield from _leaves(child, f"{path}/{child.tag}")
