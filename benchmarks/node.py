"""Whole runs of `sim_bridge run`, with one light listener."""

import functools
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchmarks import scenes
from benchmarks.processes import ask, memory_mb, simulator, started
from sim_bridge.common.notes import READY
from sim_bridge.engine import run_plan
from sim_bridge.engine.core import Engine

ROVER = scenes.FOLDER / "rover.urdf"
FOUR_SENSORS = "/(points|image_raw|imu)$"
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**28)}
"""Or the listener would spend most of its time on fresh pages for each image."""
_WARM_UP_SHARE = 0.2
_LAST_MESSAGES_S = 0.5


@dataclass(frozen=True)
class Run:
    """`factor` is the real-time factor after a warm-up. `delivered` is each topic's share of its messages."""

    factor: float
    delivered: dict[str, float]
    stale_stamps: int
    peak_mb: float
    resident_mb: list[float]
    """Now and then, from the end of the warm-up."""
    turning: float
    """The slowest turn that an IMU felt at the end, in rad/s."""


@functools.cache
def _rates(*flags: tuple[str, object]) -> dict[str, float | None]:
    plan = run_plan.plan(dict(flags))
    engine = Engine(plan.run, requests=plan.requests)
    return {topic.name: topic.rate_hz for robot in engine.instances.values() for topic in robot.all_topics()}


def listen(pattern: str, seconds: float, *, driving: Mapping[str, str] | None = None, **flags: object) -> Run:
    """Simulates that long, flat out unless the flags say otherwise, with the topics that match subscribed.

    `driving` has the listener's variables.
    """
    rates = _rates(*flags.items())
    words = [value if name == "robot" else f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
    listening = (sys.executable, "-m", "benchmarks.listener", pattern, *rates)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        simulator("--paused", f"--duration={seconds}", "--real-time-factor=0", *words) as process,
        started(*listening, variables={**_KEEP_MEMORY, **(driving or {})}, **pipes) as listener,
    ):
        assert listener.stdout
        listener.stdout.readline()
        marks, resident, peak = [], [], 0.0
        while process.poll() is None:
            counts = ask(listener)
            fastest = max(counts, key=lambda topic: rates.get(topic) or 0)
            simulated_s = counts[fastest][0] / rates[fastest]
            peak = max(peak, memory_mb(process.pid))
            if _WARM_UP_SHARE * seconds < simulated_s < 0.97 * seconds:
                marks.append((simulated_s, time.perf_counter()))
                resident.append(memory_mb(process.pid, "VmRSS"))
            time.sleep(0.1)
        time.sleep(_LAST_MESSAGES_S)
        counts = ask(listener)
    delivered = {topic: count / (rate * seconds) for topic, (count, *_) in counts.items() if (rate := rates.get(topic))}
    factor = (marks[-1][0] - marks[0][0]) / (marks[-1][1] - marks[0][1])
    turning = min((turn for _, _, turn in counts.values() if turn is not None), default=0.0)
    return Run(factor, delivered, sum(counts[topic][1] for topic in delivered), peak, resident, turning)


def fleet_config(folder: Path, count: int) -> Path:
    """Benchmark rovers with a 2D lidar and an IMU, on a ring in `hall`."""
    text = ROVER.read_text().replace("OS1", "RPLIDAR_S2E").replace("num>3", "num>2").replace(">points<", ">scan<")
    before, _, cameras = text.partition('<sensor name="camera_link"')
    (folder / "rover.urdf").write_text(before + cameras[cameras.index('<sensor name="imu_link"') :])
    rows = [
        f"- {{description: rover.urdf, xyz: [{1.1 * (i % 4) - 1.6:.1f}, {1.1 * (i // 4) - 1.9:.1f}, 0.1]}}"
        for i in range(count)
    ]
    (folder / "fleet.yaml").write_text("\n".join([f"world: {scenes.FOLDER / 'hall.xml'}", "robots:", *rows]))
    return folder / "fleet.yaml"


def start_and_stop_s() -> tuple[float, float, float]:
    """The demo's time to its first `/clock`, with an empty cache and with a warm one, and from SIGINT to its end."""
    times = []
    with tempfile.TemporaryDirectory() as cache:
        for _ in range(4):
            start = time.perf_counter()
            command = (sys.executable, "-m", "sim_bridge", "run", "--real-time-factor=0")
            with started(*command, variables={"NUMBA_CACHE_DIR": cache}, stderr=subprocess.PIPE) as process:
                assert process.stderr
                next(line for line in process.stderr if READY in line)  # logged just before that message
                ready = time.perf_counter()
                process.send_signal(signal.SIGINT)
                process.wait()
                times.append((ready - start, time.perf_counter() - ready))
    return times[0][0], sorted(ready for ready, _ in times[1:])[1], max(stop for _, stop in times)
