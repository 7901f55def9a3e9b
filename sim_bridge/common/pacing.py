"""Keeps simulated time in step with the wall clock."""

import time

_MOST_CATCH_UP_S = 0.25
"""A longer hold-up is not made good, so that time never races for long."""
_JITTER_S = 0.002


class Pacer:
    """A factor of 0 never waits.

    One that yields makes good only what its own work has cost. What a busy machine takes from it has been taken from
    its clients too, whose timeouts would run out if time then raced.
    """

    def __init__(self, factor: float, *, yields: bool = False) -> None:
        self.factor = factor
        self._yields = yields
        self.restart(0)

    def restart(self, time_ns: int) -> None:
        self._wall_s, self._time_ns = time.perf_counter(), time_ns
        self._behind_s = 0.0
        self._worked_s = time.process_time()

    def seconds_until(self, time_ns: int) -> float:
        """How long to wait before simulated time may reach `time_ns`."""
        ahead_s = self._wall_s + (time_ns - self._time_ns) / 1e9 / self.factor - time.perf_counter()
        most_s = _MOST_CATCH_UP_S
        if self._yields:
            worked_s = time.process_time()
            most_s = min(most_s, self._behind_s + worked_s - self._worked_s + _JITTER_S)
            self._behind_s = min(max(-ahead_s, 0.0), most_s)
            self._worked_s = worked_s
        self._wall_s -= min(ahead_s + most_s, 0.0)
        return ahead_s
