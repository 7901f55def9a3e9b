"""Orders and answers travel on two latched topics, so the node and the tools may start in any order."""

import math
import time
from collections.abc import Callable

from pydantic import ValidationError
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import String

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log, warn_throttled
from sim_bridge.formats.ros_gz.orders import Answer, Order, Task

ORDERS = "/sim_bridge/orders"
ANSWERS = "/sim_bridge/answers"

_LATCHED = QoSProfile(depth=1000, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_NEWEST_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_SPIN_S = 0.2
"""Signals are handled in between."""
_WARN_AFTER_S = 15.0
_NOBODY = "No simulator runs in this ROS domain. Start `sim_bridge gz sim`, or a run with as_gazebo."
_LAST_DELIVERY = Duration(seconds=0.5)


class Desk:
    """The node's end. Orders wait in `pending` until somebody takes them over."""

    def __init__(self, node: Node, executor: SingleThreadedExecutor) -> None:
        self._executor = executor
        self.pending: list[Order] = []
        self._take: Callable[[Order], None] = self._keep
        self._answers = node.create_publisher(String, ANSWERS, _LATCHED)
        node.create_subscription(String, ORDERS, self._receive, _LATCHED)

    def listen(self) -> None:
        """For a moment."""
        self._executor.spin_once(timeout_sec=_SPIN_S)

    def hand_over(self, take: Callable[[Order], None]) -> None:
        self._take = take
        while self.pending:
            take(self.pending.pop(0))

    def answer(self, answer: Answer) -> None:
        self._answers.publish(String(data=answer.model_dump_json()))

    def _keep(self, order: Order) -> None:
        self.pending[:] = [each for each in self.pending if each.id != order.id] + ([order] if order.task else [])

    def _receive(self, message: String) -> None:
        try:
            order = Order.model_validate_json(message.data)
        except ValidationError as error:
            warn_throttled(ORDERS, f"A message on {ORDERS} is no order, and is ignored: {error.errors()[0]['msg']}.")
        else:
            self._take(order)


class Errand:
    """A tool's end, with its one order."""

    def __init__(self, node: Node, executor: SingleThreadedExecutor, task: Task) -> None:
        self._node, self._executor = node, executor
        self._order = Order(task=task)
        self._answers: list[Answer] = []
        node.create_subscription(String, ANSWERS, self._receive, _LATCHED)
        self._orders = node.create_publisher(String, ORDERS, _NEWEST_LATCHED)
        self._orders.publish(String(data=self._order.model_dump_json()))

    def next_answer(self, patience_s: float = math.inf) -> Answer:
        """Raises SimBridgeError once no simulator has been there for that long. A busy one may take any time."""
        seen_at, has_warned = time.monotonic(), False
        while not self._answers:
            self._executor.spin_once(timeout_sec=_SPIN_S)
            if self._node.count_publishers(ANSWERS):
                seen_at = time.monotonic()
            elif time.monotonic() > seen_at + patience_s:
                raise SimBridgeError(_NOBODY)
            elif time.monotonic() > seen_at + _WARN_AFTER_S and not has_warned:
                log.warning("%s Still waiting.", _NOBODY)
                has_warned = True
        return self._answers.pop(0)

    def withdraw(self) -> None:
        self._orders.publish(String(data=Order(id=self._order.id, task=None).model_dump_json()))
        self._orders.wait_for_all_acked(_LAST_DELIVERY)

    def _receive(self, message: String) -> None:
        if self._order.id in message.data:
            self._answers.append(Answer.model_validate_json(message.data))
