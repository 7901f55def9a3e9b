"""Bags and videos of a run. Their libraries are imported only when one is asked for."""

from collections.abc import Callable
from pathlib import Path

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.extras import require_extra
from sim_bridge.engine.core import Engine
from sim_bridge.engine.pictures import Shot
from sim_bridge.recording.recorder import Recorder, Recording

__all__ = ["Recorder", "Recording", "check_recordable", "start_recorder"]


def check_recordable(path: Path) -> bool:
    """Returns whether it is a video's name, and not a bag's. Raises SimBridgeError for neither."""
    suffix = path.suffix.lower()
    if suffix not in (".mcap", ".mp4"):
        raise SimBridgeError(f"{path}: a recording's name should end in .mcap, for ROS 2 messages, or .mp4, for video.")
    require_extra("video" if suffix == ".mp4" else "record", f"Writing {path.name}")
    return suffix == ".mp4"


def start_recorder(engine: Engine, path: Path, shot: Shot, rename: Callable[[str], str] = str) -> Recorder:
    """`rename` gives a topic's name in a bag."""
    if check_recordable(path):
        from sim_bridge.recording.video import VideoRecorder

        return VideoRecorder(engine, path, shot)
    if shot.model_fields_set:
        raise SimBridgeError(f"{path}: {' and '.join(sorted(shot.model_fields_set))} can be set only for a video.")
    from sim_bridge.recording.bag import BagRecorder

    return BagRecorder(engine, path, rename)
