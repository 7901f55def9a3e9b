"""SDFormat's `<surface>`: friction, restitution and what collides with what."""

import math
from collections.abc import Callable
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from sim_bridge.common.frames import Array
from sim_bridge.common.validation import NonNegative, Number, Settings, Vector
from sim_bridge.description.links import Grip, Surface
from sim_bridge.formats.elements import Element

DEFAULT_FRICTION = 1.0
_NEVER_SLIPS = 1e15

PATHS = {
    "mu": "surface/friction/ode/mu",
    "mu2": "surface/friction/ode/mu2",
    "slip1": "surface/friction/ode/slip1",
    "slip2": "surface/friction/ode/slip2",
    "fdir1": "surface/friction/ode/fdir1",
    "restitution_coefficient": "surface/bounce/restitution_coefficient",
    "collide_bitmask": "surface/contact/collide_bitmask",
}
"""From a `<collision>`."""


def _hexadecimal(text: str) -> str | int:
    return int(text, 16) if text.lower().startswith("0x") else text


_Friction = Annotated[float, Field(ge=0), AfterValidator(lambda mu: min(mu, _NEVER_SLIPS))]
"""Files give numbers as large as 1.79e308."""


class SurfaceValues(Settings):
    mu: _Friction | None = None
    mu2: _Friction | None = None
    slip1: Number = 0
    slip2: Number = 0
    fdir1: Vector = (0, 0, 0)
    restitution_coefficient: NonNegative = 0
    collide_bitmask: Annotated[int, BeforeValidator(_hexadecimal), Field(ge=0, lt=2**32)] = 0xFFFF

    @property
    def _both(self) -> tuple[float, float]:
        return DEFAULT_FRICTION if self.mu is None else self.mu, DEFAULT_FRICTION if self.mu2 is None else self.mu2

    @property
    def slip(self) -> tuple[float, float]:
        return max(self.slip1, 0), max(self.slip2, 0)

    @property
    def is_directed(self) -> bool:
        return math.hypot(*self.fdir1) > 1e-9

    @property
    def lacks_direction(self) -> bool:
        """Two coefficients above an ordinary surface's hardly differ, since the lower of two surfaces' holds."""
        is_uneven = None not in (self.mu, self.mu2) and min(self._both) < min(max(self._both), DEFAULT_FRICTION)
        return is_uneven and not self.is_directed

    def surface(self, direction: Callable[[Array], tuple[Array, str]]) -> Surface:
        """`direction` gives `fdir1`, a unit vector, in the frame of a link, and that link."""
        friction = max((each for each in (self.mu, self.mu2) if each is not None), default=DEFAULT_FRICTION)
        grip = None
        if self.is_directed:
            friction = max(self._both)
            grip = Grip(*direction(np.divide(self.fdir1, math.hypot(*self.fdir1))), *self._both, self.slip)
        return Surface(friction, grip, min(self.restitution_coefficient, 1), self.collide_bitmask & 0xFFFF)


def expressed_in(fdir1: Element) -> str:
    """The frame that its `gz:expressed_in` names, if any."""
    return next((value.strip() for key, value in fdir1.node.items() if key.endswith("expressed_in")), "")
