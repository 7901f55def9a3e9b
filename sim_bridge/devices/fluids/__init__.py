"""What water and air do to a robot, and the propellers and wings that push against them."""

from sim_bridge.devices.fluids.gusts import WindEffects
from sim_bridge.devices.fluids.hydrodynamics import FluidAddedMass, Hydrodynamics
from sim_bridge.devices.fluids.immersion import Immersion
from sim_bridge.devices.fluids.lift_drag import LiftDrag
from sim_bridge.devices.fluids.rotor import MulticopterMotor

__all__ = ["FluidAddedMass", "Hydrodynamics", "Immersion", "LiftDrag", "MulticopterMotor", "WindEffects"]
