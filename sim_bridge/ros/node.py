"""Starts the node, builds the world that was asked for, runs it, and ends cleanly."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import rclpy
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import READY, log
from sim_bridge.common.signals import Interruption
from sim_bridge.control import host, timing
from sim_bridge.engine import run_plan
from sim_bridge.engine.core import Engine
from sim_bridge.engine.warming import warm_up
from sim_bridge.engine.world_reading import read_world, residents
from sim_bridge.model.world import World
from sim_bridge.ros import controllers, rviz
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.convert import parameter_values
from sim_bridge.ros.diagnostics import Diagnostics
from sim_bridge.ros.parameters import Parameters
from sim_bridge.ros.player import Player
from sim_bridge.ros.services import serve_basics

_LAST_DELIVERY_S = 0.5


def run(
    flags: Mapping[str, Any],
    ros_arguments: Sequence[str],
    interruption: Interruption,
    rviz_config: Path | None,
    find_viewer: Callable[[], Callable[[Engine], Any]],
) -> None:
    """`flags` are the command line's options, which win over ROS parameters. `find_viewer` gives a class of window."""
    with ExitStack() as stack:
        node = _start_node(ros_arguments, stack)
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        stack.callback(executor.shutdown, 0.0)
        plan = run_plan.plan(flags, parameter_values(node), lambda topic: _await_description(node, executor, topic))
        viewer = find_viewer() if plan.run.viewer else None
        engine = Engine(plan.run, _fitted_world(plan))
        engine.spawn(plan.requests)
        warm_up(engine)

        bridge = Bridge(node, engine)
        stack.callback(bridge.close)
        bridge.changed()
        player = Player(bridge, executor, plan.run)
        Parameters(player, plan.run)
        Diagnostics(player)
        _serve(player)
        if viewer:
            window = stack.enter_context(viewer(engine))
            player.chores.append(lambda: None if window.show() else player.end())
        if rviz_config:
            rviz.write_config(engine, rviz_config)
        interruption.defer_to(player.end)
        log.info("%s: %s.", READY, ", ".join(engine.instances) or "an empty world")
        player.play()
        deadline = time.monotonic() + _LAST_DELIVERY_S
        for publisher in node.publishers:
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0)))


def _start_node(arguments: Sequence[str], stack: ExitStack) -> Node:
    try:
        rclpy.init(args=["sim_bridge", *arguments], signal_handler_options=SignalHandlerOptions.NO)
        stack.callback(rclpy.try_shutdown)
        node = Node("sim_bridge", automatically_declare_parameters_from_overrides=True)
    except Exception as error:  # rclpy's error types are private
        raise SimBridgeError(f"ROS cannot start with these arguments and this environment: {error}") from None
    stack.callback(node.destroy_node)
    for subscription in list(node.subscriptions):  # with use_sim_time, it would listen to its own /clock
        node.destroy_subscription(subscription)
    stack.callback(setattr, log, "handlers", log.handlers)
    log.handlers = [_RosHandler(node)]
    return node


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


def _await_description(node: Node, executor: SingleThreadedExecutor, topic: str) -> str:
    received: list[String] = []
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    subscription = node.create_subscription(String, topic, received.append, latched)
    log.info("Waiting for a description on %s.", topic)
    while not received:
        executor.spin_once(timeout_sec=0.1)
    node.destroy_subscription(subscription)
    return received[0].data


def _fitted_world(plan: run_plan.Plan) -> World:
    """Where neither the user nor the world sets a timestep, it is one that suits every controller manager."""
    run = plan.run
    world = read_world(run)
    if run.timestep or world.has_own_timestep or host.missing_packages():
        return world
    robots = [request.settings for request in (*residents(world), *plan.requests)]
    rates = [controllers.update_rate(x.controllers, (x.namespace or "").strip("/")) for x in robots if x.controllers]
    step_ns = timing.fitting_step_ns(rates, world.step_ns)
    if not rates or step_ns == world.step_ns:
        return world
    log.info(
        "The timestep is %.9g s, to divide the period of controllers at %s Hz.",
        step_ns / 1e9,
        ", ".join(map(str, set(rates))),
    )
    return read_world(run.model_copy(update={"timestep": step_ns / 1e9}))


def _serve(player: Player) -> None:
    serve_basics(player)
    try:
        from sim_bridge.ros.standard import serve_standard
    except ImportError:
        log.info("simulation_interfaces is not installed, so its services are off. Pause, reset and snapshots work.")
    else:
        serve_standard(player)
