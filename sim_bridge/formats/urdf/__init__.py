"""URDF, with its `<ros2_control>`, `<isaac>` and `<gazebo>` tags."""
