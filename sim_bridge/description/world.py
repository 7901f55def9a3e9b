"""A world: its scenery, the models that start in it, and its surroundings."""

from dataclasses import dataclass

from sim_bridge.common.files import Place
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.description.links import Light, Link
from sim_bridge.description.robot import Description

_Three = tuple[float, float, float]


@dataclass(frozen=True)
class StaticModel:
    """Links that never move, and carry no device."""

    name: str
    place: Place
    X_WM: Pose
    links: tuple[tuple[Link, Pose], ...]
    """Each with X_ML, its pose in the model's frame."""


@dataclass(frozen=True)
class Geodetic:
    """Where on Earth the world's origin is. At a heading of 0, x points east and y north."""

    latitude_deg: float
    longitude_deg: float
    elevation_m: float
    heading_deg: float


@dataclass(frozen=True)
class WorldDescription:
    """SI units, in the world's frame."""

    name: str
    place: Place
    scenery: tuple[StaticModel, ...]
    models: tuple[tuple[Description, Notes], ...] = ()
    """Those that move or have devices, each with what reading it gave. Its `X_WM` is set."""
    gravity: _Three = (0.0, 0.0, -9.81)
    timestep: float | None = None
    magnetic_field: _Three | None = None
    geodetic: Geodetic | None = None
    wind: _Three = (0.0, 0.0, 0.0)
    lights: tuple[Light, ...] = ()
    ambient: _Three | None = None
    background: _Three | None = None
