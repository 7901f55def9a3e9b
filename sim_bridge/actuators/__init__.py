"""What moves a robot or takes hold of things: joint drives, grippers and thrusters."""

from sim_bridge.actuators.gripper import SurfaceGripper
from sim_bridge.actuators.thruster import Thruster
from sim_bridge.device import Device

ACTUATOR_TYPES: dict[str, type[Device]] = {"surface_gripper": SurfaceGripper, "thruster": Thruster}
