"""Colour, depth and segmentation cameras."""

from sim_bridge.devices.camera.camera import Camera, DepthCamera, ImageReading, Intrinsics
from sim_bridge.devices.camera.segmentation import Box, BoxCameraImage, SegmentationCamera, SegmentationReading

__all__ = [
    "Box",
    "BoxCameraImage",
    "Camera",
    "DepthCamera",
    "ImageReading",
    "Intrinsics",
    "SegmentationCamera",
    "SegmentationReading",
]
