"""What loading a robot has to tell its user: each repair, guess and omission, once."""

import logging
from dataclasses import dataclass
from typing import Literal

from sim_bridge.files import Place

log = logging.getLogger("sim_bridge")

Kind = Literal["repair", "warning", "not_simulated", "info"]


@dataclass(frozen=True)
class Note:
    kind: Kind
    place: Place
    text: str

    def __str__(self) -> str:
        return f"{self.place}: {self.text}"


class Notes:
    """An ordered set of notes."""

    def __init__(self) -> None:
        self._notes: dict[Note, None] = {}

    def add(self, kind: Kind, place: Place, text: str) -> None:
        self._notes[Note(kind, place, text)] = None

    def all(self) -> list[Note]:
        return list(self._notes)

    def log(self) -> None:
        for note in self._notes:
            log.log(logging.INFO if note.kind == "info" else logging.WARNING, "%s", note)
