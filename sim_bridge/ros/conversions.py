"""Publishers and subscriptions whose type on the wire is not their device's own."""

from collections.abc import Callable
from typing import Any

from rclpy.serialization import deserialize_message

from sim_bridge.common.topics import Topic
from sim_bridge.messages.conversions import PUBLISHED
from sim_bridge.ros.encoders import filled, message_class

_RECEIVED = {"geometry_msgs/TwistStamped": "twist"}
"""By the type on the wire: the field that holds the device's own."""


class ConvertingPublisher:
    """Takes messages of a topic's own type, serialized or not."""

    def __init__(self, publisher: Any, topic: Topic) -> None:
        self._publisher = publisher
        self._kind = message_class(topic.own_type)
        self._convert = PUBLISHED[topic.type]
        self._wire_kind = message_class(topic.type)
        self.get_subscription_count = publisher.get_subscription_count

    def publish(self, message: Any) -> None:
        for each in self._convert(deserialize_message(message, self._kind) if isinstance(message, bytes) else message):
            self._publisher.publish(filled(self._wire_kind(), each, 0, ""))


def converting_callback(callback: Callable[[Any], None], topic: Topic) -> Callable[[Any], None]:
    """For one that takes messages of the topic's own type."""
    field = _RECEIVED[topic.type]
    return lambda message: callback(getattr(message, field))
