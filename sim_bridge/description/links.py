"""Links: inertia, shapes and materials."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from sim_bridge.common.files import Place
from sim_bridge.common.frames import Array, Pose
from sim_bridge.description.geometry import Geometry

Rgba = tuple[float, float, float, float]


@dataclass(frozen=True)
class Material:
    rgba: Rgba | None = None
    texture: Path | None = None
    friction: float | None = None
    covers_mesh: bool = False
    """Whether it replaces a mesh's own colours and textures. Otherwise it stands in where the mesh has none."""
    opacity: float = 1.0
    """Multiplies the alpha of whichever colour is used."""
    matte: float = 1.0
    """The share of its colour that it scatters. Metal reflects the rest, which is not drawn."""
    emission: float = 0.0
    """The share of its colour that it shows in the dark."""
    specular: float | None = None
    tile_m: float | None = None
    """The side of the texture on a terrain, where it repeats."""
    has_holes: bool = False
    """Whether nothing is seen where the texture's alpha is below a half."""
    casts_shadows: bool = True


@dataclass(frozen=True)
class Grip:
    """Friction that differs along and across a unit vector in the frame of a link. Its shape's is the larger."""

    direction: Array
    frame: str
    along: float
    across: float
    slip: tuple[float, float] = (0.0, 0.0)
    """The m/s at which it creeps for each newton of friction, along and across."""


@dataclass(frozen=True)
class Surface:
    """How one collision shape touches others. With no `friction`, it has its link's."""

    friction: float | None = None
    grip: Grip | None = None
    restitution: float = 0.0
    bitmask: int = 0xFFFF
    """Two shapes collide only if their masks share a bit."""


@dataclass(frozen=True)
class Shape:
    """A visual or a collision, posed in its link's frame. `file` is a mesh's or a terrain's."""

    place: Place
    pose: Pose
    geometry: Geometry
    file: Path | None
    material: Material
    name: str = ""
    surface: Surface = Surface()
    label: int | None = None
    """A visual's class for segmentation. By default its link's."""


@dataclass(frozen=True)
class Inertial:
    """`inertia` is about the centre of mass, in the link's axes."""

    mass: float
    centre: Array
    inertia: Array


@dataclass(frozen=True)
class AddedMass:
    """Of the fluid that a link moves: 6 by 6, about its origin and in its axes, with translation first."""

    place: Place
    matrix: Array


@dataclass(frozen=True)
class Light:
    """`position` and `direction` are in the frame of its link, or of the world. Colours are red, green and blue."""

    kind: Literal["directional", "point", "spot"]
    position: Array
    direction: Array
    diffuse: tuple[float, float, float]
    specular: tuple[float, float, float]
    attenuation: tuple[float, float, float] = (1.0, 0.0, 0.0)
    """Constant, linear and quadratic."""
    cone_rad: float = 0.0
    """A spot's whole opening."""
    casts_shadows: bool = False
    range_m: float = math.inf
    """Past which it gives no light."""


@dataclass(frozen=True)
class Link:
    """`friction` is None where the file gives none."""

    name: str
    place: Place
    inertial: Inertial | None
    visuals: tuple[Shape, ...]
    collisions: tuple[Shape, ...]
    friction: float | None
    grip: Grip | None = None
    has_gravity: bool = True
    self_collides: bool = False
    is_kinematic: bool = False
    """Whether no force moves it."""
    lights: tuple[Light, ...] = ()
    added_mass: AddedMass | None = None
    feels_gusts: bool = False
    """Whether Gazebo's WindEffects pulls at it."""
    shows_collisions: bool = True
    """Whether, with no visual, it looks like its collision shapes. In Gazebo such a link cannot be seen."""
    label: int | None = None


def as_rgba(numbers: tuple[float, ...]) -> Rgba:
    """Some makers write colours from 0 to 255."""
    red, green, blue = (np.array(numbers[:3]) / (255 if max(numbers[:3]) > 2 else 1)).clip(0, 1).tolist()
    return red, green, blue, min(max(numbers[3], 0), 1) if len(numbers) == 4 else 1
