"""Gazebo's plugins: the differential drive, the topics of Classic ones, and those that are not simulated."""

from dataclasses import dataclass

from sim_bridge.common.errors import suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import Notes
from sim_bridge.description.joints import Joint
from sim_bridge.formats.elements import Element

_PLUGINS_BUILT_IN = (
    "ros2_control",
    "jointstate",
    "joint_state",
    "sensors-system",
    "imu-system",
    "forcetorque",
    "contact-",
)


@dataclass(frozen=True)
class DiffDrive:
    """A differential-drive plugin. `plugin` holds its dimensions, topics and frames."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    plugin: Element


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


def not_simulated(notes: Notes, place: Place, what: str) -> None:
    notes.add("not_simulated", place, f"Gazebo {what} is not simulated.")


def read_plugins(plugins: list[Element], joints: dict[str, Joint], notes: Notes) -> DiffDrive | None:
    """The robot's differential drive. Plugins that nothing here stands in for are listed in the notes."""
    drive = None
    for plugin in plugins:
        title = f"{plugin.get('filename')} {plugin.get('name')}".lower()
        if drive is None and "diffdrive" in title.replace("_", "").replace("-", ""):
            drive = _read_drive(plugin, joints, notes)
        elif not any(known in title for known in _PLUGINS_BUILT_IN):
            not_simulated(notes, plugin.place, f"plugin '{plugin.get('name')}' ({plugin.get('filename')})")
    return drive


def _read_drive(plugin: Element, joints: dict[str, Joint], notes: Notes) -> DiffDrive | None:
    """None, with a note, for a drive whose wheels the robot lacks."""
    moving = [name for name, joint in joints.items() if joint.is_scalar]
    sides = []
    for side in ("left", "right"):
        elements = [*plugin.all(f"{side}_joint"), *plugin.all(f"{side}Joint")]
        if not elements:
            not_simulated(notes, plugin.place, f"differential drive, which has no <{side}_joint>,")
            return None
        if wrong := next((each for each in elements if each.text not in moving), None):
            text = f"the differential drive is not simulated: '{wrong.text}' is not a moving joint."
            notes.add("not_simulated", wrong.place, f"{text} {suggest(wrong.text, moving)}")
            return None
        sides.append(tuple(each.text for each in elements))
    return DiffDrive(sides[0], sides[1], plugin)
