"""The command lines and parameters of `gz sim` and of ros_gz's tools, and the orders that they turn into."""
