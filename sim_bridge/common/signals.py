"""Turns SIGINT and SIGTERM into a clean end."""

import signal
from collections.abc import Callable

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class Interruption:
    """The first signal raises KeyboardInterrupt, until `defer_to` is called. Later ones do not cut in."""

    def __init__(self) -> None:
        self.has_come = False
        self._on_signal: Callable[[], None] | None = None
        for number in _SIGNALS:
            signal.signal(number, self._handle)

    def defer_to(self, on_signal: Callable[[], None]) -> None:
        """Also acts on a signal whose exception some library swallowed."""
        self._on_signal = on_signal
        if self.has_come:
            on_signal()

    def finish(self) -> None:
        """An ending interpreter drops its handlers, and `ros2 launch` repeats a signal that its whole group got."""
        for number in _SIGNALS if self.has_come else ():
            signal.signal(number, signal.SIG_IGN)

    def _handle(self, *_: object) -> None:
        is_first, self.has_come = not self.has_come, True
        if self._on_signal:
            self._on_signal()
        elif is_first:
            raise KeyboardInterrupt
