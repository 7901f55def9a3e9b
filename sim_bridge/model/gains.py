"""Servo gains from what each joint has to move."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np

from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import JointSettings, RobotSettings
from sim_bridge.description.joints import Joint
from sim_bridge.description.robot import Description
from sim_bridge.model.fingers import finger_lever, jaw_strength, with_assumed_limits
from sim_bridge.model.skeleton import coupled
from sim_bridge.model.wheels import Wheel

BANDWIDTH_RAD_S = 50.0
_FULL_EFFORT_ERROR = 0.1
"""The error, in position or in velocity, at which a joint applies its whole effort limit."""
_FULL_GRIP_SHARE = 0.025
_FULL_GRIP_M = 1e-3
"""For a finger, that error in position is at most this share of its stroke, and this distance at its tip."""
_DAMPING_ERROR = 0.005
"""Share of a commanded velocity that the joint's damping may take."""
_FRICTION_ERROR = 0.01
"""Velocity that the joint's dry friction may take."""
_WHEEL_SLOWDOWN_M_S = 0.01
"""Speed that a wheel loses when it pushes with the robot's whole weight."""
_EARTH_M_S2 = 9.81


@dataclass(frozen=True)
class ComputedGains:
    """From inertia and bandwidth alone: kp = I ω² and kv = 2 I ω."""

    kp: float
    """In N·m/rad, or N/m."""
    kv: float
    """In N·m·s/rad, or N·s/m."""


@dataclass(frozen=True)
class Gains:
    """The gains that a joint applies. `kv` is the velocity servo's for a joint with no position interface."""

    kp: float
    """In N·m/rad, or N/m."""
    kv: float
    """In N·m·s/rad, or N·s/m."""
    computed: ComputedGains
    """Before any floor or override."""


@dataclass(frozen=True)
class ServoDesign:
    """An actuated joint's measured load, and the floors for its gains that follow from it."""

    joint: Joint
    interfaces: tuple[str, ...]
    shares: dict[str, float]
    """MuJoCo's joints that it moves, its own included, with how far each moves when it moves by 1."""
    inertia: float
    """That the gain rule counts."""
    has_floors: bool
    kp_floor: float
    kv_floor: float
    full_effort_error: float
    """In position."""
    is_finger: bool
    strength: float
    """How many times its effort it applies under a position command: once for each jaw that it moves."""

    @property
    def actuators(self) -> tuple[str, ...]:
        """The interfaces that become MuJoCo actuators. Acceleration alone needs a motor."""
        return tuple(each for each in ("position", "velocity", "effort") if each in self.interfaces) or ("effort",)

    def force_range(self, override: JointSettings) -> tuple[float, float]:
        return override.force_range or (-self.joint.effort, self.joint.effort)

    def locks_at_zero(self, override: JointSettings) -> bool:
        """Whether a velocity command of 0 holds the joint's place. A gain that the user gives is left to act alone."""
        return self.has_floors and override.kv is None and not self.joint.kv

    def tune(self, override: JointSettings, damping: float, friction: float) -> tuple[Gains, float]:
        """The gains, and the gain of the velocity servo that runs when no position is commanded."""
        computed = ComputedGains(self.inertia * BANDWIDTH_RAD_S**2, 2 * self.inertia * BANDWIDTH_RAD_S)
        kp, servo_kv = computed.kp, computed.kv
        if self.has_floors:
            effort = max(map(abs, self.force_range(override)))
            effort = effort if math.isfinite(effort) else 0.0
            kp = max(kp, effort / self.full_effort_error, self.kp_floor)
            loaded = effort / _FULL_EFFORT_ERROR
            servo_kv = max(servo_kv, loaded, self.kv_floor, damping / _DAMPING_ERROR, friction / _FRICTION_ERROR)

        # Isaac's files write a stiffness of 0 to mean a velocity drive, which could not follow a position.
        by_position = "position" in self.interfaces
        file_kp = None if self.joint.kp == 0 and (by_position or not self.joint.kv) else self.joint.kp
        kp = next(each for each in (override.kp, file_kp, kp) if each is not None)
        given_kv = (self.joint.kv or None) if override.kv is None else override.kv
        kv = 2 * math.sqrt(kp * self.inertia)
        if given_kv is not None:
            kv = servo_kv = given_kv
        by_velocity = "velocity" in self.interfaces and not by_position
        return Gains(kp, servo_kv if by_velocity else kv, computed), servo_kv


def design_servos(
    description: Description,
    settings: RobotSettings,
    model: mujoco.MjModel,
    data: mujoco.MjData,
    wheels: list[Wheel],
    notes: Notes,
) -> dict[str, ServoDesign]:
    """For each joint that has a command interface and mimics none. `data` holds the robot alone, at its start."""
    mass = float(model.body_mass.sum())
    loaded = settings.gain_rule == "loaded"
    designs = {}
    for joint in description.joints.values():
        interfaces = tuple(name for each in description.components("joint", joint.name) for name in each.commands)
        if (
            joint.mimic
            or not joint.is_scalar
            or {"position", "velocity", "effort", "acceleration"}.isdisjoint(interfaces)
        ):
            continue
        shares = coupled(description, joint.name)
        motion, momentum = np.zeros(model.nv), np.zeros(model.nv)
        for name, share in shares.items():
            motion[model.joint(name).dofadr] = share
        mujoco.mj_mulM(model, data, momentum, motion)
        moved = float(motion @ momentum)

        children = {description.joints[name].child for name in description.moved_by(joint.name)}
        rolled = max((each.radius for each in wheels if each.joint.name in shares), default=0.0)
        steered = max(
            (each.radius for each in wheels if children & {*description.chains[each.joint.child]}), default=0.0
        )
        weight = mass * _EARTH_M_S2
        limited, error, strength = joint, _FULL_EFFORT_ERROR, 1.0
        may_grip = loaded and "position" in interfaces and not steered
        lever = finger_lever(description, model, data, joint) if may_grip else None
        if lever:
            has_own_force = settings.joints.get(joint.name, JointSettings()).force_range is not None
            limited = with_assumed_limits(joint, lever, notes, has_own_force=has_own_force)
            error = min(error, _FULL_GRIP_SHARE * (joint.upper - joint.lower), _FULL_GRIP_M / lever) or error
            strength = jaw_strength(description, joint)
        designs[joint.name] = ServoDesign(
            joint=limited,
            interfaces=tuple(dict.fromkeys(interfaces)),
            shares=shares,
            inertia=moved if loaded else _child_inertia(model, data, joint.name) or moved,
            has_floors=loaded,
            kp_floor=max(
                mass * (rolled * BANDWIDTH_RAD_S) ** 2, 0 if rolled else weight * steered / _FULL_EFFORT_ERROR
            ),
            kv_floor=weight * rolled**2 / _WHEEL_SLOWDOWN_M_S,
            full_effort_error=error,
            is_finger=lever is not None,
            strength=strength,
        )
    return designs


def _child_inertia(model: mujoco.MjModel, data: mujoco.MjData, name: str) -> float:
    """The child link's own mass, or its own moment about the joint's axis."""
    joint = model.joint(name).id
    body, axis = model.jnt_bodyid[joint], data.xaxis[joint]
    if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE:
        return float(model.body_mass[body])
    arm = np.cross(axis, data.xipos[body] - data.xanchor[joint])
    axis_I = axis @ data.ximat[body].reshape(3, 3)
    return float(model.body_inertia[body] @ axis_I**2 + model.body_mass[body] * (arm @ arm))
