"""An IMU's messages. As REP 145 has it, a covariance of zeros means that none is known."""

from collections.abc import Callable

import numpy as np

from sim_bridge.devices.imu.inertial import SAMPLE
from sim_bridge.plugin import Array, Fields, Measurement, Template

_ARROW = 0
_IMU_ORDER = np.array([0, 1, 2, 3, 4, 5, 10, 11, 12, 9])
"""Where the message's numbers are in a sample."""


def imu_template(variances: Array, *, ideal: bool, is_oriented: bool) -> Template:
    """`variances` is (3, 3), by channel and axis."""
    acceleration, rotation, _ = (np.diag(each) * (not ideal) for each in variances)
    order = _IMU_ORDER[: None if is_oriented else 6] + (0 if ideal else SAMPLE)

    def fields(numbers: Array) -> Fields:
        return {
            "linear_acceleration": numbers[:3],
            "angular_velocity": numbers[3:6],
            **({"orientation": numbers[6:]} if is_oriented else {"orientation_covariance": np.diag([-1, 0, 0])}),
            "linear_acceleration_covariance": acceleration,
            "angular_velocity_covariance": rotation,
        }

    return Template(len(order), fields, lambda measurement: measurement.sample.values.take(order))


def field_template(variances: Array) -> Template:
    """Of the magnetometer."""

    def fields(numbers: Array) -> Fields:
        return {"magnetic_field": numbers, "magnetic_field_covariance": np.diag(variances[2])}

    return Template(3, fields, lambda measurement: measurement.reading().mag)


def arrows_template(tips: Callable[[Measurement], Array]) -> Template:
    """A red, a green and a blue arrow. With a stamp of 0, RViz takes the newest TF."""

    def fields(numbers: Array) -> Fields:
        style = {"header": {"stamp": (0, 0)}, "type": _ARROW, "frame_locked": True, "scale": (0.01, 0.025, 0)}
        markers = [
            {"id": index, "points": [(0, 0, 0), tip], "color": (*np.eye(3)[index], 1), **style}
            for index, tip in enumerate(numbers.reshape(3, 3))
        ]
        return {"markers": markers}

    return Template(9, fields, lambda measurement: tips(measurement).ravel())
