"""Copies of a world, each with its own state and its own records. A few threads step them in turn."""

import copy
import os
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np

from sim_bridge.common.errors import DivergedError, PhysicsError
from sim_bridge.engine.core import LONGEST_RUN, Engine
from sim_bridge.physics import schedule, turns
from sim_bridge.physics.native import address, spans, table
from sim_bridge.physics.parts import Part
from sim_bridge.physics.stepper import WHOLE_STATE, Stepper, entries

_OUTPUTS = ("qpos", "qvel", "xpos", "xmat", "cvel", "subtree_com")
_STEPS_IN_A_RUN = 50_000
"""Of all copies together, between two chances for Python to handle a signal."""
_STEPS_WORTH_A_THREAD = 16


def _row_addresses(array: np.ndarray) -> np.ndarray:
    return address(array) + array.strides[0] * np.arange(len(array))


class Copies:
    """The engine stays at its start, as the pattern. `arrays` and `records` have one row for each copy."""

    def __init__(self, engine: Engine, count: int, threads: int | None) -> None:
        self.engine = engine
        self.count = count
        self.time_ns = 0
        for device in engine.devices:
            if device._timers:
                raise device.tag.place.error(
                    f"{device} runs Python between steps, which a batch cannot do. Use a Simulation for each copy."
                )
        model, data = engine.scene.model, engine.scene.data
        self._start = np.empty(mujoco.mj_stateSize(model, WHOLE_STATE))
        mujoco.mj_getState(model, data, self._start, WHOLE_STATE)
        self._states = np.tile(self._start, (count, 1))
        self._sleepers = np.tile(data.tree_asleep, (count, 1))
        sizes = [getattr(data, name).size for name in _OUTPUTS]
        self._outputs = np.zeros((count, sum(sizes)))
        columns = zip(_OUTPUTS, np.split(self._outputs, np.cumsum(sizes)[:-1], axis=1), strict=True)
        self.arrays = {name: each.reshape(count, *getattr(data, name).shape) for name, each in columns}
        self._failures = np.zeros(count, np.int64)

        parts = [part for part in engine.scene.stepper.parts if part.in_batches]
        self.records = {part: np.repeat(part.record, count) for part in parts}
        self._buffers: list[np.ndarray] = []
        self._tables: list[np.ndarray] = []
        for part in parts:
            self._give_own_arrays(part)
        for device in engine.devices:
            for part in (each for each in device._parts if each.in_batches):
                for index, record in enumerate(self.records[part]):
                    device._give_keys(record, engine.run.seed + index)
        self._rows = [*self.records.values(), *self._buffers, self._states, self._sleepers]
        self._fresh = [each.copy() for each in self._rows]
        self._entries = entries(parts, lambda part: _row_addresses(self.records[part]))
        self._workers = [_Worker(self, parts) for _ in range(min(threads or len(os.sched_getaffinity(0)), count))]
        self.reset(None)

    def reset(self, chosen: np.ndarray | None) -> None:
        if chosen is None:
            self.time_ns, chosen = 0, np.arange(self.count)
        for rows, fresh in zip(self._rows, self._fresh, strict=True):
            rows[chosen] = fresh[chosen]
        for records in self.records.values():
            if "schedule" in (records.dtype.names or ()):
                due_ns = schedule.next_due_ns(self.time_ns, float(records["schedule"]["rate_hz"][0]))
                records["schedule"]["due_ns"][chosen] = due_ns
        if chosen.size:
            self._workers[0].run(chosen[0], chosen[0] + 1, 0)
            self._outputs[chosen] = self._outputs[chosen[0]]

    def step(self, steps: int) -> None:
        """Stops after the first step in which a copy fails."""
        while steps:
            taken = min(steps, LONGEST_RUN, max(_STEPS_IN_A_RUN // self.count, 1))
            before = [each.copy() for each in self._rows] if taken > 1 else []
            cause = self._run(taken)
            if self._failures.any() and (first := int(self._failures[self._failures > 0].min())) < taken:
                for rows, saved in zip(self._rows, before, strict=True):
                    rows[:] = saved
                cause = self._run(taken := first)
            self.time_ns += taken * self.engine.step_ns
            steps -= taken
            self._check(cause)

    def _give_own_arrays(self, part: Part) -> None:
        records = self.records[part]
        for field, pattern in part.buffers.items():
            self._buffers.append(np.repeat(pattern[np.newaxis], self.count, axis=0))
            records[field]["first"] = _row_addresses(self._buffers[-1])
        for field, others in part.references.items():
            addresses = np.array([_row_addresses(self.records[each]) for each in others], np.int64)
            self._tables.append(addresses.reshape(-1, self.count).T.copy())
            records[field]["first"] = _row_addresses(self._tables[-1])

    def _run(self, steps: int) -> str:
        """Returns the message of a fatal error, if there was one."""
        workers = self._workers[: max(self.count * steps // _STEPS_WORTH_A_THREAD, 1)]
        if len(workers) == 1:
            return workers[0].run(0, self.count, steps)
        bounds = np.linspace(0, self.count, len(workers) + 1).astype(int).tolist()
        with ThreadPoolExecutor(len(workers) - 1, "batch") as pool:
            jobs = [pool.submit(workers[n].run, bounds[n], bounds[n + 1], steps) for n in range(1, len(workers))]
            return max([workers[0].run(0, bounds[1], steps), *(job.result() for job in jobs)])

    def _check(self, fatal_error: str) -> None:
        if self._failures.any():
            failed = np.flatnonzero(self._failures)
            self.reset(failed)
            where = f"at {self.time_ns / 1e9:.3f} s in the copies {failed}, now reset"
            raise (
                PhysicsError(f"MuJoCo failed {where}: {fatal_error}.")
                if fatal_error
                else DivergedError(f"The physics diverged {where}.")
            )
        if any(worker.stepper.record["has_raised"] for worker in self._workers):
            device = next(each for each in self.engine.devices if each._has_stopped())
            for worker in self._workers:
                worker.stepper.record["has_raised"] = False
            for part in self.records:
                part.is_off[...] = 0
            raise device._blame("has a kernel that raised an exception in some copy")


class _Worker:
    """What one thread needs. Servos write to the model, so it has its own."""

    def __init__(self, copies: Copies, parts: list[Part]) -> None:
        self._copies = copies
        pattern = copies.engine.scene
        model = copy.copy(pattern.model)
        self.stepper = Stepper(model, mujoco.MjData(model), copies.engine.step_ns)
        self.stepper.list_parts(parts, pattern.stepper.limp_dofs.tolist())
        self.stepper.prepare()
        self._spans = spans([getattr(self.stepper.data, name) for name in _OUTPUTS])
        self._record = record = np.zeros((), turns.TURNS)
        record["world"], record["failures"] = self.stepper.address, address(copies._failures)
        record["output_spans"] = table(self._spans)
        for name in ("states", "sleepers", "entries", "outputs"):
            rows = getattr(copies, f"_{name}")
            record[name] = address(rows), rows.strides[0]
        self._address = address(record)

    def run(self, first: int, end: int, steps: int) -> str:
        """Returns the message of a fatal error, if there was one."""
        cause = ""
        while (first := turns.take_turns(self._address, int(first), int(end), self._copies.time_ns, steps)) < end:
            cause = self.stepper.trap.message
            self.stepper.undo()
            first += 1
        return cause
