"""Real Gazebo worlds, below a folder of sample projects, and places in them to look from."""

from typing import NamedTuple

from benchmarks.gazebo_probes import Spot


class Site(NamedTuple):
    world: str
    models: str
    spots: tuple[Spot, ...]

    @property
    def level_spots(self) -> list[Spot]:
        """Below each, at the height of a TurtleBot3's lidar."""
        return [(x, y, 0.18, 0, 0, yaw) for x, y, _, _, _, yaw in self.spots]


_TURTLEBOT3 = "turtlebot3/turtlebot3_gazebo"
SITES = {
    "turtlebot3_world": Site(
        f"{_TURTLEBOT3}/worlds/turtlebot3_world.world",
        f"{_TURTLEBOT3}/models",
        ((-2, -0.5, 0.18, 0, 0, 0.3), (0.55, 1.6, 0.3, 0.02, 0.03, -2.2), (1.7, -0.5, 0.25, -0.03, 0.02, 2.6)),
    ),
    "turtlebot3_house": Site(
        f"{_TURTLEBOT3}/worlds/turtlebot3_house.world",
        f"{_TURTLEBOT3}/models",
        ((-2, -2.5, 0.5, 0, 0, 0.7), (-1, 1, 0.6, 0.05, 0.08, 2.4), (3, 1, 0.7, -0.06, 0.05, 0.5)),
    ),
    "aws_house": Site(
        "aws_house/worlds/small_house.world",
        "aws_house/models",
        ((-1, 1, 0.9, 0, 0, -1.0), (-3.5, -0.5, 0.6, 0.05, 0.08, 2.3), (4, -1.5, 1.1, -0.06, 0.05, -0.2)),
    ),
    "aws_warehouse": Site(
        "aws_warehouse/worlds/small_warehouse/small_warehouse.world",
        "aws_warehouse/models",
        ((0, 0, 0.9, 0, 0, -0.7), (1.5, -6, 0.5, 0.03, 0.02, 1.9), (-3.5, 3, 1.2, -0.06, 0.05, 0.6)),
    ),
}
