"""What an IMU feels at the end of a step, and what its imperfections make of that.

A sample is 13 numbers: specific force, angular velocity and magnetic field in the sensor's frame, then its orientation
as w, x, y, z.
"""

from typing import Any

import numpy as np

from sim_bridge.plugin import (
    SCHEDULE,
    TABLE,
    Record,
    StepKernel,
    cross,
    doubles,
    in_frame,
    inline,
    ints,
    normal,
    plus,
    take_if_due,
    uniform,
    vector,
)

SAMPLE = 13
_CHANNELS = 9

_STATE = (
    ("values", "f8", 2 * SAMPLE),  # the true sample, then the measured one
    ("drift", "f8", _CHANNELS),
    ("drifted_to", "i8"),  # the number of the sample that `drift` belongs to
    ("has_history", "?"),
    ("from_start_wxyz", "f8", 4),  # the inverse of its first orientation; zeros, for the world's
)
_CONSTANTS = (
    ("schedule", SCHEDULE),
    *((name, "i8") for name in ("site", "body", "root", "last_dof", "delay_steps", "delay_samples")),
    ("key", "u8"),
    ("jitter_steps", "f8"),
    ("history", TABLE),  # a ring of true samples, one for each step; empty with no delay
    ("mount_wxyz", "f8", 4),
    ("turn_wxyz", "f8", 4),  # the inverse of the reference's own turn
    ("is_from_start", "?"),
    ("magnetic_field", "f8", 3),
    ("coupling", "f8", 3 * _CHANNELS),
    *((name, "f8", _CHANNELS) for name in ("random_walk", "noise", "bias", "resolution", "bias_spread", "retention")),
    ("scratch", "f8", SAMPLE),
)

_WALK_DRAWS, _NOISE_DRAWS, _JITTER_DRAW = 0, 2 * _CHANNELS, 4 * _CHANNELS


@inline
def _turn(a: Any, out: Any) -> None:
    """Multiplies the sample's quaternion from the left."""
    b = (out[9], out[10], out[11], out[12])
    out[9] = a[0] * b[0] - a[1] * b[1] - a[2] * b[2] - a[3] * b[3]
    out[10] = a[0] * b[1] + a[1] * b[0] + a[2] * b[3] - a[3] * b[2]
    out[11] = a[0] * b[2] - a[1] * b[3] + a[2] * b[0] + a[3] * b[1]
    out[12] = a[0] * b[3] + a[1] * b[2] - a[2] * b[1] + a[3] * b[0]


@inline
def _has_start(imu: Record) -> bool:
    start = imu.from_start_wxyz
    return bool(start[0] != 0 or start[1] != 0 or start[2] != 0 or start[3] != 0)


@inline
def _feel(physics: Record, imu: Record, is_start: bool) -> None:
    """Puts the true sample in `scratch`. Motions are MuJoCo's spatial vectors, about the tree's centre of mass."""
    alpha = linear = (0.0, 0.0, 0.0)
    dof = imu.last_dof
    while dof >= 0:
        velocity, acceleration = doubles(physics.qvel)[dof], doubles(physics.qacc)[dof]
        alpha = plus(alpha, vector(physics.cdof, 2 * dof), acceleration)
        alpha = plus(alpha, vector(physics.cdof_dot, 2 * dof), velocity)
        linear = plus(linear, vector(physics.cdof, 2 * dof + 1), acceleration)
        linear = plus(linear, vector(physics.cdof_dot, 2 * dof + 1), velocity)
        dof = ints(physics.dof_parentid)[dof]
    arm = plus(vector(physics.site_xpos, imu.site), vector(physics.subtree_com, imu.root), -1.0)
    omega = vector(physics.cvel, 2 * imu.body)
    velocity_W = plus(vector(physics.cvel, 2 * imu.body + 1), cross(omega, arm), 1.0)
    acceleration_W = plus(plus(linear, cross(alpha, arm), 1.0), cross(omega, velocity_W), 1.0)
    field_W = (imu.magnetic_field[0], imu.magnetic_field[1], imu.magnetic_field[2])
    out = imu.scratch
    for index, v_W in enumerate((plus(acceleration_W, vector(physics.gravity, 0), -1.0), omega, field_W)):
        out[3 * index], out[3 * index + 1], out[3 * index + 2] = in_frame(physics.site_xmat, imu.site, v_W)
    for index in range(4):
        out[9 + index] = imu.mount_wxyz[index]
    _turn(doubles(physics.xquat + 32 * imu.body), out)
    if is_start:
        for index in range(4):
            imu.from_start_wxyz[index] = -out[9 + index] if index else out[9]
    if _has_start(imu):
        _turn(imu.from_start_wxyz, out)
    _turn(imu.turn_wxyz, out)


