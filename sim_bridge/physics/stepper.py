"""The loop on one MjModel and MjData, as Python sees it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import mujoco
import numpy as np

from sim_bridge.physics import loop, sleep, sweeps
from sim_bridge.physics.contacts import struct
from sim_bridge.physics.library import ErrorTrap, function_address
from sim_bridge.physics.native import address, spans, table
from sim_bridge.physics.parts import PHASES, Part
from sim_bridge.physics.state import bind_physics

WHOLE_STATE = int(mujoco.mjtState.mjSTATE_INTEGRATION)
_OPTIONS: Mapping[str, Any] = struct("mjOption").fields or {}
_FUNCTIONS = {name: function_address(name) for name in loop.MUJOCO_FUNCTIONS}


def entries(parts: Sequence[Part], locate: Callable[[Part], int | np.ndarray]) -> np.ndarray:
    """The loop's rows (..., n, 3) for these parts. `locate` gives a record's address, or one for each copy."""
    functions = {part: part.functions() for part in parts}
    rows = [
        np.stack(np.broadcast_arrays(functions[part][phase], locate(part), address(part.is_off)), axis=-1)
        for phase in PHASES
        for part in parts
        if part.acts_in(phase)
    ]
    return np.stack(rows, axis=-2) if rows else np.zeros((0, 3), np.int64)


class Stepper:
    """Nothing is compiled before the first `advance`, so a robot can be checked or exported without that wait."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, step_ns: int) -> None:
        self.model, self.data = model, data
        self.record = record = np.zeros((), loop.WORLD)
        self.address = address(record)
        self.clock = record["physics"]["time_ns"]
        self.trap = ErrorTrap()
        bind_physics(record["physics"], model, data)
        record["physics"]["step_ns"] = step_ns
        self._added_inertia = np.zeros(model.nC)
        record["physics"]["added_M"] = address(self._added_inertia)
        record["model"], record["data"], record["trap"] = model._address, data._address, self.trap.address
        for name, function in _FUNCTIONS.items():
            record[name] = function
        if sleep.has_crowd(model):
            record["trees"], record["bodies"] = model.ntree, model.nbody
            record["update_sleep"] = function_address(sleep.UPDATE)
        self._loose = sweeps.loose_bodies(model)
        record["loose"] = table(self._loose)
        options = address(model.opt.gravity) - _OPTIONS["gravity"][1]
        record["enable_flags"], record["timestep"] = (options + _OPTIONS[x][1] for x in ("enableflags", "timestep"))
        self._inputs = spans([data.qpos, data.mocap_pos, data.mocap_quat, data.qvel])
        self._known_inputs = np.zeros(self._inputs[:, 1].sum())
        record["inputs"], record["known_inputs"] = table(self._inputs), address(self._known_inputs)
        self._forces = spans([data.xfrc_applied, data.qfrc_applied])
        self._saved_forces = np.zeros(self._forces[:, 1].sum())
        record["forces"], record["saved_forces"] = table(self._forces), address(self._saved_forces)
        self._saved_state = np.zeros(mujoco.mj_stateSize(model, loop.SAVED_STATE))
        record["saved_state"] = address(self._saved_state)
        self.list_parts([], [])
        self.invalidate()

    def list_parts(self, parts: Sequence[Part], limp_dofs: Sequence[int]) -> None:
        """Within a phase, parts run in this order."""
        self.parts = parts
        self.limp_dofs = np.array(limp_dofs, np.int64)
        self.record["limp_dofs"] = table(self.limp_dofs)
        self.record["phase_starts"][1:] = np.cumsum([sum(part.acts_in(phase) for part in parts) for phase in PHASES])
        self._entries: np.ndarray | None = None

    def prepare(self) -> None:
        """Compiles the loop and the parts' functions, or loads them from the cache."""
        self._entries = entries(self.parts, lambda part: address(part.record))
        self.record["entries"], self.record["take_steps"] = address(self._entries), loop.take_steps().address

    def invalidate(self) -> None:
        self.record["is_stale"] = True

    def advance(self, steps: int) -> int:
        """Returns one of the loop's outcomes. After DIVERGED or FATAL, call `undo`."""
        if self._entries is None:
            self.prepare()
        return loop.advance(self.address, steps)

    def undo(self) -> None:
        """Goes back to before the step that failed, if one did, and frees what MuJoCo had on its stack."""
        model, data, record = self.model, self.data, self.record
        if record["has_added_forces"]:
            data.xfrc_applied.flat, data.qfrc_applied[:] = np.split(self._saved_forces, [data.xfrc_applied.size])
            record["has_added_forces"] = False
        if record["saved_ns"] >= 0:
            mujoco.mj_setState(model, data, self._saved_state, loop.SAVED_STATE)
            self.clock[...] = record["saved_ns"]
        data.qacc[:] = 0
        if data.pstack:
            state = np.empty(mujoco.mj_stateSize(model, WHOLE_STATE))
            mujoco.mj_getState(model, data, state, WHOLE_STATE)
            mujoco.mj_resetData(model, data)
            mujoco.mj_setState(model, data, state, WHOLE_STATE)
        self.invalidate()
