"""The node's parameters once it runs: the run's settings, and each joint's gains, which can be changed live."""

from typing import Any

from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.parameter import Parameter

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.setting_syntax import SYNTAX
from sim_bridge.common.settings import JointSettings, RunSettings
from sim_bridge.common.validation import Raw
from sim_bridge.engine.instance import Instance
from sim_bridge.ros.convert import parameter_values
from sim_bridge.ros.player import Player

_LIVE = ("real_time_factor", "paused")


class Parameters:
    """A joint's are `<robot>.joints.<joint>.<setting>`. Each shows the value in force, whatever changed it."""

    def __init__(self, player: Player, run: RunSettings) -> None:
        self._player, self._node, self._engine = player, player.bridge.node, player.bridge.engine
        values = run.model_dump(mode="json", include=set(SYNTAX)).items()
        self._fixed = {name: SYNTAX[name].to_parameter(value) for name, value in values if value not in (None, [], {})}
        self._fixed["timestep"] = self._engine.step_ns / 1e9
        self._shown: dict[str, Any] = {}
        self._joints: dict[str, tuple[Instance, str]] = {}
        self._is_showing = self._is_outdated = False
        self._find_joints()
        given = {name: value for name, value in parameter_values(self._node).items() if ".joints." in name}
        self._apply(given)
        if any(name.endswith(".initial") for name in given):
            self._engine.reset(keep_time=True)
        self._show()
        self._node.add_on_set_parameters_callback(self._on_set)
        player.bridge.on_change.append(self._show)
        player.chores.append(self._show_if_outdated)

    def _find_joints(self) -> None:
        instances = self._engine.instances.values()
        self._joints = {
            f"{topics.token(each.name)}.joints.{joint}": (each, joint) for each in instances for joint in each.joints
        }

    def _show_if_outdated(self) -> None:
        if self._is_outdated or self._shown["paused"] != self._player.is_paused:
            self._show()

    def _show(self) -> None:
        self._find_joints()
        values = self._fixed | {"real_time_factor": float(self._player.pacer.factor), "paused": self._player.is_paused}
        for prefix, (instance, joint) in self._joints.items():
            values |= {f"{prefix}.{key}": value for key, value in _in_force(instance, joint).items()}
        node, self._is_showing, self._is_outdated = self._node, True, False
        for name in self._shown.keys() - values.keys():
            node.undeclare_parameter(name)
        for name, value in values.items():
            if name not in self._shown:
                if node.has_parameter(name):
                    node.undeclare_parameter(name)
                node.declare_parameter(name, value, ParameterDescriptor(dynamic_typing=True), ignore_override=True)
            elif value != self._shown[name]:
                node.set_parameters([Parameter(name, value=value)])
        self._shown, self._is_showing = values, False

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        wanted = {each.name: each.value for each in parameters if each.name in self._shown and not self._is_showing}
        try:
            self._apply(wanted)
        except SimBridgeError as error:
            return SetParametersResult(successful=False, reason=str(error))
        self._is_outdated |= bool(wanted)
        return SetParametersResult(successful=True)

    def _apply(self, wanted: dict[str, Any]) -> None:
        """All of them or none."""
        changes: dict[str, JointSettings] = {}
        for name, value in wanted.items():
            prefix, _, key = name.rpartition(".")
            if name not in _LIVE and (prefix not in self._joints or value is None):
                raise SimBridgeError(
                    f"The parameter {name} cannot be set: only {', '.join(_LIVE)} and joints' settings can."
                )
            if name not in _LIVE:
                instance, joint = self._joints[prefix]
                before = changes.get(prefix, instance.overrides[joint]).model_dump()
                changes[prefix] = Raw.at(Place(f"parameter {name}"), before | {key: value}).check(JointSettings)
                instance.description.joints[joint].check_initial(changes[prefix], Place(f"parameter {name}"))
        run = Raw.at(Place("parameter"), {name: wanted[name] for name in _LIVE if name in wanted}).check(RunSettings)
        for prefix, settings in changes.items():
            instance, joint = self._joints[prefix]
            instance.override(joint, settings)
            self._engine.invalidate()
        if "real_time_factor" in wanted:
            self._player.set_factor(run.real_time_factor)
        if "paused" in wanted:
            self._player.set_paused(run.paused)


def _in_force(instance: Instance, joint: str) -> dict[str, Any]:
    model, dof = instance.scene.model, instance.dof_of[joint]
    values: dict[str, Any] = {"damping": float(model.dof_damping[dof]), "friction": float(model.dof_frictionloss[dof])}
    values["initial"] = float(instance.start_positions()[joint])
    if servo := instance.servos.get(joint):
        gains = servo.gains
        values |= {"kp": float(gains.kp), "kv": float(gains.kv), "force_range": list(map(float, servo.force_range))}
        values |= {"computed.kp": gains.computed.kp, "computed.kv": gains.computed.kv}
    return values
