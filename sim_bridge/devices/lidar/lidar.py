"""Planar scans and point clouds."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from sim_bridge.devices.lidar import gazebo, kernels
from sim_bridge.devices.lidar.drivers import PointFields, livox_cloud, ouster_cloud
from sim_bridge.devices.lidar.profile import LidarProfile, find_profile
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    Fields,
    GazeboSensor,
    Mount,
    NonNegative,
    Number,
    Overlay,
    Sample,
    ScanPattern,
    Scene,
    Sensor,
    SensorSettings,
    Sight,
    View,
    cloud_fields,
)

_BAND_MARGIN_RAD = 1e-3
_LONGEST_SWEEP_NS = 1_000_000_000
_MOST_LIVOX_LINES = 256
_STILL_POINT = np.dtype([("x", "f4"), ("y", "f4"), ("z", "f4"), ("intensity", "f4"), ("ring", "u2")], align=True)
_TIMED_POINT = np.dtype(
    [*((name, _STILL_POINT[name]) for name in _STILL_POINT.names or ()), ("time", "f4")], align=True
)


class LidarSettings(SensorSettings):
    """Publishes `sensor_msgs/LaserScan` on `scan` or `PointCloud2` on `points`, at the model's rate."""

    sensor_dimension_num: Annotated[int, Field(ge=2, le=3)] | None = None
    """2 for LaserScan, which of a 3D model is a level ring; 3 for PointCloud2. By default what the model is."""
    config: str | None = None
    """A shipped model's name, or a YAML profile's path or URI. By default `Example_Rotary`, or its 2D twin."""
    profile: LidarProfile | None = None
    """A profile written out as tags, in place of `config`."""
    motion_distortion: bool = True
    """Casts each column from where the sensor was at that moment. False casts all from one pose, and omits `time`."""
    noise: NonNegative = 0.0
    """Standard deviation of the range, in metres."""
    bias: Number = 0.0
    """A constant error of the range, in metres."""
    point_fields: PointFields | None = None
    """Whose ROS driver a PointCloud2's fields follow. By default the profile says."""


@dataclass(frozen=True, eq=False)
class ScanReading:
    """A planar scan, stamped at its first ray."""

    stamp: float
    """Simulated seconds."""
    ranges: np.ndarray
    """Metres, one for each ray. Too near is -inf, and no return +inf."""
    intensities: np.ndarray
    """0 to 255, from the surface's colour and the angle of incidence."""
    angle_min: float
    """Of the first ray, in radians from the sensor's +X toward its +Y."""
    angle_increment: float
    """Radians from one ray to the next."""
    time_increment: float
    """Seconds from one ray to the next."""


