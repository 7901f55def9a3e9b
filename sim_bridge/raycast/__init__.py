"""Ray casting for lidars and cameras, on one thread and without OpenGL. docs/raycasting.md explains the method."""

from .camera import Lens
from .geometry import Poses
from .patterns import ScanPattern
from .scene import Scene
from .warming import warm_up

__all__ = ["Lens", "Poses", "ScanPattern", "Scene", "warm_up"]
