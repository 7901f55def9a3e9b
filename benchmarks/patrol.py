"""Nav2 patrols while `--record` runs and Chromium watches. It needs both, and test/ on PYTHONPATH."""

import itertools
import multiprocessing
import os
import re
import struct
import sys
import tempfile
import time
from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
import yaml
from rosbags.highlevel import AnyReader
from support import browser, nav2
from support.graph import Graph, nanoseconds

from benchmarks.nav2 import write_parameters
from benchmarks.processes import LOCAL, memory_mb

FACTOR = 4
CLOCK_PERIOD_S = 0.06
LIGHT_MPPI = {"batch_size": 400, "regenerate_noises": False, "visualize": False}
"""With its stock parameters, the controller fills a core."""
RATES_HZ = {
    "/clock": 1 / CLOCK_PERIOD_S,
    "/imu": 200,
    "/scan": 5,
    "/odom": 30,
    "/joint_states": 30,
    "/tf": 30,
    "/turtlebot3_waffle/ground_truth": 50,
    "/turtlebot3_waffle/ground_truth/joint_states": 100,
}
"""From the waffle's SDF and the manual."""
UNSTAMPED = ("/tf_static", "/robot_description")
MOST_GROWTH = 0.01
"""Of resident memory, from the first quarter to the last."""
LEAST_REACHED = 0.9
_LOOK_S = 10
_STAMP = struct.Struct("<iI")


@dataclass
class Patrol:
    """All but `start_s` have an entry for the end of each goal."""

    start_s: float
    simulated_s: list[float] = field(default_factory=list)
    wall_s: list[float] = field(default_factory=list)
    resident_mb: list[float] = field(default_factory=list)
    driven_m: list[float] = field(default_factory=list)
    succeeded: list[bool] = field(default_factory=list)

    def quarters_mb(self) -> list[float]:
        moments = np.linspace(0, self.simulated_s[-1], 400)
        return list(np.median(np.interp(moments, self.simulated_s, self.resident_mb).reshape(4, -1), axis=1))


def _watch(url: str, picture: Path, pipe: Connection) -> None:
    os.nice(19)
    with browser.chromium() as chromium, browser.Viewer(chromium, url, draws=True, is_frugal=True) as viewer:
        pipe.send("shown")
        times = [viewer.time]
        while not pipe.poll():
            viewer.page.wait_for_timeout(1000 * _LOOK_S)
            times.append(viewer.time)
        viewer.page.screenshot(path=picture)
        pipe.send((times, list(map(str, viewer.errors))))


@contextmanager
def watched(url: str, picture: Path) -> Iterator[tuple[list[float], list[str]]]:
    """Afterwards, the lists hold the times that the page showed, and its errors."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_watch, args=(url, picture, theirs))
    process.start()
    theirs.close()
    ours.recv()
    times: list[float] = []
    errors: list[str] = []
    try:
        yield times, errors
    finally:
        ours.send("over")
        times[:], errors[:] = ours.recv()
        process.join()


def write_fast_parameters(path: Path) -> None:
    write_parameters(path, FACTOR, ["local_costmap", "global_costmap"], server_timeout=1000)
    tree = yaml.safe_load(path.read_text())
    tree["controller_server"]["ros__parameters"]["FollowPath"] |= LIGHT_MPPI
    path.write_text(yaml.safe_dump(tree))


def go_round(robot: nav2.Navigator, pid: int, seconds: float) -> Patrol:
    """The ten goals, again and again. After one that Nav2 gives up comes the next."""
    patrol, began = Patrol(nanoseconds(robot.truth[-1].header.stamp) / 1e9), time.monotonic()
    for goal in itertools.cycle(nav2.GOALS):
        del robot.truth[:-1]
        robot.send(goal)
        try:
            patrol.succeeded.append(robot.succeeds())
        except AssertionError as error:
            print(f"The patrol ends early: {error}", file=sys.stderr)
            break
        patrol.simulated_s.append(nanoseconds(robot.truth[-1].header.stamp) / 1e9 - patrol.start_s)
        patrol.wall_s.append(time.monotonic() - began)
        patrol.resident_mb.append(memory_mb(pid, "VmRSS"))
        patrol.driven_m.append(np.linalg.norm(np.diff(robot.path[:, :2], axis=0), axis=1).sum())
        outcome = "reached" if patrol.succeeded[-1] else "given up"
        print(f"{patrol.simulated_s[-1]:.0f} s: {outcome}, {patrol.resident_mb[-1]:.1f} MB", file=sys.stderr)
        if patrol.simulated_s[-1] >= seconds:
            break
    return patrol


def read_stamps(bag: Path) -> dict[str, np.ndarray]:
    """Each topic's, in ns, from the messages' own bytes. This reader of MCAP shares no code with the writer."""
    streams: dict[str, array[int]] = defaultdict(lambda: array("q"))
    with AnyReader([bag]) as reader:
        for connection, _, data in reader.messages([x for x in reader.connections if x.topic not in UNSTAMPED]):
            offset = 8 if connection.topic == "/tf" else 4  # its list's length comes first
            sec, nanosec = _STAMP.unpack_from(data, offset)
            streams[connection.topic].append(sec * 10**9 + nanosec)
    return {name: np.array(stamps) for name, stamps in streams.items()}


def count_faults(stamps_ns: np.ndarray, rate_hz: float, start_s: float, end_s: float) -> tuple[int, int]:
    """How many samples are missing, from the first or `start_s` to the last or `end_s`, and how many are repeated."""
    numbers = np.floor((stamps_ns + 1) * rate_hz / 1e9).astype(int)
    first = numbers.min(initial=int(start_s * rate_hz))
    last = numbers.max(initial=int(end_s * rate_hz))
    distinct = len(np.unique(numbers))
    return int(last - first + 1 - distinct), len(numbers) - distinct


def judge_bag(bag: Path, start_s: float, least_end_s: float) -> bool:
    """Prints each topic's count, and says whether all are whole."""
    streams = read_stamps(bag)
    end_s = max(streams["/clock"][-1] / 1e9, least_end_s)
    print(f"The bag has {sum(map(len, streams.values())):,} stamped messages in {bag.stat().st_size / 1e6:.0f} MB")
    is_whole = True
    for name, rate_hz in RATES_HZ.items():
        stamps_ns = streams.pop(name, np.zeros(0, int))
        missing, repeated = count_faults(stamps_ns, rate_hz, start_s, end_s)
        print(f"  {name}: {len(stamps_ns):,} at {rate_hz:.4g} Hz; {missing} missing, {repeated} repeated")
        is_whole &= missing == repeated == 0
    for name, stamps_ns in streams.items():
        print(f"  {name}: {len(stamps_ns):,}, at no known rate")
    return is_whole and not streams


