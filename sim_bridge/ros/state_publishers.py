"""Finds out whether a robot_state_publisher speaks for a robot."""

import time

from rclpy.node import Node

from sim_bridge.common import topics

_DISCOVERY_S = 1.5
"""Wall time in which a node that already runs is found. A static transform cannot be taken back, so TF waits for it."""
_LOOK_EVERY_S = 0.5


class StatePublisherWatch:
    """One counts if it is in the robot's namespace under its usual name, or publishes its description and static TF."""

    def __init__(self, node: Node, namespace: str, tf_namespace: str) -> None:
        self._node = node
        self._usual = ("robot_state_publisher", topics.join(namespace))
        self._topics = topics.join(namespace, "robot_description"), topics.join(tf_namespace, "tf_static")
        self._look_at = time.monotonic() + _DISCOVERY_S
        self._is_running: bool | None = None

    def news(self) -> bool | None:
        """Whether one runs, if that has just become known or has changed. Otherwise None."""
        if time.monotonic() < self._look_at:
            return None
        self._look_at = time.monotonic() + _LOOK_EVERY_S
        describing, placing = (self._other_publishers(topic) for topic in self._topics)
        was_running, self._is_running = self._is_running, bool(placing & {self._usual, *describing})
        return None if was_running == self._is_running else self._is_running

    def _other_publishers(self, topic: str) -> set[tuple[str, str]]:
        found = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name(topic))
        own = self._node.get_name(), self._node.get_namespace()
        return {(each.node_name, each.node_namespace) for each in found if "UNKNOWN" not in each.node_name} - {own}
