"""The IMU."""

from sim_bridge.devices.imu.imu import Imu, ImuReading

__all__ = ["Imu", "ImuReading"]
