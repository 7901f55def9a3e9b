"""Gazebo's IMU, as our settings."""

import math
from collections.abc import Iterator
from typing import Any, Literal

from sim_bridge.plugin import DeviceTag, GazeboSensor, Noise, Settings, Vector

_HANDLED = """imu/angular_velocity/?/noise/* imu/linear_acceleration/?/noise/* imu/noise/* imu/enable_orientation
    imu/orientation_reference_frame/localization imu/orientation_reference_frame/custom_rpy imu/topic
    plugin/initial_orientation_as_reference plugin/initialOrientationAsReference plugin/bodyName"""
_NEUTRAL = {"*/grav_dir_x": "1 0 0", "plugin/gaussianNoise": "0", "plugin/*Offset": "0 0 0"}
_IN_EAST_NORTH_UP = {"ENU": (0, 0, 0), "NED": (math.pi, 0, math.pi / 2), "NWU": (0, 0, math.pi / 2)}


class _Orientation(Settings):
    enable_orientation: bool = True
    initial_orientation_as_reference: bool = False
    localization: Literal["ENU", "NED", "NWU", "GRAV_UP", "GRAV_DOWN", "CUSTOM"] = "CUSTOM"
    custom_rpy: Vector = (0, 0, 0)


def read_sensor(sensor: GazeboSensor) -> Iterator[DeviceTag]:
    sensor.account_for(_HANDLED, _NEUTRAL)
    values = _reference(sensor)
    for ours, theirs, older in (("acc", "linear_acceleration", "accel"), ("gyro", "angular_velocity", "rate")):
        axes = [_noise(sensor, f"imu/{theirs}/{axis}/noise", f"imu/noise/{older}") for axis in "xyz"]
        values[f"{ours}_noise"] = [axis.stddev for axis in axes]
        values[f"{ours}_bias"] = [axis.mean + axis.bias_mean for axis in axes]
        values[f"{ours}_bias_spread"] = [axis.bias_stddev for axis in axes]
        values[f"{ours}_resolution"] = [axis.precision for axis in axes]
        values[f"{ours}_drift_time"] = [axis.dynamic_bias_correlation_time for axis in axes]
        values[f"{ours}_drift"] = [
            axis.dynamic_bias_stddev * math.sqrt(axis.dynamic_bias_correlation_time / 2) for axis in axes
        ]
    yield sensor.tag("imu", topic=sensor.topic("~/out", "imu"), **values)


def _noise(sensor: GazeboSensor, path: str, older_path: str) -> Noise:
    """Before SDFormat 1.6, one `<noise>` had the type, and values for all three axes."""
    if element := sensor.element.first(path):
        return sensor.noise(element, default_type="none")
    return sensor.noise(sensor.element.first(older_path), default_type=sensor.value("imu/noise/type") or "gaussian")


def _reference(sensor: GazeboSensor) -> dict[str, Any]:
    """Gazebo's is how the sensor starts, unless the file says otherwise. Classic's plugin makes it the world."""
    frame = "imu/orientation_reference_frame"
    given = sensor.element.pick(
        _Orientation,
        enable_orientation="imu/enable_orientation",
        initial_orientation_as_reference="plugin/initial_orientation_as_reference plugin/initialOrientationAsReference",
        localization=f"{frame}/localization",
        custom_rpy=f"{frame}/custom_rpy",
    )
    if not given.enable_orientation:
        return {"orientation_reference": "none"}
    if sensor.plugin and not given.initial_orientation_as_reference:
        return {}
    if given.localization in _IN_EAST_NORTH_UP:
        return {"orientation_reference": "earth", "reference_rpy": _IN_EAST_NORTH_UP[given.localization]}
    custom = sensor.element.first(f"{frame}/custom_rpy")
    parent = custom.get("parent_frame") if custom else ""
    if given.localization != "CUSTOM" or parent not in ("", "world"):
        sensor.not_simulated(f" gives its orientation from its start; the reference {parent or given.localization}")
    return {"orientation_reference": "world" if parent == "world" else "start", "reference_rpy": given.custom_rpy}
