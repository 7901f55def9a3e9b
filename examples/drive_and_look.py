"""Drives the demo rover up to the red box, and saves what its camera sees. Start the demo first."""

import sys

import rclpy
from nav_msgs.msg import Odometry
from PIL import Image as Picture
from sensor_msgs.msg import Image, JointState

WHEELS = ["left_wheel_joint", "right_wheel_joint"]

rclpy.init()
node = rclpy.create_node("drive_and_look")
newest = {}
node.create_subscription(Image, "/rover/Geometry/base_link/camera_link/image_raw", lambda x: newest.update(image=x), 1)
node.create_subscription(Odometry, "/rover/ground_truth", lambda x: newest.update(x=x.pose.pose.position.x), 1)
wheels = node.create_publisher(JointState, "/rover/joint_command", 1)
while len(newest) < 2 or not wheels.get_subscription_count():
    rclpy.spin_once(node, timeout_sec=0.1)

wheels.publish(JointState(name=WHEELS, velocity=[3.0, 3.0]))  # rad/s. The last command holds.
while newest["x"] < 0.5:
    rclpy.spin_once(node)
wheels.publish(JointState(name=WHEELS, velocity=[0.0, 0.0]))

del newest["image"]
while "image" not in newest:
    rclpy.spin_once(node)
image, path = newest["image"], sys.argv[1] if len(sys.argv) > 1 else "view.png"
Picture.frombytes("RGB", (image.width, image.height), bytes(image.data)).save(path)
print(f"Stopped at x = {newest['x']:.2f} m, and saved {path}")
rclpy.shutdown()
