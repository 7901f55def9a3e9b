"""Colour and depth cameras. Both look along their link's +X."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from sim_bridge.devices.camera import gazebo
from sim_bridge.devices.camera.distortion import Distortion, pixel_rays
from sim_bridge.devices.camera.encodings import encoded
from sim_bridge.devices.camera.settings import CameraSettings, DepthCameraSettings, lens_of
from sim_bridge.plugin import (
    Array,
    DeviceTag,
    Fields,
    GazeboSensor,
    Mount,
    Pose,
    Renderer,
    Sample,
    Scene,
    Sensor,
    Sight,
    Template,
    View,
    cloud_fields,
    image_fields,
)

_X_LINK_OPTICAL = Pose(np.zeros(3), np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
_XYZ = np.dtype([(axis, "f4") for axis in "xyz"])
_DEFAULT_RATE_HZ = 30.0
_WEAKER_SHARES = (0.75, 0.5, 0.25, 0.1, 0)


class Intrinsics(np.ndarray):
    """The 3x3 camera matrix K, whose entries also have names. If orthographic, fx and fy are pixels per metre."""

    fx = property(lambda self: float(self[0, 0]))
    """The focal length along a row, in pixels."""
    fy = property(lambda self: float(self[1, 1]))
    """The focal length along a column, in pixels."""
    cx = property(lambda self: float(self[0, 2]))
    """The principal point's column, where the first pixel's centre is 0."""
    cy = property(lambda self: float(self[1, 2]))
    """The principal point's row."""


@dataclass(frozen=True, eq=False)
class ImageReading:
    """A colour or a depth image. Its first row is the top one."""

    stamp: float
    """Simulated seconds."""
    pixels: np.ndarray
    """uint8 (height, width, 3) RGB, or float32 (height, width) depth.

    Depth is metres along the optical axis. Too near is -inf, and no return +inf.
    """
    intrinsics: Intrinsics
    """The camera matrix."""
    distortion: tuple[float, ...]
    """k1, k2, p1, p2 and k3 of the `plumb_bob` model."""


class Imager(Sensor):
    """What every camera has: a lens, a frame and a CameraInfo. Its sample is the world's configuration."""

    is_heavy = True

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterator[DeviceTag]:
        return gazebo.read_sensor(sensor)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount, default_hz=_DEFAULT_RATE_HZ, is_triggered=mount.settings.triggered)
        settings, tag, X_LC = self.settings, self.tag, self.declared_pose
        moved = "" if tag.name is None or X_LC.is_near(Pose()) else f"_{tag.name}"
        X_SF = _X_LINK_OPTICAL.inverse() if self._has_body_frame() else None
        self._X_FS = self.place(X_LC @ _X_LINK_OPTICAL, f"{tag.link}{moved}_optical_frame", X_SF=X_SF).inverse()
        name = self._publish_images()
        info = settings.camera_info_topic or f"{name.rpartition('/')[0]}/camera_info"
        self.publish(info, "sensor_msgs/CameraInfo", Template(0, self._info_fields, lambda _: ()))
        if settings.triggered:
            topic = settings.trigger_topic or f"{name.rpartition('/')[0]}/trigger"
            self.listen(topic, f"std_msgs/{settings.trigger_type}", lambda _: self.trigger())
        self._sight = Sight(self)
        self.lens = lens_of(settings)
        self._distortion = self._fit_distortion()

    def _fit_distortion(self) -> Distortion | None:
        """Gazebo crops what folds over, so one of its cameras is weakened in the settings, and not refused."""
        given, text = self.settings.distortion, "this distortion folds the image over before its corners."
        for share in (1, *(_WEAKER_SHARES if self.tag.name is not None else ())):
            coefficients = tuple(share * each for each in given)
            with suppress(ValueError):
                distortion = Distortion(self.lens, coefficients) if any(coefficients) else None
                if share < 1:
                    self.note("repair", f"{text} The image and CameraInfo of {self} have {share:.0%} of it.")
                    self.settings = self.settings.model_copy(update={"distortion": coefficients})
                return distortion
        raise self.tag.raw.locate(("distortion",)).error(f"{text} Weaken it, or narrow the field of view.")

    def _has_body_frame(self) -> bool:
        """Whether its frame looks along +X. One that is a link of a robot from Gazebo says so itself."""
        description, frame = self.robot.description, self.settings.frame_id
        if self.tag.name is None or frame not in description.links:
            return bool(self.settings.frame_axes == "body")
        view_A = (description.anchor(self.link)[1] @ self.declared_pose).rotation[:, 0]
        along_x, _, along_z = view_A @ description.anchor(frame)[1].rotation
        return bool(along_x > along_z and (description.has_gazebo_names or self.gives_depth))

    @property
    def intrinsics(self) -> Intrinsics:
        lens = self.lens
        return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]).view(Intrinsics)

    @abstractmethod
    def _publish_images(self) -> str:
        """Returns the name beside which its other topics are."""

    def sources(self) -> list[Array]:
        return self.scene.configuration

    @staticmethod
    def _as_scanner(view: View) -> View:
        return view._replace(X_WS=view.X_WS @ _X_LINK_OPTICAL.inverse())

    def _depth_of(self, ranges: np.ndarray) -> np.ndarray:
        """Along the rays of its distortion."""
        assert self._distortion
        depth, clip = ranges * self._distortion.pattern.directions[0], self.settings.clip
        depth[depth > clip.far], depth[depth < clip.near] = np.inf, -np.inf
        return np.asarray(depth)

    def _info_fields(self, _: Array) -> Fields:
        K = np.asarray(self.intrinsics)
        size = {"height": self.lens.height, "width": self.lens.width}
        given = self.settings.intrinsics
        tx = 0 - self.lens.fx * self.settings.baseline if given.tx is None else given.tx
        matrices = {"k": K, "r": np.eye(3), "p": np.column_stack([K, (tx, given.ty, 0)])}
        return {"distortion_model": "plumb_bob", "d": self.settings.distortion, **size, **matrices}


