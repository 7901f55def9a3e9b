"""Cameras that say what each pixel shows."""

from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sim_bridge.devices.camera import gazebo
from sim_bridge.devices.camera.camera import Camera, Imager, Intrinsics
from sim_bridge.devices.camera.legend import Legend
from sim_bridge.devices.camera.settings import SegmentationSettings
from sim_bridge.plugin import Fields, Mount, Sample, Scene, View, image_fields

_COLOUR_STEPS = np.array([97, 173, 211])
"""Odd, so that up to 255 numbers all differ in each channel."""


class Box(NamedTuple):
    """Around one thing. The bounds are the first and the last column and row that it covers."""

    name: str
    """The thing's."""
    label: int
    """The number of its class."""
    category: str
    """The name of its class."""
    x_min: int
    """Its leftmost column."""
    y_min: int
    """Its top row."""
    x_max: int
    """Its rightmost column."""
    y_max: int
    """Its bottom row."""


@dataclass(frozen=True, eq=False)
class SegmentationReading:
    """What each pixel shows: a number for each thing, or with `by: class` for each class."""

    stamp: float
    """Simulated seconds."""
    pixels: np.ndarray
    """int32 (height, width), with 0 for the background."""
    labels: dict[int, str]
    """The name of each other number in `pixels`."""
    boxes: list[Box]
    """One for each thing in view."""
    intrinsics: Intrinsics
    """The camera matrix."""
    distortion: tuple[float, ...]
    """k1, k2, p1, p2 and k3 of the `plumb_bob` model."""
    _channels: np.ndarray = field(repr=False)
    """By a pixel's number, its colour in Gazebo's map of labels."""


class SegmentationCamera(Imager):
    """Casts a depth camera's rays."""

    kind = "segmentation_camera"
    Settings = SegmentationSettings
    gazebo_sensors = ("segmentation", "segmentation_camera", *gazebo.BOX_CAMERAS)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        self._legends: WeakKeyDictionary[Scene, Legend] = WeakKeyDictionary()

    def _publish_images(self) -> str:
        settings, is_gazebos = self.settings, self.tag.name is not None
        first = ""
        if settings.topic or not is_gazebos:
            first = self.publish(settings.topic or "segmentation", "sensor_msgs/Image", self._image_fields)
        for given, suffix, message, content in (
            (settings.colour_topic, "coloured", "sensor_msgs/Image", _coloured_fields),
            (settings.boxes_topic, "boxes", "vision_msgs/Detection2DArray", _box_fields),
            (settings.labels_topic, "labels", "vision_msgs/LabelInfo", _label_fields),
        ):
            if given or not is_gazebos:
                name = self.publish(given or f"{first}/{suffix}", message, content)
                first = first or name
        return first if is_gazebos else f"{first}/image"

    def measure(self, sample: Sample, *, ideal: bool) -> SegmentationReading:
        scene, view = sample.scene, self._sight.view(sample)
        if scene not in self._legends:
            shapes = zip(scene.labelled_geoms(), view.seen, strict=True)
            self._legends[scene] = Legend((shape if seen else None for shape, seen in shapes), self.settings)
        legend = self._legends[scene]
        items = legend.item_of_geom[self._geoms(scene, view)]
        bounds = _bounds(items)
        if self.settings.boxes == "full":
            for item in bounds:
                alone = view._replace(seen=legend.item_of_geom[:-1] == item)
                bounds[item] = _bounds(legend.item_of_geom[self._geoms(scene, alone)])[item]
        labels = {int(legend.ids[item]): legend.names[item] for item in bounds}
        boxes = [Box(*legend.items[item][:3], *edges) for item, edges in bounds.items()]
        optics = self.intrinsics, self.settings.distortion
        channels = _gazebo_channels(legend, by_class=self.settings.by == "class")
        return SegmentationReading(sample.time_ns / 1e9, legend.ids[items], labels, boxes, *optics, channels)

    def _geoms(self, scene: Scene, view: View) -> np.ndarray:
        clip = self.settings.clip
        if not self._distortion:
            return scene.renderer.depth_and_geoms(view, self.lens, clip.near, clip.far)[1]
        ranges, geoms = scene.renderer.ranges_and_geoms(self._as_scanner(view), self._distortion.pattern)
        return np.where(np.isfinite(self._depth_of(ranges)), geoms, -1)

    def _image_fields(self, reading: SegmentationReading) -> Fields:
        if self.tag.name is None:
            return image_fields(np.ascontiguousarray(reading.pixels), "32SC1")
        return image_fields(np.take(reading._channels, reading.pixels, axis=0), "rgb8")


class BoxCameraImage(Camera):
    """The colour image that Gazebo's bounding box camera gives too."""

    kind = "box_camera_image"
    has_isaac_tag = False
    gazebo_sensors = ()


def _bounds(items: np.ndarray) -> dict[int, tuple[int, int, int, int]]:
    from scipy.ndimage import find_objects

    found = ((item, slices) for item, slices in enumerate(find_objects(items), start=1) if slices)
    return {item: (xs.start, ys.start, xs.stop - 1, ys.stop - 1) for item, (ys, xs) in found}


def _gazebo_channels(legend: Legend, *, by_class: bool) -> np.ndarray:
    channels = np.zeros((legend.ids.max() + 1, 3), np.uint8)
    rows = [(each.label,) * 3 if by_class else (each.ordinal, each.ordinal >> 8, each.label) for each in legend.items]
    channels[legend.ids] = np.array(rows) % 256
    return channels


def _coloured_fields(reading: SegmentationReading) -> Fields:
    numbers = np.arange(len(reading._channels))[:, np.newaxis]
    palette = ((numbers + 85 * (numbers >> 8) * (1, 2, 3)) * _COLOUR_STEPS % 256).astype(np.uint8)
    return image_fields(np.take(palette, reading.pixels, axis=0), "rgb8")


def _box_fields(reading: SegmentationReading) -> Fields:
    def detection(box: Box) -> Fields:
        centre = {"x": (box.x_min + box.x_max) / 2, "y": (box.y_min + box.y_max) / 2}
        size = {"size_x": box.x_max - box.x_min + 1.0, "size_y": box.y_max - box.y_min + 1.0}
        result = {"hypothesis": {"class_id": box.category, "score": 1.0}}
        return {"id": box.name, "results": [result], "bbox": {"center": {"position": centre}, **size}}

    return {"detections": list(map(detection, reading.boxes))}


def _label_fields(reading: SegmentationReading) -> Fields:
    return {"class_map": [{"class_id": number, "class_name": name} for number, name in reading.labels.items()]}
