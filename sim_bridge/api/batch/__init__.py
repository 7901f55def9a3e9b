"""`Batch`, and the handles that reach one thing in every copy."""

from sim_bridge.api.batch.batch import Batch
from sim_bridge.api.batch.handles import BatchConveyor, BatchGripper, BatchJoint, BatchLink, BatchThruster
from sim_bridge.api.batch.robot import BatchRobot
from sim_bridge.api.batch.sensors import BatchImu, BatchReadings, BatchSensor

__all__ = [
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
]
