"""Gazebo's drive plugins: bases that follow a twist, and estimate where that takes them."""

from sim_bridge.devices.bases.ackermann import AckermannSteering, SteeringOnly
from sim_bridge.devices.bases.classic_ackermann import ClassicAckermannDrive
from sim_bridge.devices.bases.diff_drive import ClassicDiffDrive, DiffDrive
from sim_bridge.devices.bases.mecanum import MecanumDrive
from sim_bridge.devices.bases.track import Track
from sim_bridge.devices.bases.velocity_control import PlanarMove, VelocityControl

__all__ = [
    "AckermannSteering",
    "ClassicAckermannDrive",
    "ClassicDiffDrive",
    "DiffDrive",
    "MecanumDrive",
    "PlanarMove",
    "SteeringOnly",
    "Track",
    "VelocityControl",
]
