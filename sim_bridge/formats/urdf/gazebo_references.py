"""What `<gazebo reference>` tags add to links and joints: friction, colours and springs."""

from dataclasses import replace
from typing import Annotated

import numpy as np

from sim_bridge.common.errors import suggest
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import NonNegative, Number, Settings, Vector, counted
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Grip, Link, Rgba, as_rgba
from sim_bridge.formats.elements import Element

_SCRIPT_COLOURS = {
    "black": (0.0, 0.0, 0.0),
    "flatblack": (0.1, 0.1, 0.1),
    "darkgrey": (0.175, 0.175, 0.175),
    "grey": (0.7, 0.7, 0.7),
    "white": (1.0, 1.0, 1.0),
    "red": (1.0, 0.0, 0.0),
    "green": (0.0, 1.0, 0.0),
    "blue": (0.0, 0.0, 1.0),
    "yellow": (1.0, 1.0, 0.0),
    "orange": (1.0, 0.51, 0.05),
    "purple": (1.0, 0.0, 1.0),
    "turquoise": (0.0, 1.0, 1.0),
}
_GAZEBO_FRICTION = 1.0
_ONE_WAY_BELOW = 0.25
"""A surface whose smaller friction is below this share of its larger stands for a wheel with rollers."""


class _Surface(Settings):
    mu1: NonNegative | None = None
    mu2: NonNegative | None = None
    fdir1: Vector = (0, 0, 0)
    diffuse: Annotated[tuple[Number, ...], counted(3, 4)] | None = None


class _Spring(Settings):
    stiffness: NonNegative = 0
    reference: Number = 0


def apply_references(robot: Element, links: dict[str, Link], joints: dict[str, Joint], notes: Notes) -> None:
    """Gives links their friction and fallback colour, and joints their springs."""
    for element in robot.all("gazebo"):
        name = element.get("reference")
        if name in links:
            links[name] = _with_surface(links[name], element, links)
        if name in joints and element.first("springStiffness", "spring_stiffness"):
            spring = element.pick(
                _Spring,
                stiffness="springStiffness spring_stiffness",
                reference="springReference spring_reference",
            )
            joints[name] = replace(joints[name], spring=(spring.stiffness, spring.reference))
        if name and name not in links and name not in joints:
            text = f"<gazebo> refers to '{name}', which is no link or joint, and is ignored."
            notes.add("not_simulated" if element.first("sensor") else "warning", element.place, text)


def _with_surface(link: Link, element: Element, links: dict[str, Link]) -> Link:
    ode = "collision/surface/friction/ode"
    paths = {"mu1": f"mu1 mu {ode}/mu", "mu2": f"mu2 {ode}/mu2", "fdir1": f"fdir1 {ode}/fdir1"}
    surface = element.pick(_Surface, diffuse="visual/material/diffuse", **paths)
    coefficients = [mu for mu in (surface.mu1, surface.mu2) if mu is not None]
    if coefficients:
        link = replace(link, friction=max(coefficients))
        mu1, mu2 = (_GAZEBO_FRICTION if mu is None else mu for mu in (surface.mu1, surface.mu2))
        tag, length = element.first(*paths["fdir1"].split()), np.linalg.norm(surface.fdir1)
        if tag and length and min(mu1, mu2) < _ONE_WAY_BELOW * max(mu1, mu2):
            frame = next((value for key, value in tag.node.items() if key.endswith("expressed_in")), link.name)
            if frame not in links:
                raise tag.place.error(
                    f"<fdir1> is expressed in '{frame}', which is not a link. {suggest(frame, links)}"
                )
            link = replace(link, friction=max(mu1, mu2), grip=Grip(np.divide(surface.fdir1, length), frame, mu1 < mu2))
    script = element.text_of("material").removeprefix("Gazebo/").lower().replace("gray", "grey")
    numbers = surface.diffuse or _SCRIPT_COLOURS.get(script)
    if not numbers:
        return link
    rgba: Rgba = as_rgba(numbers)
    visuals = (replace(each, material=replace(each.material, rgba=each.material.rgba or rgba)) for each in link.visuals)
    return replace(link, visuals=tuple(visuals))
