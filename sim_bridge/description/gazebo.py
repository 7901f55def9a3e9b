"""`<gazebo>` tags other than sensors: friction, colours, springs and the differential drive."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from sim_bridge.description.elements import Element
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Grip, Link, Rgba, as_rgba
from sim_bridge.errors import suggest
from sim_bridge.files import Place
from sim_bridge.notes import Notes
from sim_bridge.settings import NonNegative, Number, Raw, S, Settings, Vector, counted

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
_PLUGINS_BUILT_IN = (
    "ros2_control",
    "jointstate",
    "joint_state",
    "sensors-system",
    "imu-system",
    "forcetorque",
    "contact-",
)


class _Surface(Settings):
    mu1: NonNegative | None = None
    mu2: NonNegative | None = None
    fdir1: Vector = (0, 0, 0)
    diffuse: Annotated[tuple[Number, ...], counted(3, 4)] | None = None


class _Spring(Settings):
    stiffness: NonNegative = 0
    reference: Number = 0


@dataclass(frozen=True)
class DiffDrive:
    """A differential-drive plugin. `plugin` holds its dimensions, topics and frames."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    plugin: Element


def gather(element: Element, **paths: str) -> Raw:
    """For each key, the value of the first of its space-separated paths that has one."""
    values, places = {}, {}
    for key, choices in paths.items():
        found = element.first(*choices.split())
        if found and (text := found.text or found.get("value")):
            values[key], places[(key,)] = text, found.place
    return Raw.at(element.place, values, places)  # type: ignore[arg-type]


def pick(element: Element, model: type[S], **paths: str) -> S:
    return gather(element, **paths).check(model)


def is_classic(plugin: Element) -> bool:
    return "gazebo_ros" in plugin.get("filename")


def remap(plugin: Element | None, topic: str) -> str:
    """`topic` as a Gazebo Classic plugin's `<ros>` namespace and remappings make it, without a leading slash."""
    if plugin is None:
        return topic.lstrip("/")
    namespace = plugin.text_of("ros/namespace", "robotNamespace").strip("/")

    def expand(name: str) -> str:
        name = name.strip().replace("~", plugin.get("name"), 1)
        return name.strip("/") if name.startswith("/") else f"{namespace}/{name}".strip("/")

    for rule in [*plugin.all("ros/remapping"), *plugin.all("ros/argument")]:
        source, arrow, target = rule.text.partition(":=")
        if arrow and expand(source) == expand(topic):
            return expand(target)
    return expand(topic)


def apply_references(robot: Element, links: dict[str, Link], joints: dict[str, Joint], notes: Notes) -> None:
    """Gives links their friction and fallback colour, and joints their springs."""
    for element in robot.all("gazebo"):
        name = element.get("reference")
        if name in links:
            links[name] = _with_surface(links[name], element, links)
        if name in joints and element.first("springStiffness", "spring_stiffness"):
            spring = pick(
                element,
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
    surface = pick(element, _Surface, diffuse="visual/material/diffuse", **paths)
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


def read_plugins(robot: Element, joints: dict[str, Joint], notes: Notes) -> DiffDrive | None:
    """The robot's differential drive. Plugins that nothing here stands in for are listed in the notes."""
    drive = None
    for plugin in robot.all("gazebo/plugin"):
        title = f"{plugin.get('filename')} {plugin.get('name')}".lower()
        if drive is None and "diffdrive" in title.replace("_", "").replace("-", ""):
            sides = (("left_joint", "leftJoint"), ("right_joint", "rightJoint"))
            left, right = (_wheel_joints(plugin, tags, joints) for tags in sides)
            drive = DiffDrive(left, right, plugin)
        elif not any(known in title for known in _PLUGINS_BUILT_IN):
            not_simulated(notes, plugin.place, f"plugin '{plugin.get('name')}' ({plugin.get('filename')})")
    return drive


def not_simulated(notes: Notes, place: Place, what: str) -> None:
    notes.add("not_simulated", place, f"Gazebo {what} is not simulated.")


def _wheel_joints(plugin: Element, tags: tuple[str, str], joints: dict[str, Joint]) -> tuple[str, ...]:
    elements = [element for tag in tags for element in plugin.all(tag)] or [plugin.child(tags[0])]
    moving = [name for name, joint in joints.items() if joint.is_scalar]
    for element in elements:
        if element.text not in moving:
            raise element.place.error(
                f"the differential drive names '{element.text}', which is not a moving joint. "
                f"{suggest(element.text, moving)}"
            )
    return tuple(element.text for element in elements)
