"""What the loop runs: a part is a record, with a function for each phase of a step that it acts in."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numba
import numpy as np

from sim_bridge.common.array_cache import make_key
from sim_bridge.common.jit import c_function, inline
from sim_bridge.physics.native import Record, address, layout, table
from sim_bridge.physics.state import PHYSICS

PHASES = ("control", "actuate", "force", "touch", "revise", "react", "sense", "rest")
"""In order. loop.py says what happens in each."""
QUIET, WAKE, RAISED = range(3)
"""What a compiled function returns."""

Fields = Sequence[tuple[Any, ...]]


class StepKernel:
    """A record's fields, as for a NumPy dtype, and the functions that the loop calls on it, each by its phase's name.

    `state` is zero after a reset, and is saved in snapshots; `constants` are neither. A function takes `(physics,
    record)`, is compiled by numba, and allocates nothing. If it returns True, Python wakes at the end of that step.

    `physics` has `time_ns`, `step_ns`, and the addresses of MuJoCo's arrays under MuJoCo's names, such as `xpos`,
    `xmat`, `qpos`, `qvel` and `sensordata`.
    """

    def __init__(self, *, state: Fields = (), constants: Fields = (), **functions: Callable[..., Any]) -> None:
        if unknown := functions.keys() - PHASES:
            raise TypeError(f"'{unknown.pop()}' is not a phase of a step. Choices: {', '.join(PHASES)}.")
        self.layout = layout(*state, *constants)
        self._state_names = [name for name, *_ in state]
        self._functions = functions

    @cached_property
    def _compiled(self) -> dict[str, Any]:
        return {phase: _compile(function, self.layout) for phase, function in self._functions.items()}


def _compile(function: Any, record: np.dtype) -> Any:
    is_wrapped = numba.extending.is_jitted(function)
    source = function.py_func if is_wrapped else function
    inner = function if is_wrapped else inline(function)

    def call(physics: Record, part: Record) -> int:
        try:
            return WAKE if inner(physics, part) else QUIET
        except Exception:
            return RAISED

    # Functions from the cache are told apart by their names alone.
    call.__qualname__ = f"{source.__name__}_{make_key(source.__module__, source.__qualname__, record)[:16]}"
    return c_function(call, numba.int32(numba.from_dtype(PHYSICS), numba.from_dtype(record)), source=source)


class Part:
    """One record of a kernel. `prefix` goes before the names of its state in a snapshot."""

    def __init__(self, kernel: StepKernel, prefix: str = "", *, is_self_contained: bool = True) -> None:
        self._kernel = kernel
        self._prefix = prefix
        self.state_fields = kernel._state_names
        self.is_self_contained = is_self_contained
        """Whether its record and buffers hold all its state, so that a step of it can be taken back."""
        self.record: Record = np.zeros((), kernel.layout)
        self.is_off = np.zeros((), np.uint8)
        """The loop passes over a part that is off, and switches one off whose function raises."""
        self.buffers: dict[str, np.ndarray] = {}
        """More state, by the TABLE field that points to it."""
        self.references: dict[str, Sequence[Part]] = {}
        """Other parts, by the TABLE field that lists their records."""
        self._tables: list[np.ndarray] = []

    def acts_in(self, phase: str) -> bool:
        return phase in self._kernel._functions

    def functions(self) -> dict[str, int]:
        """Their addresses by phase. The first call for a kernel compiles them, or loads them from the cache."""
        return {phase: compiled.address for phase, compiled in self._kernel._compiled.items()}

    def add_buffer(self, field: str, array: np.ndarray) -> None:
        self.buffers[field] = array
        self.record[field] = table(array)

    def add_table(self, field: str, array: np.ndarray) -> None:
        """Of constants, which the copies of a batch share."""
        self._tables.append(array)
        self.record[field] = table(array)

    def refer(self, field: str, parts: Sequence["Part"]) -> None:
        self.references[field] = parts
        self.add_table(field, np.array([address(part.record) for part in parts], np.int64))

    def state(self) -> dict[str, np.ndarray]:
        """Views, by their names in a snapshot."""
        views = {name: self.record[name] for name in self.state_fields} | self.buffers
        return {self._prefix + name: view for name, view in views.items()}

    def clear(self) -> None:
        for view in self.state().values():
            view[...] = 0
