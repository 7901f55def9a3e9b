"""Random numbers for kernels. Each depends only on a key, a sample's number, and which of its draws it is."""

import math

import numpy as np

from sim_bridge.common.jit import inline

_GOLDEN, _MIX_1, _MIX_2 = np.array([0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB], np.uint64)
_DRAWS_PER_SAMPLE = 64


@inline
def uniform(key: np.uint64, number: int, draw: int) -> float:
    """In [0, 1). SplitMix64 at a counter, so that a draw depends on nothing that came before it."""
    bits = key + np.uint64(number * _DRAWS_PER_SAMPLE + draw) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _MIX_1
    bits = (bits ^ (bits >> np.uint64(27))) * _MIX_2
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@inline
def normal(key: np.uint64, number: int, draw: int) -> float:
    """Standard normal. It uses the draws `draw` and `draw + 1`, of the 64 that a sample has."""
    radius = math.sqrt(-2 * math.log(1 - uniform(key, number, draw)))
    return radius * math.cos(math.tau * uniform(key, number, draw + 1))
