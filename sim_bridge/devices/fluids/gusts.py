"""The force of Gazebo's WindEffects."""

from collections.abc import Iterable

import numpy as np

from sim_bridge.plugin import (
    TABLE,
    WIND,
    Device,
    DeviceTag,
    Mount,
    Record,
    RobotContext,
    StepKernel,
    add_wrench,
    doubles,
    inline,
    longs,
    plus,
    scaled,
    vector,
    velocity_at,
    wind_velocity,
)

_ROW = 18
"""An exposure's lower and upper corner, and its three cubics."""


@inline
def _exposure(exposures: Record, point: tuple[float, float, float]) -> float:
    """That of the first region which holds the point, or 0."""
    for row in range(exposures.count):
        numbers, is_inside, total = doubles(exposures.first + 8 * _ROW * row), True, 0.0
        for axis in range(3):
            is_inside &= numbers[axis] <= point[axis] <= numbers[3 + axis]
            value = 0.0
            for power in range(4):
                value = value * point[axis] + numbers[6 + 4 * axis + power]
            total += value
        if is_inside:
            return max(total, 0.0)
    return 0.0


def _pull(physics: Record, robot: Record) -> None:
    wind = wind_velocity(physics, robot.wind)
    for row in range(robot.bodies.count):
        body = longs(robot.bodies.first)[row]
        origin = vector(physics.xpos, body)
        rate = min(_exposure(robot.exposures, origin), 1e9 / physics.step_ns)
        force = scaled(plus(wind, velocity_at(physics, body, origin), -1.0), rate * doubles(physics.body_mass)[body])
        add_wrench(physics, body, force, (0.0, 0.0, 0.0))


_KERNEL = StepKernel(constants=[("bodies", TABLE), ("exposures", TABLE), ("wind", WIND)], force=_pull)


def _exposed_links(robot: RobotContext) -> list[str]:
    return [name for name, link in robot.description.links.items() if link.feels_gusts and not robot.is_still(name)]


class WindEffects(Device):
    """It pulls each link that has `<enable_wind>` toward the wind's velocity, and never past it."""

    kind = "wind_effects"
    has_isaac_tag = False

    @classmethod
    def from_surroundings(cls, robot: RobotContext) -> Iterable[DeviceTag]:
        gusts = robot.surroundings.gusts
        if not (gusts and _exposed_links(robot)):
            return []
        return [DeviceTag.implied(cls.kind, robot.description.root, gusts.place)]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        gusts = self.robot.surroundings.gusts
        rows = [[*each.lower, *each.upper, *np.ravel(each.cubics)] for each in (gusts.exposures if gusts else ())]
        self._links = _exposed_links(self.robot)
        self._bodies = np.zeros(len(self._links), np.int64)
        self.add_kernel(_KERNEL, tables={"bodies": self._bodies, "exposures": np.array(rows, float)})

    def bind(self) -> None:
        self._bodies[:] = [self.robot.body_id(self.scene.model, link) for link in self._links]
