"""Counts a paused simulator's messages without decoding them: `python -m benchmarks.listener PATTERN TOPIC...`.

Once it has found those topics, it subscribes to all that match. It then sets every robot driving in a circle, and
resumes the simulation. Each line on its input is answered with a line of JSON: by topic, the messages so far, how
many had a stamp that did not rise, and how fast an IMU last turned.

$DRIVE is `joint_command` or `cmd_vel`, and $WHEELS has the two speeds of the former.
"""

import importlib
import json
import os
import re
import select
import struct
import sys
import time

import rclpy
from geometry_msgs.msg import Twist, Vector3
from rclpy.node import Node
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Imu, JointState
from std_srvs.srv import SetBool

CIRCLE = JointState(
    name=["left_wheel_joint", "right_wheel_joint"], velocity=json.loads(os.getenv("WHEELS", "[3.0, 5.0]"))
)
_COMMANDS = {"joint_command": CIRCLE, "cmd_vel": Twist(linear=Vector3(x=0.1), angular=Vector3(z=1.0))}
_STAMP = struct.Struct("<4xiI")
_DISCOVERY_S = 1.0
_NAP_S = 0.003


class Counter:
    """Polls one subscription, which costs far less than an executor."""

    def __init__(self, node: Node, topic: str, kind: str) -> None:
        package, _, name = kind.split("/")
        self._type = getattr(importlib.import_module(f"{package}.msg"), name)
        depth = 50 if name in ("Image", "PointCloud2") else 5000
        self._subscription = node.create_subscription(self._type, topic, lambda _: None, depth)
        self._is_stamped = hasattr(self._type, "header")
        self._newest = (-1, 0)
        self._last = b""
        self.count = self.stale = 0

    def drain(self) -> None:
        while taken := self._subscription.handle.take_message(self._type, True):
            self.count += 1
            self._last = taken[0] if self._type is Imu else b""
            if self._is_stamped:
                before, self._newest = self._newest, _STAMP.unpack_from(taken[0])
                self.stale += self._newest <= before

    def figures(self) -> tuple[int, int, float | None]:
        turning = abs(deserialize_message(self._last, Imu).angular_velocity.z) if self._last else None
        return self.count, self.stale, turning


def main() -> None:
    """Runs until its input closes."""
    rclpy.init()
    node = Node("listener", enable_rosout=False, start_parameter_services=False)
    pause = node.create_client(SetBool, "/sim_bridge/pause")
    pause.wait_for_service()
    while not all(node.count_publishers(topic) or node.count_subscribers(topic) for topic in sys.argv[2:]):
        time.sleep(_NAP_S)
    time.sleep(_DISCOVERY_S)
    plain = [(topic, kinds) for topic, kinds in node.get_topic_names_and_types() if "/_action/" not in topic]
    published = [(topic, kinds) for topic, kinds in plain if node.count_publishers(topic)]
    counters = {topic: Counter(node, topic, kinds[0]) for topic, kinds in published if re.search(sys.argv[1], topic)}
    kind = os.getenv("DRIVE", "joint_command")
    commands = [topic for topic, _ in node.get_topic_names_and_types() if topic.endswith(f"/{kind}")]
    publishers = [node.create_publisher(type(_COMMANDS[kind]), topic, 1) for topic in commands]
    while not all(publisher.get_subscription_count() for publisher in publishers):
        time.sleep(_NAP_S)
    time.sleep(_DISCOVERY_S)
    for publisher in publishers:
        publisher.publish(_COMMANDS[kind])
    pause.call_async(SetBool.Request(data=False))  # spinning for the answer would take messages uncounted
    print("{}", flush=True)
    while True:
        is_asked = select.select([sys.stdin], [], [], _NAP_S)[0]
        for counter in counters.values():
            counter.drain()
        if is_asked:
            if not sys.stdin.readline():
                break
            print(json.dumps({topic: each.figures() for topic, each in counters.items()}), flush=True)
    rclpy.shutdown()


if __name__ == "__main__":
    main()
