"""Whether a client is ready for a rule's first message, and if not, why."""

import time
from collections.abc import Iterable, Sequence
from typing import Any

from rcl_interfaces.srv import GetParameterTypes
from rclpy.node import Node
from rclpy.qos import QoSCompatibility, qos_check_compatible

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError

_ASK_AGAIN_S = 0.5
_DISCOVERY_S = 1.5
"""For a node that has no parameter services."""
_LONGEST_GREETING_S = 5.0
"""For one that has them and does not spin."""


def of_others(node: Node, endpoints: Iterable[Any]) -> list[Any]:
    """The graph's entries that are not this node's."""
    own = node.get_name(), node.get_namespace()
    return [each for each in endpoints if (each.node_name, each.node_namespace) != own]


def listeners(node: Node, publishers: Sequence[Any]) -> list[Any]:
    """Other nodes' subscriptions, once one is matched. Raises SimBridgeError if there are some and none can be."""
    topic = publishers[0].topic_name
    everyone = node.get_subscriptions_info_by_topic(topic)
    others = of_others(node, everyone)
    if all(each.get_subscription_count() > len(everyone) - len(others) for each in publishers):
        return others
    _refuse(others, [_misfit(publishers, each, is_publisher=False) for each in others], f"subscribes to {topic}")
    return []


def speakers(node: Node, subscriptions: Sequence[Any]) -> list[Any]:
    """Other nodes' publishers, once one is matched. Raises SimBridgeError if there are some and none can be."""
    topic = subscriptions[0].topic_name
    everyone = node.get_publishers_info_by_topic(topic)
    others = of_others(node, everyone)
    if all(each.get_publisher_count() > len(everyone) - len(others) for each in subscriptions):
        return others
    _refuse(others, [_misfit(subscriptions, each, is_publisher=True) for each in others], f"publishes {topic}")
    return []


def _refuse(others: Sequence[Any], misfits: Sequence[str], action: str) -> None:
    if others and all(misfits):
        raise SimBridgeError(f"{_name(others[0]) or 'a node'} {action} {misfits[0]}.")


def _misfit(ours: Sequence[Any], theirs: Any, *, is_publisher: bool) -> str:
    for each in ours:
        kind = f"{each.msg_type.__module__.partition('.')[0]}/msg/{each.msg_type.__name__}"
        if theirs.topic_type != kind:
            return f"as {theirs.topic_type}, but its type here is {kind}"
        pair = (theirs.qos_profile, each.qos_profile) if is_publisher else (each.qos_profile, theirs.qos_profile)
        verdict, reason = qos_check_compatible(*pair)
        if verdict == QoSCompatibility.ERROR:
            cause = reason.replace("ERROR: ", "").strip("; ").lower()
            return f"with a QoS that does not fit: {cause}. Change it there, or here with qos_overrides"
    return ""


def _name(endpoint: Any) -> str:
    """Of its node. Empty until that is discovered, and for a program that uses DDS without ROS."""
    return "" if "_UNKNOWN_" in endpoint.node_name else topics.join(endpoint.node_namespace, endpoint.node_name)


class Greeting:
    """Makes sure that a client has found this node too. Before that, the first message or its answer could be lost.

    DDS announces a node's endpoints in order. So a reply to a new service client shows that all older ones are known.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self._start_s = time.monotonic()
        self._ask_at = 0.0
        self._clients: dict[str, Any] = {}
        self._replies: dict[str, list[Any]] = {}

    def is_over(self, endpoints: Iterable[Any]) -> bool:
        """Call it again and again, with the graph's entries of the client."""
        now = time.monotonic()
        names = set(map(_name, endpoints))
        for name in names - self._clients.keys() - {""}:
            self._clients[name] = self._node.create_client(GetParameterTypes, f"{name}/get_parameter_types")
        silent = {name for name in names if not any(each.done() for each in self._replies.get(name, ()))}
        able = [name for name in silent if name and self._clients[name].service_is_ready()]
        if able and now >= self._ask_at:
            self._ask_at = now + _ASK_AGAIN_S
            for name in able:
                self._replies.setdefault(name, []).append(self._clients[name].call_async(GetParameterTypes.Request()))
        return not silent or now - self._start_s > (_LONGEST_GREETING_S if able else _DISCOVERY_S)

    def close(self) -> None:
        while self._clients:
            self._node.destroy_client(self._clients.popitem()[1])
