"""Imperfections: the settings `noise`, `bias`, `bias_spread` and `resolution`, perhaps with a prefix."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.plugin import Array, GazeboSensor, Noise, NonNegative, Number, Sensor, SensorSettings

_KINDS = ("noise", "bias", "bias_spread", "resolution")
_READ = ("type", "mean", "stddev", "bias_mean", "bias_stddev", "precision", "dynamic_bias_correlation_time")


class OneChannel(SensorSettings):
    noise: NonNegative = 0.0
    """Standard deviation of each sample's white noise, in the reading's unit."""
    bias: Number = 0.0
    """A constant error."""
    bias_spread: NonNegative = 0.0
    """Standard deviation of a further constant error that the seed decides."""
    resolution: NonNegative = 0.0
    """The step to which values are rounded. 0 for none."""


class Errors:
    """Of the channels that these prefixes have, end to end."""

    def __init__(self, sensor: Sensor, *prefixes: str) -> None:
        self._sensor = sensor
        self._noise, self._bias, self._spread, self._resolution = (
            np.hstack([getattr(sensor.settings, prefix + kind) for prefix in prefixes or [""]]) for kind in _KINDS
        )
        self.variances: Array = self._noise**2 + self._resolution**2 / 12

    def added_to(self, truth: ArrayLike, number: int, *, ideal: bool) -> Array:
        """For the sample of that number."""
        values = np.array(truth, float, ndmin=1)
        if ideal:
            return values
        values = values + self._bias
        for spread, draw in ((self._noise, number), (self._spread, 0)):  # no sample has the number 0
            if spread.any():
                values += spread * self._sensor.noise(draw, values.shape)
        steps = np.where(self._resolution > 0, self._resolution, 1)
        return np.where(self._resolution > 0, np.rint(values / steps) * steps, values)


def read_noises(sensor: GazeboSensor, *paths: str, also: str = "") -> list[Noise]:
    """The `<noise>` under each path. Whatever else the sensor holds, but for `also`, is listed as not simulated."""
    handled = " ".join(f"{path}/noise/{tag}" for path in paths for tag in _READ)
    sensor.account_for(f"{handled} {also}", {"*/dynamic_bias_stddev": "0"})
    return [sensor.noise(sensor.element.first(f"{path}/noise"), default_type="none") for path in paths]


def as_settings(noises: Noise | Sequence[Noise], prefix: str = "", scale: ArrayLike = 1.0) -> dict[str, Any]:
    """For one channel, or for several."""
    listed = [noises] if isinstance(noises, Noise) else noises
    rows = np.array([(each.stddev, each.mean + each.bias_mean, each.bias_stddev, each.precision) for each in listed])
    return {prefix + kind: values.squeeze().tolist() for kind, values in zip(_KINDS, rows.T * scale, strict=True)}
