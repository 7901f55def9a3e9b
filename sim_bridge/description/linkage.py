"""From links and joints that are connected in any way, to trees and the joints that close loops among them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link

WORLD = "world"
"""The name of a link that is the world itself."""


@dataclass(frozen=True)
class Forest:
    roots: list[str]
    joints: dict[str, Joint]
    """In the order given, and each directed away from its root."""
    loops: dict[str, Joint]


def forest(links: Iterable[str], joints: Sequence[Joint], keep: Collection[str] = ()) -> Forest:
    """The trees come in the order of their first links, after the world's. A loop is not cut at a joint to `keep`.

    Among the others, it is cut at the joint that gives a link its second parent.
    """
    leader = {link: link for link in links}

    def tree_of(link: str) -> str:
        while leader[link] != link:
            leader[link] = leader[leader[link]]
            link = leader[link]
        return link

    first_above = {joint.child: joint for joint in reversed(joints)}
    beside: dict[str, list[Joint]] = {link: [] for link in leader}
    children: set[str] = set()
    for joint in sorted(joints, key=lambda each: (each.name not in keep, first_above[each.child] is not each)):
        if tree_of(joint.parent) != tree_of(joint.child):
            leader[tree_of(joint.child)] = tree_of(joint.parent)
            beside[joint.parent].append(joint)
            beside[joint.child].append(joint)
            children.add(joint.child)

    tops = {tree_of(link): link for link in reversed(leader) if link not in children}
    roots = {tree_of(WORLD): WORLD} if WORLD in leader else {}
    for link in leader:
        roots.setdefault(tree_of(link), tops[tree_of(link)])

    directed: dict[str, Joint] = {}
    pending = list(roots.values())
    while pending:
        link = pending.pop()
        for joint in beside[link]:
            if joint.name not in directed:
                directed[joint.name] = joint if joint.parent == link else _turned_round(joint)
                pending.append(directed[joint.name].child)
    return Forest(
        list(roots.values()),
        {joint.name: directed[joint.name] for joint in joints if joint.name in directed},
        {joint.name: joint for joint in joints if joint.name not in directed},
    )


def _turned_round(joint: Joint) -> Joint:
    """The same joint with parent and child exchanged. A position means what it did."""
    X_PC = joint.origin
    first, second = (joint.axis, None) if joint.second_axis is None else (joint.second_axis, joint.axis)
    return replace(
        joint,
        parent=joint.child,
        child=joint.parent,
        origin=X_PC.inverse(),
        frame=X_PC @ joint.frame,
        axis=-X_PC.rotation @ first,
        second_axis=None if second is None else -X_PC.rotation @ second,
    )


def locked(joint: Joint) -> Joint:
    """The joint, fixed at position 0."""
    return Joint(
        joint.name, joint.place, "fixed", joint.parent, joint.child, joint.origin, joint.axis, frame=joint.frame
    )


def weld(parent: str, child: Link, X_PC: Pose) -> Joint:
    """A fixed joint that the file does not name."""
    return Joint(f"{child.name}::fixed", child.place, "fixed", parent, child.name, X_PC, np.array([0.0, 0.0, 1.0]))
