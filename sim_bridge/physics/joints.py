"""How a kernel commands and reads actuated joints, which a TABLE of their servos' addresses lists."""

import math

from sim_bridge.common.jit import inline
from sim_bridge.physics.native import Record, doubles, entry
from sim_bridge.physics.servo import COMMANDS, EFFORT, NEVER, POSITION, SERVO, VELOCITY


@inline
def command_joint(joints: Record, index: int, position: float, velocity: float, effort: float) -> None:
    """Claims exactly the interfaces whose values are not NaN."""
    servo = entry(joints, index, SERVO)
    for each in range(len(COMMANDS)):
        servo.command[each] = math.nan
    servo.command[POSITION], servo.command[VELOCITY], servo.command[EFFORT] = position, velocity, effort
    servo.expires_ns = NEVER


@inline
def joint_state(physics: Record, joints: Record, index: int) -> tuple[float, float]:
    """The position and the velocity."""
    servo = entry(joints, index, SERVO)
    return doubles(physics.qpos)[servo.qpos], doubles(physics.qvel)[servo.dof]
