"""Drives any base: through its controller, its drive plugin, or its wheels' own servos."""

import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.engine.instance import Instance
from sim_bridge.model.names import scoped
from sim_bridge.plugin import Commanded
from sim_bridge.web.playback import Playback


def is_claimed(instance: Instance, joint: str) -> bool:
    """Whether a controller holds it."""
    host = instance.host
    return bool(host and host.claims(joint))


def motions(instance: Instance) -> list[str]:
    """Those of `linear`, `angular` and `lateral` that it can be asked for."""
    if plugins := _plugins(instance):
        return [name for name in ("linear", "angular", "lateral") if all(name in each.inputs for each in plugins)]
    return ["linear", "angular"] if len(_driven_wheels(instance)) > 1 else []


def drive(playback: Playback, instance: Instance, twist: dict[str, float]) -> None:
    """A command. The twist holds until the next."""
    if playback.steer(instance, *(twist.get(name, 0.0) for name in ("linear", "angular", "lateral"))):
        return
    plugins = _plugins(instance)
    wheels = [] if plugins else _driven_wheels(instance)
    for joint in [*wheels, *(joint for each in plugins for joint in each.joints)]:
        if is_claimed(instance, joint):
            raise SimBridgeError(f"Joint '{joint}' is claimed by a controller that takes no twist.")
    for plugin in plugins:
        plugin.command(**twist)
    for name, speed in _wheel_speeds(instance, wheels, twist["linear"], twist["angular"]).items():
        instance.servos[name].command({"velocity": speed})


def _plugins(instance: Instance) -> list[Commanded]:
    return [each for each in instance.devices if isinstance(each, Commanded) and "linear" in each.inputs]


def _driven_wheels(instance: Instance) -> list[str]:
    servos = instance.servos
    return [x for x in instance.blueprint.wheel_radii if x in servos and "velocity" in servos[x].design.interfaces]


def _wheel_speeds(instance: Instance, wheels: list[str], linear: float, angular: float) -> dict[str, float]:
    """Each rolls as fast as the base moves at its place."""
    instance.scene.refresh()
    data = instance.scene.data
    R_WB, speeds = data.xmat[instance.root].reshape(3, 3), {}
    for name in wheels:
        joint = data.joint(scoped(instance.name, name))
        place_B, axle_B = (joint.xanchor - data.xpos[instance.root]) @ R_WB, joint.xaxis @ R_WB
        velocity_B = np.array([linear - angular * place_B[1], angular * place_B[0], 0.0])
        speeds[name] = float(velocity_B @ np.cross(axle_B, (0, 0, 1))) / instance.blueprint.wheel_radii[name]
    return speeds
