"""The tags that limit a base's commands."""

import math

import numpy as np

from sim_bridge.plugin import Array, Number, Settings

_QUANTITIES = ("velocity", "acceleration", "jerk")


class CommonLimits(Settings):
    min_velocity: Number | None = None
    """Bounds the linear command, in m/s, and the angular one, in rad/s. Usually negative."""
    max_velocity: Number | None = None
    """As `min_velocity`."""
    min_acceleration: Number | None = None
    """Bounds how fast each command changes. Usually negative."""
    max_acceleration: Number | None = None
    """As `min_acceleration`."""
    min_jerk: Number | None = None
    """Bounds how fast each acceleration changes. Usually negative."""
    max_jerk: Number | None = None
    """As `min_jerk`."""

    def limits(self, motion: str) -> Array:
        """(3, 2): the least and the most velocity, acceleration and jerk of `linear` or `angular` motion."""

        def limit(bound: str, quantity: str, none: float) -> float:
            given = getattr(self, f"{bound}_{motion}_{quantity}", None), getattr(self, f"{bound}_{quantity}")
            return next((each for each in given if each is not None), none)

        return np.array([[limit("min", each, -math.inf), limit("max", each, math.inf)] for each in _QUANTITIES])


class LimitsByMotion(CommonLimits):
    min_linear_velocity: Number | None = None
    """In place of `min_velocity`, for linear motion. The tags below do likewise."""
    max_linear_velocity: Number | None = None
    """In m/s."""
    min_angular_velocity: Number | None = None
    """In rad/s."""
    max_angular_velocity: Number | None = None
    """In rad/s."""
    min_linear_acceleration: Number | None = None
    """In m/s²."""
    max_linear_acceleration: Number | None = None
    """In m/s²."""
    min_angular_acceleration: Number | None = None
    """In rad/s²."""
    max_angular_acceleration: Number | None = None
    """In rad/s²."""
    min_linear_jerk: Number | None = None
    """In m/s³."""
    max_linear_jerk: Number | None = None
    """In m/s³."""
    min_angular_jerk: Number | None = None
    """In rad/s³."""
    max_angular_jerk: Number | None = None
    """In rad/s³."""
