"""Gazebo's lidars, as our settings. Defaults are those of SDFormat and of gazebo_ros_pkgs."""

import math
from collections.abc import Iterator
from typing import Any

from sim_bridge.plugin import DeviceTag, GazeboSensor, Number, Positive, Settings

_SWEEPS = {"horizontal": 640, "vertical": 1}
"""With the samples that each has by default."""
_FALLBACK_RANGE_M = "100"


class _Sweep(Settings):
    samples: Positive | None = None
    resolution: Positive = 1
    min_angle: Number = 0
    max_angle: Number = 0


def read_sensor(sensor: GazeboSensor) -> Iterator[DeviceTag]:
    rays = sensor.element.first("lidar", "ray")
    if rays is None:
        sensor.not_simulated(", which has no <lidar> or <ray>,")
        return
    sweeps = [rays.pick(_Sweep, **{key: f"scan/{each}/{key}" for key in _Sweep.model_fields}) for each in _SWEEPS]
    columns, rows = (
        max(1, round((sweep.samples or default) * sweep.resolution))
        for sweep, default in zip(sweeps, _SWEEPS.values(), strict=True)
    )
    output = sensor.element.text_of("plugin/output_type", default="PointCloud2" if sensor.plugin else "")
    if sensor.plugin and not sensor.plugin.first("output_type") and "ray_sensor" not in sensor.plugin.get("filename"):
        output = "PointCloud2" if rows > 1 else "LaserScan"
    _account(sensor, rays.tag)
    profile: dict[str, Any] = {
        "range_m": (
            sensor.value(f"{rays.tag}/range/min", default="0"),
            sensor.value(f"{rays.tag}/range/max", default=_FALLBACK_RANGE_M),
        ),
        "columns": columns,
        "horizontal_deg": sorted(map(math.degrees, (sweeps[0].min_angle, sweeps[0].max_angle))),
        "closes_circle": True,
        "rows": rows,
        "vertical_deg": sorted(map(math.degrees, (sweeps[1].min_angle, sweeps[1].max_angle))),
    }
    noise = sensor.noise(rays.first("noise"), default_type="gaussian")
    shared = {"profile": profile, "noise": noise.stddev, "bias": noise.mean, "motion_distortion": False}
    names = sensor.topic_names("~/out", "scan")
    topic = sensor.named(names)
    if output.endswith("Range"):
        near, far = profile["range_m"]
        angles = [sorted((each.min_angle, each.max_angle)) for each in sweeps]
        yield sensor.tag(
            "range",
            topic=topic,
            min_range=near,
            max_range=far,
            field_of_view=min(max(last - first for first, last in angles), math.tau),
            radiation=sensor.plugin_value("radiation_type") or "infrared",
            azimuths=(*angles[0], columns),
            elevations=(*angles[1], rows),
            noise=noise.stddev,
            bias=noise.mean,
        )
    elif sensor.plugin:
        yield sensor.tag("lidar", topic=topic, sensor_dimension_num=2 if "LaserScan" in output else 3, **shared)
    else:
        yield sensor.tag("lidar", topic=topic, sensor_dimension_num=2, **shared)
        points = sensor.named([f"{name}/points" for name in names])
        yield sensor.tag("lidar", topic=points, sensor_dimension_num=3, **shared)


def _account(sensor: GazeboSensor, tag: str) -> None:
    """Gazebo does not round ranges to their `<resolution>` either."""
    paths = [f"scan/{each}/{key}" for each in _SWEEPS for key in _Sweep.model_fields]
    paths += ["range/min", "range/max", "range/resolution", "noise/type", "noise/mean", "noise/stddev"]
    handled = " ".join(f"{tag}/{path}" for path in paths)
    neutral = {"*/visibility_mask": "4294967295", "*/min_intensity": "0", "*/gaussianNoise": "0", "*/noise/bias*": "0"}
    sensor.account_for(f"{handled} plugin/output_type plugin/radiation_type", neutral)
    if not sensor.value(f"{tag}/range/max"):
        text = f"sensor '{sensor.name}' has no <range><max>, and in Gazebo sees nothing. It gets {_FALLBACK_RANGE_M} m."
        sensor.notes.add("repair", sensor.element.place, text)
