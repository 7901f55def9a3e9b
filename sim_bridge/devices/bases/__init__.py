"""Gazebo's drive plugins: bases that follow a twist, and estimate where that takes them."""

from sim_bridge.devices.bases.diff_drive import ClassicDiffDrive, DiffDrive

__all__ = ["ClassicDiffDrive", "DiffDrive"]
