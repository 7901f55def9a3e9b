"""The forms that a shape can have, in its own frame and in metres. Round ones are centred, with their axis along z."""

from dataclasses import dataclass
from typing import Annotated

from sim_bridge.common.validation import NonNegative, PerAxis, Settings, counted


class Box(Settings):
    size: Annotated[tuple[NonNegative, NonNegative, NonNegative], counted(3)]


class Sphere(Settings):
    radius: NonNegative


class Cylinder(Settings):
    radius: NonNegative
    length: NonNegative


class Capsule(Cylinder):
    """`length` is that of the straight part."""


class Cone(Cylinder):
    """Its tip is at +z."""


class Ellipsoid(Settings):
    radii: Annotated[tuple[NonNegative, NonNegative, NonNegative], counted(3)]


class Plane(Settings):
    """Its normal is +z. It collides without end, and shows at its size."""

    size: Annotated[tuple[NonNegative, NonNegative], counted(2)]


@dataclass(frozen=True)
class Extrusion:
    """Closed outlines in the xy plane, raised from z = 0. One that lies inside another is a hole."""

    outlines: tuple[tuple[tuple[float, float], ...], ...]
    height: float


@dataclass(frozen=True)
class Terrain:
    """The heights of the shape's image file, centred in x and y. Its top row is at +y, black is z = 0,
    and its brightest pixel is at the full height."""

    size: tuple[float, float, float]


class Mesh(Settings):
    filename: str
    scale: PerAxis = (1, 1, 1)
    part: str | None = None
    """The name of the only part of the file to use."""
    is_centred: bool = False
    """Whether that part is moved to the origin."""
    decompose: bool = False
    """Whether it collides as convex pieces while it moves, and not as its hull."""


Geometry = Box | Sphere | Cylinder | Capsule | Cone | Ellipsoid | Plane | Extrusion | Terrain | Mesh
