"""Sensors, one kind to a module."""

from sim_bridge.sensors.camera import Camera, DepthCamera
from sim_bridge.sensors.contact import Contact
from sim_bridge.sensors.force_torque import ForceTorque
from sim_bridge.sensors.imu import Imu
from sim_bridge.sensors.lidar import Lidar
from sim_bridge.sensors.sensor import Sensor

SENSOR_TYPES: dict[str, type[Sensor]] = {
    "lidar": Lidar,
    "camera": Camera,
    "depth_camera": DepthCamera,
    "contact": Contact,
    "imu": Imu,
    "force_torque": ForceTorque,
}
