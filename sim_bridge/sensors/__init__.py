"""Sensors, one kind to a module."""

from sim_bridge.devices.camera.camera import Camera, DepthCamera
from sim_bridge.devices.contact import Contact
from sim_bridge.devices.force_torque import ForceTorque
from sim_bridge.devices.imu.imu import Imu
from sim_bridge.devices.lidar.lidar import Lidar
from sim_bridge.plugin.sensor import Sensor

SENSOR_TYPES: dict[str, type[Sensor]] = {
    "lidar": Lidar,
    "camera": Camera,
    "depth_camera": DepthCamera,
    "contact": Contact,
    "imu": Imu,
    "force_torque": ForceTorque,
}
