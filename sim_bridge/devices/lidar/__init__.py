"""The lidar."""

from sim_bridge.devices.lidar.lidar import CloudReading, Lidar, ScanReading

__all__ = ["CloudReading", "Lidar", "ScanReading"]
