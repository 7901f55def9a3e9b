"""Copies of a one-robot world on MuJoCo's batch support, each with its own records for the loop's kernels."""

import itertools
from typing import Any

import mujoco
import mujoco.batch
import numpy as np

from sim_bridge.common.errors import DivergedError
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.physics import loop, schedule
from sim_bridge.physics.native import address
from sim_bridge.physics.state import DATA_ARRAYS, STEERED_ARRAYS
from sim_bridge.sensors import Imu

_KINDS = ("servos", "thrusters", "imus")
_UNUSED_ARRAYS = ("eq_active", "sensordata", "actuator_force", "qfrc_actuator")
_LEADING_STATE = int(mujoco.mjtState.mjSTATE_CTRL) - 1
"""All that comes before the controls in a row of state: time, positions, velocities, activations and warm start."""
_STEP1 = int(mujoco.mjtStage.mjSTAGE_VEL)


def _row_addresses(array: np.ndarray) -> np.ndarray:
    return address(array) + array.strides[0] * np.arange(len(array))


class Copies:
    """The engine stays at its start, as the pattern. `arrays` and `records` have one row for each copy."""

    def __init__(self, engine: Engine, instance: Instance, count: int, threads: int) -> None:
        self.instance, self.count, self.time_ns = instance, count, 0
        self._engine = engine
        model, data = engine.scene.model, engine.scene.data
        self._batch = mujoco.batch.Batch(model, count, threads)
        self._start = np.empty(self._batch.nstate)
        mujoco.mj_getState(model, data, self._start, mujoco.mjtState.mjSTATE_INTEGRATION)
        self._physics = slice(mujoco.mj_stateSize(model, _LEADING_STATE))
        self.arrays = {name: self._batch.bind(name) for name in DATA_ARRAYS if name not in _UNUSED_ARRAYS}
        self.arrays |= {name: self._batch.expand(name) for name in STEERED_ARRAYS if model.nu}
        self._worlds = np.repeat(engine.record, count)
        for name, array in self.arrays.items():
            self._worlds["physics"][name] = _row_addresses(array)

        parts = [part for part in instance.parts() if part.part_kind in _KINDS]
        self.records: dict[Any, np.ndarray] = {part: np.repeat(part.record, count) for part in parts}
        self._histories = {imu: np.zeros((count, *imu.history.shape)) for imu in parts if isinstance(imu, Imu)}
        for imu, history in self._histories.items():
            self.records[imu]["key"] = np.array(
                [imu.stream(engine.run.seed + copy) for copy in range(count)], np.uint64
            )
            self.records[imu]["history"]["first"] = _row_addresses(history)
        self._tables = {}
        for kind in loop.PART_KINDS:
            columns = [_row_addresses(self.records[part]) for part in parts if part.part_kind == kind]
            self._tables[kind] = table = np.array(columns, np.int64).reshape(-1, count).T.copy()
            self._worlds[kind]["first"], self._worlds[kind]["count"] = _row_addresses(table), len(columns)
        self._fresh = {part: records.copy() for part, records in self.records.items()}
        self._diverged = np.zeros(count, bool)
        self.reset(None)

    def reset(self, chosen: np.ndarray | None) -> None:
        if chosen is None:
            self.time_ns, chosen = 0, np.arange(self.count)
        self._batch.state[chosen] = self._start
        self._worlds["physics"]["time_ns"] = self.time_ns
        for part, records in self.records.items():
            records[chosen] = self._fresh[part][chosen]
        for imu in self._histories:
            self.records[imu]["schedule"]["due_ns"][chosen] = schedule.next_due_ns(self.time_ns, imu.rate_hz)
        if chosen.size:
            self._batch.forward(np.unique(chosen), stage=_STEP1)

    def step(self, steps: int) -> None:
        worlds, failed = address(self._worlds), np.zeros(0, int)
        for _ in range(steps):
            loop.begin_copies(worlds, self.count)
            try:
                self._integrate(worlds)
            except mujoco.batch.SimulationError as error:
                failed = error.ids
            self.time_ns += self._engine.step_ns
            if loop.finish_copies(worlds, self.count, address(self._diverged)) or failed.size:
                failed = np.union1d(failed, np.flatnonzero(self._diverged))
                self.reset(failed)
                raise DivergedError(
                    f"The physics diverged at {self.time_ns / 1e9:.3f} s in the copies {failed}, now reset."
                )

    def _integrate(self, worlds: int) -> None:
        """As the loop does for one world: a copy in which a joint reaches or leaves a limit takes the step again."""
        state, pending = self._batch.state, np.ones(self.count, bool)
        before = state[:, self._physics].copy()
        self._batch.step(stage=_STEP1)
        for attempt in itertools.count():
            if not loop.revise_copies(worlds, self.count, attempt, address(pending)):
                return
            state[pending, self._physics] = before[pending]
            self._batch.step(np.flatnonzero(pending), stage=_STEP1)
