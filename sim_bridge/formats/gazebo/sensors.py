"""Gazebo's sensors, Classic and current, rewritten as the tags of the matching devices.

Defaults are SDFormat's and those of gazebo_ros_pkgs, so that a sensor which says little behaves as it did there.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from sim_bridge.common.files import Place
from sim_bridge.common.frames import Pose, rpy_from_rotation
from sim_bridge.common.notes import Notes
from sim_bridge.common.validation import KeyPath, NonNegative, Number, Positive, Raw, Settings, counted
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.links import Link
from sim_bridge.formats.elements import Element
from sim_bridge.formats.gazebo.plugins import is_classic, not_simulated, remap


@dataclass(frozen=True)
class MountedSensor:
    """A `<sensor>`, and the link that it is on."""

    element: Element
    link: str
    X_LS: Pose | None = None
    """Its pose in that link, where the format has frames to resolve. By default what its `<pose>` says."""


class _Common(Settings):
    update_rate: NonNegative = 0
    pose: Annotated[tuple[Number, ...], counted(6)] = (0, 0, 0, 0, 0, 0)


class _Sweep(Settings):
    samples: Positive = 1
    resolution: Positive = 1
    min_angle: Number = 0
    max_angle: Number = 0


class _Noise(Settings):
    mean: Number = 0
    stddev: NonNegative = 0
    bias_mean: Number = 0
    precision: NonNegative = 0


class _Sensor:
    """One `<sensor>`, with what all kinds have in common worked out."""

    def __init__(self, element: Element, link: str, notes: Notes, X_LS: Pose | None) -> None:
        self.element, self.link, self.notes = element, link, notes
        self.name = element.get("name") or link
        self.plugin = next(filter(is_classic, element.all("plugin")), None)
        common = element.pick(_Common, update_rate="update_rate", pose="" if X_LS else "pose")
        self.rate = common.update_rate or None
        in_degrees = (tag := element.first("pose")) and tag.get("degrees").lower() in ("true", "1")
        self.pose = (*common.pose[:3], *(np.radians(common.pose[3:]) if in_degrees else common.pose[3:]))
        if X_LS:
            self.pose = (*X_LS.position.tolist(), *rpy_from_rotation(X_LS.rotation))
        self.frame = element.text_of(
            "plugin/frame_name", "plugin/frameName", "gz_frame_id", "ignition_frame_id", "frame_id"
        )

    def topic(self, classic: str, current: str) -> str:
        """The plugin's topic `classic` after remapping; else the sensor's own, or `current` under its name."""
        if self.plugin:
            remapped = self.plugin.first("ros")
            return remap(self.plugin, classic if remapped else self.plugin.text_of("topicName", default=classic))
        return _own_topic(self.element, "topic") or f"{self.name}/{current}".strip("/")

    def tag(self, kind: str, **values: Any) -> DeviceTag:
        moved = not Pose.from_rpy(self.pose[:3], self.pose[3:]).is_near(Pose())
        frame = self.frame or (f"{self.link}_{self.name}_frame" if moved else None)
        common = {"update_rate": self.rate, "pose": self.pose, "frame_id": frame}
        places: dict[KeyPath, Place] = {}
        raw = Raw.at(self.element.place, _plain(common | values, (), places), places)
        return DeviceTag(kind, self.link, self.element.place, raw, gazebo_name=self.name)


def _own_topic(element: Element, path: str) -> str:
    """Empty for SDFormat's placeholders."""
    topic = element.text_of(path).strip("/")
    return "" if topic in ("__default__", "__default_topic__") else topic


class _Text(str):
    """A value that remembers its tag, so that an error can point there."""

    place: Place


def _value(element: Element, *paths: str, default: str = "") -> str:
    found = element.first(*paths)
    if found is None or not found.text:
        return default
    text = _Text(found.text)
    text.place = found.place
    return text


def _plain(value: Any, keys: KeyPath, places: dict[KeyPath, Place]) -> Any:
    """Drops what is blank, and enters the place of each `_Text` in `places`."""
    if isinstance(value, dict):
        return {key: _plain(each, (*keys, key), places) for key, each in value.items() if each not in (None, "")}
    if isinstance(value, list | tuple):
        return [_plain(each, (*keys, index), places) for index, each in enumerate(value)]
    if isinstance(value, _Text):
        places[keys] = value.place
        return str(value)
    return value


def _lidar(sensor: _Sensor) -> Iterator[DeviceTag]:
    rays = sensor.element.first("lidar", "ray")
    if rays is None:
        not_simulated(sensor.notes, sensor.element.place, f"sensor '{sensor.name}', which has no <lidar> or <ray>,")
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
        not_simulated(sensor.notes, sensor.element.place, f"sensor '{sensor.name}' (sensor_msgs/Range)")
        return
    profile = {
        "rate_hz": sensor.rate or 10,
        "range_m": (_value(rays, "range/min", default="0"), _value(rays, "range/max", default="100")),
        "columns": columns,
        "horizontal_deg": sorted(map(math.degrees, (sweeps[0].min_angle, sweeps[0].max_angle))),
        "rows": rows,
        "vertical_deg": sorted(map(math.degrees, (sweeps[1].min_angle, sweeps[1].max_angle))),
    }
    shared = {"profile": profile, "noise": _value(rays, "noise/stddev"), "motion_distortion": False}
    topic = sensor.topic("~/out", "scan")
    if sensor.plugin:
        yield sensor.tag("lidar", topic=topic, sensor_dimension_num=2 if "LaserScan" in output else 3, **shared)
    else:
        yield sensor.tag("lidar", topic=topic, sensor_dimension_num=2, **shared)
        yield sensor.tag("lidar", topic=f"{topic}/points", sensor_dimension_num=3, **shared)


