"""What users are told without being stopped: each repair, guess and omission once, and bad traffic now and then."""

import logging
import time
from dataclasses import dataclass
from typing import Literal

from sim_bridge.common.files import Place

log = logging.getLogger("sim_bridge")
READY = "Simulating"
"""How the line starts that the node logs once its topics and services are there."""

Kind = Literal["repair", "warning", "not_simulated", "info"]

_QUIET_SECONDS = 5.0
_MOST_AT_A_TIME = 50
_last_warned: dict[str, float] = {}


def warn_throttled(source: str, text: str) -> None:
    """Logs a warning about traffic, unless the same source, or very many others, had one in the last few seconds."""
    now = time.monotonic()
    for quiet_again in [each for each, then in _last_warned.items() if now - then > _QUIET_SECONDS]:
        del _last_warned[quiet_again]
    if source not in _last_warned and len(_last_warned) < _MOST_AT_A_TIME:
        _last_warned[source] = now
        log.warning("%s", text[:1000])


@dataclass(frozen=True)
class Note:
    kind: Kind
    place: Place
    text: str

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


class Notes:
    """An ordered set of notes. What is not simulated is listed once for each kind, at its first place."""

    def __init__(self) -> None:
        self._notes: dict[object, Note] = {}

    def add(self, kind: Kind, place: Place, text: str) -> None:
        note = Note(kind, place, text)
        self._notes.setdefault(text if kind == "not_simulated" else note, note)

    def all(self) -> list[Note]:
        return list(self._notes.values())

    def log(self) -> None:
        for note in self.all():
            log.log(logging.INFO if note.kind == "info" else logging.WARNING, "%s", note)
