"""Whether lockstep repeats under load, and how fast it runs: `python -m benchmarks.lockstep`."""

import hashlib
import json
import os
import random
import subprocess
import sys
import time
from contextlib import ExitStack
from typing import Annotated, NamedTuple

import rclpy
import typer
from sensor_msgs.msg import LaserScan

from benchmarks.processes import simulator, started
from examples.lockstep_client import COMMANDS, SCANS, Wanderer

RUNS = 10
ANSWERS = 100


class Run(NamedTuple):
    """From the first scan to the last. `digest` covers every stamp and range."""

    digest: str
    simulated_s: float
    wall_s: float
    asleep_s: float


class _Sleeper(Wanderer):
    def __init__(self, longest_sleep_s: float) -> None:
        super().__init__()
        self.hash, self.asleep_s = hashlib.sha256(), 0.0
        self.marks: list[tuple[float, float, float]] = []
        self._longest_sleep_s = longest_sleep_s

    def steer(self, scan: LaserScan) -> None:
        simulated_s, start = scan.header.stamp.sec + scan.header.stamp.nanosec / 1e9, time.perf_counter()
        self.marks.append((simulated_s, start, self.asleep_s))
        self.hash.update(simulated_s.hex().encode() + scan.ranges.tobytes())
        time.sleep(random.uniform(0, self._longest_sleep_s))
        self.asleep_s += time.perf_counter() - start
        super().steer(scan)


def _be_the_client(longest_sleep_s: float) -> None:
    rclpy.init()
    node = _Sleeper(longest_sleep_s)
    while len(node.marks) < ANSWERS:
        rclpy.spin_once(node)
    spans = (last - first for first, last in zip(node.marks[0], node.marks[-1], strict=True))
    print(json.dumps([node.hash.hexdigest(), *spans]), flush=True)


def run(longest_sleep_s: float) -> Run:
    """The demo, flat out, with the example's client."""
    client = (sys.executable, "-m", "benchmarks.lockstep", f"--client={longest_sleep_s}")
    with (
        simulator("--real-time-factor=0", f"--lockstep={{after: {SCANS}, wait_for: {COMMANDS}}}"),
        started(*client, stdout=subprocess.PIPE) as process,
    ):
        return Run(*json.loads(process.communicate()[0]))


def main(client: Annotated[float | None, typer.Option(hidden=True)] = None) -> None:
    """Leave the machine alone for the first two runs."""
    if client is not None:
        _be_the_client(client)
        return
    prompt, slow = run(0), run(0.1)
    print(f"With no sleep: {prompt.simulated_s / prompt.wall_s:.1f} times real time")
    print(f"With sleeps of up to 0.1 s: the client sleeps for {slow.asleep_s / slow.wall_s:.1%} of the wall time")
    with ExitStack() as load:
        for _ in os.sched_getaffinity(0):
            load.enter_context(started(sys.executable, "-c", "while True: pass", stderr=subprocess.DEVNULL))
        same = sum(run(0.03).digest == prompt.digest for _ in range(RUNS))
    print(f"With sleeps of up to 0.03 s and every core busy: {same} of {RUNS} runs have the first run's bits")


if __name__ == "__main__":
    typer.run(main)
