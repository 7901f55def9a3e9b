"""What sensors see: lidars' points and other overlays in the scene, and cameras' images in the panel."""

import copy
import itertools
from contextlib import suppress
from typing import Any

import numpy as np
import viser

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.pictures import configuration_of
from sim_bridge.plugin import Overlay, Scene, Sensor
from sim_bridge.web.stage import ROOT, Stage

_MOST_POINTS = 20_000
_POINT_RGB = (255, 70, 25)
_WIDEST_IMAGE = 640
_IMAGE_TYPE = "sensor_msgs/Image"


def is_camera(sensor: Sensor) -> bool:
    """Whether its readings have pixels."""
    return any(topic.own_type == _IMAGE_TYPE for topic in sensor.topics.values())


def _at_newest_sample(sensor: Sensor) -> Sensor:
    """A copy that stays at that sample. Reading it leaves the sensor as it is, so any thread may."""
    held = copy.copy(sensor)
    held._number = sensor._number.copy()
    held._newest_sample()
    held._readings = {}
    return held


class Readings:
    """Each call of `update` takes the next sensor that has a new sample."""

    def __init__(self, server: viser.ViserServer, stage: Stage) -> None:
        self._server, self._stage = server, stage
        self._numbers = itertools.count()
        self._nodes: dict[Sensor, tuple[viser.PointCloudHandle, viser.LineSegmentsHandle]] = {}
        self._shown: dict[Sensor, tuple[int, int] | None] = {}
        self._drawing: list[Sensor] = []

    def build(self, scene: Scene, instances: tuple[Instance, ...]) -> None:
        self._scene = scene
        sensors = [sensor for instance in instances for sensor in instance.sensors]
        self._drawing = [each for each in sensors if _can_draw(each)]
        self._shown = {}

    def update(self, images: dict[Sensor, viser.GuiImageHandle], *, has_overlays: bool) -> None:
        drawing = self._drawing if has_overlays else []
        for sensor in self._nodes.keys() - set(drawing):
            for node in self._nodes.pop(sensor):
                node.remove()
        wanted = dict.fromkeys([*drawing, *images])
        self._shown = {each: None for each in wanted if each not in self._shown} | {
            each: sample for each, sample in self._shown.items() if each in wanted
        }
        for sensor, shown in self._shown.items():
            if shown != (newest := (sensor._number.item(), sensor._taken_ns.item())):
                del self._shown[sensor]
                self._shown[sensor] = newest
                with suppress(SimBridgeError):  # whoever reads or publishes it is told why it failed
                    self._show(_at_newest_sample(sensor), sensor, images.get(sensor), is_drawn=sensor in drawing)
                return

    def _show(self, held: Sensor, sensor: Sensor, image: viser.GuiImageHandle | None, *, is_drawn: bool) -> None:
        if image and (pixels := getattr(held.read(ideal=False), "pixels", None)) is not None:
            image.image = _as_colours(pixels[:: (step := (pixels.shape[1] - 1) // _WIDEST_IMAGE + 1), ::step])
        if not is_drawn:
            return
        sample, overlay = held._sample, held.overlay() or Overlay()
        if sensor not in self._nodes:
            if not (len(overlay.points) or len(overlay.arrows)):
                return
            self._nodes[sensor] = self._add_nodes()
        values = sample.values if sample and held.is_heavy and sample.scene is self._scene else None
        X_WS = self._stage.pose_of_site(held.scoped(), configuration_of(self._scene) if values is None else values)
        cloud, arrows = self._nodes[sensor]
        points = overlay.points.reshape(-1, 3)
        points = points[:: len(points) // _MOST_POINTS + 1 | 1]
        cloud.points = X_WS.apply(points[np.isfinite(points).all(axis=1)]).astype(np.float32)
        if len(overlay.arrows):
            ends = np.zeros((3, 2, 3))
            ends[: len(overlay.arrows), 1] = overlay.arrows
            arrows.points = X_WS.apply(ends).astype(np.float32)

    def _add_nodes(self) -> tuple[viser.PointCloudHandle, viser.LineSegmentsHandle]:
        name, scene = f"{ROOT}/sensor{next(self._numbers)}", self._server.scene
        colours = np.repeat(255 * np.eye(3, dtype=np.uint8)[:, np.newaxis], 2, axis=1)
        return (
            scene.add_point_cloud(f"{name}p", np.zeros((0, 3)), _POINT_RGB, point_size=0.01, precision="float32"),
            scene.add_line_segments(f"{name}a", np.zeros((3, 2, 3)), colours),
        )


def _can_draw(sensor: Sensor) -> bool:
    """Another package's class is wrapped in a subclass, which keeps what it wraps."""
    overlay: Any = type(sensor).overlay
    return getattr(overlay, "__wrapped__", overlay) is not Sensor.overlay


def _as_colours(pixels: np.ndarray) -> np.ndarray:
    """Depth is bright where near and black with no return. Whole numbers are labels, which get a colour each."""
    if pixels.dtype.kind == "f":
        depth = np.where(np.isfinite(pixels), pixels, np.inf).reshape(*pixels.shape[:2], -1)[..., :1]
        return np.repeat((255 / (1 + depth.clip(0) / 3)).astype(np.uint8), 3, axis=2)
    if pixels.ndim == 2:
        return (pixels[..., np.newaxis].astype(np.int64) * (97, 173, 211) % 256).astype(np.uint8)
    return np.ascontiguousarray(pixels[..., :3], np.uint8)
