"""Thrusters: ours along a link's +Z, and Gazebo's on a propeller's joint."""

from sim_bridge.devices.thruster.propeller import Propeller
from sim_bridge.devices.thruster.thruster import Thruster, ThrustSource

__all__ = ["Propeller", "ThrustSource", "Thruster"]
