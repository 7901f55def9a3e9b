"""Gazebo's lidars, as our settings. Defaults are those of SDFormat and of gazebo_ros_pkgs."""

import math
from collections.abc import Iterator

from sim_bridge.plugin import DeviceTag, GazeboSensor, Number, Positive, Settings


class _Sweep(Settings):
    samples: Positive = 1
    resolution: Positive = 1
    min_angle: Number = 0
    max_angle: Number = 0


def read_sensor(sensor: GazeboSensor) -> Iterator[DeviceTag]:
    rays = sensor.element.first("lidar", "ray")
    if rays is None:
        sensor.not_simulated(", which has no <lidar> or <ray>,")
        return
    sweeps = [
        rays.pick(_Sweep, **{key: f"scan/{direction}/{key}" for key in _Sweep.model_fields})
        for direction in ("horizontal", "vertical")
    ]
    columns, rows = (max(1, round(sweep.samples * sweep.resolution)) for sweep in sweeps)
    output = sensor.element.text_of("plugin/output_type", default="PointCloud2" if sensor.plugin else "")
    if sensor.plugin and not sensor.plugin.first("output_type") and "ray_sensor" not in sensor.plugin.get("filename"):
        output = "PointCloud2" if rows > 1 else "LaserScan"
    if output.endswith("Range"):
        sensor.not_simulated(" (sensor_msgs/Range)")
        return
    profile = {
        "rate_hz": sensor.rate or 10,
        "range_m": (
            sensor.value(f"{rays.tag}/range/min", default="0"),
            sensor.value(f"{rays.tag}/range/max", default="100"),
        ),
        "columns": columns,
        "horizontal_deg": sorted(map(math.degrees, (sweeps[0].min_angle, sweeps[0].max_angle))),
        "rows": rows,
        "vertical_deg": sorted(map(math.degrees, (sweeps[1].min_angle, sweeps[1].max_angle))),
    }
    shared = {"profile": profile, "noise": sensor.value(f"{rays.tag}/noise/stddev"), "motion_distortion": False}
    topic = sensor.topic("~/out", "scan")
    if sensor.plugin:
        yield sensor.tag("lidar", topic=topic, sensor_dimension_num=2 if "LaserScan" in output else 3, **shared)
    else:
        yield sensor.tag("lidar", topic=topic, sensor_dimension_num=2, **shared)
        yield sensor.tag("lidar", topic=f"{topic}/points", sensor_dimension_num=3, **shared)
