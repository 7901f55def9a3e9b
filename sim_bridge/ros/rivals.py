"""Warns when another node publishes the clock too, since time then jumps to and fro for every listener."""

import time

from rclpy.node import Node

from sim_bridge.common.notes import log

_EVERY_S = 2.0


class RivalClocks:
    """Call it often. It tells of each rival once."""

    def __init__(self, node: Node) -> None:
        self._node, self._topic = node, node.resolve_topic_name("/clock")
        self._look_at, self._known = 0.0, 1

    def __call__(self) -> None:
        if time.monotonic() < self._look_at:
            return
        self._look_at = time.monotonic() + _EVERY_S
        found = self._node.get_publishers_info_by_topic(self._topic)
        names = [f"{each.node_namespace.rstrip('/')}/{each.node_name}" for each in found]
        if (own := self._node.get_fully_qualified_name()) not in names or any("_UNKNOWN_" in each for each in names):
            return
        if len(names) > self._known:
            names.remove(own)
            log.warning(
                "Another node publishes %s too: %s. Time will jump for all that listen. "
                "End it, or give each simulation a ROS_DOMAIN_ID of its own.",
                self._topic,
                ", ".join(names),
            )
        self._known = len(found)
