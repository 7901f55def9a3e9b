"""The processes that benchmarks start. Their traffic stays on this machine."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
LOCAL = {
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
    "ROS_DOMAIN_ID": os.environ.get("ROS_DOMAIN_ID", "81"),
    "GZ_IP": "127.0.0.1",
    "GZ_PARTITION": f"sim_bridge_{os.getpid()}",
}


@contextmanager
def started(
    *command: object, variables: Mapping[str, str] | None = None, **pipes: int
) -> Iterator[subprocess.Popen[str]]:
    """On the way out, it and all that it started are ended."""
    environment = {**os.environ, **LOCAL, **(variables or {})}
    with subprocess.Popen(
        list(map(str, command)), env=environment, cwd=ROOT, text=True, start_new_session=True, **pipes
    ) as process:  # type: ignore[call-overload]
        try:
            yield process
        finally:
            if process.stdin:  # which ends a listener
                with suppress(BrokenPipeError, subprocess.TimeoutExpired):
                    process.stdin.close()
                    process.wait(5)
            for number in (signal.SIGINT, signal.SIGKILL):
                with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                    os.killpg(process.pid, number)
                    process.wait(5)


@contextmanager
def simulator(*arguments: object, variables: Mapping[str, str] | None = None) -> Iterator[subprocess.Popen[str]]:
    """`sim_bridge run`, once it is ready."""
    command = (sys.executable, "-m", "sim_bridge", "run", *arguments)
    with started(*command, variables=variables, stderr=subprocess.PIPE) as process:
        assert process.stderr
        said = []
        while "Simulating" not in (line := process.stderr.readline()):
            said.append(line)
            if not line:
                raise RuntimeError("".join(said))
        yield process


def ask(listener: subprocess.Popen[str]) -> dict[str, Any]:
    """A listener's figures so far."""
    assert listener.stdin
    assert listener.stdout
    print(file=listener.stdin, flush=True)
    return dict(json.loads(listener.stdout.readline()))


def memory_mb(pid: int, field: str = "VmHWM") -> float:
    """The peak resident memory, or with `VmRSS` the present one. 0 for a process that has ended."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024
