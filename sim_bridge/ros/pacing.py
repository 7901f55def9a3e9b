"""Keeps simulated time in step with the wall clock."""

import time

_MOST_CATCH_UP_S = 0.25
"""A longer hold-up is not made good, so that time never races for long."""


class Pacer:
    """A factor of 0 never waits."""

    def __init__(self, factor: float) -> None:
        self.factor = factor
        self.restart(0)

    def restart(self, time_ns: int) -> None:
        self._wall_s, self._time_ns = time.perf_counter(), time_ns

    def seconds_until(self, time_ns: int) -> float:
        """How long to wait before simulated time may reach `time_ns`."""
        ahead_s = self._wall_s + (time_ns - self._time_ns) / 1e9 / self.factor - time.perf_counter()
        self._wall_s -= min(ahead_s + _MOST_CATCH_UP_S, 0.0)
        return ahead_s
