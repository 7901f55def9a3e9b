"""A camera's tags, and the lens that they describe."""

import math
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, model_validator

from sim_bridge.devices.camera.encodings import Encoding
from sim_bridge.plugin import (
    MAX_IMAGE_SIDE,
    Lens,
    NonNegative,
    Number,
    Positive,
    Quality,
    Renderer,
    SensorSettings,
    SettingError,
    Settings,
    TopicName,
    as_list,
    counted,
)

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
    tx: Number | None = None
    """CameraInfo's Tx, which no image shows. By default `-fx * baseline`."""
    ty: Number = 0.0
    """CameraInfo's Ty."""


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
    bias: Number = 0.0
    """A constant error of each pixel, in the units of `noise`."""
    baseline: Number = 0.0
    """How far it is to the right of a stereo pair's first camera, in metres. Only CameraInfo shows it."""
    encoding: Encoding = "rgb8"
    """Of a colour image's messages. A reading is always RGB."""
    frame_axes: Literal["optical", "body"] = "optical"
    """How a frame that is no link is turned: with +Z along the view, or with +X. A cloud is in that frame."""
    camera_info_topic: TopicName | None = None
    """By default `camera_info`, beside the image."""
    triggered: bool = False
    """Whether it takes an image only after a trigger, at the end of the next step. It then has no rate."""
    trigger_topic: TopicName | None = None
    """Each message there is a trigger, whatever it holds. By default `trigger`, beside the image."""
    trigger_type: Literal["Bool", "Empty"] = "Bool"
    """Of `std_msgs`."""
    renderer: Renderer | None = None
    """What draws a colour image. By default the robot's. Depth is always ray cast."""
    quality: Quality | None = None
    """Of a ray-cast colour image: `good` adds shadows and smooths edges. By default the run's."""

    @model_validator(mode="after")
    def _check(self) -> "CameraSettings":
        if any(self.distortion) and self.projection != "perspective":
            raise SettingError("distortion", "distortion needs the perspective projection")
        return self


class DepthCameraSettings(CameraSettings):
    """Publishes a `32FC1` image of metres along the optical axis, and takes a camera's tags."""

    points_topic: TopicName | None = None
    """If given, an organised `PointCloud2` of the image is published there."""


class _Class(Settings):
    label: Annotated[int, Field(ge=0, le=255)]
    """Its number. 0 makes those things background."""
    match: Annotated[tuple[str, ...], BeforeValidator(as_list)] = ()
    """The names of its things, in which `*` stands for any text. By default the class's own."""


class SegmentationSettings(CameraSettings):
    """Publishes a `32SC1` image of what each pixel shows on `segmentation`, and takes a camera's tags but for noise."""

    by: Literal["instance", "class"] = "instance"
    """Whether each thing has a number of its own, or that of its class."""
    classes: dict[str, _Class] = {}
    """A tag for each class, named for it. The first that matches a thing's name counts, even over a Label plugin."""
    unlabelled: Literal["named", "background"] = "named"
    """With `named`, any other thing's class is its name without a closing number. Those are numbered from 256."""
    boxes: Literal["visible", "full"] = "visible"
    """A full box takes in what other things hide. Either ends at the image's edge."""
    colour_topic: TopicName | None = None
    """For an `rgb8` image with a colour for each number. By default `<topic>/coloured`."""
    boxes_topic: TopicName | None = None
    """For a `vision_msgs/Detection2DArray`. By default `<topic>/boxes`."""
    labels_topic: TopicName | None = None
    """For a `vision_msgs/LabelInfo`, which names the numbers in the image. By default `<topic>/labels`."""
    camera_info_topic: TopicName | None = None
    """By default `<topic>/camera_info`."""

    @model_validator(mode="after")
    def _check_exact(self) -> "SegmentationSettings":
        for key in ("noise", "bias"):
            if getattr(self, key):
                raise SettingError(key, f"labels are exact, so a segmentation camera takes no {key}")
        return self


def lens_of(settings: CameraSettings) -> Lens:
    """Rays and CameraInfo both come from it."""
    width, height, given = settings.image.width, settings.image.height, settings.intrinsics
    span, is_orthographic = 2 * math.tan(settings.horizontal_fov_rad / 2), settings.projection != "perspective"
    if is_orthographic:
        span = settings.orthographic_width or span * settings.horizontal_focal_length / _APERTURE_UNITS_PER_METRE
    fx = given.fx or width / span
    cx, cy = ((side - 1) / 2 if centre is None else centre for side, centre in ((width, given.cx), (height, given.cy)))
    return Lens(width, height, fx, given.fy or fx, cx, cy, is_orthographic)
