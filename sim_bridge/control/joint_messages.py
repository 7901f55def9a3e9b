"""The JointState protocol of topic-based hardware plugins."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from sim_bridge.common.errors import suggest
from sim_bridge.common.frames import Array
from sim_bridge.common.notes import warn_throttled
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.servos import Servo
from sim_bridge.physics.servo import NEVER

INTERFACES = ("position", "velocity", "effort")


def apply_command(
    instance: Instance, names: Sequence[str], arrays: Mapping[str, Sequence[float]], time_ns: int
) -> None:
    """Never raises: what cannot be used is left out, with a warning. A joint that is given no value keeps its last."""

    def warn(mistake: str, text: str) -> None:
        warn_throttled(f"{instance.name} {mistake}", f"{instance.name}: {text}")

    wanted: dict[str, dict[str, float]] = {}
    for interface, values in arrays.items():
        owners = names
        if len(values) not in (0, len(names)):
            owners = [name for name in names if interface in _declared(instance, name, "commands")]
            if len(values) != len(owners):
                fits = f"neither its {len(names)} names nor the {len(owners)} with that interface"
                warn(
                    f"length {interface} {len(values)} {len(names)}",
                    f"a joint command is refused: {len(values)} {interface} values fit {fits}.",
                )
                return
        for name, value in zip(owners, values, strict=False):
            if Servo.is_usable(value):
                wanted.setdefault(name, {})[interface] = value
            elif not math.isnan(value):
                warn(f"value {interface} {name}", f"a {interface} command of {value} for '{name}' is ignored.")

    timeout, priority = instance.settings.command_timeout, instance.settings.command_priority
    expires_ns = NEVER if timeout is None else min(time_ns + round(timeout * 1e9), NEVER)
    for name, given in wanted.items():
        servo = instance.servos.get(name)
        usable = {key: value for key, value in given.items() if servo and key in servo.design.interfaces}
        if name not in instance.description.joints:
            warn(
                f"name {name}",
                f"a joint command names '{name}', which is not a joint. {suggest(name, instance.servos)}",
            )
        elif servo is None or not usable:
            if not instance.description.joints[name].mimic:
                warn(
                    f"interface {name}",
                    f"joint '{name}' has no {' or '.join(given)} command interface; 'actuate' adds one.",
                )
        elif instance.host and instance.host.claims(name):
            warn(f"claimed {name}", f"joint '{name}' is claimed by a controller, so it ignores the JointState topic.")
        elif priority == "all":
            servo.command(servo.commanded() | usable, expires_ns)
        elif winner := next((key for key in priority if key in usable), None):
            servo.command({winner: usable[winner]}, expires_ns)


def _declared(instance: Instance, joint: str, kind: str) -> set[str]:
    return {name for each in instance.description.components("joint", joint) for name in getattr(each, kind)}


class StateReader:
    """Gives NaN for a state that a joint's `<ros2_control>` entry does not declare, which a plugin could not take."""

    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        listed = {each.name for each in instance.description.components("joint")}
        states = [_declared(instance, name, "states") if name in listed else INTERFACES[:2] for name in instance.joints]
        known = np.array([[interface in each for each in states] for interface in INTERFACES])
        self._rows = np.flatnonzero(known.any(axis=1))
        self._blanks = np.where(known, 0.0, math.nan)
        self.interfaces = [INTERFACES[row] for row in self._rows]
        """Those that any joint has. The others' arrays stay empty."""

    def read(self) -> Array:
        """One row for each of `interfaces`, and one column for each joint."""
        instance, data = self._instance, self._instance.scene.data
        efforts = [
            instance.servos[name].record["effort"] if name in instance.servos else 0.0 for name in instance.joints
        ]
        values = data.qpos[list(instance.qpos_of.values())], data.qvel[list(instance.dof_of.values())], efforts
        return (self._blanks + values)[self._rows]
