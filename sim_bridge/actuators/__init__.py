"""What moves a robot or takes hold of things: joint drives, grippers and thrusters."""

from sim_bridge.devices.gripper.gripper import SurfaceGripper
from sim_bridge.devices.thruster import Thruster
from sim_bridge.plugin.device import Device

ACTUATOR_TYPES: dict[str, type[Device]] = {"surface_gripper": SurfaceGripper, "thruster": Thruster}
