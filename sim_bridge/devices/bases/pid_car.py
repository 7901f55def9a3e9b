"""The kernel of Gazebo Classic's car."""

import math

from sim_bridge.devices.bases import motion
from sim_bridge.devices.bases.motion import clamp, observe
from sim_bridge.plugin import (
    PID,
    TABLE,
    Record,
    StepKernel,
    command_impedance,
    command_joint,
    doubles,
    inline,
    is_lent,
    joint_state,
    run_pid,
)

LOOPS = ("left_steering", "right_steering", "linear_velocity")


@inline
def _steer(physics: Record, car: Record, side: int, gains: Record, tangent: float) -> None:
    """A joint with no servo gets its torque in the phase `force`."""
    angle, velocity = doubles(physics.qpos)[car.qpos[side]], doubles(physics.qvel)[car.dofs[side]]
    target = math.atan2(tangent, 1 + (2 * side - 1) * tangent * car.separation / 2 / car.wheel_base)
    effort, car.integrals[side] = run_pid(gains, car.integrals[side], angle - target, velocity, physics.step_ns / 1e9)
    joint = car.servos[side]
    car.torques[side] = effort if joint < 0 else 0.0
    if joint >= 0 and is_lent(car.joints, joint):
        command_impedance(physics, car.joints, joint, effort, gains.p, gains.d)


def _drive(physics: Record, car: Record) -> None:
    h, gains = physics.step_ns / 1e9, car.linear_velocity
    tangent = math.tan(clamp(car.angular * math.copysign(1.0, car.linear), -car.max_steer, car.max_steer))
    _steer(physics, car, 0, car.left_steering, tangent)
    _steer(physics, car, 1, car.right_steering, tangent)
    error = joint_state(physics, car.joints, 0)[1] - clamp(car.linear, -car.max_speed, car.max_speed) / car.radius
    effort, car.integrals[2] = run_pid(gains, car.integrals[2], error, 0.0, h)
    for wheel in range(2):
        if is_lent(car.joints, wheel):
            command_impedance(physics, car.joints, wheel, effort, 0.0, gains.p + gains.d / h)
    if car.servos[2] >= 0 and is_lent(car.joints, car.servos[2]):
        command_joint(car.joints, car.servos[2], car.steerangle * car.steering_ratio, math.nan, math.nan)


def _twist_universal_joints(physics: Record, car: Record) -> None:
    for side in range(2):
        doubles(physics.qfrc_applied)[car.dofs[side]] += car.torques[side]


def _observe(physics: Record, car: Record) -> None:
    x, y = car.odometry[0], car.odometry[1]
    observe(physics, car)
    car.distance += math.hypot(car.odometry[0] - x, car.odometry[1] - y)
    car.steerangle = (doubles(physics.qpos)[car.qpos[0]] + doubles(physics.qpos)[car.qpos[1]]) / 2


KERNEL = StepKernel(
    state=[*motion.STATE, ("integrals", "f8", 3), ("distance", "f8"), ("steerangle", "f8")],
    constants=[
        *motion.CONSTANTS,
        *((name, PID) for name in LOOPS),
        *((name, "f8") for name in ("radius", "separation", "wheel_base", "max_speed", "max_steer", "steering_ratio")),
        ("joints", TABLE),  # the rear right wheel and the rear left one, then the others
        ("servos", "i8", 3),  # where that has the left and the right steering and the steering wheel; -1 for none
        ("qpos", "i8", 2),
        ("dofs", "i8", 2),
        ("torques", "f8", 2),
    ],
    control=_drive,
    force=_twist_universal_joints,
    sense=_observe,
)
