"""`<ros2_control>` blocks: which interfaces each joint, sensor and GPIO has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from lxml import etree

from sim_bridge.common.errors import meant, suggest
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import Number, Raw, Settings
from sim_bridge.description.interfaces import Component, ControlBlock
from sim_bridge.description.joints import Joint, Mimic
from sim_bridge.formats.elements import Element

ADDED_BLOCK = "sim_bridge_actuate"
_SERVED = ("position", "velocity", "effort", "acceleration")


class _InitialValue(Settings):
    initial_value: Number


def read_blocks(robot: Element, joints: Mapping[str, Joint], notes: Notes) -> list[ControlBlock]:
    blocks = []
    for block in robot.all("ros2_control"):
        components = []
        for element in block.all():
            if element.tag not in ("joint", "sensor", "gpio"):
                continue
            component = _read_component(element)
            if component.kind == "joint" and component.name not in joints:
                raise element.place.error(
                    f"<ros2_control> names '{component.name}', which is not a joint. {suggest(component.name, joints)}"
                )
            if component.kind == "joint" and component.commands and not joints[component.name].is_scalar:
                text = f"joint '{component.name}' is {joints[component.name].type}, so its commands have no effect."
                notes.add("not_simulated", element.place, text)
            for each in element.all() if component.kind == "joint" else ():
                if each.tag.endswith("_interface") and (right := meant(each.get("name"), _SERVED)):
                    text = f"the interface '{each.get('name')}' of joint '{component.name}' is not simulated."
                    notes.add("warning", each.place, f"{text} Did you mean '{right}'?")
            components.append(component)
        parameters, hardware = _parameters(block, "hardware/param"), block.text_of("hardware/plugin")
        blocks.append(ControlBlock(block.get("name"), parameters, tuple(components), hardware))
    return blocks


def with_mimic_parameters(joints: dict[str, Joint], blocks: Sequence[ControlBlock]) -> dict[str, Joint]:
    """Older files declare a mimic in `<ros2_control>` parameters. The URDF's own `<mimic>` wins."""
    joints = dict(joints)
    for component in (each for block in blocks for each in block.components if each.kind == "joint"):
        joint, given = joints[component.name], component.parameters
        if "mimic" in given and joint.is_scalar and joint.mimic is None:
            values: dict[str, str] = {key: given[key] for key in ("multiplier", "offset") if key in given}
            values["joint"] = given["mimic"]
            joints[joint.name] = replace(joint, mimic=Raw.at(component.place, values).check(Mimic))
    return joints


def add_block(
    robot: Element, blocks: Sequence[ControlBlock], wanted: Mapping[str, Sequence[str]]
) -> list[ControlBlock]:
    """Adds, to the XML too, a block with the wanted command interfaces and the states that the file lacks."""
    components = []
    for name, interfaces in wanted.items():
        given = [each for block in blocks for each in block.components if (each.kind, each.name) == ("joint", name)]
        commands = tuple(i for i in dict.fromkeys(interfaces) if not any(i in each.commands for each in given))
        states = tuple(i for i in ("position", "velocity", "effort") if not any(i in each.states for each in given))
        if commands:
            components.append(Component("joint", name, robot.place, commands, states, {}, {}))
    if not components:
        return list(blocks)
    block = etree.SubElement(robot.node, "ros2_control", name=ADDED_BLOCK, type="system")
    etree.SubElement(etree.SubElement(block, "hardware"), "plugin").text = "mock_components/GenericSystem"
    for component in components:
        joint = etree.SubElement(block, "joint", name=component.name)
        for tag, names in (("command_interface", component.commands), ("state_interface", component.states)):
            for interface in names:
                etree.SubElement(joint, tag, name=interface)
    return [*blocks, ControlBlock(ADDED_BLOCK, {}, tuple(components))]


def without_added_blocks(text: str) -> str:
    """A description's text, before `add_block`."""
    return re.sub(f'<ros2_control name="{ADDED_BLOCK}".*?</ros2_control>', "", text)


def with_blocks_of(text: str, other: Element) -> str:
    """A description's text, in either format, with the blocks of another description."""
    top = etree.fromstring(without_added_blocks(text).encode(), etree.XMLParser(resolve_entities=False))
    blocks = [*other.all("ros2_control"), *other.all("model/ros2_control")]
    if not blocks:
        raise other.place.error("it has no <ros2_control>, nor has the model, whose ros2_control plugin needs one.")
    next(top.iterfind("{*}model"), top).extend(block.node for block in blocks)
    return etree.tostring(top, encoding="unicode")


def _parameters(element: Element, path: str = "param") -> dict[str, str]:
    return {each.get("name"): each.text for each in element.all(path)}


def _read_component(element: Element) -> Component:
    initial = {}
    for state in element.all("state_interface"):
        for parameter in state.all("param"):
            text = {"true": "1", "false": "0"}.get(parameter.text.lower(), parameter.text)
            if parameter.get("name") == "initial_value" and text.lower() not in ("", "nan"):
                checked = Raw.at(parameter.place, {"initial_value": text}).check(_InitialValue)
                initial[state.get("name")] = checked.initial_value
    commands, states = (
        tuple(dict.fromkeys(each.require("name") for each in element.all(tag)))
        for tag in ("command_interface", "state_interface")
    )
    return Component(
        element.tag, element.require("name"), element.place, commands, states, initial, _parameters(element)
    )
