"""What a world has besides its models: water, wind, and a place on Earth. SI units, in the world's frame."""

import math
from dataclasses import dataclass

from sim_bridge.common.files import Place

Three = tuple[float, float, float]

STILL: Three = (0.0, 0.0, 0.0)
EARTHS_FIELD_T: Three = (5.5645e-6, 22.8758e-6, -42.3884e-6)
"""SDFormat's default."""
SEA_LEVEL_AIR_KG_M3 = 1.225
"""The density of the standard atmosphere."""
LIGHTEST_LIQUID_KG_M3 = 100.0
"""A fluid of this density or more counts as water, and any other as air."""


@dataclass(frozen=True)
class Geodetic:
    """Where on Earth the world's origin is. At a heading of 0, x points east and y north."""

    latitude_deg: float
    longitude_deg: float
    elevation_m: float
    heading_deg: float


@dataclass(frozen=True)
class Scoped:
    """A model, a nested model or a link, such as `boat::mast::sail`, as a world's plugin names it."""

    name: str
    place: Place


@dataclass(frozen=True)
class Fluid:
    """Level layers, from the bottom up. There is one density more than there are heights between them."""

    place: Place
    densities: tuple[float, ...]
    heights: tuple[float, ...] = ()
    lifted: tuple[Scoped, ...] = ()
    """If there are any, it buoys up only these."""
    current: Three = STILL
    drags: bool = False
    """Whether its lowest layer drags on every shape."""

    def liquid_layers(self) -> list[tuple[float, float, float]]:
        """Each one's bottom, top and density. A liquid with no top has its surface at 0, or at its own bottom."""
        bottoms = (-math.inf, *self.heights)
        layers = zip(bottoms, (*self.heights, max(bottoms[-1], 0.0)), self.densities, strict=True)
        return [each for each in layers if each[2] >= LIGHTEST_LIQUID_KG_M3]


@dataclass(frozen=True)
class Swing:
    """A sine, and white noise in each step."""

    amplitude: float = 0.0
    period_s: float = 1.0
    noise_mean: float = 0.0
    noise_stddev: float = 0.0


@dataclass(frozen=True)
class Exposure:
    """In a box, the wind's pull on each kilogram for each m/s: the sum of one cubic for each coordinate."""

    lower: Three
    upper: Three
    cubics: tuple[tuple[float, ...], ...]
    """For x, y and z, with the highest power first."""


@dataclass(frozen=True)
class Gusts:
    """Gazebo's WindEffects. The wind rises from calm, swings, and pulls at the links that ask for it."""

    place: Place
    rise_s: float
    vertical_rise_s: float
    speed: Swing
    """Its amplitude is a share of the speed."""
    direction_deg: Swing
    vertical: Swing
    exposures: tuple[Exposure, ...]


@dataclass(frozen=True)
class Push:
    """A steady force at a link's origin, and a torque. For a model, that is its canonical link."""

    target: Scoped
    force: Three
    torque: Three


@dataclass(frozen=True)
class Surroundings:
    """The water, the wind and the place on Earth: the world's own, with the run's settings over them."""

    fluid: Fluid | None = None
    """The water, or a Buoyancy plugin's layers. None with neither."""
    wind: Three = STILL
    """The air's velocity, in m/s."""
    wind_drags: bool = False
    """Whether the air drags on every shape."""
    gusts: Gusts | None = None
    pushes: tuple[Push, ...] = ()
    geodetic: Geodetic | None = None
    """Where on Earth the world is, if it says."""
    magnetic_field: Three = EARTHS_FIELD_T
    """Tesla, in the world's frame."""

    @property
    def elevation_m(self) -> float:
        """Of the world's origin."""
        return self.geodetic.elevation_m if self.geodetic else 0.0

    @property
    def current(self) -> Three:
        """The water's velocity, in m/s."""
        return self.fluid.current if self.fluid else STILL
