"""A ROS 2 simulator on MuJoCo that runs a robot's URDF as it is. The names here are the whole public Python interface.

They are imported at first use, so that the command line answers at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

from sim_bridge.common.errors import SimBridgeError

if TYPE_CHECKING:
    from sim_bridge.api.batch import Batch
    from sim_bridge.api.simulation import Simulation

__all__ = ["Batch", "SimBridgeError", "Simulation"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'sim_bridge' has no attribute '{name}'")
    return getattr(importlib.import_module(f"sim_bridge.api.{name.lower()}"), name)
