"""The kernels of the joints' controllers. Each measures its first joint, and gives all its joints the same command.

Gazebo applies a PID's last output for the whole of the next step. Here its P and D terms follow the joint through the
step, so gains that were tuned at a short step stay stable at a long one.
"""

from sim_bridge.plugin import (
    PID,
    TABLE,
    Record,
    StepKernel,
    cap_effort,
    command_impedance,
    impose_velocity,
    inline,
    is_lent,
    joint_state,
    run_pid,
)


@inline
def _move(physics: Record, loop: Record, velocity: float) -> None:
    for joint in range(loop.joints.count):
        if is_lent(loop.joints, joint):
            impose_velocity(physics, loop.joints, joint, velocity)


@inline
def _push(physics: Record, loop: Record, error: float, error_rate: float, stiffness: float, damping: float) -> None:
    effort, integral = run_pid(loop.gains, loop.integral, error, error_rate, physics.step_ns / 1e9)
    for joint in range(loop.joints.count):
        if is_lent(loop.joints, joint):
            loop.integral = integral
            command_impedance(physics, loop.joints, joint, effort, stiffness, damping)
            cap_effort(loop.joints, joint, loop.least, loop.most)


def _hold_velocity(physics: Record, loop: Record) -> None:
    if not loop.by_effort:
        _move(physics, loop, loop.velocity)
        return
    h, velocity = physics.step_ns / 1e9, joint_state(physics, loop.joints, 0)[1]
    error_rate = (loop.last_target - loop.velocity) / h
    _push(physics, loop, velocity - loop.velocity, error_rate, 0.0, loop.gains.p + loop.gains.d / h)
    loop.last_target = loop.velocity


def _hold_position(physics: Record, loop: Record) -> None:
    h = physics.step_ns / 1e9
    position, velocity = joint_state(physics, loop.joints, 0)
    if not loop.by_effort:
        _move(physics, loop, min(max((loop.position - position) / h, -loop.most), loop.most))
        return
    error_rate = velocity + (loop.last_target - loop.position) / h
    _push(physics, loop, position - loop.position, error_rate, loop.gains.p, loop.gains.d)
    loop.last_target = loop.position


_STATE = [("integral", "f8"), ("last_target", "f8")]
_CONSTANTS = [("joints", TABLE), ("gains", PID), ("least", "f8"), ("most", "f8"), ("by_effort", "?")]
VELOCITY = StepKernel(state=[*_STATE, ("velocity", "f8")], constants=_CONSTANTS, control=_hold_velocity)
POSITION = StepKernel(state=[*_STATE, ("position", "f8")], constants=_CONSTANTS, control=_hold_position)
