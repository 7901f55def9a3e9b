"""A script: one end of a stream of large images. `dds_peer.py publish|subscribe [--profile]`.

Each end prints "ready" once its node exists, and then answers each line of its input with the number of other ends that
it has found. On "send" the publisher first publishes IMAGES images. The subscriber prints the number and size of each
image that it gets. Both shut down cleanly when their input closes.
"""

import array
import select
import sys
import time

IMAGES = 30
IMAGE_BYTES = 3_000_000


def publish(node, image_type):
    publisher = node.create_publisher(image_type, "image", 5)
    image = image_type(data=array.array("B", bytes(IMAGE_BYTES)))
    print("ready", flush=True)
    for line in sys.stdin:
        if line.strip() == "send":
            for image.height in range(IMAGES):
                publisher.publish(image)
                time.sleep(1 / 30)
        print(publisher.get_subscription_count(), flush=True)


def subscribe(node, image_type):
    import rclpy

    qos = rclpy.qos.QoSProfile(depth=IMAGES, reliability=rclpy.qos.ReliabilityPolicy.BEST_EFFORT)
    subscription = node.create_subscription(
        image_type, "image", lambda image: print(image.height, len(image.data), flush=True), qos
    )
    print("ready", flush=True)
    while True:
        rclpy.spin_once(node, timeout_sec=0.05)
        if select.select([sys.stdin], [], [], 0)[0]:
            if not sys.stdin.readline():
                return
            print(subscription.get_publisher_count(), flush=True)


def main():
    if "--profile" in sys.argv:
        from sim_bridge.ros.transport import prefer_large_messages

        prefer_large_messages()
    import rclpy
    from sensor_msgs.msg import Image

    rclpy.init(args=[])
    node = rclpy.create_node(sys.argv[1])
    {"publish": publish, "subscribe": subscribe}[sys.argv[1]](node, Image)
    node.destroy_node()
    rclpy.shutdown()


if __name__ == "__main__":
    main()
