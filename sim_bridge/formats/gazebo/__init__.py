"""Gazebo's sensors and plugins, which URDF and SDF write alike."""
