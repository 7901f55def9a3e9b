"""Sees the messages on one `wait_for` topic, each only once it has acted."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log, warn_throttled
from sim_bridge.control.host import Host
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.encoders import message_class
from sim_bridge.ros.lockstep.ledger import Ledger
from sim_bridge.ros.lockstep.matching import of_others

_DEPTH = 30


class Answers:
    """It hooks into the node's own subscriptions, since a second one could get a message before they do.

    Where the node has none, it subscribes, and hands each message to the controllers in this process that want it.
    """

    def __init__(self, bridge: Bridge, topic: str) -> None:
        self.topic = topic
        self.ledger = Ledger()
        self.is_awaited = False
        """Whether a rule has asked for an answer yet. What comes before that acts, and is not counted."""
        self.waited_s = 0.0
        """Wall time for which it has held the clock."""
        self.readers: dict[Any, int] = {}
        """Each subscription, and how many more messages it has had than the one that is furthest behind."""
        self._bridge = bridge
        self._node = bridge.node
        self._own: Any = None

    def find_readers(self) -> bool:
        """Returns whether there is a new one."""
        present = [each for each in self._node.subscriptions if each.topic_name == self.topic]
        new = [each for each in present if each not in self.readers]
        for subscription in new:
            subscription.callback = self._counting(subscription, subscription.callback)
        if present != list(self.readers):
            self.readers = dict.fromkeys(present, 0)
        for host in self._hosts() if self._own else ():
            host.divert(self.topic)
        return bool(new)

    def subscribe_if_needed(self) -> None:
        """To suit the topic's publishers. Raises SimBridgeError for a type that is not installed."""
        node = self._node
        offers = of_others(node, node.get_publishers_info_by_topic(self.topic))
        if not offers or (self.readers and not self._own):
            return
        takers = of_others(node, node.get_subscriptions_info_by_topic(self.topic))
        name = (takers or offers)[0].topic_type
        try:
            kind = message_class(name)
        except (ImportError, AttributeError, ValueError):
            raise SimBridgeError(f"{self.topic} has the type {name}, which is not installed here.") from None
        is_reliable = all(each.qos_profile.reliability == ReliabilityPolicy.RELIABLE for each in offers)
        reliability = ReliabilityPolicy.RELIABLE if is_reliable else ReliabilityPolicy.BEST_EFFORT
        if self._own and (self._own.msg_type, self._own.qos_profile.reliability) == (kind, reliability):
            return
        if self._own:
            node.destroy_subscription(self._own)
        qos = QoSProfile(depth=_DEPTH, reliability=reliability)
        self._own = node.create_subscription(kind, self.topic, self._deliver, qos, raw=True)
        self.find_readers()

    def waited(self, start_s: float) -> None:
        """Call it after listening from that time on. An answer that was there by then is never taken for missing."""
        self.waited_s += time.perf_counter() - start_s
        if timeout_s := self.ledger.give_up_if_due(start_s):
            self.readers = dict.fromkeys(self.readers, 0)
            warn_throttled(
                f"timeout of {self.topic}",
                f"lockstep: no answer came on {self.topic} within {timeout_s:g} s, at a simulated time of "
                f"{self._bridge.engine.time_ns / 1e9:.9g} s. Time goes on. Timeouts so far: {self.ledger.timeouts}.",
            )

    def _counting(self, subscription: Any, act: Callable[[Any], None]) -> Callable[[Any, dict[str, Any]], None]:
        def receive(message: Any, info: dict[str, Any]) -> None:
            if not self.ledger.is_next_outdated:
                act(message)
            self.readers[subscription] += 1
            if all(self.readers.values()):
                self.readers = {reader: count - 1 for reader, count in self.readers.items()}
                self._count(info["received_timestamp"])

        return receive

    def _count(self, received_ns: int) -> None:
        if not self.is_awaited:
            return
        unasked = self.ledger.unasked
        self.ledger.answer(received_ns)
        if self.ledger.unasked > unasked == 0:
            log.warning(
                "lockstep: a message came on %s while none was awaited. It acts at a step that depends on wall time, "
                "so this run may not repeat. Publish once for each message, and never from a timer.",
                self.topic,
            )

    def _deliver(self, serialized: bytes) -> None:
        for host in self._hosts():
            try:
                host.deliver(self.topic, serialized)
            except SimBridgeError as error:
                warn_throttled(f"delivery of {self.topic}", str(error))

    def _hosts(self) -> list[Host]:
        return [robot.controllers.host for robot in self._bridge.robots.values() if robot.controllers]
