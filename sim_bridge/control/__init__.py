"""The two ways that ros2_control reaches a robot, apart from ROS traffic: in the process, and by JointState."""
