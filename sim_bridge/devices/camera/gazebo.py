"""Gazebo's cameras, as our settings. Defaults are those of SDFormat and of gazebo_ros_pkgs."""

from collections.abc import Iterator

from sim_bridge.plugin import DeviceTag, GazeboSensor


def read_sensor(sensor: GazeboSensor) -> Iterator[DeviceTag]:
    kind, element = sensor.type, sensor.element
    camera = element.first("camera") or element
    inside = "" if camera is element else "camera/"
    near, far = sensor.value(f"{inside}clip/near", default="0.1"), sensor.value(f"{inside}clip/far", default="100")
    coefficients = [sensor.value(f"{inside}distortion/{name}", default="0") for name in ("k1", "k2", "p1", "p2", "k3")]
    shared = {
        "update_rate": sensor.rate or 30,
        "frame_id": camera.text_of("optical_frame_id", default=sensor.frame),
        "horizontal_fov_rad": sensor.value(f"{inside}horizontal_fov", default="1.047"),
        "image": {
            "width": sensor.value(f"{inside}image/width", default="320"),
            "height": sensor.value(f"{inside}image/height", default="240"),
        },
        "intrinsics": {key: sensor.value(f"{inside}lens/intrinsics/{key}") for key in ("fx", "fy", "cx", "cy")},
    }
    colour = shared | {"clip": {"near": near, "far": far}, "noise": sensor.value(f"{inside}noise/stddev")}
    depth_clip = {
        "near": sensor.value("plugin/min_depth", "camera/depth_camera/clip/near", default=near),
        "far": sensor.value("plugin/max_depth", "camera/depth_camera/clip/far", default=far),
    }
    depth = shared | {"clip": depth_clip}
    if kind == "camera":
        colour["distortion"] = coefficients

    if sensor.plugin:
        base = sensor.plugin.text_of("camera_name", "cameraName", default=sensor.name)
        names = ("image_raw", "camera_info", "depth/image_raw", "depth/camera_info", "points")
        image, info, depth_image, depth_info, points = (sensor.remap(f"{base}/{name}") for name in names)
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
