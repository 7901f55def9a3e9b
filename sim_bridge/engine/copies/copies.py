"""Copies of a world, each with its own state and its own records. A few threads step them in turn.

All else that is done to a copy, such as closing a gripper or a reset, is done by the code that a single world has: the
engine takes on that copy's state for a moment. So it gives the same bits.
"""

import itertools
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from sim_bridge.common.errors import DivergedError, PhysicsError
from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import JointSettings
from sim_bridge.engine.alterations import Alteration
from sim_bridge.engine.copies.differences import Differences
from sim_bridge.engine.copies.rows import Rows, row_addresses
from sim_bridge.engine.copies.worker import Worker
from sim_bridge.engine.core import LONGEST_RUN, Engine
from sim_bridge.physics.stepper import entries
from sim_bridge.plugin import Device, Sample, Sensor

_STEPS_IN_A_RUN = 100_000
"""Of all copies together, between two chances for Python to handle a signal."""
_STEPS_WORTH_A_THREAD = 16
_STEPS_IN_A_SHARE = 500
"""Threads take copies in shares of about this much work, so that none waits long for a slower one."""


@dataclass(frozen=True, eq=False)
class _Setup:
    """What a copy keeps through a reset. Its members are replaced, and never changed."""

    alterations: Mapping[str, Alteration]
    starts: tuple[tuple[Pose, dict[str, JointSettings]], ...]

    @classmethod
    def of(cls, engine: Engine) -> "_Setup":
        starts = tuple((each.start, dict(each.overrides)) for each in engine.instances.values())
        return cls(engine.alterations.by_body, starts)

    def give_to(self, engine: Engine) -> None:
        engine.alterations.by_body = self.alterations
        for instance, (start, overrides) in zip(engine.instances.values(), self.starts, strict=True):
            instance.start, instance.overrides = start, dict(overrides)


