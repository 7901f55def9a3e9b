"""Gazebo's plugins that make a joint follow one number: a velocity, a position or a force."""

from sim_bridge.devices.joint_plugins.controllers import JointController, JointPositionController
from sim_bridge.devices.joint_plugins.force import ApplyJointForce

__all__ = ["ApplyJointForce", "JointController", "JointPositionController"]
