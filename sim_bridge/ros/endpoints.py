"""Publishers, subscriptions and periodic messages that end together, when their robot is deleted."""

import copy
from collections.abc import Callable
from typing import Any

from rclpy.event_handler import PublisherEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSPolicyKind, QoSProfile, ReliabilityPolicy
from rclpy.qos_overriding_options import QoSOverridingOptions

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.topics import Qos, Topic, check_length
from sim_bridge.physics import schedule
from sim_bridge.ros.conversions import ConvertingPublisher, converting_callback
from sim_bridge.ros.encoders import topic_class

SMALL_DEPTH = 200
LARGE_DEPTH = 10
"""For images and clouds."""
_COMMAND_DEPTH = 30
_OVERRIDABLE = (QoSPolicyKind.HISTORY, QoSPolicyKind.DEPTH, QoSPolicyKind.RELIABILITY, QoSPolicyKind.DURABILITY)


def _profile(qos: Qos, usual_depth: int) -> QoSProfile:
    return QoSProfile(
        depth=qos.depth or usual_depth,
        reliability=ReliabilityPolicy.BEST_EFFORT if qos.is_best_effort else ReliabilityPolicy.RELIABLE,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if qos.is_latched else DurabilityPolicy.VOLATILE,
    )


class Periodic:
    """Calls `emit(time_ns)` at a rate in simulated time, while the publisher has a subscriber."""

    def __init__(self, publisher: Any, rate_hz: float, emit: Callable[[int], None]) -> None:
        self.publisher, self._rate_hz, self._emit = publisher, rate_hz, emit
        self.due_ns = 0

    def start(self, time_ns: int) -> None:
        self.due_ns = schedule.next_due_ns(time_ns, self._rate_hz)

    def run(self, time_ns: int) -> None:
        self._emit(time_ns)
        self.start(time_ns)


class Endpoints:
    """By default a publisher is reliable and keeps its newest messages: it suits any subscriber and waits for none."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.periodics: list[Periodic] = []
        self._own_periodics: list[Periodic] = []
        self._publishers: list[Any] = []
        self._subscriptions: list[Any] = []
        self._services: list[Any] = []

    def branch(self) -> "Endpoints":
        """Endpoints that are closed apart from these. Their periodic messages are listed here too."""
        branch = copy.copy(self)
        branch._publishers = []
        branch._subscriptions = []
        branch._services = []
        branch._own_periodics = []
        return branch

    def publisher(self, name: str, kind: Any, *, depth: int = SMALL_DEPTH, latched: bool = False) -> Any:
        return self._publisher(name, kind, _profile(Qos(is_latched=latched), 1 if latched else depth))

    def _publisher(self, name: str, kind: Any, qos: QoSProfile) -> Any:
        # Each default event handler would add to the cost of every look for callbacks.
        events = PublisherEventCallbacks(use_default_callbacks=False)
        options = {"qos_overriding_options": self._overriding(), "event_callbacks": events}
        self._check_type(name, kind)
        self._publishers.append(self.node.create_publisher(kind, name, qos, **options))
        return self._publishers[-1]

    def publisher_for(self, topic: Topic, *, latched: bool = False) -> Any:
        check_length(topic)
        depth = LARGE_DEPTH if topic.type in ("sensor_msgs/Image", "sensor_msgs/PointCloud2") else SMALL_DEPTH
        qos = topic.qos._replace(is_latched=latched or topic.qos.is_latched)
        publisher = self._publisher(topic.name, topic_class(topic), _profile(qos, 1 if latched else depth))
        return publisher if topic.own_type == topic.type else ConvertingPublisher(publisher, topic)

    def withdraw(self, publisher: Any) -> None:
        """With its latched and its periodic messages."""
        self.periodics[:] = [each for each in self.periodics if each.publisher is not publisher]
        self._publishers.remove(publisher)
        self.node.destroy_publisher(publisher)

    def subscribe(
        self, name: str, kind: Any, callback: Callable[[Any], None], *, raw: bool = False, qos: Qos | None = None
    ) -> None:
        profile = _profile(qos or Qos(), _COMMAND_DEPTH)
        options = {"qos_overriding_options": self._overriding(), "raw": raw}
        self._check_type(name, kind)
        self._subscriptions.append(self.node.create_subscription(kind, name, callback, profile, **options))

    def subscribe_to(self, topic: Topic, callback: Callable[[Any], None]) -> None:
        check_length(topic)
        receive = callback if topic.own_type == topic.type else converting_callback(callback, topic)
        self.subscribe(topic.name, topic_class(topic), receive, qos=topic.qos)

    def serve(self, service: Topic, answer: Callable[[Any, Any], Any]) -> None:
        check_length(service)
        self._services.append(self.node.create_service(topic_class(service), service.name, answer))

    def every(self, publisher: Any, rate_hz: float | None, emit: Callable[[int], None]) -> None:
        assert rate_hz
        self.periodics.append(Periodic(publisher, rate_hz, emit))
        self._own_periodics.append(self.periodics[-1])

    def close(self) -> None:
        while self._publishers:
            self.node.destroy_publisher(self._publishers.pop())
        while self._subscriptions:
            self.node.destroy_subscription(self._subscriptions.pop())
        while self._services:
            self.node.destroy_service(self._services.pop())
        self.periodics[:] = [each for each in self.periodics if each not in self._own_periodics]

    def _check_type(self, name: str, kind: Any) -> None:
        """DDS allows a node one type on each topic."""
        resolved = self.node.resolve_topic_name(name)
        for other in (*self.node.publishers, *self.node.subscriptions):
            if other.msg_type is not kind and other.topic_name == resolved:
                raise SimBridgeError(
                    f"{resolved} cannot carry {kind.__name__}: it already carries {other.msg_type.__name__}. "
                    "Give one of them another name."
                )

    def _overriding(self) -> QoSOverridingOptions | None:
        """Only where the user has overrides: each topic's parameters would outlive it, being read-only."""
        return QoSOverridingOptions(_OVERRIDABLE) if self.node.get_parameters_by_prefix("qos_overrides") else None
