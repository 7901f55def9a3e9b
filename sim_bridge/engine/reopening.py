"""An engine from a snapshot alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim_bridge.common.files import Place
from sim_bridge.common.settings import RunSettings
from sim_bridge.common.validation import Raw
from sim_bridge.engine import snapshot, snapshot_file
from sim_bridge.engine.core import Engine

_GROUND = "sim_bridge/model/ground.xml"


def reopen(path: Path, overrides: Mapping[str, Any]) -> Engine:
    """In the world that it was saved in, with these of a run's settings in place of the saved ones."""
    header = snapshot_file.read(path)[0]
    world = None if header.world_file.endswith(_GROUND) else header.world_file
    saved = {"timestep": header.step_ns / 1e9, "gravity": header.gravity, "water": header.water, "wind": header.wind}
    saved |= {"world": world} | header.world_settings
    engine = Engine(Raw.at(Place(str(path)), saved | dict(overrides)).check(RunSettings))
    snapshot.restore(engine, path)
    return engine
