"""A world: its scenery, the models that start in it, and its surroundings."""

from dataclasses import dataclass, field

from sim_bridge.common.files import Place
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.links import Light, Link
from sim_bridge.description.robot import Description
from sim_bridge.description.surroundings import Surroundings, Three


@dataclass(frozen=True)
class StaticModel:
    """Links that never move, and carry no device."""

    name: str
    place: Place
    X_WM: Pose
    links: tuple[tuple[Link, Pose], ...]
    """Each with X_ML, its pose in the model's frame."""


@dataclass(frozen=True)
class WorldDescription:
    """SI units, in the world's frame."""

    name: str
    place: Place
    scenery: tuple[StaticModel, ...]
    models: tuple[tuple[Description, Notes], ...] = ()
    """Those that move or have devices, each with what reading it gave. Its `X_WM` is set."""
    gravity: Three = (0.0, 0.0, -9.81)
    timestep: float | None = None
    surroundings: Surroundings = field(default_factory=Surroundings)
    lights: tuple[Light, ...] = ()
    ambient: Three | None = None
    background: Three | None = None
    has_shadows: bool | None = None
    """Whether it asks for them to be drawn. None in a format that cannot say."""
