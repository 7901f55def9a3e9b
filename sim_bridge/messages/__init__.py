"""What robots publish, as plain data and bytes, for the node and for recordings. It needs no ROS."""
