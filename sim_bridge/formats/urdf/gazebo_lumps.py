"""Gazebo merges the links that fixed joints hold together into one lump. Flags and collision names are the lump's."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sim_bridge.common.validation import Settings
from sim_bridge.description.joints import Joint
from sim_bridge.description.linkage import WORLD
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element


class _Flags(Settings):
    gravity: bool = True
    turnGravityOff: bool = False
    self_collide: bool | None = None
    kinematic: bool = False
    enable_wind: bool = False
    keeps_joint: bool = False


def _flags(gazebo: Element) -> _Flags:
    return gazebo.pick(
        _Flags,
        gravity="gravity",
        turnGravityOff="turnGravityOff",
        self_collide="selfCollide self_collide",
        kinematic="kinematic",
        enable_wind="enable_wind",
        keeps_joint="preserveFixedJoint disableFixedJointLumping",
    )


def lumps_of(robot: Element, joints: dict[str, Joint], order: Iterable[str]) -> dict[str, str]:
    """For each link, the highest link of its lump. `order` has parents before children."""
    kept = {each.get("reference") for each in robot.all("gazebo") if _flags(each).keeps_joint}
    fixed_to = {each.child: each.parent for each in joints.values() if each.type == "fixed" and each.name not in kept}
    lumps: dict[str, str] = {}
    for name in order:
        lumps[name] = lumps[fixed_to[name]] if fixed_to.get(name, WORLD) != WORLD else name
    return lumps


def apply_flags(robot: Element, links: dict[str, Link], lumps: dict[str, str]) -> None:
    """Gives all the links of a lump the flags that any of them has."""
    flags = [(each.get("reference"), _flags(each)) for each in robot.all("gazebo")]
    of_links = [(lumps[name], each) for name, each in flags if name in links]
    weightless = {lump for lump, each in of_links if each.turnGravityOff or not each.gravity}
    kinematic = {lump for lump, each in of_links if each.kinematic}
    said = sorted((each.self_collide, lump) for lump, each in of_links if each.self_collide is not None)
    colliding = {lump: value for value, lump in said}
    by_default = any(each.self_collide for name, each in flags if not name)
    windy = {lump for lump, each in of_links if each.enable_wind}
    is_all_windy = any(each.enable_wind for name, each in flags if not name)
    for name, lump in lumps.items():
        links[name] = replace(
            links[name],
            has_gravity=lump not in weightless,
            is_kinematic=lump in kinematic,
            self_collides=colliding.get(lump, by_default),
            feels_gusts=is_all_windy or lump in windy,
        )


def owner_of(collision: str, near: str, links: dict[str, Link], lumps: dict[str, str]) -> str | None:
    """The link whose collision Gazebo calls `shin_fixed_joint_lump__foot_collision_1`: here, `foot`.

    A name that starts with its lump's is not prefixed. It is looked for in the lump of the link `near`.
    """
    head, _, own = collision.rpartition("_fixed_joint_lump__")
    members = [links[name] for name in lumps if lumps[name] == lumps.get(head or near) and links[name].collisions]
    numberless = re.sub(r"_\d+$", "", own)
    for name in (own, numberless, numberless.removesuffix("_collision")):
        for link in sorted(members, key=lambda each: each.name == head):
            if name in (link.name, *(each.name for each in link.collisions)):
                return link.name
    return None
