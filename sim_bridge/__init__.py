"""A ROS 2 simulator on MuJoCo. The names here, and those of `sim_bridge.plugin`, are the whole public Python interface.

They are imported at first use, so that the command line answers at once.

PYTEST_DONT_REWRITE, or pytest warns each program that imports this package before it starts pytest.
"""

import importlib
from typing import TYPE_CHECKING, Any

from sim_bridge.common.errors import (
    ArgumentError,
    DivergedError,
    MissingAssetError,
    NameTakenError,
    PhysicsError,
    PluginError,
    SimBridgeError,
    SimTimeoutError,
    UnknownEntityError,
)

__version__ = "1.0.0"
"""The release, as in `package.xml`."""
__all__ = [
    "AirSpeedReading",
    "AltimeterReading",
    "ArgumentError",
    "Batch",
    "BatchConveyor",
    "BatchGripper",
    "BatchImu",
    "BatchJoint",
    "BatchLink",
    "BatchReadings",
    "BatchRobot",
    "BatchSensor",
    "BatchThruster",
    "Box",
    "CloudReading",
    "ComputedGains",
    "Contact",
    "ContactReading",
    "Conveyor",
    "DivergedError",
    "Gains",
    "GpsReading",
    "Gripper",
    "ImageReading",
    "ImuReading",
    "Intrinsics",
    "Joint",
    "Link",
    "MagnetometerReading",
    "MissingAssetError",
    "NameTakenError",
    "Odometry",
    "PhysicsError",
    "PluginError",
    "PressureReading",
    "RangeReading",
    "Reading",
    "Recording",
    "Robot",
    "ScanReading",
    "SegmentationReading",
    "Sensor",
    "SimBridgeError",
    "SimTimeoutError",
    "Simulation",
    "Thruster",
    "UnknownEntityError",
    "VelocityLogReading",
    "WrenchReading",
    "__version__",
]

if TYPE_CHECKING:
    from sim_bridge.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'sim_bridge' has no attribute '{name}'")
        return getattr(importlib.import_module("sim_bridge.api"), name)
