"""The plugins that run ros2_control inside Gazebo: gz_ros2_control, and its forerunners."""

import re
from pathlib import Path

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.packages import Packages
from sim_bridge.description.interfaces import ManagerSetup
from sim_bridge.formats.gazebo.plugins import GazeboPlugin
from sim_bridge.formats.sdf.audit import is_neutral

_HANDLED = ("parameters", "ros", "controller_manager_name")
_NO_BEARING = ("robot_param", "robot_param_node", "robot_sim_type", "position_proportional_gain")
"""The description is the robot's own, and a position command needs no gain of that kind."""
_NEUTRAL = {"hold_joints": "true"}


def is_control_plugin(plugin: GazeboPlugin) -> bool:
    return any("ros2control" in name for name in plugin.names)


def read_control_plugin(plugin: GazeboPlugin, packages: Packages, *, is_file_given: bool) -> ManagerSetup:
    """A controllers file that the user gives replaces its `<parameters>`, and with them the manager's name."""
    element = plugin.element
    for child in element.all():
        is_default = child.tag in _NEUTRAL and is_neutral(child, _NEUTRAL[child.tag])
        if child.tag not in (*_HANDLED, *_NO_BEARING) and not is_default:
            plugin.notes.add(
                "not_simulated", child.place, f"<{child.tag}> of the ros2_control plugin is not simulated."
            )
    rules = [*element.all("ros/remapping"), *element.all("ros/argument")]
    for rule in rules:
        if ":=" not in rule.text:
            plugin.notes.add("warning", rule.place, f"'{rule.text}' is ignored: a remapping is written old:=new.")
    return ManagerSetup(
        files=() if is_file_given else _files(plugin, packages),
        namespace=element.text_of("ros/namespace").strip("/"),
        remappings=tuple(rule.text for rule in rules if ":=" in rule.text),
        name=_name(plugin, is_file_given=is_file_given),
    )


def _name(plugin: GazeboPlugin, *, is_file_given: bool) -> str:
    for each in plugin.element.all("controller_manager_name"):
        if each.text == ManagerSetup.name:
            break
        if not is_file_given and re.fullmatch(r"[A-Za-z_]\w{0,199}", each.text, re.ASCII):
            return each.text
        cause = "the setting 'controllers' is given" if is_file_given else "no ROS node may have that name"
        plugin.notes.add("warning", each.place, f"the manager is not named '{each.text}', since {cause}.")
    return ManagerSetup.name


def _files(plugin: GazeboPlugin, packages: Packages) -> tuple[Path, ...]:
    """None at all if one is missing, since the robot can still be commanded in other ways."""
    files = []
    for each in plugin.element.all("parameters"):
        try:
            files.append(packages.resolve(re.sub(r"^\$\(find +(\S+)\)", r"package://\1", each.text)).absolute())
        except SimBridgeError as error:
            text = f"the plugin's controllers do not run: {error} The setting 'controllers' can name the file."
            plugin.notes.add("not_simulated", each.place, text)
            return ()
    return tuple(files)