class Copies:
    """Each starts as the engine is. `arrays` and `records` have one row for each copy."""

    def __init__(self, engine: Engine, count: int, threads: int | None) -> None:
        self.engine = engine
        self.count = count
        self.time_ns = 0
        for device in engine.devices:
            if device._timers:
                raise device.tag.place.error(
                    f"{device} runs Python between steps, which a batch cannot do. Use a Simulation for each copy."
                )
        self._rows = rows = Rows(engine, count)
        self.arrays, self.records = rows.arrays, rows.records
        self._spare = np.empty_like(rows.bytes)
        self._differences = Differences(engine.scene.model, count)
        self._setups = [_Setup.of(engine)] * count
        self._readings: dict[int, dict[tuple[Sensor, bool], tuple[int, Any]]] = defaultdict(dict)
        """By copy, each sensor's newest reading, with its sample's number."""
        listed = entries(rows.parts, lambda part: row_addresses(self.records[part]))
        self._entries = np.ascontiguousarray(np.broadcast_to(listed, (count, *listed.shape[-2:])))
        threads = min(threads or len(os.sched_getaffinity(0)), count)
        self._workers = [Worker(engine, rows, self._entries, self._differences) for _ in range(threads)]
        self._start_alike = all(device._package == Device._package for device in engine.devices)
        """A device of another package might draw its start from the seed."""
        if not self._start_alike:
            self.reset(None)

    def models(self) -> Iterator[int]:
        """Yields each copy's index while the engine has that copy's masses and frictions."""
        for copy in range(self.count):
            self._differences.load(copy)
            yield copy

    def look_at(self, chosen: Iterable[int]) -> Iterator[int]:
        """Yields each copy's index while the engine is that copy. What is done to the engine is forgotten."""
        for copy in map(int, chosen):
            self._setups[copy].give_to(self.engine)
            self._differences.load(copy)
            self._rows.load(copy)
            for device in self.engine.devices:
                device._key = device._stream(self.engine.run.seed + copy)
                device._after_restore()
            yield copy

    def visit(self, chosen: Iterable[int], *, sets_up: bool = False) -> Iterator[int]:
        """As `look_at`, but the copy keeps what is done: its starts and alterations only with `sets_up`."""
        for copy in self.look_at(chosen):
            yield copy
            self._rows.store(copy)
            self._differences.store(copy)
            if sets_up:
                self._setups[copy] = _Setup.of(self.engine)

    def reset(self, chosen: np.ndarray | None) -> None:
        """Copies that start alike share the work. Time goes back to 0 only with None."""
        if chosen is None:
            self.time_ns, chosen = 0, np.arange(self.count)
        groups: dict[object, list[int]] = defaultdict(list)
        for copy in chosen.tolist():
            groups[self._setups[copy] if self._start_alike else copy].append(copy)
            self._readings.pop(copy, None)
        for first, *others in groups.values():
            self._rows.states[first], self._rows.sleepers[first] = self._rows.first_state  # its own may be absurd
            self._rows.progress["time_ns"][first] = self.time_ns
            for _ in self.visit([first]):
                self.engine.reset(keep_time=True)
            if others:
                self._rows.spread(first, np.array(others))
                self._differences.words[others] = self._differences.words[first]

    def sample_times_ns(self, sensor: Sensor) -> np.ndarray:
        """0 for a copy that has no sample."""
        return self.records[sensor._parts[0]]["schedule"]["taken_ns"]

    def read(self, sensor: Sensor, copy: int, *, ideal: bool) -> Any:
        """As `Sensor.read`."""
        schedule = self.records[sensor._parts[0]]["schedule"][copy]
        number, known = int(schedule["number"]), self._readings[copy]
        if not number:
            return None
        if known.get((sensor, ideal), (0,))[0] != number:
            sensor._key = sensor._stream(self.engine.run.seed + copy)
            values = self._rows.samples[sensor][copy].copy()
            sample = Sample(number, int(schedule["taken_ns"]), values, self.engine.scene)
            known[sensor, ideal] = number, sensor.measure(sample, ideal=ideal)
        return known[sensor, ideal][1]

    def step(self, steps: int) -> None:
        """Stops after the first step in which a copy fails."""
        step_ns, failed_ns = self.engine.step_ns, self._rows.progress["failed_ns"]
        while steps:
            taken = min(steps, LONGEST_RUN, max(_STEPS_IN_A_RUN // self.count, 1))
            end_ns = self.time_ns + taken * step_ns
            before = self._note_state() if taken > 1 else None
            try:
                cause = self._run(end_ns)
                if before and failed_ns.any() and (first_ns := int(failed_ns[failed_ns > 0].min())) < end_ns:
                    self._go_back(*before)
                    cause = self._run(end_ns := first_ns)
            except BaseException:  # such as Ctrl-C, which would leave the copies far apart in time
                if before:
                    self._go_back(*before)
                raise
            steps -= (end_ns - self.time_ns) // step_ns
            self.time_ns = end_ns
            self._check(cause)

    def _note_state(self) -> tuple[np.ndarray, np.ndarray]:
        self._spare[:] = self._rows.bytes
        return self._spare, self._differences.words.copy()

    def _go_back(self, rows: np.ndarray, words: np.ndarray) -> None:
        self._rows.bytes[:] = rows
        self._differences.go_back(words)

    def _run(self, end_ns: int) -> str:
        """Returns the message of a fatal error, if there was one."""
        cause = self._take_turns(end_ns)
        while (woken := np.flatnonzero(self._rows.progress["is_woken"])).size:
            for _ in self.visit(woken):
                for device in self.engine.wakeful:
                    device._wake()
            cause = max(cause, self._take_turns(end_ns))
        return cause

    def _take_turns(self, end_ns: int) -> str:
        work = int((end_ns - self._rows.progress["time_ns"]).sum()) // self.engine.step_ns
        workers = self._workers[: max(work // _STEPS_WORTH_A_THREAD, 1)]
        if len(workers) == 1:
            return workers[0].run(0, self.count, end_ns)
        pieces = min(len(workers) * max(work // _STEPS_IN_A_SHARE // len(workers), 1), self.count)
        shares = iter(list(itertools.pairwise(self.count * piece // pieces for piece in range(pieces + 1))))

        def work_off(worker: Worker) -> str:
            return max((worker.run(first, end, end_ns) for first, end in shares), default="")

        with ThreadPoolExecutor(len(workers) - 1, "batch") as pool:
            jobs = [pool.submit(work_off, worker) for worker in workers[1:]]
            return max([work_off(workers[0]), *(job.result() for job in jobs)])

    def _check(self, fatal_error: str) -> None:
        if (failed := np.flatnonzero(self._rows.progress["failed_ns"])).size:
            self.reset(failed)
            where = f"at {self.time_ns / 1e9:.3f} s in the copies {failed}, now reset"
            raise (
                PhysicsError(f"MuJoCo failed {where}: {fatal_error}.")
                if fatal_error
                else DivergedError(f"The physics diverged {where}.")
            )
        steppers = [self.engine.scene.stepper, *(worker.stepper for worker in self._workers)]
        if any(stepper.record["has_raised"] for stepper in steppers):
            device = next((each for each in self.engine.devices if each._has_stopped()), None)
            for stepper in steppers:
                stepper.record["has_raised"] = False
            if device and device._failure:
                raise device._failure
            for part in self.records:
                part.is_off[...] = 0
            if device:
                raise device._blame("has a kernel that raised an exception in some copy")