@dataclass(frozen=True, eq=False)
class CloudReading:
    """The returns of one scan in time order, stamped at its first ray. Each is in the sensor's frame at its time."""

    stamp: float
    """Simulated seconds."""
    points: np.ndarray
    """(N,) records laid out as in the standard PointCloud2. The properties are views of it."""
    driver_points: np.ndarray | None = None
    """With `point_fields`, the (height, width) records of the PointCloud2."""

    @property
    def xyz(self) -> np.ndarray:
        """(N, 3) float32 metres."""
        return self.points.view(np.float32).reshape(-1, self.points.itemsize // 4)[:, :3]

    @property
    def intensity(self) -> np.ndarray:
        """0 to 255, from the surface's colour and the angle of incidence."""
        return self.points["intensity"]

    @property
    def ring(self) -> np.ndarray:
        """0 is the lowest."""
        return self.points["ring"]

    @property
    def time(self) -> np.ndarray | None:
        """Seconds after the stamp. None without motion distortion."""
        return self.points["time"] if self.points.dtype == _TIMED_POINT else None


class Lidar(Sensor):
    """Its sample is the world's configuration at the end of a sweep, then the trail of the sensor's poses."""

    kind = "lidar"
    Settings = LidarSettings
    gazebo_sensors = ("ray", "gpu_ray", "lidar", "gpu_lidar")
    is_heavy = True

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        return gazebo.read_sensor(sensor)

    def __init__(self, mount: Mount) -> None:
        settings, dimensions = mount.settings, mount.settings.sensor_dimension_num
        self.profile = settings.profile or find_profile(mount)
        super().__init__(mount, default_hz=self.profile.rate_hz)
        self._is_planar = dimensions == 2 if dimensions else self.profile.is_planar
        self._point_fields = settings.point_fields or self.profile.point_fields
        if self._is_planar and settings.point_fields not in (None, "standard"):
            raise self.tag.raw.locate(("point_fields",)).error("point_fields needs a 3D lidar: a LaserScan has none.")
        if self._point_fields == "livox" and len(self.profile.elevations()) > _MOST_LIVOX_LINES:
            raise self.tag.raw.locate(("point_fields",)).error(f"Livox's fields hold up to {_MOST_LIVOX_LINES} rows.")
        self.place(self.declared_pose)
        if self._is_planar:
            self.publish(settings.topic or "scan", "sensor_msgs/LaserScan", self._scan_fields)
        else:
            self.publish(settings.topic or "points", "sensor_msgs/PointCloud2", _cloud_fields)
        self._sight = Sight(self)
        self._sweep_ns = min(1e9 / self.rate_hz, _LONGEST_SWEEP_NS) if settings.motion_distortion else 0.0
        self._trail = self.keep_trail(self._sweep_ns) if settings.motion_distortion else np.zeros((0, 12))

    def prepare(self) -> None:
        kernels.warm_up()

    def sources(self) -> list[Array]:
        return [*self.scene.configuration, self._trail]

    def measure(self, sample: Sample, *, ideal: bool) -> ScanReading | CloudReading:
        view, columns = self._sight.view(sample), self.profile.columns
        stamp_ns, column_ns = float(sample.time_ns), self._sweep_ns / columns
        origins_W, rotations_WS = view.X_WS.position[np.newaxis], view.X_WS.rotation[np.newaxis]
        if self._trail.size:
            stamp_ns = round(sample.number * 1e9 / self.rate_hz - self._sweep_ns)
            trail = sample.values[-self._trail.size :].reshape(self._trail.shape)
            origins_W, rotations_WS = np.empty((columns, 3)), np.empty((columns, 3, 3))
            step_ns = self.robot.step_ns
            kernels.follow_trail(trail, stamp_ns / step_ns, column_ns / step_ns, origins_W, rotations_WS)
        wanders = self.profile.pattern == "non_repeating" and not self._is_planar
        pattern = self.profile.wandering_pattern(sample.number) if wanders else self._grid
        near, far = self.profile.range_m
        view = view._replace(seen=view.seen & ~self._out_of_view(sample.scene, view))
        ranges, intensities = sample.scene.renderer.scan(view, pattern, near, far, sweep=(origins_W, rotations_WS))
        assert intensities is not None
        if (self.settings.noise or self.settings.bias) and not ideal:
            noisy = ranges + np.float32(self.settings.noise) * self.noise(sample.number, ranges.T.shape).T
            ranges = np.where(np.isfinite(ranges), (noisy + np.float32(self.settings.bias)).clip(near, far), ranges)
        if self._is_planar:
            azimuths, step = self.profile.azimuths()
            return ScanReading(stamp_ns / 1e9, ranges[0], intensities[0], float(azimuths[0]), step, column_ns / 1e9)
        points = np.empty(ranges.size, _TIMED_POINT if self._trail.size else _STILL_POINT)
        words = points.view(np.float32).reshape(ranges.size, -1)
        rays = np.ascontiguousarray(ranges.T), intensities.T, pattern.directions.T
        count = kernels.pack_cloud(*rays, column_ns / 1e9, words, words.view("u4"))
        points, driver_points = points[:count], None
        if self._point_fields == "ouster":
            driver_points = ouster_cloud(ranges, intensities, pattern.directions, column_ns)
        elif self._point_fields == "livox":
            driver_points = livox_cloud(points, stamp_ns)
        return CloudReading(stamp_ns / 1e9, points, driver_points)

    def teleported(self) -> None:
        site = self.scene.data.site(self.scoped())
        self._trail[:] = np.concatenate([site.xpos, site.xmat])

    def overlay(self) -> Overlay | None:
        reading = self.read(ideal=False)
        if not isinstance(reading, ScanReading):
            return reading and Overlay(points=reading.xyz)
        hits = np.flatnonzero(np.isfinite(reading.ranges))
        angles = reading.angle_min + reading.angle_increment * hits
        return Overlay(reading.ranges[hits, np.newaxis] * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]))

    def _scan_fields(self, reading: ScanReading) -> Fields:
        return {
            "angle_min": reading.angle_min,
            "angle_max": reading.angle_min + reading.angle_increment * (len(reading.ranges) - 1),
            "angle_increment": reading.angle_increment,
            "time_increment": reading.time_increment,
            "scan_time": 1 / self.rate_hz,
            "range_min": self.profile.range_m[0],
            "range_max": self.profile.range_m[1],
            "ranges": reading.ranges,
            "intensities": reading.intensities,
        }

    def _out_of_view(self, scene: Scene, view: View) -> np.ndarray:
        """A mask of its robot's shapes that lie wholly above or below its rays. If all do, they need no pass."""
        geoms, hidden = np.flatnonzero(view.carried & view.seen), np.zeros_like(view.seen)
        offsets_W = view.poses.geom_xpos[geoms] - view.X_WS.position
        distances, radii = np.linalg.norm(offsets_W, axis=1) + 1e-12, scene.model.geom_rbound[geoms]
        elevations = np.arcsin(np.clip(offsets_W @ view.X_WS.rotation[:, 2] / distances, -1, 1))
        spreads = np.where(radii < distances, np.arcsin(np.minimum(radii / distances, 1)), np.inf)
        hidden[geoms] = (elevations + spreads < self._band[0]) | (elevations - spreads > self._band[1])
        return hidden

    @cached_property
    def _band(self) -> tuple[float, float]:
        """Elevations between which all its rays are, in any pattern."""
        elevations = [0.0, *self.profile.elevations(), *np.radians(self.profile.vertical_deg)]
        return min(elevations) - _BAND_MARGIN_RAD, max(elevations) + _BAND_MARGIN_RAD

    @cached_property
    def _grid(self) -> ScanPattern:
        is_level = self._is_planar and not self.profile.is_planar
        return ScanPattern.grid([0.0] if is_level else self.profile.elevations(), self.profile.azimuths()[0])


def _cloud_fields(reading: CloudReading) -> Fields:
    points = reading.points[np.newaxis] if reading.driver_points is None else reading.driver_points
    return cloud_fields(points, is_dense=points.size == len(reading.points))
