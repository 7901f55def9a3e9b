"""Settings gathered from all over a Gazebo tag, each of which remembers its line for an error to point at."""

from collections.abc import Collection
from typing import Any

from sim_bridge.common.files import Place
from sim_bridge.common.validation import KeyPath, Raw
from sim_bridge.formats.elements import Element


class _Text(str):
    """A value that remembers its tag, so that an error can point there."""

    place: Place


def located_text(element: Element, *paths: str, default: str = "") -> str:
    """The text at the first path that exists."""
    found = element.first(*paths)
    return located(found) if found and found.text else default


def located(element: Element) -> str:
    """Its text, or a mark for the tags that it holds in place of any."""
    text = _Text(element.text or "<...>")
    text.place = element.place
    return text


def _plain(value: Any, keys: KeyPath, places: dict[KeyPath, Place]) -> Any:
    """Drops what is blank, and enters the place of each `_Text` in `places`."""
    if isinstance(value, dict):
        return {key: _plain(each, (*keys, key), places) for key, each in value.items() if each not in (None, "")}
    if isinstance(value, list | tuple):
        return [_plain(each, (*keys, index), places) for index, each in enumerate(value)]
    if isinstance(value, _Text):
        places[keys] = value.place
        return str(value)
    return value


def raw_settings(
    owner: Element, values: dict[str, Any], contents: Element | None, skipped: Collection[str] = ()
) -> Raw:
    """The values, and over them the children of `contents` by tag."""
    places: dict[KeyPath, Place] = {}
    given = Raw.at(owner.place, _plain(values, (), places), places)
    if contents is None:
        return given
    inner = contents.contents()
    children = {key: value for key, value in inner.values.items() if key not in skipped}
    return Raw(given.values | children, lambda keys: (inner if keys and keys[0] in children else given).locate(keys))
