"""Colour and depth cameras. Both look along their link's +X."""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, model_validator

from sim_bridge.common import topics
from sim_bridge.common.frames import Pose
from sim_bridge.common.limits import MAX_IMAGE_SIDE
from sim_bridge.common.settings import Renderer
from sim_bridge.common.validation import NonNegative, Number, Positive, SettingError, Settings, TopicName, counted
from sim_bridge.description.devices import DeviceTag
from sim_bridge.devices.camera.distortion import Distortion, pixel_rays
from sim_bridge.plugin.device import RobotContext
from sim_bridge.plugin.scene import Scene, configuration_arrays
from sim_bridge.plugin.sensor import Sample, Sensor, SensorSettings
from sim_bridge.plugin.sight import Sight, View
from sim_bridge.render import opengl
from sim_bridge.render.raycast import Lens

_X_LINK_OPTICAL = Pose(np.zeros(3), np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]))
_DEFAULT_RATE_HZ = 30.0
_APERTURE_UNITS_PER_METRE = 10
_Side = Annotated[int, Field(ge=1, le=MAX_IMAGE_SIDE)]


class _Size(Settings):
    width: _Side = 640
    """Pixels."""
    height: _Side = 480
    """Pixels."""


class _Clip(Settings):
    near: NonNegative = 0.02
    """Metres along the optical axis. Anything nearer is cut from a colour image, and is -inf in a depth image."""
    far: Positive = 300.0
    """Metres along the optical axis. Anything farther is sky, or +inf."""

    @model_validator(mode="after")
    def _check(self) -> "_Clip":
        if self.near >= self.far:
            raise SettingError("near", f"clip.near is {self.near:g}: it should be from 0 to below far, {self.far:g}")
        return self


class _Calibration(Settings):
    fx: Annotated[float, Field(ge=1e-3, le=1e9)] | None = None
    """Focal length in pixels. By default `width / (2 tan(horizontal_fov_rad / 2))`."""
    fy: Annotated[float, Field(ge=1e-3, le=1e9)] | None = None
    """By default `fx`."""
    cx: Annotated[float, Field(ge=-1e6, le=1e6)] | None = None
    """Principal point, where the first pixel's centre is 0. By default `(width - 1) / 2`."""
    cy: Annotated[float, Field(ge=-1e6, le=1e6)] | None = None
    """By default `(height - 1) / 2`."""


class CameraSettings(SensorSettings):
    """Publishes an `rgb8` `sensor_msgs/Image` on `image_raw` at 30 Hz, in the frame `<link>_optical_frame`."""

    horizontal_fov_rad: Annotated[float, Field(ge=1e-4, lt=math.pi)] = 1.3962634
    """The field of view."""
    image: _Size = _Size.model_construct()
    clip: _Clip = _Clip.model_construct()
    projection: Literal["perspective", "orthographic", "orthogonal", "orthgonal"] = "perspective"
    """The last three mean the same."""
    orthographic_width: Annotated[float, Field(ge=1e-6, le=1e6)] | None = None
    """Metres that an orthographic image spans. By default `0.2 * horizontal_focal_length * tan(fov / 2)`."""
    horizontal_focal_length: Annotated[float, Field(ge=1e-3, le=1e6)] = 30.0
    """No effect on a perspective image."""
    vertical_focal_length: Positive = 30.0
    """No effect."""
    focus_distance: NonNegative = 400.0
    """No effect: everything is in focus."""
    intrinsics: _Calibration = _Calibration.model_construct()
    distortion: Annotated[tuple[Number, ...], counted(5)] = (0, 0, 0, 0, 0)
    """k1 k2 p1 p2 k3 of the `plumb_bob` model, as CameraInfo reports them."""
    noise: NonNegative = 0.0
    """Standard deviation for each pixel: of full brightness for colour, in metres for depth."""
    camera_info_topic: TopicName | None = None
    """By default `camera_info`, beside the image."""
    renderer: Renderer | None = None
    """What draws a colour image. By default the robot's. Depth is always ray cast."""

    @model_validator(mode="after")
    def _check(self) -> "CameraSettings":
        if any(self.distortion) and self.projection != "perspective":
            raise SettingError("distortion", "distortion needs the perspective projection")
        return self


class DepthCameraSettings(CameraSettings):
    """Publishes a `32FC1` image of metres along the optical axis, and takes a camera's tags."""

    points_topic: TopicName | None = None
    """If given, an organised `PointCloud2` of the image is published there."""


class Intrinsics(np.ndarray):
    """The 3x3 camera matrix K, whose entries also have names. If orthographic, fx and fy are pixels per metre."""

    fx = property(lambda self: float(self[0, 0]))
    fy = property(lambda self: float(self[1, 1]))
    cx = property(lambda self: float(self[0, 2]))
    cy = property(lambda self: float(self[1, 2]))


@dataclass(frozen=True, eq=False)
class ImageReading:
    """`pixels` is uint8 (height, width, 3) RGB, or float32 (height, width) depth: -inf too near, +inf no return."""

    stamp: float
    pixels: np.ndarray
    intrinsics: Intrinsics
    distortion: tuple[float, ...]


