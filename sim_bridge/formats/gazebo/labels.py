"""Gazebo's Label plugin, which gives a model or a visual the class that segmentation cameras show."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from sim_bridge.common.validation import Settings
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.plugins import plain_name


class _Label(Settings):
    label: Annotated[int, Field(ge=0, le=255)]


def is_label(plugin: Element) -> bool:
    return plain_name(plugin.get("filename")) == "label"


def label_among(plugins: Iterable[Element]) -> int | None:
    """That of the last, so that an `<include>`'s replaces its model's own."""
    labels = [each.leaves(_Label).label for each in plugins if is_label(each)]
    return labels[-1] if labels else None


def labelled(links: Iterable[Link], plugins: Iterable[Element]) -> list[Link]:
    """Those that have no label get that of the plugins."""
    label = label_among(plugins)
    return [each if label is None or each.label is not None else replace(each, label=label) for each in links]
