"""The node. Only this package imports rclpy and message packages."""
