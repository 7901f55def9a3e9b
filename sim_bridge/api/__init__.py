"""The Python interface: `Simulation`, `Batch`, their handles, and what those hand out."""

from sim_bridge.api.batch import Batch, BatchImu, BatchJoint, BatchLink, BatchThruster
from sim_bridge.api.handles import Gripper, Joint, Link, Reading, Robot, Sensor, Thruster
from sim_bridge.api.motion import Odometry
from sim_bridge.api.simulation import Simulation
from sim_bridge.devices.camera import ImageReading, Intrinsics
from sim_bridge.devices.contact import ContactReading
from sim_bridge.devices.force_torque import WrenchReading
from sim_bridge.devices.imu import ImuReading
from sim_bridge.devices.lidar import CloudReading, ScanReading
from sim_bridge.model.gains import ComputedGains, Gains

__all__ = [
    "Batch",
    "BatchImu",
    "BatchJoint",
    "BatchLink",
    "BatchThruster",
    "CloudReading",
    "ComputedGains",
    "ContactReading",
    "Gains",
    "Gripper",
    "ImageReading",
    "ImuReading",
    "Intrinsics",
    "Joint",
    "Link",
    "Odometry",
    "Reading",
    "Robot",
    "ScanReading",
    "Sensor",
    "Simulation",
    "Thruster",
    "WrenchReading",
]
