"""The same rover, worlds and sensors in Gazebo Harmonic, on a virtual screen with software OpenGL."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks import scenes
from benchmarks.processes import ask, memory_mb, started

FOUR_SENSORS = ("/scan/points", "/image", "/depth", "/imu")
_PATIENCE_S = 300
_WARM_UP_S = 5


def find(prefix: Path | None) -> Path | None:
    """The folder of `gz` and its Python, under a prefix or on the PATH, if there is a virtual screen too."""
    program = shutil.which("gz", path=prefix and prefix / "bin")
    return Path(program).parent if program and shutil.which("xvfb-run") else None


def measure(folder: Path, world: str, topics: tuple[str, ...], seconds: float) -> tuple[float, float]:
    """The real-time factor over that much wall time after a warm-up, and the server's peak memory in MB."""
    variables = {
        "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
        "CONDA_PREFIX": str(folder.parent),
        "GZ_SIM_RESOURCE_PATH": str(scenes.FOLDER),
        "LIBGL_ALWAYS_SOFTWARE": "1",
    }
    activate = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done 2>/dev/null; exec "$@"'
    shell = ("bash", "-c", activate, "-")
    script, pipes = (
        Path(__file__).with_name("gazebo_listener.py"),
        {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE},
    )
    command = ("xvfb-run", "-a", "gz", "sim", "-s", "-r", scenes.FOLDER / f"{world}.sdf")
    with (
        started(*shell, *command, variables=variables, stderr=subprocess.DEVNULL) as server,
        started(*shell, "python3", "-P", script, *topics, variables=variables, **pipes) as listener,
    ):
        deadline = time.monotonic() + _PATIENCE_S
        while not all(ask(listener)["counts"].values()):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"Gazebo gave no message on some topic: {ask(listener)}")
            time.sleep(0.5)
        time.sleep(_WARM_UP_S)
        first = ask(listener)
        time.sleep(seconds)
        last = ask(listener)
        members = subprocess.check_output(["pgrep", "-g", str(server.pid)], text=True).split()
        peak_mb = max(memory_mb(int(pid)) for pid in members)
    return (last["simulated_s"] - first["simulated_s"]) / (last["wall_s"] - first["wall_s"]), peak_mb
