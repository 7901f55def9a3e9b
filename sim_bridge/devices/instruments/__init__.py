"""Sensors that give a few numbers: where a robot is, how high or deep, how fast, and how far from something."""

from sim_bridge.devices.instruments.air_speed import AirSpeed, AirSpeedReading
from sim_bridge.devices.instruments.altimeter import Altimeter, AltimeterReading
from sim_bridge.devices.instruments.gps import Gps, GpsReading
from sim_bridge.devices.instruments.magnetometer import Magnetometer, MagnetometerReading
from sim_bridge.devices.instruments.pressure import Pressure, PressureReading
from sim_bridge.devices.instruments.range_finder import RangeFinder, RangeReading
from sim_bridge.devices.instruments.velocity_log import VelocityLog, VelocityLogReading

__all__ = [
    "AirSpeed",
    "AirSpeedReading",
    "Altimeter",
    "AltimeterReading",
    "Gps",
    "GpsReading",
    "Magnetometer",
    "MagnetometerReading",
    "Pressure",
    "PressureReading",
    "RangeFinder",
    "RangeReading",
    "VelocityLog",
    "VelocityLogReading",
]
