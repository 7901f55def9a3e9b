"""Gazebo Harmonic, flat out with one listener, on a virtual screen with software OpenGL and no network."""

import os
import shutil
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.processes import ask, memory_mb, started

_PATIENCE_S = 300
_LEAST_SIMULATED_S = 0.4
_WARM_UP_S, _LEAST_WARM_UP_MESSAGES = 2, 3
ACTIVATE = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done; exec "$@"'
_SERVE_AND_LISTEN = """ip link set lo up multicast on && ip route add 224.0.0.0/4 dev lo || exit
(xvfb-run -a gz sim -s -r "$0" > "$HOME/gazebo.txt" 2>&1; kill $$) < /dev/null &
exec "$@"
"""


class Run(NamedTuple):
    factor: float
    """The real-time factor after a warm-up."""
    peak_mb: float
    """Of the server alone."""
    turning: float
    """The slowest turn that an IMU felt at the end, in rad/s."""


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
        self._variables = environment(prefix) | {"HOME": str(scratch)}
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

    def measure(self, world: Path, resources: Sequence[Path], topics: Sequence[str], seconds: float) -> Run:
        """Over that much wall time at least. Each of the topics that ends in `cmd_vel` gets a command to circle."""
        script = ("bash", "-c", _SERVE_AND_LISTEN, world, self._listener, *topics)
        variables = self._variables | {"GZ_SIM_RESOURCE_PATH": os.pathsep.join(map(str, resources))}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with started("unshare", "-rn", "bash", "-c", ACTIVATE, "-", *script, variables=variables, **pipes) as listener:
            deadline = time.monotonic() + _PATIENCE_S
            while ask(listener)["fewest"] < _LEAST_WARM_UP_MESSAGES:
                time.sleep(0.3)
                if listener.poll() is not None or time.monotonic() > deadline:
                    said = Path(variables["HOME"], "gazebo.txt").read_text()
                    raise RuntimeError(f"Gazebo gave no message on one of {topics}.\n{said}")
            time.sleep(_WARM_UP_S)
            first = ask(listener)
            time.sleep(seconds)
            while (last := ask(listener))["simulated_s"] - first["simulated_s"] < _LEAST_SIMULATED_S:
                time.sleep(0.5)
            members = subprocess.check_output(["pgrep", "-s", str(listener.pid)], text=True).split()
            peak_mb = max(memory_mb(int(pid)) for pid in members)
        factor = (last["simulated_s"] - first["simulated_s"]) / (last["wall_s"] - first["wall_s"])
        return Run(factor, peak_mb, last["turning"])
