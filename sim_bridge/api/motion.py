"""Finds the devices that move a base or a joint, and reads a base's odometry."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array
from sim_bridge.engine.instance import Instance
from sim_bridge.plugin import Commanded


@dataclass(frozen=True)
class Odometry:
    """What a base's drive plugin publishes. In a batch, each array has one row for each copy.

    Wheel odometry starts at the origin, and knows nothing of slip or of `set_pose`. A plugin that reports the truth
    gives the model's pose in the world.
    """

    stamp: float
    """Simulated seconds."""
    position: Array
    """Metres, in the odometry's frame."""
    rotation: Array
    """3x3. Its columns are the base's axes."""
    linear_velocity: Array
    """In m/s, in the base's frame."""
    angular_velocity: Array
    """In rad/s, in the base's frame."""

    @property
    def yaw(self) -> Any:
        """Radians, from -π to π."""
        return np.arctan2(self.rotation[..., 1, 0], self.rotation[..., 0, 0])


def odometry_from(numbers: Array, time_ns: int) -> Odometry:
    """From a base's state, or from rows of it."""
    position, rotation, linear, angular = np.split(numbers.copy(), [3, 12, 15], axis=-1)
    return Odometry(time_ns / 1e9, position, rotation.reshape(*numbers.shape[:-1], 3, 3), linear, angular)


def find_bases(instance: Instance) -> list[Commanded]:
    """In the file's order. There is at least one."""
    found = [each for each in instance.devices if isinstance(each, Commanded) and "linear" in each.inputs]
    if not found:
        raise SimBridgeError(
            f"Robot '{instance.name}' has no drive plugin, such as Gazebo's DiffDrive. Add one to its description, "
            "or command its wheels' joints."
        )
    return found


def find_controller(instance: Instance, joint: str, targets: dict[str, Any]) -> tuple[Commanded, dict[str, Any]]:
    """The plugin of a joint that takes the one target that is not None, and that target."""
    given = {name: value for name, value in targets.items() if value is not None}
    if len(given) != 1:
        raise SimBridgeError(f"Give joint '{joint}' exactly one target: {', '.join(targets)}.")
    own = [each for each in instance.devices if isinstance(each, Commanded) and joint in each.joints]
    for device in own:
        if given.keys() <= {*device.inputs}:
            return device, given
    taken = ", ".join(name for name in targets if any(name in each.inputs for each in own)) or "none"
    raise SimBridgeError(
        f"Joint '{joint}' of '{instance.name}' has no plugin that takes a target {next(iter(given))}; its plugins "
        f"take {taken}. `command` reaches its servo directly."
    )
