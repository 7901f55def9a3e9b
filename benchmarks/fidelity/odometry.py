"""KISS-ICP follows the rover through the hall from its OS1 clouds, with their `time` field and without."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from kiss_icp.config import load_config
from kiss_icp.kiss_icp import KissICP

from benchmarks import scenes
from benchmarks.fidelity import route
from benchmarks.fidelity.results import Result, new_plot, save_plot
from sim_bridge import SimBridgeError, Simulation

CORNERS = np.array([(0, -7), (7, 0), (0, 7), (-7, 0)])
SPEED_M_S = 1.0
EIGHT_PERIOD_S, EIGHTS = 6.0, 3
_EIGHT_SWING_RAD = 2.405
"""A heading that swings by the first zero of Bessel's J0 closes a figure of eight."""
_WHEEL_RADIUS_M, _HALF_TRACK_M = 0.1, 0.2
_LOOK_AHEAD_POINTS, _MOST_SCANS = 6, 800

Driver = Callable[[float, np.ndarray], tuple[float, float] | None]
"""From the time and the base's 4x4 pose: the speed and the rate of turn, or None at the end."""


@dataclass
class Track:
    """One odometry's positions in the world, and the true ones at the moments that they belong to."""

    estimated: np.ndarray
    true: np.ndarray

    @property
    def errors(self) -> np.ndarray:
        return np.linalg.norm(self.estimated - self.true, axis=1)

    @property
    def length(self) -> float:
        return float(np.linalg.norm(np.diff(self.true, axis=0), axis=1).sum())


def follow(points: np.ndarray) -> Driver:
    """Steers toward a point ahead on the route, and slows down to turn."""
    reached = 0

    def driver(time: float, X_WB: np.ndarray) -> tuple[float, float] | None:
        nonlocal reached
        reached += int(np.argmin(np.linalg.norm(points[reached : reached + 10] - X_WB[:2, 3], axis=1)))
        if reached >= len(points) - 2:
            return None
        x, y = (points[min(reached + _LOOK_AHEAD_POINTS, len(points) - 1)] - X_WB[:2, 3]) @ X_WB[:2, :2]
        bearing = np.arctan2(y, x)
        return SPEED_M_S * min(time, 1) * max(np.cos(bearing), 0), np.clip(3 * bearing, -1.5, 1.5)

    return driver


def figure_of_eight(time: float, _: np.ndarray) -> tuple[float, float] | None:
    """With turns of up to 2.5 rad/s."""
    pace = 2 * np.pi / EIGHT_PERIOD_S
    if time > EIGHTS * EIGHT_PERIOD_S:
        return None
    return SPEED_M_S * min(time, 1), _EIGHT_SWING_RAD * pace * np.sin(pace * time)


def drive(driver: Driver, xy: np.ndarray, yaw: float) -> dict[str, Track]:
    """With `time`, KISS-ICP's pose is that of a sweep's end. Without, it is judged against the sweep's middle."""
    sim = Simulation(scenes.FOLDER / "hall.xml")
    rover = sim.spawn(scenes.FOLDER / "rover.urdf", xyz=(*xy, 0.1), rpy=(0, 0, yaw))

    def pose(link: str) -> np.ndarray:
        return np.block([[rover.link(link).rotation, rover.link(link).position[:, np.newaxis]], [0, 0, 0, 1]])

    config = load_config(None)
    config.registration.max_num_threads = 1
    timed, untimed = KissICP(config), KissICP(config)
    sim.step(500)
    X_WS0, start_s = pose("lidar_link"), sim.time
    rows: list[list[np.ndarray]] = []
    for _ in range(_MOST_SCANS):
        true = []
        for _ in range(10):
            command = driver(sim.time - start_s, pose("base_link")) if rows else (0.0, 0.0)
            if command is None:
                with_time, end, without, middle = np.swapaxes(rows, 0, 1)
                return {"with time": Track(with_time, end), "without time": Track(without, middle)}
            for side, sign in (("left", -1), ("right", 1)):
                velocity = (command[0] + sign * _HALF_TRACK_M * command[1]) / _WHEEL_RADIUS_M
                rover.joint(f"{side}_wheel_joint").command(velocity=velocity)
            sim.step(5)
            true.append(rover.link("lidar_link").position)
        cloud = rover.sensor("lidar_link").read()
        timed.register_frame(cloud.xyz.astype(float), cloud.time.astype(float))
        untimed.register_frame(cloud.xyz.astype(float), np.array([]))
        rows.append([(X_WS0 @ timed.last_pose)[:3, 3], true[9], (X_WS0 @ untimed.last_pose)[:3, 3], true[4]])
    raise SimBridgeError("The rover never reached the end of its route.")


def check(plots: Path) -> Iterator[Result]:
    """No path is aligned with the truth, beyond starting at the same pose."""
    blocked = route.obstacles(scenes.hall().compile())
    points = route.loop_through(blocked, CORNERS, around_m=5.0)
    dx, dy = points[_LOOK_AHEAD_POINTS] - points[0]
    loop = drive(follow(points), points[0], np.arctan2(dy, dx))
    yield Result("loop: length", loop["with time"].length, "m", above=50)
    for name, track in loop.items():
        target = 1 if name == "with time" else np.inf
        yield Result(f"loop, {name}: drift at the end", 100 * track.errors[-1] / track.length, "%", below=target)
        yield Result(f"loop, {name}: largest error", 100 * track.errors.max() / track.length, "%", below=target)
    turns = drive(figure_of_eight, np.zeros(2), 0.0)
    with_time, without = (1e3 * float(np.sqrt(np.mean(track.errors**2))) for track in turns.values())
    yield Result("fast turns, with time: RMS error", with_time, "mm")
    yield Result("fast turns, without time: RMS error", without, "mm", above=with_time)

    plot = new_plot(3.8)
    above, over_time = plot.subplots(1, 2, width_ratios=(2, 3))
    above.imshow(blocked.T, "Greys", origin="lower", extent=route.HALF_SIDE_M * np.array([-1, 1, -1, 1]), vmax=3)
    above.plot(*loop["with time"].true.T[:2], "k", lw=3, label="true")
    above.plot(*loop["with time"].estimated.T[:2], "c", lw=1, label="KISS-ICP")
    above.set(title="The loop, in metres")
    for name, track in turns.items():
        over_time.plot(np.arange(len(track.errors)) / 10, 1e3 * track.errors, label=name)
    over_time.set(title="Fast turns", xlabel="s", ylabel="position error, mm")
    above.legend(loc="center")
    over_time.legend()
    save_plot(plot, plots, "odometry")
