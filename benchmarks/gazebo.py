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
ACTIVATE = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done; exec "$@"'


def environment(prefix: Path) -> dict[str, str]:
    """The variables with which `ACTIVATE` runs a command in a conda environment."""
    return {
        "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "CONDA_PREFIX": str(prefix),
        "LD_LIBRARY_PATH": "",
        "LIBGL_ALWAYS_SOFTWARE": "1",
    }


class Gazebo:
    """conda-forge's `gz-sim8`. It has no Python bindings for its transport, so its listener is compiled."""

    def __init__(self, prefix: Path, scratch: Path) -> None:
        self._listener = scratch / "gazebo_listener"
        self._variables = environment(prefix) | {"GZ_SIM_RESOURCE_PATH": str(scenes.FOLDER)}
        folders = [f"-I{prefix}/include", *(f"-I{each}" for each in prefix.glob("include/gz/*")), f"-L{prefix}/lib"]
        libraries = ["-lgz-transport13", "-lgz-msgs10", "-lprotobuf", f"-Wl,-rpath,{prefix}/lib"]
        source = Path(__file__).with_name("gazebo_listener.cpp")
        command = ["c++", "-std=c++17", "-O1", source, "-o", self._listener, "-Wl,--copy-dt-needed-entries"]
        subprocess.run([*command, *folders, *libraries], check=True)

    @classmethod
    def find(cls, prefix: Path | None, scratch: Path) -> "Gazebo | None":
        """In that conda environment, or the one on the PATH. None without it, or without a virtual screen."""
        program = shutil.which("gz", path=prefix and prefix / "bin")
        return cls(Path(program).parents[1], scratch) if program and shutil.which("xvfb-run") else None

    def measure(self, world: str, topics: tuple[str, ...], seconds: float) -> tuple[float, float]:
        """The real-time factor over that much wall time after a warm-up, and the server's peak memory in MB."""
        command = (
            "bash",
            "-c",
            ACTIVATE,
            "-",
            "xvfb-run",
            "-a",
            "gz",
            "sim",
            "-s",
            "-r",
            scenes.FOLDER / f"{world}.sdf",
        )
        with (
            started(*command, variables=self._variables, stderr=subprocess.DEVNULL) as server,
            started(
                self._listener, *topics, variables=self._variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
            ) as listener,
        ):
            deadline = time.monotonic() + _PATIENCE_S
            while not ask(listener)["fewest"]:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Gazebo gave no message on one of {topics}.")
                time.sleep(0.5)
            time.sleep(_WARM_UP_S)
            first = ask(listener)
            time.sleep(seconds)
            last = ask(listener)
            members = subprocess.check_output(["pgrep", "-s", str(server.pid)], text=True).split()
            peak_mb = max(memory_mb(int(pid)) for pid in members)
        return (last["simulated_s"] - first["simulated_s"]) / (last["wall_s"] - first["wall_s"]), peak_mb
