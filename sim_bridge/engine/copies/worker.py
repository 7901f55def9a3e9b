"""What one thread needs to step copies."""

import copy

import mujoco
import numpy as np

from sim_bridge.engine.copies.differences import FIELDS, Differences
from sim_bridge.engine.copies.rows import OUTPUTS, Rows
from sim_bridge.engine.core import Engine
from sim_bridge.physics import turns
from sim_bridge.physics.native import address, spans, table
from sim_bridge.physics.stepper import Stepper


class Worker:
    """Servos write to the model, so it has its own."""

    def __init__(self, engine: Engine, rows: Rows, entries: np.ndarray, differences: Differences) -> None:
        pattern = engine.scene
        model = copy.copy(pattern.model)
        data = mujoco.MjData(model)
        self.stepper = Stepper(model, data, engine.step_ns)
        self.stepper.list_parts(rows.parts, pattern.stepper.limp_dofs.tolist())
        self.stepper.prepare()
        self._differences = differences
        self._words: np.ndarray | None = None
        self._spans = spans([getattr(data, name) for name in OUTPUTS])
        twins = [(getattr(pattern.model, name), getattr(model, name)) for name in FIELDS]
        twins += [(getattr(pattern.data, name), getattr(data, name)) for name in _arrays_of(data, pattern.data)]
        pointers = [(offset, _relocated(source, twins)) for offset, source in rows.foreign_sources]
        self._pointers = np.array(pointers, np.int64).reshape(-1, 2)
        self._record = record = np.zeros((), turns.TURNS)
        record["world"], record["stops_when_woken"] = self.stepper.address, bool(engine.wakeful)
        record["output_spans"], record["pointers"] = table(self._spans), table(self._pointers)
        record["entries"] = address(entries), entries.strides[0]
        for name in ("progress", "states", "sleepers", "outputs"):
            record[name] = address(getattr(rows, name)), rows.bytes.strides[0]
        self._address = address(record)

    def run(self, first: int, end: int, end_ns: int) -> str:
        """Returns the message of a fatal error, if there was one."""
        if self._words is not (words := self._differences.words):
            self._words, self._places = words, self._differences.places(self.stepper.model)
            self._record["model_words"] = address(words), words.strides[0]
            self._record["model_places"] = table(self._places)
        cause = ""
        while (first := turns.take_turns(self._address, first, end, end_ns)) < end:
            cause = self.stepper.trap.message
            self.stepper.undo()
            first += 1
        return cause


def _arrays_of(*twins: mujoco.MjData) -> list[str]:
    names = (name for name in dir(twins[0]) if not name.startswith("_"))
    return [name for name in names if all(isinstance(getattr(each, name), np.ndarray) for each in twins)]


def _relocated(source: int, twins: list[tuple[np.ndarray, np.ndarray]]) -> int:
    """An address in the first array of a pair becomes that in the second. Any other is of a constant, and stays."""
    for theirs, ours in twins:
        if 0 <= (within := source - address(theirs)) < min(theirs.nbytes, ours.nbytes):
            return address(ours) + within
    return source
