"""The base of sensors that need to know only how their own frame moves."""

from typing import NamedTuple

from sim_bridge.plugin import (
    SCHEDULE,
    WIND,
    Array,
    Mount,
    Record,
    Sample,
    Sensor,
    StepKernel,
    doubles,
    take_if_due,
    vector,
    velocity_at,
    wind_velocity,
)


class Motion(NamedTuple):
    """In the world's frame."""

    position: Array
    R_WS: Array
    velocity: Array
    wind: Array
    start_height: float
    """The sensor's z before the first step."""

    @classmethod
    def of(cls, sample: Sample) -> "Motion":
        values = sample.values
        return cls(values[:3], values[3:12].reshape(3, 3), values[12:15], values[15:18], float(values[18]))


def _note_start(physics: Record, probe: Record) -> None:
    if not probe.has_started:
        probe.start_height, probe.has_started = vector(physics.site_xpos, probe.site)[2], True


def _sense(physics: Record, probe: Record) -> bool:
    if not take_if_due(probe.schedule, physics.time_ns):
        return False
    position = vector(physics.site_xpos, probe.site)
    velocity, wind = velocity_at(physics, probe.body, position), wind_velocity(physics, probe.wind)
    for axis in range(3):
        probe.values[axis], probe.values[12 + axis], probe.values[15 + axis] = (
            position[axis],
            velocity[axis],
            wind[axis],
        )
    for index in range(9):
        probe.values[3 + index] = doubles(physics.site_xmat)[9 * probe.site + index]
    probe.values[18] = probe.start_height
    return bool(probe.schedule.wakes)


_KERNEL = StepKernel(
    state=[("values", "f8", 19), ("start_height", "f8"), ("has_started", "?")],
    constants=[("schedule", SCHEDULE), ("body", "i8"), ("site", "i8"), ("wind", WIND)],
    control=_note_start,
    sense=_sense,
)


class Probe(Sensor):
    """Its sample is a `Motion`."""

    def __init__(self, mount: Mount, *, default_hz: float) -> None:
        super().__init__(mount, default_hz=default_hz, kernel=_KERNEL)
        self.place(self.declared_pose)

    def bind(self) -> None:
        self.record["site"] = self.scene.model.site(self.scoped()).id
