"""Colour and depth cameras."""

from sim_bridge.devices.camera.camera import Camera, DepthCamera, ImageReading, Intrinsics

__all__ = ["Camera", "DepthCamera", "ImageReading", "Intrinsics"]
