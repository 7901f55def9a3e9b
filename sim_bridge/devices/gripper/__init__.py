"""The surface gripper."""

from sim_bridge.devices.gripper.gripper import SurfaceGripper

__all__ = ["SurfaceGripper"]
