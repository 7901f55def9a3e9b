"""Starts the node, builds the world that was asked for, runs it, and ends cleanly."""

import ctypes
import gc
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from rclpy.duration import Duration

from sim_bridge.common.notes import READY, log
from sim_bridge.common.signals import Interruption
from sim_bridge.control import host, timing
from sim_bridge.engine import run_plan
from sim_bridge.engine.core import Engine
from sim_bridge.engine.warming import warm_up
from sim_bridge.engine.world_reading import read_world, residents
from sim_bridge.formats.ros_gz.gz_sim import GzSim
from sim_bridge.model.world import World
from sim_bridge.recording import check_recordable
from sim_bridge.ros import controllers, rviz
from sim_bridge.ros.bagging import record
from sim_bridge.ros.bridge import Bridge
from sim_bridge.ros.convert import parameter_values
from sim_bridge.ros.diagnostics import Diagnostics
from sim_bridge.ros.parameters import Parameters
from sim_bridge.ros.player import Player
from sim_bridge.ros.rivals import RivalClocks
from sim_bridge.ros.services import serve_basics
from sim_bridge.ros.stand_in.channel import Desk
from sim_bridge.ros.stand_in.server import Server
from sim_bridge.ros.stand_in.world import start_engine
from sim_bridge.ros.startup import await_description, start_node
from sim_bridge.ros.watching import serve_view
from sim_bridge.web import require_viser

_LAST_DELIVERY_S = 0.5


def run(
    flags: Mapping[str, Any],
    ros_arguments: Sequence[str],
    interruption: Interruption,
    rviz_config: Path | None,
    find_viewer: Callable[[], Callable[[Engine], Any]],
    *,
    gz_sim: GzSim | None = None,
) -> None:
    """`flags` are the command line's options, which win over ROS parameters. `find_viewer` gives a class of window."""
    with ExitStack() as stack:
        node, executor = start_node("sim_bridge", ros_arguments, stack)
        plan = run_plan.plan(flags, parameter_values(node), lambda topic: await_description(node, executor, topic))
        viewer = find_viewer() if plan.run.viewer else None
        if plan.run.web is not False:
            require_viser()
        if plan.run.record:
            check_recordable(plan.run.record)
        desk = Desk(node, executor) if plan.run.as_gazebo else None
        if gz_sim and desk:
            engine = start_engine(gz_sim, plan.run, desk, stack)
            plan = replace(plan, run=engine.run)
            engine.spawn(plan.requests)
        else:
            engine = Engine(plan.run, _fitted_world(plan), plan.requests)
        warm_up(engine)
        _return_free_memory()

        bridge = Bridge(node, engine)
        stack.callback(bridge.close)
        bridge.changed()
        player = Player(bridge, executor, plan.run)
        Parameters(player, plan.run)
        Diagnostics(player)
        player.chores.append(RivalClocks(node))
        _serve(player)
        if desk:
            Server(player, desk, find_viewer, stack, has_window=bool(gz_sim and gz_sim.has_window))
        if viewer:
            window = stack.enter_context(viewer(engine))
            player.chores.append(lambda: None if window.show(player.toggle_paused) else player.end())
        if plan.run.web is not False:
            serve_view(player, plan.run, stack)
        if plan.run.record:
            record(player, plan.run.record, stack)
        if rviz_config:
            rviz.write_config(engine, rviz_config)
        interruption.defer_to(player.end)
        log.info("%s: %s.", READY, ", ".join(engine.instances) or "no robot yet")
        player.play()
        deadline = time.monotonic() + _LAST_DELIVERY_S
        for publisher in node.publishers:
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0)))


def _return_free_memory() -> None:
    """Building a world leaves much, in pieces that the C library would keep."""
    gc.collect()
    ctypes.CDLL(None).malloc_trim(0)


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
