"""Ray casting for lidars and cameras, on one thread and without OpenGL. docs/raycasting.md explains the method."""

from .camera import Lens
from .caster import RayCaster
from .geometry import Poses
from .patterns import ScanPattern
from .warming import warm_up

__all__ = ["Lens", "Poses", "RayCaster", "ScanPattern", "warm_up"]
