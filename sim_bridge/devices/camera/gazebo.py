"""Gazebo's cameras, as our settings. Defaults are those of SDFormat and of gazebo_ros_pkgs."""

from collections.abc import Iterator
from typing import Any, Literal

from sim_bridge.plugin import DeviceTag, GazeboSensor, NonNegative, Pose, Settings

BOX_CAMERAS = ("boundingbox", "boundingbox_camera")
_CAMERA_TAGS = """camera_info_topic triggered trigger_topic horizontal_fov optical_frame_id pose segmentation_type
    box_type image/width image/height image/format image/anti_aliasing clip/near clip/far save/path
    depth_camera/clip/* noise/type noise/mean noise/stddev distortion/k[123] distortion/p[12]
    lens/intrinsics/[fc][xy] lens/projection/*
    lens/type lens/scale_to_hfov lens/custom_function/* lens/cutoff_angle lens/env_texture_size"""
"""The last line has what only a wide-angle camera uses."""
_PLUGIN_TAGS = "camera_name cameraName min_depth max_depth hack_baseline hackBaseline Tx Ty border_crop triggered"
_NEUTRAL = {
    "*visibility_mask": "4294967295",
    "*distortion/center": "0.5 0.5",
    "*intrinsics/s": "0",
    "*depth_camera/output": "depths",
    **{f"plugin/{name}": "0" for name in ("distortion*", "[Cc][xy]*", "focal?ength", "focal_length")},
}
_INTRINSICS = {"fx": "277", "fy": "277", "cx": "160", "cy": "120"}
_ENCODINGS = {
    **dict.fromkeys(("R8G8B8", "RGB_INT8"), "rgb8"),
    **dict.fromkeys(("B8G8R8", "BGR_INT8"), "bgr8"),
    **dict.fromkeys(("L8", "L_INT8"), "mono8"),
    **dict.fromkeys(("L16", "L_INT16"), "mono16"),
    **{f"BAYER_{each}8": f"bayer_{each.lower()}8" for each in ("RGGB", "BGGR", "GBRG", "GRBG")},
}
_CLASSIC_MIN_DEPTH_M = 0.4
_SUFFIXES = {"camera": "image", "rgbd_camera": ""}


class _Clip(Settings):
    near: NonNegative = 0.1
    far: NonNegative = 100


class _Modes(Settings):
    triggered: bool = False
    segmentation_type: Literal["semantic", "instance", "panoptic"] = "semantic"
    box_type: Literal["2d", "visible_2d", "visible_box_2d", "full_2d", "full_box_2d", "3d", "box_3d"] = "2d"


def read_sensor(sensor: GazeboSensor) -> Iterator[DeviceTag]:
    """A multicamera gives a camera for each `<camera>`."""
    sensor.type = "rgbd_camera" if sensor.type == "rgbd" else sensor.type
    handled = [f"{inside}{path}" for path in _CAMERA_TAGS.split() for inside in ("", "camera/")]
    sensor.account_for(" ".join([*handled, *(f"plugin/{tag}" for tag in _PLUGIN_TAGS.split())]), _NEUTRAL)
    if (save := sensor.element.first("camera/save")) and save.get("enabled").lower() in ("true", "1"):
        sensor.not_simulated(" saves no frames; <save>")
    cameras = list(sensor.element.all("camera")) or [sensor.element]
    first = sensor.within(cameras[0])
    if sensor.type.startswith(("segmentation", "boundingbox")):
        yield from _read_labeller(first)
    elif sensor.type == "multicamera":
        yield from _read_camera(first, baseline=None)
        for camera in map(sensor.within, cameras[1:]):
            yield from _read_camera(camera, baseline=_given_baseline(camera) or _to_the_right(first.X_LS, camera.X_LS))
    else:
        yield from _read_camera(first, baseline=_given_baseline(first))


def _given_baseline(camera: GazeboSensor) -> str:
    return camera.plugin_value("hack_baseline", "hackBaseline")


def _to_the_right(X_LA: Pose, X_LB: Pose) -> float:
    return -float((X_LA.inverse() @ X_LB).position[1])


def _read_labeller(camera: GazeboSensor) -> Iterator[DeviceTag]:
    modes, has_boxes = camera.element.leaves(_Modes), camera.type in BOX_CAMERAS
    if has_boxes and "3d" in modes.box_type:
        camera.not_simulated(", whose boxes are 3D,")
        return
    suffix = "boundingbox" if has_boxes else "segmentation"
    bases = camera.topic_names(suffix, suffix)

    def topic(ending: str) -> str:
        return camera.named([base + ending for base in bases])

    clip = {"near": camera.value("clip/near", default="0.1"), "far": camera.value("clip/far", default="100")}
    info = _given_info(camera) or (camera.named(_beside(bases)) if has_boxes else topic("/camera_info"))
    shared = _optics(camera, _given_baseline(camera)) | _frame(camera) | _trigger(camera, bases)
    shared |= {"clip": clip, "camera_info_topic": info}
    if has_boxes:
        own = {"boxes_topic": topic(""), "boxes": "full" if "full" in modes.box_type else "visible"}
    else:
        by = "class" if modes.segmentation_type == "semantic" else "instance"
        own = {"topic": topic("/labels_map"), "colour_topic": topic("/colored_map"), "by": by}
    yield camera.tag("segmentation_camera", unlabelled="background", **own, **shared)
    if has_boxes:
        yield camera.tag("box_camera_image", topic=topic("_image"), **shared)


def _trigger(camera: GazeboSensor, bases: list[str]) -> dict[str, Any]:
    if camera.plugin:
        topic = camera.remap(f"{_classic_name(camera)}/image_trigger")
        return {"triggered": camera.plugin_value("triggered"), "trigger_topic": topic, "trigger_type": "Empty"}
    if not camera.element.leaves(_Modes).triggered:
        return {}
    given = camera.value("trigger_topic").strip("/")
    return {"triggered": True, "trigger_topic": given or camera.named([f"{base}/trigger" for base in bases])}