@inline
def _remember(imu: Record, step: int) -> None:
    """The first sample stands for all the time before it."""
    row = step % imu.history.count
    for each in range(row if imu.has_history else 0, row + 1 if imu.has_history else imu.history.count):
        for index in range(SAMPLE):
            doubles(imu.history.first)[SAMPLE * each + index] = imu.scratch[index]
    imu.has_history = True


@inline
def _recall(imu: Record, step: int) -> None:
    """Puts the truth of a delay and a jitter ago in `scratch`."""
    jitter = imu.jitter_steps * uniform(imu.key, imu.schedule.number, _JITTER_DRAW)
    newer_step, share = step - imu.delay_steps - int(jitter), jitter % 1
    newer = doubles(imu.history.first + 8 * SAMPLE * (newer_step % imu.history.count))
    older = doubles(imu.history.first + 8 * SAMPLE * ((newer_step - 1) % imu.history.count))
    for index in range(SAMPLE):
        imu.scratch[index] = newer[index] + (share * (older[index] - newer[index]) if index < _CHANNELS else 0.0)


@inline
def _corrupt(imu: Record) -> None:
    number = max(imu.schedule.number - imu.delay_samples, 1)
    for channel in range(_CHANNELS):
        value = 0.0
        for axis in range(3):
            value += imu.coupling[3 * channel + axis] * imu.scratch[channel - channel % 3 + axis]
        if imu.random_walk[channel] and number != imu.drifted_to:
            imu.drift[channel] *= imu.retention[channel]
            imu.drift[channel] += imu.random_walk[channel] * normal(imu.key, number, _WALK_DRAWS + 2 * channel)
        value += imu.drift[channel]
        if imu.noise[channel]:
            value += imu.noise[channel] * normal(imu.key, number, _NOISE_DRAWS + 2 * channel)
        value += imu.bias[channel]
        if imu.bias_spread[channel]:
            value += imu.bias_spread[channel] * normal(imu.key, 0, 2 * channel)  # no sample has the number 0
        if imu.resolution[channel]:
            value = np.rint(value / imu.resolution[channel]) * imu.resolution[channel]
        imu.values[SAMPLE + channel] = value
    for index in range(_CHANNELS, SAMPLE):
        imu.values[SAMPLE + index] = imu.scratch[index]
    imu.drifted_to = number


def _sense(physics: Record, imu: Record) -> bool:
    """Returns whether Python must wake."""
    is_start = imu.is_from_start and imu.schedule.number == 0 and not _has_start(imu)
    is_due, step = take_if_due(imu.schedule, physics.time_ns), physics.time_ns // physics.step_ns
    if is_due or is_start or imu.history.count:
        _feel(physics, imu, is_start)
    if imu.history.count:
        _remember(imu, step)
    if not is_due:
        return False
    for index in range(SAMPLE):
        imu.values[index] = imu.scratch[index]
    if imu.history.count:
        _recall(imu, step)
    _corrupt(imu)
    return bool(imu.schedule.wakes)


KERNEL = StepKernel(state=_STATE, constants=_CONSTANTS, sense=_sense)
