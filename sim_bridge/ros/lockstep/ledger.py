"""Counts the messages that await an answer on one topic. An answer does not say which it is for, so order decides."""

import time


class Ledger:
    """Each message gets one answer.

    After a timeout, the next answer is either the late one or, if the client skipped that message, the present one.
    It is taken for the late one. If no other follows within the timeout, it was the present one, and time goes on.
    Either way the client is in step again, and never stays one message behind.
    """

    def __init__(self) -> None:
        self.open = 0
        """Messages for which time stands."""
        self.answers = 0
        self.timeouts = 0
        self.unasked = 0
        """Answers that no message was waiting for."""
        self._overdue = 0
        self._outdated = 0
        self._heard = 0
        self._timeout_s = 0.0
        self._since_s = 0.0
        self._asked_ns = 0

    @property
    def is_next_outdated(self) -> bool:
        """Whether the next answer is to a state that a reset has replaced."""
        return self._outdated > 0

    def ask(self, timeout_s: float) -> None:
        """Call it just before the message goes out."""
        if not self.open:
            self._heard = 0
            self._timeout_s = 0.0
            self._asked_ns = time.time_ns()
        self.open += 1
        self._timeout_s = max(self._timeout_s, timeout_s)
        self.restart_timeout()

    def answer(self, received_ns: int) -> None:
        """`received_ns` is on the system's clock, or 0 where the middleware does not tell."""
        is_new = self.open > 0 and not 0 < received_ns < self._asked_ns
        self._outdated = max(self._outdated - 1, 0)
        if self._overdue:
            self._overdue -= 1
            self._heard += is_new
        elif is_new:
            self.open -= 1
        else:
            self.unasked += 1
            return
        self.answers += 1
        self.restart_timeout()

    def restart_timeout(self) -> None:
        self._since_s = time.perf_counter()

    def outdate(self) -> None:
        """The state has been replaced. The answers that are due are still awaited, or they would pass for new ones."""
        self._outdated = self.open + self._overdue if self.open else 0

    def give_up_if_due(self, now_s: float) -> float | None:
        """Ends a wait that is too long at that `time.perf_counter`. Returns the timeout, if an answer was missing."""
        if not self.open or now_s - self._since_s < self._timeout_s:
            return None
        missing = max(self.open - self._heard, 0)
        self._overdue = self._overdue + self.open if missing else 0
        self.open = self._outdated = 0
        self.timeouts += missing
        return self._timeout_s if missing else None

    def forget(self) -> None:
        """No answer is expected any more."""
        self.open = self._overdue = self._outdated = 0
