"""Gazebo's cameras, as our settings. Defaults are those of SDFormat and of gazebo_ros_pkgs."""

from collections.abc import Iterator
from typing import Any

from sim_bridge.plugin import DeviceTag, GazeboSensor, NonNegative, Settings

_CAMERA_TAGS = """camera_info_topic trigger_topic horizontal_fov optical_frame_id pose segmentation_type box_type
    image/width image/height image/format image/anti_aliasing clip/near clip/far save/path depth_camera/clip/*
    noise/type noise/mean noise/stddev distortion/k[123] distortion/p[12] lens/intrinsics/[fc][xy] lens/projection/*
    lens/type lens/scale_to_hfov lens/custom_function/* lens/cutoff_angle lens/env_texture_size"""
"""The last line has what only a wide-angle camera uses."""
_PLUGIN_TAGS = "camera_name cameraName min_depth max_depth hack_baseline hackBaseline Tx Ty border_crop"
_NEUTRAL = {
    "*triggered": "false",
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


def read_sensor(sensor: GazeboSensor) -> Iterator[DeviceTag]:
    """A multicamera gives a camera for each `<camera>`."""
    sensor.type = "rgbd_camera" if sensor.type == "rgbd" else sensor.type
    handled = [f"{inside}{path}" for path in _CAMERA_TAGS.split() for inside in ("", "camera/")]
    sensor.account_for(" ".join([*handled, *(f"plugin/{tag}" for tag in _PLUGIN_TAGS.split())]), _NEUTRAL)
    if (save := sensor.element.first("camera/save")) and save.get("enabled").lower() in ("true", "1"):
        sensor.not_simulated(" saves no frames; <save>")
    cameras = list(sensor.element.all("camera")) or [sensor.element]
    for index, camera in enumerate(cameras if sensor.type == "multicamera" else cameras[:1]):
        yield from _read_camera(sensor.within(camera), is_reference=index == 0 and sensor.type == "multicamera")


def _read_camera(camera: GazeboSensor, *, is_reference: bool) -> Iterator[DeviceTag]:
    """The first of a multicamera is the reference from which the others have their baseline."""
    near, far = camera.value("clip/near", default="0.1"), camera.value("clip/far", default="100")
    shared = _optics(camera, is_reference=is_reference) | _frame(camera)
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


def _optics(camera: GazeboSensor, *, is_reference: bool) -> dict[str, Any]:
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
        "baseline": None if is_reference else camera.plugin_value("hack_baseline", "hackBaseline"),
    }


def _frame(camera: GazeboSensor) -> dict[str, Any]:
    """In Gazebo, a frame that is not said to be optical is the sensor's own, and looks along +X."""
    optical = camera.value("optical_frame_id")
    frame = optical or camera.frame or camera.default_frame
    is_own = camera.is_in_sdf and not (optical or camera.plugin or "optical" in camera.frame)
    return {"frame_id": frame, "frame_axes": "body" if is_own else "optical"}


def _topics(camera: GazeboSensor) -> dict[str, str]:
    if camera.plugin:
        base = camera.plugin.text_of("camera_name", "cameraName", default=camera.name)
        base += f"/{camera.element.get('name')}" if camera.type == "multicamera" else ""
        names = {"image": "image_raw", "info": "camera_info", "points": "points"}
        names |= {"depth": "depth/image_raw", "depth_info": "depth/camera_info"}
        return {role: camera.remap(f"{base}/{name}") for role, name in names.items()}
    is_rgbd = camera.type == "rgbd_camera"
    bases = camera.topic_names("", "" if is_rgbd else "image", _SUFFIXES.get(camera.type, "depth_image"))
    if camera.type == "multicamera":
        bases = [f"{base.removesuffix('/depth_image')}/{camera.element.get('name')}/image" for base in bases]
    images = [f"{base}/image" if is_rgbd else base for base in bases]
    given = camera.value("camera_info_topic").strip("/").replace("__default__", "")
    beside = [f"{image.rpartition('/')[0]}/camera_info" if "/" in image else "camera_info" for image in images]
    info = given or camera.named(beside)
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