class _Photographer(Imager):
    """Of images that may have noise."""

    def _publish_images(self) -> str:
        return self.publish(self.settings.topic or "image_raw", "sensor_msgs/Image", self._image_fields)

    def measure(self, sample: Sample, *, ideal: bool) -> ImageReading:
        pixels = self._draw(sample.scene, self._sight.view(sample))
        if (self.settings.noise or self.settings.bias) and not ideal:
            errors = np.float32(self.settings.noise) * self.noise(sample.number, pixels.shape)
            errors += np.float32(self.settings.bias)
            pixels = self._spoil(pixels, errors)
        return ImageReading(sample.time_ns / 1e9, pixels, self.intrinsics, self.settings.distortion)

    @abstractmethod
    def _draw(self, scene: Scene, view: View) -> np.ndarray: ...

    @abstractmethod
    def _spoil(self, pixels: np.ndarray, noise: np.ndarray) -> np.ndarray: ...

    def _image_fields(self, reading: ImageReading) -> Fields:
        if self.gives_depth:
            return image_fields(reading.pixels, "32FC1")
        return image_fields(encoded(reading.pixels, self.settings.encoding), self.settings.encoding)


class Camera(_Photographer):
    """Colour."""

    kind = "camera"
    Settings = CameraSettings
    gazebo_sensors: ClassVar[tuple[str, ...]] = ("camera", "rgbd_camera", "rgbd", "multicamera")

    def prepare(self) -> None:
        self.scene.renderer.require(self._backend)

    @property
    def _backend(self) -> Renderer:
        return self.settings.renderer or self.robot.renderer

    def _draw(self, scene: Scene, view: View) -> np.ndarray:
        lens, clip = (self._distortion or self).lens, self.settings.clip
        pixels = scene.renderer.colour(view, lens, clip.near, clip.far, self._backend, quality=self.settings.quality)
        return self._distortion.apply(pixels) if self._distortion else pixels

    def _spoil(self, pixels: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return np.rint(pixels + 255 * noise).clip(0, 255).astype(np.uint8)


class DepthCamera(_Photographer):
    """Depth."""

    kind = "depth_camera"
    Settings = DepthCameraSettings
    gazebo_sensors = ("depth", "depth_camera")
    gives_depth = True

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        if self.settings.points_topic:
            self.publish(self.settings.points_topic, "sensor_msgs/PointCloud2", self._cloud_fields)

    def points(self, reading: ImageReading) -> np.ndarray:
        """float32 (height, width, 3) in the optical frame, NaN where there is no depth."""
        depth = np.where(np.isfinite(reading.pixels), reading.pixels, np.float32(np.nan))
        spread = depth * 0 + 1 if self.lens.orthographic else depth
        return np.stack([self._rays[0] * spread, self._rays[1] * spread, depth], axis=-1)

    def _cloud_fields(self, reading: ImageReading) -> Fields:
        points, X_FS = self.points(reading), self._X_FS
        if not X_FS.is_near(Pose()):
            points = points @ X_FS.rotation.T.astype(np.float32) + X_FS.position.astype(np.float32)
        return cloud_fields(points.view(_XYZ)[..., 0], is_dense=False)

    @cached_property
    def _rays(self) -> np.ndarray:
        return np.array(self._distortion.rays if self._distortion else pixel_rays(self.lens), np.float32)

    def _draw(self, scene: Scene, view: View) -> np.ndarray:
        clip = self.settings.clip
        if not self._distortion:
            return scene.renderer.depth(view, self.lens, clip.near, clip.far)
        ranges, _ = scene.renderer.scan(self._as_scanner(view), self._distortion.pattern, 0, math.inf, intensity=False)
        return self._depth_of(ranges)

    def _spoil(self, pixels: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return pixels + noise