class _Imager(Sensor):
    """Its sample is the world's configuration."""

    is_heavy = True

    def __init__(self, context: RobotContext, tag: DeviceTag, label: str) -> None:
        super().__init__(context, tag, label)
        settings = self.settings
        self._set_rate(_DEFAULT_RATE_HZ)
        X_LC = self._declared_pose()
        moved = "" if tag.gazebo_name is None or X_LC.is_near(Pose()) else f"_{tag.gazebo_name}"
        self._mount(X_LC @ _X_LINK_OPTICAL, f"{tag.link}{moved}_optical_frame")
        name = self._add_topic("main", settings.topic or "image_raw", "sensor_msgs/Image", self.rate_hz)
        info = settings.camera_info_topic or topics.beside(name, "camera_info")
        self._add_topic("info", info, "sensor_msgs/CameraInfo", self.rate_hz)
        self._sight = Sight(context, tag.link, label)
        self.lens = _lens(settings)
        try:
            self._distortion = Distortion(self.lens, settings.distortion) if any(settings.distortion) else None
        except ValueError:
            raise tag.raw.locate(("distortion",)).error(
                "this distortion folds the image over before its corners. Weaken it, or narrow the field of view."
            ) from None

    @property
    def intrinsics(self) -> Intrinsics:
        lens = self.lens
        return np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]]).view(Intrinsics)

    def measure(self, sample: Sample, *, ideal: bool) -> ImageReading:
        pixels = self._draw(sample.scene, self._sight.view(sample))
        if self.settings.noise and not ideal:
            pixels = self._spoil(pixels, np.float32(self.settings.noise) * self._noise(sample, pixels.shape))
        return ImageReading(sample.time_ns / 1e9, pixels, self.intrinsics, self.settings.distortion)

    @abstractmethod
    def _draw(self, scene: Scene, view: View) -> np.ndarray: ...

    @abstractmethod
    def _spoil(self, pixels: np.ndarray, noise: np.ndarray) -> np.ndarray: ...

    def _cast(self, scene: Scene, view: View, lens: Lens, *, colour: bool) -> np.ndarray:
        clip, X_WC = self.settings.clip, view.X_WS
        options = {"near": clip.near, "far": clip.far, "seen": view.seen, "colour": colour, "depth": not colour}
        pixels = scene.caster.render(view.poses, lens, X_WC.position, X_WC.rotation, **options)[0 if colour else 1]
        assert pixels is not None
        return pixels

    def _attach(self, scene: Scene) -> None:
        self._capture(configuration_arrays(scene.data))


class Camera(_Imager):
    """Colour."""

    Settings = CameraSettings

    def prepare(self) -> None:
        if self._uses_opengl:
            opengl.require()

    @property
    def _uses_opengl(self) -> bool:
        return (self.settings.renderer or self.context.renderer) == "opengl"

    def _draw(self, scene: Scene, view: View) -> np.ndarray:
        lens = (self._distortion or self).lens
        if self._uses_opengl:
            pixels = opengl.render(scene, view, lens, self.settings.clip.near, self.settings.clip.far)
        else:
            pixels = self._cast(scene, view, lens, colour=True)
        return self._distortion.apply(pixels) if self._distortion else pixels

    def _spoil(self, pixels: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return np.rint(pixels + 255 * noise).clip(0, 255).astype(np.uint8)


class DepthCamera(_Imager):
    """Depth."""

    Settings = DepthCameraSettings

    def __init__(self, context: RobotContext, tag: DeviceTag, label: str) -> None:
        super().__init__(context, tag, label)
        if self.settings.points_topic:
            self._add_topic("points", self.settings.points_topic, "sensor_msgs/PointCloud2", self.rate_hz)

    def points(self, reading: ImageReading) -> np.ndarray:
        """float32 (height, width, 3) in the optical frame, NaN where there is no depth."""
        depth = np.where(np.isfinite(reading.pixels), reading.pixels, np.float32(np.nan))
        spread = depth * 0 + 1 if self.lens.orthographic else depth
        return np.stack([self._rays[0] * spread, self._rays[1] * spread, depth], axis=-1)

    @cached_property
    def _rays(self) -> np.ndarray:
        return np.array(self._distortion.rays if self._distortion else pixel_rays(self.lens), np.float32)

    def _draw(self, scene: Scene, view: View) -> np.ndarray:
        if not self._distortion:
            return self._cast(scene, view, self.lens, colour=False)
        clip, pattern, X_WL = self.settings.clip, self._distortion.pattern, view.X_WS @ _X_LINK_OPTICAL.inverse()
        ranges, _ = scene.caster.scan(
            view.poses, pattern, [X_WL.position], [X_WL.rotation], near=0, far=math.inf, seen=view.seen, intensity=False
        )
        depth = ranges * pattern.directions[0]
        depth[depth > clip.far], depth[depth < clip.near] = np.inf, -np.inf
        return depth

    def _spoil(self, pixels: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return pixels + noise


def _lens(settings: CameraSettings) -> Lens:
    width, height, given = settings.image.width, settings.image.height, settings.intrinsics
    span, is_orthographic = 2 * math.tan(settings.horizontal_fov_rad / 2), settings.projection != "perspective"
    if is_orthographic:
        span = settings.orthographic_width or span * settings.horizontal_focal_length / _APERTURE_UNITS_PER_METRE
    fx = given.fx or width / span
    cx, cy = ((side - 1) / 2 if centre is None else centre for side, centre in ((width, given.cx), (height, given.cy)))
    return Lens(width, height, fx, given.fy or fx, cx, cy, is_orthographic)
