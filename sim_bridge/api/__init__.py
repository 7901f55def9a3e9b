"""The Python interface: `Simulation`, `Batch`, their handles, and what those hand out."""

from sim_bridge.api.batch import (
    Batch,
    BatchConveyor,
    BatchGripper,
    BatchImu,
    BatchJoint,
    BatchLink,
    BatchReadings,
    BatchRobot,
    BatchSensor,
    BatchThruster,
)
from sim_bridge.api.handles import Conveyor, Gripper, Joint, Link, Reading, Robot, Sensor, Thruster
from sim_bridge.api.motion import Odometry
from sim_bridge.api.simulation import Simulation
from sim_bridge.devices.camera import Box, ImageReading, Intrinsics, SegmentationReading
from sim_bridge.devices.contact import ContactReading
from sim_bridge.devices.force_torque import WrenchReading
from sim_bridge.devices.imu import ImuReading
from sim_bridge.devices.instruments import (
    AirSpeedReading,
    AltimeterReading,
    GpsReading,
    MagnetometerReading,
    PressureReading,
    RangeReading,
    VelocityLogReading,
)
from sim_bridge.devices.lidar import CloudReading, ScanReading
from sim_bridge.engine.contacts import Contact
from sim_bridge.model.gains import ComputedGains, Gains
from sim_bridge.recording import Recording

__all__ = [
    "AirSpeedReading",
    "AltimeterReading",
    "Batch",
    "BatchConveyor",
    "BatchGripper",
    "BatchImu",
    "BatchJoint",
    "BatchLink",
    "BatchReadings",
    "BatchRobot",
    "BatchSensor",
    "BatchThruster",
    "Box",
    "CloudReading",
    "ComputedGains",
    "Contact",
    "ContactReading",
    "Conveyor",
    "Gains",
    "GpsReading",
    "Gripper",
    "ImageReading",
    "ImuReading",
    "Intrinsics",
    "Joint",
    "Link",
    "MagnetometerReading",
    "Odometry",
    "PressureReading",
    "RangeReading",
    "Reading",
    "Recording",
    "Robot",
    "ScanReading",
    "SegmentationReading",
    "Sensor",
    "Simulation",
    "Thruster",
    "VelocityLogReading",
    "WrenchReading",
]
