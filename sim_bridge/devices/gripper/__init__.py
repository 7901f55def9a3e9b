"""Devices that hold something: the surface gripper, and Gazebo's vacuum gripper and detachable joint."""

from sim_bridge.devices.gripper.detachable_joint import DetachableJoint
from sim_bridge.devices.gripper.gripper import SurfaceGripper
from sim_bridge.devices.gripper.holder import Holder
from sim_bridge.devices.gripper.vacuum import VacuumGripper

__all__ = ["DetachableJoint", "Holder", "SurfaceGripper", "VacuumGripper"]
