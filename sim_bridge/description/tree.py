"""The tree that joints make of links, and who follows whom."""

from collections.abc import Collection
from dataclasses import replace

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.limits import MAX_CHAIN_LINKS, MAX_LINKS, MAX_MOVING_JOINTS, MAX_SHAPES
from sim_bridge.common.notes import Notes
from sim_bridge.description.joints import Joint, Mimic
from sim_bridge.description.links import Link


def check_counts(place: Place, *, links: int, shapes: int, moving_joints: int) -> None:
    if not 0 < links <= MAX_LINKS:
        raise place.error(f"the robot has {links} links. It needs 1 to {MAX_LINKS}.")
    for what, count, limit in (("shapes", shapes, MAX_SHAPES), ("moving joints", moving_joints, MAX_MOVING_JOINTS)):
        if count > limit:
            raise place.error(f"the robot has {count:,} {what}, past the limit of {limit:,}.")


def chains(
    links: dict[str, Link], joints: dict[str, Joint], free: Collection[str] = (), loop_advice: str = "Open the loop."
) -> dict[str, tuple[str, ...]]:
    """For each link, the links from the root, or from a `free` link, down to it. The root's tree comes first.

    Parents come before their children.
    """
    above: dict[str, Joint] = {}
    below: dict[str, list[str]] = {name: [] for name in links}
    for joint in joints.values():
        for role, link in (("parent", joint.parent), ("child", joint.child)):
            if link not in links:
                raise joint.place.error(
                    f"the {role} of joint '{joint.name}' is '{link}', which is not a link. {suggest(link, links)}"
                )
        if above.setdefault(joint.child, joint) is not joint:
            raise joint.place.error(
                f"link '{joint.child}' is the child of both '{above[joint.child].name}' and '{joint.name}'. "
                f"{loop_advice}"
            )
        below[joint.parent].append(joint.child)

    roots = [link for link in links.values() if link.name not in above and link.name not in free]
    if len(roots) > 1:
        raise roots[1].place.error(f"no joint connects link '{roots[1].name}' to '{roots[0].name}'. Add one.")
    found: dict[str, tuple[str, ...]] = {}
    pending: list[tuple[str, ...]] = [(name,) for name in reversed([*(root.name for root in roots), *free])]
    while pending:
        chain = pending.pop()
        if len(chain) > MAX_CHAIN_LINKS:
            raise links[chain[-1]].place.error(
                f"the chain to '{chain[-1]}' is past the limit of {MAX_CHAIN_LINKS} links."
            )
        found[chain[-1]] = chain
        pending.extend((*chain, child) for child in reversed(below[chain[-1]]))
    for joint in joints.values():
        if joint.child not in found:
            raise joint.place.error(f"joint '{joint.name}' is part of a loop, or hangs from one. {loop_advice}")
    return found


def with_direct_mimics(joints: dict[str, Joint], notes: Notes) -> dict[str, Joint]:
    """Each follower then names a joint that follows none. One with no usable leader becomes passive."""
    usable = dict(joints)
    for joint in joints.values():
        if joint.mimic and not (joint.mimic.joint in joints and joints[joint.mimic.joint].is_scalar):
            text = f"joint '{joint.name}' mimics '{joint.mimic.joint}', which is not a moving joint; it is passive."
            notes.add("warning", joint.place, text)
            usable[joint.name] = replace(joint, mimic=None)
    for joint in list(usable.values()):
        mimic, seen = joint.mimic, {joint.name}
        while mimic and (further := usable[mimic.joint].mimic):
            if mimic.joint in seen:
                raise joint.place.error(f"joint '{joint.name}' mimics in a circle. One joint must lead.")
            seen.add(mimic.joint)
            multiplier, offset = mimic.multiplier * further.multiplier, mimic.multiplier * further.offset + mimic.offset
            mimic = Mimic.model_construct(joint=further.joint, multiplier=multiplier, offset=offset)
        usable[joint.name] = replace(joint, mimic=mimic)
    return usable
