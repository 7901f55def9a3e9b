"""The world of `gz sim`. A launch file may still be writing it, or may give its resource paths to other tools alone."""

import os
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from sim_bridge.common.errors import MissingAssetError, SimBridgeError
from sim_bridge.common.notes import log
from sim_bridge.common.packages import resource_paths
from sim_bridge.common.settings import RunSettings
from sim_bridge.engine.core import Engine
from sim_bridge.engine.world_reading import read_world
from sim_bridge.formats.ros_gz.gz_sim import GzSim, find_world
from sim_bridge.model.world import World
from sim_bridge.ros.stand_in.channel import Desk

_PATIENCE_IF_MISSING_S = 20.0
_PATIENCE_IF_BROKEN_S = 1.0


def start_engine(gz_sim: GzSim, run: RunSettings, desk: Desk, stack: ExitStack) -> Engine:
    """Options that the user has given to sim_bridge itself win over those of `gz sim`."""
    for warning in gz_sim.warnings:
        log.warning("%s", warning)
    scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sim_bridge-")))
    run, world = _await_world(run, desk, scratch)
    step_s = world.step_ns / 1e9
    if gz_sim.iterations and run.duration is None:
        run = run.model_copy(update={"duration": gz_sim.iterations * step_s})
    if gz_sim.steps_per_second and run.real_time_factor == 1:
        run = run.model_copy(update={"real_time_factor": gz_sim.steps_per_second * step_s})
    engine = Engine(run, world)
    if gz_sim.start_s:
        engine.set_time(round(gz_sim.start_s / step_s) * world.step_ns)
        engine.reset(keep_time=True)
    return engine


def _await_world(run: RunSettings, desk: Desk, scratch: Path) -> tuple[RunSettings, World]:
    """Tries again whenever the file changes or a tool names new folders. Those do not get to bring in xacro."""
    assert run.world
    name = run.world

    def circumstances() -> tuple[tuple[Path, ...], str, object]:
        told = dict.fromkeys(path for order in desk.pending for path in order.resource_paths)
        folders = tuple(path for path in told if path not in resource_paths())
        try:
            status = os.stat(file := find_world(name, folders, scratch))
        except (OSError, ValueError, MissingAssetError):
            return folders, name, None
        return folders, file, (status.st_size, status.st_mtime_ns)

    while True:
        folders, *_ = tried = circumstances()
        try:
            world_file = find_world(name, folders, scratch)
            found = run.model_copy(update={"world": world_file, "package_paths": (*run.package_paths, *folders)})
            return found, read_world(found, allow_xacro=run.allow_xacro or not folders)
        except SimBridgeError as error:
            if os.isatty(0):  # typed by hand, so nothing is about to provide it
                raise
            is_missing = isinstance(error, MissingAssetError)
            patience_s = _PATIENCE_IF_MISSING_S if is_missing else _PATIENCE_IF_BROKEN_S
            if is_missing:
                log.info("%s\nWaiting up to %g s for the launch file to provide it.", error, patience_s)
            deadline = time.monotonic() + patience_s
            while circumstances() == tried:
                if time.monotonic() > deadline:
                    raise
                desk.listen()