def run(seconds: float, folder: Path) -> dict[str, bool]:
    """Prints the figures, and returns whether each condition holds."""
    bag, parameters = folder / "patrol.mcap", folder / "nav2.yaml"
    write_fast_parameters(parameters)
    with closing(Graph(dict(os.environ), folder)) as graph:
        options = ("--real-time-factor", FACTOR, "--clock-period", CLOCK_PERIOD_S, "--record", bag, "--web", 0)
        nav2.launch(graph, "tb3_simulation_launch.py", f"params_file:={parameters}", options=options)
        robot = nav2.ready_waffle(graph)
        (pid,) = re.findall(r"\[gz-\d+\]: process started with pid \[(\d+)\]", graph.simulator.output)
        url = re.findall(r"http://127\.0\.0\.1:\d+", graph.simulator.output)[0]
        with watched(url, folder / "page.png") as (shown_s, page_errors):
            graph.pass_time(robot.truth, 1)
            patrol = go_round(robot, int(pid), seconds)
    simulated_s, quarters = patrol.simulated_s[-1], patrol.quarters_mb()
    end_s = patrol.start_s + simulated_s
    print(f"{simulated_s:.0f} s at {simulated_s / patrol.wall_s[-1]:.1f} times real time")
    print(f"Nav2 reached {sum(patrol.succeeded)} of {len(patrol.succeeded)} goals, over {sum(patrol.driven_m):.0f} m")
    print(f"Resident memory in each quarter: {', '.join(f'{each:.1f}' for each in quarters)} MB")
    print(f"The page's time rose at {np.sum(np.diff(shown_s) > 0)} of {len(shown_s) - 1} looks; errors: {page_errors}")
    return {
        "It ran to the end": simulated_s >= seconds,
        "Nav2 patrolled": np.mean(patrol.succeeded) >= LEAST_REACHED,
        "Memory is flat": quarters[-1] <= quarters[0] * (1 + MOST_GROWTH),
        "The page kept up": shown_s[-1] >= end_s - FACTOR * _LOOK_S and not page_errors,
        "No message is lost": judge_bag(bag, patrol.start_s, end_s),
    }


def main(
    seconds: Annotated[float, typer.Argument(help="Simulated ones.")] = 7200,
    keep: Annotated[Path | None, typer.Option(help="A folder for the bag, the log and a picture of the page.")] = None,
) -> None:
    """Exits with 1 where a condition fails."""
    os.environ.update(LOCAL)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(keep or temporary).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        conditions = run(seconds, folder)
    for name, holds in conditions.items():
        print(f"{name}: {'yes' if holds else 'NO'}")
    raise typer.Exit(not all(conditions.values()))


if __name__ == "__main__":
    typer.run(main)
