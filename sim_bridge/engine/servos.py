"""An actuated joint: its MuJoCo actuators, its gains and its commands. The law is in physics/servo.py."""

import math
from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np

from sim_bridge.common.limits import MAX_COMMAND
from sim_bridge.common.settings import JointSettings, RobotSettings
from sim_bridge.model.gains import ServoDesign
from sim_bridge.model.names import actuator_name, scoped
from sim_bridge.physics import servo
from sim_bridge.physics.native import table
from sim_bridge.physics.parts import Part
from sim_bridge.plugin.scene import Scene


class Servo(Part):
    """`tune` must be called before it is added to a world."""

    def __init__(self, instance: str, design: ServoDesign, settings: RobotSettings) -> None:
        super().__init__(servo.KERNEL)
        joint = design.joint
        self.design = design
        record = self.record
        record["lower"], record["upper"], record["max_velocity"] = joint.lower, joint.upper, joint.velocity
        record["caps"] = -math.inf, math.inf
        record["inertia"] = design.inertia
        record["strength"] = design.strength
        record["holds_when_idle"] = settings.hold_idle_joints
        self._instance = instance
        several = len(design.actuators) > 1
        self.actuator_names = {
            kind: actuator_name(instance, joint.name, kind, several=several) for kind in design.actuators
        }
        self._carries = design.shares if settings.gravity_feedforward else {}

    def tune(self, override: JointSettings) -> None:
        """Takes effect in MuJoCo at the next `bind`."""
        record = self.record
        self.gains, record["servo_kv"] = self.design.tune(override, *self.design.joint.resistance(override))
        record["kp"], record["kv"] = self.gains.kp, self.gains.kv
        record["locks_at_zero"] = self.design.locks_at_zero(override)
        record["min_effort"], record["max_effort"] = self.force_range = self.design.force_range(override)

    @staticmethod
    def is_usable(value: Any) -> bool:
        """Whether a number, or each of an array, can be a command."""
        if isinstance(value, float | int):
            return abs(value) <= MAX_COMMAND
        try:
            return np.asarray(value).dtype.kind in "fiu" and bool(np.all(np.abs(value) <= MAX_COMMAND))
        except ValueError:  # ragged
            return False

    def command(self, values: Mapping[str, float], expires_ns: int = servo.NEVER) -> None:
        """Claims exactly these interfaces."""
        self.record["command"] = [values.get(name, math.nan) for name in servo.COMMANDS]
        self.record["expires_ns"] = expires_ns
        self.record["is_lent"] = False

    def commanded(self) -> dict[str, float]:
        """The claimed interfaces' values."""
        values = zip(servo.COMMANDS, self.record["command"].tolist(), strict=True)
        return {name: value for name, value in values if not math.isnan(value)}

    def add_actuators(self, spec: mujoco.MjSpec) -> None:
        """To the composed world, free of its actuator defaults."""
        for name in self.actuator_names.values():
            spec.add_actuator(
                mujoco.MjSpec().default,
                name=name,
                target=scoped(self._instance, self.design.joint.name),
                trntype=mujoco.mjtTrn.mjTRN_JOINT,
                biastype=mujoco.mjtBias.mjBIAS_AFFINE,
            )

    def write_gains(self, kind: str, actuator: mujoco.MjsActuator) -> None:
        """Gives an actuator of a spec, or a named view of one in a model, its nominal parameters."""
        kp, kv, servo_kv = (float(self.record[name]) for name in ("kp", "kv", "servo_kv"))
        gain, bias = {"position": (kp, (0, -kp, -kv)), "velocity": (servo_kv, (0, 0, -servo_kv)), "effort": (1, 0)}[
            kind
        ]
        actuator.gainprm[0], actuator.biasprm[:3] = gain, bias
        actuator.forcerange[:] = self.force_range if math.isfinite(self.force_range[1]) else 0.0

    def bind(self, scene: Scene) -> None:
        model, record = scene.model, self.record
        joint = model.joint(scoped(self._instance, self.design.joint.name))
        record["qpos"], record["dof"], record["actuators"] = joint.qposadr[0], joint.dofadr[0], -1
        for kind, name in self.actuator_names.items():
            actuator, slot = model.actuator(name), servo.COMMANDS.index(kind)
            record["actuators"][slot], record["controls"][slot] = actuator.id, model.actuator_ctrladr[actuator.id]
            record["outputs"][slot] = model.actuator_outadr[actuator.id]
            self.write_gains(kind, actuator)
            model.actuator_forcelimited[actuator.id] = math.isfinite(self.force_range[1])
        carried = [(model.joint(scoped(self._instance, name)).id, share) for name, share in self._carries.items()]
        self._carried = np.array(carried, float)
        record["carried"] = table(self._carried)

    def hold(self, position: float) -> None:
        """Forgets commands and motion."""
        self.clear()
        self.command({})
        self.record["mode"], self.record["held_position"] = servo.HOLDING, position
