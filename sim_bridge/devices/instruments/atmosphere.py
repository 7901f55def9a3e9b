"""The U.S. Standard Atmosphere of 1976."""

import math
from typing import NamedTuple

_GAS_CONSTANT = 287.05287
"""Of air, in J/(kg K)."""
_GRAVITY_M_S2 = 9.80665
_EARTH_RADIUS_M = 6_356_766.0
_LAYERS = (
    *((11_000, -0.0065), (20_000, 0.0), (32_000, 0.001), (47_000, 0.0028)),
    *((51_000, 0.0), (71_000, -0.0028), (84_852, -0.002), (math.inf, 0.0)),
)
"""Each one's top in geopotential metres, and how much warmer it gets with each."""
_DEEPEST_M = -1e6


class Air(NamedTuple):
    pascals: float
    kelvins: float

    @property
    def density(self) -> float:
        return self.pascals / (_GAS_CONSTANT * self.kelvins)


def air_at(altitude_m: float) -> Air:
    """Above sea level."""
    altitude_m = max(altitude_m, _DEEPEST_M)
    height = _EARTH_RADIUS_M * altitude_m / (_EARTH_RADIUS_M + altitude_m)
    pascals, kelvins, bottom = 101_325.0, 288.15, 0.0
    for top, warming in _LAYERS:
        rise = min(height, top) - bottom
        per_kelvin = math.log1p(warming * rise / kelvins) / warming if warming else rise / kelvins
        pascals *= math.exp(-_GRAVITY_M_S2 / _GAS_CONSTANT * per_kelvin)
        kelvins += warming * rise
        if height <= top:
            break
        bottom = top
    return Air(pascals, kelvins)
