"""Starts a node that logs through ROS. It imports nothing of the simulation, so small tools can use it."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import log


def start_node(name: str, arguments: Sequence[str], stack: ExitStack) -> tuple[Node, SingleThreadedExecutor]:
    """`stack` gets what ends both."""
    try:
        rclpy.init(args=[name, *arguments], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.try_shutdown)
        node = Node(name, automatically_declare_parameters_from_overrides=True)
    except Exception as error:  # rclpy's error types are private
        raise SimBridgeError(f"ROS cannot start with these arguments and this environment: {error}") from None
    stack.callback(node.destroy_node)
    for subscription in list(node.subscriptions):  # with use_sim_time, it would listen to /clock
        node.destroy_subscription(subscription)
    stack.callback(setattr, log, "handlers", log.handlers)
    log.handlers = [_RosHandler(node)]
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    stack.callback(executor.shutdown, 0.0)
    return node, executor


class _RosHandler(logging.Handler):
    def __init__(self, node: Node) -> None:
        super().__init__()
        self._logger = node.get_logger()

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy ties a severity to each line of code that logs.
        if record.levelno >= logging.ERROR:
            self._logger.error(record.getMessage())
        elif record.levelno >= logging.WARNING:
            self._logger.warning(record.getMessage())
        else:
            self._logger.info(record.getMessage())


def await_description(node: Node, executor: SingleThreadedExecutor, topic: str) -> str:
    received: list[String] = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    subscription = node.create_subscription(String, topic, received.append, latched)
    log.info("Waiting for a description on %s.", topic)
    while not received:
        executor.spin_once(timeout_sec=0.1)
    node.destroy_subscription(subscription)
    return received[0].data
