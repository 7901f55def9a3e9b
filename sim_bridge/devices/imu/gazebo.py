"""Gazebo's IMU, as our settings."""

from collections.abc import Iterator
from typing import Any

from sim_bridge.plugin import DeviceTag, GazeboSensor, NonNegative, Number, Settings


class _Noise(Settings):
    mean: Number = 0
    stddev: NonNegative = 0
    bias_mean: Number = 0
    precision: NonNegative = 0


def read_sensor(sensor: GazeboSensor) -> Iterator[DeviceTag]:
    values: dict[str, Any] = {}
    for ours, theirs, older in (("acc", "linear_acceleration", "accel"), ("gyro", "angular_velocity", "rate")):
        axes = [
            sensor.element.pick(
                _Noise,
                **{key: f"imu/{theirs}/{axis}/noise/{key} imu/noise/{older}/{key}" for key in _Noise.model_fields},
            )
            for axis in "xyz"
        ]
        values[f"{ours}_noise"] = [axis.stddev for axis in axes]
        values[f"{ours}_bias"] = [axis.mean + axis.bias_mean for axis in axes]
        values[f"{ours}_resolution"] = [axis.precision for axis in axes]
    yield sensor.tag("imu", topic=sensor.topic("~/out", "imu"), **values)
