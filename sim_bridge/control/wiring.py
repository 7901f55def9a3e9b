"""Connects each of a robot's ros2_control interfaces to a place in the simulation's memory."""

import numpy as np
from lxml import etree

from sim_bridge.common import topics
from sim_bridge.common.limits import MAX_COMMAND
from sim_bridge.control import cycle
from sim_bridge.description.interfaces import Component
from sim_bridge.engine.instance import Instance
from sim_bridge.formats.urdf.publishing import urdf_of
from sim_bridge.physics.native import address, table
from sim_bridge.physics.parts import Part
from sim_bridge.physics.servo import COMMANDS
from sim_bridge.plugin.scene import Scene

PLUGIN = "sim_bridge_control/SimSystem"
_EFFORT_NAMES = ("effort", "torque", "force")


def hosted_urdf(instance: Instance) -> str:
    """The description with our plugin in each block that the user has not listed to keep."""
    robot = urdf_of(instance.description)
    for block in robot.iterfind("{*}ros2_control"):
        if block.get("name") in instance.settings.keep_hardware:
            continue
        for attribute in ("is_async", "rw_rate"):
            block.attrib.pop(attribute, None)
        block.set("type", "system")
        block.set("name", topics.token(block.get("name", "")))  # it becomes a node's name
        for old in [*block.iterfind("{*}hardware"), *block.iterfind("{*}properties")]:
            block.remove(old)
        block.insert(0, hardware := etree.Element("hardware"))
        etree.SubElement(hardware, "plugin").text = PLUGIN
        for joint in block.iterfind("{*}joint"):
            # ros2_control refuses a mimic that has commands. Here they can be claimed, and do nothing.
            if joint.find("{*}command_interface") is not None:
                joint.set("mimic", "false")
    return etree.tostring(robot, encoding="unicode")


class Wiring(Part):
    """The arrays that a controller manager shares with the loop. A state with no model echoes its command, if any."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(cycle.KERNEL, is_self_contained=False)
        self._instance = instance
        blocks = [each for each in instance.description.control if each.name not in instance.settings.keep_hardware]
        components = [component for block in blocks for component in block.components]
        self._states = {f"{each.name}/{name}": (each, name) for each in components for name in each.states}
        self._commands = {f"{each.name}/{name}": (each, name) for each in components for name in each.commands}
        self.state_names, self.command_names = list(self._states), list(self._commands)
        self.states = np.zeros(len(self._states))
        self.commands, self.claimed = np.full(len(self._commands), np.nan), np.zeros(len(self._commands), np.uint8)
        self._echoes = np.zeros(len(self._states))
        self._sources, self._scales = np.zeros(len(self._states), np.int64), np.ones(len(self._states))
        self._routes = np.array([(*self._route(name), 0) for name in self._commands], cycle.ROUTE)
        record = self.record
        record["location"] = address(record)
        record["largest_command"] = MAX_COMMAND
        record["sources"], record["routes"] = table(self._sources), table(self._routes)
        for name, array in (
            ("scales", self._scales),
            *((x, getattr(self, x)) for x in ("states", "commands", "claimed")),
        ):
            record[name] = address(array)
        self.reset()

    def reset(self) -> None:
        self._echoes[:] = [component.initial.get(name, 0.0) for component, name in self._states.values()]
        self._routes["was_claimed"] = 0

    def bind(self, scene: Scene) -> None:
        for index, (component, name) in enumerate(self._states.values()):
            value, self._scales[index] = self._source(scene, component, name)
            self._sources[index] = address(self._echoes[index:] if value is None else value)

    def claims(self, joint: str) -> bool:
        """Whether a controller holds any of the joint's command interfaces."""
        return any(
            held and each.name == joint for held, (each, _) in zip(self.claimed, self._commands.values(), strict=True)
        )

    def gather(self) -> None:
        cycle.gather(address(self.record))

    def scatter(self) -> None:
        cycle.scatter(address(self.record))

    def _source(self, scene: Scene, component: Component, name: str) -> tuple[np.ndarray | None, float]:
        """An array that starts with the state's value, and what to multiply that by."""
        instance, data = self._instance, scene.data
        if component.kind == "joint" and component.name in instance.dof_of:
            dof, servo = instance.dof_of[component.name], instance.servos.get(component.name)
            values = {"position": data.qpos[instance.qpos_of[component.name] :], "velocity": data.qvel[dof:]}
            values |= {
                "acceleration": data.qacc[dof:],
                **dict.fromkeys(_EFFORT_NAMES, servo and servo.record["effort"]),
            }
            return values.get(name), 1.0
        sensor = instance.control_sensors.get(component.name) if component.kind == "sensor" else None
        if sensor is None or name not in sensor.state_interfaces:
            return None, 1.0
        array, scale = sensor.interface_values()
        return array[sensor.state_interfaces.index(name) :], scale

    def _route(self, full_name: str) -> tuple[int, int]:
        component, name = self._commands[full_name]
        servo = self._instance.servos.get(component.name) if component.kind == "joint" else None
        if servo and name in COMMANDS:
            return address(servo.record["command"][COMMANDS.index(name) :]), address(servo.record)
        return (address(self._echoes[self.state_names.index(full_name) :]) if full_name in self._states else 0), 0
