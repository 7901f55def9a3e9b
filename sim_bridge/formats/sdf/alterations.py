"""`<experimental:params>`: changes that an include makes inside its model."""

from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.formats.elements import Element

_ACTIONS = ("add", "modify", "remove", "replace")


def alter(model: Element, change: Element, notes: Notes) -> None:
    """`element_id` names the element to change or, for `add`, the one to add to."""
    name, action = change.get("element_id"), change.get("action")
    target = _named(model, name, "*" if action == "add" else change.tag) if name or action != "add" else model
    if target is None:
        notes.add("warning", change.place, f"the included model has no <{change.tag}> '{name}' to change.")
    elif action:
        _apply(change, target if action == "add" else target.parent, target, notes)
    else:
        for each in change.all():
            _apply(each, target, _counterpart(target, each), notes)


def _named(parent: Element, name: str, tag: str) -> Element | None:
    for child in parent.all():
        own = child.get("name")
        if own == name and tag in ("*", child.tag):
            return child
        is_above = child.tag == "robot" or (own and name.startswith(f"{own}::"))
        if is_above and (found := _named(child, name.removeprefix(f"{own}::"), tag)):
            return found
    return None


def _counterpart(parent: Element, change: Element) -> Element | None:
    return next((each for each in parent.all(change.tag) if change.get("name") in ("", each.get("name"))), None)


def _apply(change: Element, parent: Element, target: Element | None, notes: Notes) -> None:
    action = change.require("action")
    if action not in _ACTIONS:
        raise change.place.error(f"the action '{action}' is unknown. {suggest(action, _ACTIONS)}")
    if action == "add":
        _add(parent, change)
    elif target is None:
        notes.add("warning", change.place, f"the included model has no <{change.tag}> there to {action}.")
    elif action == "replace":
        added = _add(parent, change)
        if target.get("name") and not added.get("name"):
            added.node.set("name", target.get("name"))
        parent.node.replace(target.node, added.node)
    elif action == "modify":
        _modify(target, change)
    elif change.first("*"):
        for inner in filter(None, [_counterpart(target, each) for each in change.all()]):
            inner.remove()
    else:
        target.remove()


def _add(parent: Element, change: Element) -> Element:
    added = parent.add_copy(change)
    for attribute in ("action", "element_id"):
        added.node.attrib.pop(attribute, None)
    return added


def _modify(target: Element, change: Element) -> None:
    target.node.attrib.update({key: value for key, value in change.node.items() if key not in ("action", "element_id")})
    if change.text or change.tag == "pose":
        target.node.text = change.text
    for each in change.all():
        if inner := _counterpart(target, each):
            _modify(inner, each)
        else:
            _add(target, each)
