"""Large jobs against ones a tenth of their size, and how soon one past a limit is refused."""

import logging
import math
import multiprocessing
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks import stepping
from benchmarks.node import ROVER
from benchmarks.processes import memory_mb
from benchmarks.table import Row
from sim_bridge import SimBridgeError, Simulation
from sim_bridge.common import limits

_STEPS = 500
_ROOM_CELLS = 100
_BOX = "<geometry><box><size>0.5 0.4 0.3</size></box></geometry>"
_CRATE = f"""<sdf version="1.9"><model name="crate"><static>true</static><link name="box">
<collision name="box">{_BOX}</collision><visual name="box">{_BOX}</visual></link></model></sdf>"""


def _grid(count: int, spacing_m: float) -> list[tuple[float, float]]:
    side = math.isqrt(count - 1) + 1
    return [(spacing_m * (1 + index % side), spacing_m * (1 + index // side)) for index in range(count)]


def _config(folder: Path, world: str, places: list[tuple[float, float]]) -> Path:
    robots = "".join(f"\n- {{description: {ROVER}, xyz: [{x}, {y}, 0.1]}}" for x, y in places)
    (folder / "run.yaml").write_text(f"world: {world}\nrobots: {robots}")
    return folder / "run.yaml"


def _included(folder: Path, count: int) -> Path:
    (folder / "crate").mkdir(exist_ok=True)
    (folder / "crate/model.sdf").write_text(_CRATE)
    includes = "\n".join(
        f"<include><uri>model://crate</uri><name>c{index}</name><pose>{x} {y} 0.15 0 0 {index}</pose></include>"
        for index, (x, y) in enumerate(_grid(count, 2))
    )
    ground = "<include><uri>model://ground_plane</uri></include>"
    (folder / "store.sdf").write_text(f'<sdf version="1.9"><world name="store">{ground}{includes}</world></sdf>')
    return _config(folder, "store.sdf", [(0, 0)])


def _fleet(folder: Path, count: int) -> Path:
    return _config(folder, "null", _grid(count, 2))


def _mapped(folder: Path, cells: int) -> Path:
    """Square rooms of 5 m, each with two doors."""
    index = np.arange(math.isqrt(cells)) % _ROOM_CELLS
    is_line, is_door = index < 2, abs(index - _ROOM_CELLS // 2) < 10
    is_wall = np.outer(is_line, ~is_door) | np.outer(~is_door, is_line)
    Image.fromarray(np.where(is_wall, np.uint8(0), np.uint8(254))).save(folder / "rooms.pgm")
    thresholds = "occupied_thresh: 0.65\nfree_thresh: 0.196"
    (folder / "rooms.yaml").write_text(f"image: rooms.pgm\nresolution: 0.05\norigin: [0, 0, 0]\n{thresholds}")
    return _config(folder, "rooms.yaml", [(1.5, 1.5)])


def _drive(config: Path) -> None:
    sim = Simulation.from_config(config)
    for rover in map(sim.robot, sim.robots):
        for wheel, speed in stepping.SPEEDS.items():
            rover.joint(wheel).command(velocity=speed)
    sim.step(_STEPS)
    assert sim.robot("rover").sensor("lidar_link").read() is not None


def _cost(config: Path) -> tuple[float, float, bool]:
    """Processor seconds, peak megabytes, and whether it was refused. A lone rover loads the kernels first."""
    logging.disable(logging.WARNING)
    (config.parent / "lone").mkdir(exist_ok=True)
    _drive(_fleet(config.parent / "lone", 1))
    start, is_refused = time.process_time(), False
    try:
        _drive(config)
    except SimBridgeError:
        is_refused = True
    return time.process_time() - start, memory_mb(os.getpid()), is_refused


def _in_new_process(config: Path) -> tuple[float, float, bool]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_cost, (config,))


_JOBS: dict[str, tuple[Callable[[Path, int], Path], int, int]] = {
    "included models": (_included, 5000, limits.MAX_EXPANDED_PARTS // 2 + 1),
    "robots": (_fleet, 100, limits.MAX_YAML_VALUES // 8 + 1),
    "cells of a map": (_mapped, 10_000**2, (math.isqrt(limits.MAX_MAP_CELLS) + 1) ** 2),
}
"""What writes its files, its large size, and a size just past its limit."""


def rows(folder: Path) -> Iterator[Row]:
    """A job is to load, drive for a second and take one scan."""
    for kind, (write, size, too_many) in _JOBS.items():
        small, large, excess = (_in_new_process(write(folder, count)) for count in (size // 10, size, too_many))
        assert [small[2], large[2], excess[2]] == [False, False, True], kind
        figures = f"{large[0]:.2f} s, {small[0]:.2f} s; {large[1]:.0f} MB, {small[1]:.0f} MB"
        growth = max(large[0] / small[0], large[1] / small[1])
        yield Row(f"{size:,} {kind}, against a tenth", figures, growth, most=10)
        yield Row(f"Refusing {too_many:,} {kind}", "", excess[0], " s", most=2)
