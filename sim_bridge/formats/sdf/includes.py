"""Writes each `<include>` out as the model that it names, with its overrides."""

from collections.abc import Iterable
from itertools import count

from sim_bridge.common.notes import Notes
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.alterations import alter
from sim_bridge.formats.sdf.documents import Document, Library
from sim_bridge.formats.sdf.frames import MODEL, Scope
from sim_bridge.formats.sdf.values import flag, given, read_pose, relative_to, write_pose

_POSED = ("link", "model", "robot")
_MERGED = (*_POSED, "joint", "frame", "plugin", "gripper", "isaac", "ros2_control")
_FLATTENED = ".//model[link[contains(@name, '::')]][not(ancestor::state)]"
"""Classic saves a model with the links of those that it includes, each named after its own model."""


def write_out(library: Library, notes: Notes) -> None:
    """Leaves no include in the library's first file. An included URDF becomes a `<model>` around its `<robot>`."""
    for document in library.documents:
        for model in map(document.top.of, document.top.node.xpath(_FLATTENED) if document.may_be_classic else ()):
            name_apart((each for each in model.all("link") if "::" in each.get("name")), notes)
        parents = {include.parent.node: include.parent for include, _ in document.includes}
        for include, inner in document.includes:
            _replace(include, inner, notes)
        for parent in parents.values():
            if document.may_be_classic and parent.tag == "model":
                name_apart(parent.all("model"), notes)


def name_apart(siblings: Iterable[Element], notes: Notes) -> None:
    """Gazebo Classic runs a world or a model in which two parts have one name. Its successors refuse it."""
    parts = list(siblings)
    taken = {each.require("name") for each in parts}
    numbers: dict[str, count[int]] = {}
    for part in parts:
        name = part.get("name")
        if name in numbers:
            free = next(each for number in numbers[name] if (each := f"{name}_{number}") not in taken)
            part.node.set("name", free)
            notes.add("repair", part.place, f"several {part.tag}s are named '{name}', so the later ones get a number.")
        numbers.setdefault(name, count(1))


def _replace(include: Element, inner: Document, notes: Notes) -> None:
    parent = include.parent
    if body := inner.top.first("model", "light", "actor") if inner.top.tag == "sdf" else None:
        model = parent.add_copy(body)
    else:
        model = include.add("model", name=inner.top.get("name"))
        model.add_copy(inner.top)
    if name := given(include, "name"):
        model.node.set("name", name)
    if frame := given(include, "placement_frame"):
        if not include.first("pose"):
            raise include.place.error("an <include> with a <placement_frame> needs a <pose> for that frame.")
        model.node.set("placement_frame", frame)
    for tag in ("static", "pose"):
        if override := include.first(tag):
            model.discard(tag)
            model.add_copy(override)
    for addition in (*include.all("plugin"), *include.all("model_state")):
        model.add_copy(addition)
    for alteration in include.all("params/*"):
        alter(model, alteration, notes)
    is_merged = flag(include, "merge")
    parent.node.replace(include.node, model.node)
    if is_merged:
        _merge(model, include)


def _merge(model: Element, include: Element) -> None:
    """Moves its parts to its parent, where a new frame stands for the model's own."""
    parent = model.parent
    if model.tag != "model" or (parent.tag == "world" and model.first("link", "robot")):
        raise include.place.error("only a model can be merged, and into a world only one with no link of its own.")
    scope, proxy = Scope(model), f"_merged__{model.get('name')}__model__"
    frame = model.add("frame", name=proxy)
    if canonical := scope.canonical():
        frame.node.set("attached_to", canonical)
    write_pose(frame, read_pose(model) @ scope.placement().inverse())
    frame.child("pose").node.set("relative_to", relative_to(model) or ("world" if parent.tag == "world" else MODEL))
    for child in model.all():
        if child.node is not frame.node:
            _rebase(child, proxy)
        if child.tag in _MERGED:
            model.node.addprevious(child.node)
    model.remove()


def _rebase(child: Element, proxy: str) -> None:
    """What referred to the model's frame, by name or by default, then refers to `proxy`.

    As in Gazebo, a shape's or a sensor's pose that names `__model__` comes to mean the new parent's.
    """
    if child.tag in _POSED and not relative_to(child):
        (child.first("pose") or child.add("pose")).node.set("relative_to", proxy)
    if child.tag == "frame" and child.get("attached_to") in ("", MODEL):
        child.node.set("attached_to", proxy)
    for end in (*child.all("parent"), *child.all("child")):
        if end.text == MODEL:
            end.node.text = proxy
    for each in (*child.all("pose"), *child.all("axis/xyz"), *child.all("axis2/xyz")):
        for attribute in ("relative_to", "expressed_in"):
            if each.get(attribute) == MODEL:
                each.node.set(attribute, proxy)