def _cameras(sensor: _Sensor) -> Iterator[DeviceTag]:
    kind, element = sensor.element.get("type"), sensor.element
    camera = element.first("camera") or element
    near, far = _value(camera, "clip/near", default="0.1"), _value(camera, "clip/far", default="100")
    coefficients = [_value(camera, f"distortion/{name}", default="0") for name in ("k1", "k2", "p1", "p2", "k3")]
    shared = {
        "update_rate": sensor.rate or 30,
        "frame_id": camera.text_of("optical_frame_id", default=sensor.frame),
        "horizontal_fov_rad": _value(camera, "horizontal_fov", default="1.047"),
        "image": {
            "width": _value(camera, "image/width", default="320"),
            "height": _value(camera, "image/height", default="240"),
        },
        "intrinsics": {key: _value(camera, f"lens/intrinsics/{key}") for key in ("fx", "fy", "cx", "cy")},
    }
    colour = shared | {"clip": {"near": near, "far": far}, "noise": _value(camera, "noise/stddev")}
    depth_clip = {
        "near": _value(element, "plugin/min_depth", "camera/depth_camera/clip/near", default=near),
        "far": _value(element, "plugin/max_depth", "camera/depth_camera/clip/far", default=far),
    }
    depth = shared | {"clip": depth_clip}
    if kind == "camera":
        colour["distortion"] = coefficients

    if sensor.plugin:
        base = sensor.plugin.text_of("camera_name", "cameraName", default=sensor.name)
        names = ("image_raw", "camera_info", "depth/image_raw", "depth/camera_info", "points")
        image, info, depth_image, depth_info, points = (remap(sensor.plugin, f"{base}/{name}") for name in names)
    else:
        base = sensor.topic("", "" if kind == "rgbd_camera" else "image")
        image, depth_image = (f"{base}/image", f"{base}/depth_image") if kind == "rgbd_camera" else (base, base)
        beside = f"{image.rpartition('/')[0]}/camera_info"
        info = depth_info = camera.text_of("camera_info_topic", default=beside).strip("/")
        points = f"{base}/points"
    has_colour = kind in ("camera", "rgbd_camera") or sensor.plugin is not None
    if has_colour:
        yield sensor.tag("camera", topic=image, camera_info_topic=info, **colour)
    if kind != "camera":
        noise = None if has_colour else colour["noise"]
        yield sensor.tag(
            "depth_camera", topic=depth_image, camera_info_topic=depth_info, points_topic=points, noise=noise, **depth
        )


def _imu(sensor: _Sensor) -> Iterator[DeviceTag]:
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


def _contact(sensor: _Sensor) -> Iterator[DeviceTag]:
    topic = _own_topic(sensor.element, "contact/topic") if sensor.plugin is None else ""
    yield sensor.tag("contact", topic=topic or sensor.topic("bumper_states", "contact"), pose=None, frame_id=None)


def _force_torque(sensor: _Sensor) -> Iterator[DeviceTag]:
    values: dict[str, Any] = {"measure_direction": _value(sensor.element, "force_torque/measure_direction")}
    for quantity in ("force", "torque"):
        paths = (f"force_torque/{quantity}/{axis}/noise/stddev" for axis in "xyz")
        values[f"{quantity}_noise"] = [_value(sensor.element, path, default="0") for path in paths]
    frame = sensor.element.text_of("force_torque/frame", default="child")
    if frame == "parent":
        not_simulated(
            sensor.notes, sensor.element.place, f"sensor '{sensor.name}' reads in the child's frame; its parent frame"
        )
    if frame != "sensor":
        sensor.pose = (0, 0, 0, 0, 0, 0)
    yield sensor.tag("force_torque", topic=sensor.topic("wrench", "force_torque"), **values)


_CONVERTERS: dict[str, Callable[[_Sensor], Iterator[DeviceTag]]] = {
    **dict.fromkeys(("ray", "gpu_ray", "lidar", "gpu_lidar"), _lidar),
    **dict.fromkeys(("camera", "depth", "depth_camera", "rgbd_camera"), _cameras),
    "imu": _imu,
    "contact": _contact,
    "force_torque": _force_torque,
}


def read_sensors(sensors: list[MountedSensor], links: dict[str, Link], notes: Notes) -> list[DeviceTag]:
    tags: list[DeviceTag] = []
    for sensor in sensors:
        element, link = sensor.element, sensor.link
        kind, name = element.get("type"), element.get("name")
        if kind not in _CONVERTERS or link not in links:
            not_simulated(notes, element.place, f"sensor '{name}' of type '{kind}' on '{link}'")
        elif kind == "contact" and not links[link].collisions:
            not_simulated(notes, element.place, f"sensor '{name}' on '{link}', which has no collision,")
        else:
            tags.extend(_CONVERTERS[kind](_Sensor(element, link, notes, sensor.X_LS)))
    return tags