def _read_camera(camera: GazeboSensor, *, baseline: str | float | None) -> Iterator[DeviceTag]:
    near, far = camera.value("clip/near", default="0.1"), camera.value("clip/far", default="100")
    shared = _optics(camera, baseline) | _frame(camera) | _trigger(camera, _bases(camera))
    noise = camera.noise(camera.element.first("noise"), default_type="gaussian")
    errors = {"noise": noise.stddev, "bias": noise.mean}
    names = _topics(camera)
    is_colour_only = camera.type in ("camera", "multicamera")
    has_colour = is_colour_only or camera.type == "rgbd_camera" or camera.plugin is not None
    if has_colour:
        colour = shared | errors | {"clip": {"near": near, "far": far}}
        if is_colour_only:
            colour["distortion"] = [
                camera.value(f"distortion/{x}", default="0") for x in ("k1", "k2", "p1", "p2", "k3")
            ]
        if is_colour_only or camera.plugin:
            colour["encoding"] = _encoding(camera)
        yield camera.tag("camera", topic=names["image"], camera_info_topic=names["info"], **colour)
    if not is_colour_only:
        depth = shared | ({} if has_colour else errors) | {"clip": _depth_clip(camera, near, far)}
        topics = {"topic": names["depth"], "camera_info_topic": names["depth_info"], "points_topic": names["points"]}
        yield camera.tag("depth_camera", **topics, **depth)


def _optics(camera: GazeboSensor, baseline: str | float | None) -> dict[str, Any]:
    defaults = _INTRINSICS if camera.element.first("lens/intrinsics") else {}
    intrinsics = {key: camera.value(f"lens/intrinsics/{key}", default=defaults.get(key, "")) for key in _INTRINSICS}
    for key in _INTRINSICS:
        projected = camera.value(f"lens/projection/p_{key}")
        intrinsics[key] = projected or intrinsics[key]
    offsets = [camera.plugin_value(f"T{axis}") or camera.value(f"lens/projection/t{axis}") for axis in "xy"]
    return {
        "horizontal_fov_rad": camera.value("horizontal_fov", default="1.047"),
        "image": {
            "width": camera.value("image/width", default="320"),
            "height": camera.value("image/height", default="240"),
        },
        "intrinsics": intrinsics | dict(zip(("tx", "ty"), offsets, strict=True)),
        "baseline": baseline,
    }


def _frame(camera: GazeboSensor) -> dict[str, Any]:
    """In Gazebo, a frame that is not said to be optical is the sensor's own, and looks along +X."""
    optical = camera.value("optical_frame_id")
    frame = optical or camera.frame or camera.default_frame
    is_own = camera.is_in_sdf and not (optical or camera.plugin or "optical" in camera.frame)
    return {"frame_id": frame, "frame_axes": "body" if is_own else "optical"}


def _classic_name(camera: GazeboSensor) -> str:
    return camera.plugin_value("camera_name", "cameraName") or camera.name


def _bases(camera: GazeboSensor) -> list[str]:
    """The sensor's own topic, under each of its names."""
    return camera.topic_names(
        "", "" if camera.type == "rgbd_camera" else "image", _SUFFIXES.get(camera.type, "depth_image")
    )


def _given_info(camera: GazeboSensor) -> str:
    return camera.value("camera_info_topic").strip("/").replace("__default__", "")


def _beside(images: list[str]) -> list[str]:
    return [f"{image.rpartition('/')[0]}/camera_info" if "/" in image else "camera_info" for image in images]


def _topics(camera: GazeboSensor) -> dict[str, str]:
    if camera.plugin:
        base = _classic_name(camera)
        base += f"/{camera.element.get('name')}" if camera.type == "multicamera" else ""
        names = {"image": "image_raw", "info": "camera_info", "points": "points"}
        names |= {"depth": "depth/image_raw", "depth_info": "depth/camera_info"}
        return {role: camera.remap(f"{base}/{name}") for role, name in names.items()}
    is_rgbd, bases = camera.type == "rgbd_camera", _bases(camera)
    if camera.type == "multicamera":
        bases = [f"{base.removesuffix('/depth_image')}/{camera.element.get('name')}/image" for base in bases]
    images = [f"{base}/image" if is_rgbd else base for base in bases]
    info = _given_info(camera) or camera.named(_beside(images))
    return {
        "image": camera.named(images),
        "depth": camera.named([f"{base}/depth_image" if is_rgbd else base for base in bases]),
        "points": camera.named([f"{base}/points" for base in bases]),
        "info": info,
        "depth_info": info,
    }


def _depth_clip(camera: GazeboSensor, near: str, far: str) -> dict[str, Any]:
    nearest: Any = camera.plugin_value("min_depth") or camera.value("depth_camera/clip/near")
    if not nearest and camera.plugin and camera.plugin.get("filename").endswith("ros_camera.so"):
        clip = camera.element.pick(_Clip, near="clip/near", far="clip/far")
        nearest = _CLASSIC_MIN_DEPTH_M if clip.near < _CLASSIC_MIN_DEPTH_M < clip.far else None
    return {
        "near": nearest or near,
        "far": camera.plugin_value("max_depth") or camera.value("depth_camera/clip/far") or far,
    }


def _encoding(camera: GazeboSensor) -> str:
    given = camera.value("image/format", default="R8G8B8")
    if given not in _ENCODINGS and camera.type == "camera":
        camera.not_simulated(f" gives rgb8; the format {given}")
    return _ENCODINGS.get(given, "rgb8")
