"""Moves an `<actor>` along its waypoints."""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np
from pydantic import Field

from sim_bridge.plugin import (
    TABLE,
    Array,
    Device,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Pose,
    Record,
    Settings,
    StepKernel,
    counted,
    doubles,
    inline,
    kernel,
)

_LEG = 22
"""Between two waypoints: the first and last time, the cubic's four coefficients for each axis, and two quaternions."""


class _Script(Settings):
    loop: bool = True
    delay_start: NonNegative = 0
    auto_start: bool = True


class _Heading(Settings):
    id: int = 0
    tension: Annotated[float, Field(ge=0, le=1)] = 0


class _Waypoint(Settings):
    time: NonNegative = 0
    pose: Annotated[tuple[Number, ...], counted(6)] = (0,) * 6


class _Trajectory(_Heading):
    waypoints: tuple[_Waypoint, ...]


class ActorSettings(_Script):
    trajectories: tuple[_Trajectory, ...]


@inline
def _follow(legs: int, count: int, seconds: float, position: int, wxyz: int) -> None:
    """Writes the pose at that time to the two addresses."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if doubles(legs)[_LEG * middle + 1] < seconds else (low, middle)
    leg = doubles(legs + 8 * _LEG * low)
    share = min(max((seconds - leg[0]) / (leg[1] - leg[0]), 0.0), 1.0) if leg[1] > leg[0] else 0.0
    for axis in range(3):
        doubles(position)[axis] = ((leg[11 + axis] * share + leg[8 + axis]) * share + leg[5 + axis]) * share + leg[
            2 + axis
        ]
    angle = math.acos(min(leg[14] * leg[18] + leg[15] * leg[19] + leg[16] * leg[20] + leg[17] * leg[21], 1.0))
    first, last = (math.sin((1 - share) * angle), math.sin(share * angle)) if angle > 1e-6 else (1.0, 0.0)
    for index in range(4):
        doubles(wxyz)[index] = (first * leg[14 + index] + last * leg[18 + index]) / (math.sin(angle) if last else first)


@inline
def _script_time(time_ns: int, delay_s: float, period_s: float) -> float:
    seconds = max(time_ns / 1e9 - delay_s, 0.0)
    return seconds % period_s if period_s > 0 else seconds


@kernel
def _pose_at(legs: int, count: int, time_ns: int, delay_s: float, period_s: float, out: int) -> None:
    _follow(legs, count, _script_time(time_ns, delay_s, period_s), out, out + 24)


def _walk(physics: Record, actor: Record) -> None:
    seconds = _script_time(physics.time_ns, actor.delay_s, actor.period_s)
    position, wxyz = physics.mocap_pos + 24 * actor.mocap, physics.mocap_quat + 32 * actor.mocap
    _follow(actor.legs.first, actor.legs.count, seconds, position, wxyz)


_KERNEL = StepKernel(constants=[("legs", TABLE), ("mocap", "i8"), ("delay_s", "f8"), ("period_s", "f8")], react=_walk)


class Actor(Device):
    """Its waypoints count from where its model starts. Nothing else can move it."""

    kind = "actor"
    Settings = ActorSettings
    has_isaac_tag = False
    gazebo_plugins = ("actorscript",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        """The reader has made a plugin of the `<script>`."""
        trajectories = [
            _Trajectory(
                **dict(each.attributes(_Heading)), waypoints=tuple(x.leaves(_Waypoint) for x in each.all("waypoint"))
            )
            for each in plugin.element.all("trajectory")
            if each.first("waypoint")
        ]
        return [plugin.tag(cls.kind, trajectories=trajectories, **dict(plugin.element.leaves(_Script)))]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings = self.settings
        if not self.robot.is_still(self.link):
            raise self.tag.place.error("an actor follows its script, and cannot be floating.")
        self._legs = np.array(list(_legs(settings.trajectories, self.robot.X_WR)))
        self.record = record = self.add_kernel(_KERNEL, tables={"legs": self._legs})
        record["delay_s"] = settings.delay_start if settings.auto_start else math.inf
        record["period_s"] = self._legs[-1, 1] if settings.loop else 0

    def bind(self) -> None:
        self.record["mocap"] = self.scene.model.body_mocapid[self.body]

    def reset(self) -> None:
        record, pose, data = self.record, np.zeros(7), self.scene.data
        timing = self.scene.time_ns, float(record["delay_s"]), float(record["period_s"])
        _pose_at(self._legs.ctypes.data, len(self._legs), *timing, pose.ctypes.data)
        data.mocap_pos[record["mocap"]], data.mocap_quat[record["mocap"]] = pose[:3], pose[3:]

    def rewound(self, elapsed_ns: int) -> None:
        self.reset()


def _legs(trajectories: Iterable[_Trajectory], X_WA: Pose) -> Iterator[Array]:
    """Gazebo's spline: each tangent is half the step from the waypoint before to the one after, less the tension."""
    start_s = 0.0
    for trajectory in sorted(trajectories, key=lambda each: each.id):
        by_time = sorted({each.time: each.pose for each in trajectory.waypoints}.items())
        by_time *= 2 if len(by_time) == 1 else 1
        times = [start_s + time - by_time[0][0] for time, _ in by_time]
        poses = [X_WA @ Pose.from_rpy(pose[:3], pose[3:]) for _, pose in by_time]
        points = np.array([each.position for each in poses])
        is_closed = np.allclose(points[0], points[-1], rtol=0, atol=1e-3)
        around = points[[-2 if is_closed else 0, *range(len(points)), 1 if is_closed else -1]]
        tangents = (around[2:] - around[:-2]) * (1 - trajectory.tension) / 2
        for first, last in pairwise(range(len(points))):
            step, leaving, arriving = points[last] - points[first], tangents[first], tangents[last]
            cubic = points[first], leaving, 3 * step - 2 * leaving - arriving, leaving + arriving - 2 * step
            before, after = poses[first].wxyz, poses[last].wxyz
            yield np.concatenate([times[first : last + 1], *cubic, before, math.copysign(1, before @ after) * after])
        start_s = times[-1]
