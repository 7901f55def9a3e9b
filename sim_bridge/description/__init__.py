"""URDF and xacro, with their `<ros2_control>`, `<isaac>` and `<gazebo>` tags, as checked dataclasses."""
