"""The state of every copy, as one row of bytes each, and its ways to and from the engine that is their pattern."""

from collections.abc import Iterator
from typing import NamedTuple

import mujoco
import numpy as np

from sim_bridge.engine.core import Engine
from sim_bridge.physics import sleep
from sim_bridge.physics.native import address
from sim_bridge.physics.parts import Part
from sim_bridge.physics.stepper import WHOLE_STATE
from sim_bridge.physics.turns import PROGRESS
from sim_bridge.plugin import Device, Sensor

OUTPUTS = ("qpos", "qvel", "xpos", "xmat", "cvel", "subtree_com")
_ALIGNMENT = 16


def row_addresses(rows: np.ndarray) -> np.ndarray:
    return address(rows) + rows.strides[0] * np.arange(len(rows))


def _saved_arrays(device: Device) -> Iterator[np.ndarray]:
    for name, array in device.saved_arrays().items():
        if not array.flags.c_contiguous:
            raise device._blame(f"saves the array '{name}', which must be contiguous in a batch")
        yield array


class _Slot(NamedTuple):
    """An array of the pattern's, and where in a row each copy has its own."""

    pattern: np.ndarray
    offset: int


class Rows:
    """Every array that it hands out is a view, with one row for each copy."""

    def __init__(self, engine: Engine, count: int) -> None:
        self._engine = engine
        model, data = engine.scene.model, engine.scene.data
        self.parts = list(engine.scene.stepper.parts)
        sensors = [device for device in engine.devices if isinstance(device, Sensor)]
        capturing = [sensor for sensor in sensors if not sensor._has_kernel]
        self._state = np.empty(mujoco.mj_stateSize(model, WHOLE_STATE))
        self._progress = np.zeros((), PROGRESS)
        outputs = [getattr(data, name) for name in OUTPUTS]
        self._outputs = np.zeros(sum(each.size for each in outputs))
        self._sleepers = data.tree_asleep.copy()
        self._output_arrays = outputs

        patterns = [self._progress, self._state, self._sleepers, self._outputs]
        patterns += [array for part in self.parts for array in (part.record, *part.buffers.values())]
        patterns += [array for device in engine.devices for array in _saved_arrays(device)]
        patterns += [array for sensor in capturing for array in (sensor._values, sensor._spans)]
        self._slots: dict[int, _Slot] = {}
        size = 0
        for pattern in {id(each): each for each in patterns}.values():
            self._slots[id(pattern)] = _Slot(pattern, size)
            size += -(-pattern.nbytes // _ALIGNMENT) * _ALIGNMENT
        self.bytes = np.zeros((count, size), np.uint8)
        self._is_address = np.zeros(size, bool)
        self._is_key = np.zeros(size, bool)

        self.progress, self.states, self.sleepers, self.outputs = map(self._of, patterns[:4])
        self.records = {part: self._of(part.record) for part in self.parts}
        self.samples = {sensor: self._of(sensor._values) for sensor in capturing}
        self.samples |= {each: self.records[each._parts[0]]["values"] for each in sensors if each._has_kernel}
        columns = np.split(self.outputs, np.cumsum([each.size for each in outputs])[:-1], axis=1)
        self.arrays = {
            name: rows.reshape(count, *each.shape) for name, rows, each in zip(OUTPUTS, columns, outputs, strict=True)
        }
        self.foreign_sources: list[tuple[int, int]] = []
        """Where a row has the address of something that no row holds, such as an array of MjData; and that address."""

        self._gather(0)
        self.first_state = self._state.copy(), self._sleepers.copy()
        for slot in self._slots.values():
            self._of(slot.pattern)[...] = slot.pattern
        self._tables: list[np.ndarray] = []
        for part in self.parts:
            self._point_to_own_arrays(part)
        for sensor in capturing:
            self._point_to_own_sample(sensor)
        self._give_keys()
        self._transfers = [each for slot in self._slots.values() for each in self._without_addresses(slot)]
        self._private = np.flatnonzero(self._is_address | self._is_key)

    def load(self, copy: int) -> None:
        """Gives the pattern that copy's state, brought up to date."""
        row, engine = self.bytes[copy], self._engine
        for pattern, columns in self._transfers:
            pattern[...] = row[columns]
        model, data = engine.scene.model, engine.scene.data
        engine.set_time(int(self._progress["time_ns"]))
        mujoco.mj_setState(model, data, self._state, WHOLE_STATE)
        engine.invalidate()
        if sleep.has_crowd(model):
            sleep.put_back(model, data, np.full(model.ntree, sleep.WIDE_AWAKE))
            engine.refresh()
            sleep.put_back(model, data, self._sleepers)
            engine.invalidate()
        engine.refresh()

    def store(self, copy: int) -> None:
        """Undoes `load`."""
        self._gather(self._engine.time_ns)
        row = self.bytes[copy]
        for pattern, columns in self._transfers:
            row[columns] = pattern

    def spread(self, copy: int, others: np.ndarray) -> None:
        """Gives others that copy's state. They keep the keys of their noise."""
        private = np.ix_(others, self._private)
        kept = self.bytes[private]
        self.bytes[others] = self.bytes[copy].copy()
        self.bytes[private] = kept

    def _gather(self, time_ns: int) -> None:
        scene = self._engine.scene
        scene.refresh()
        mujoco.mj_getState(scene.model, scene.data, self._state, WHOLE_STATE)
        np.concatenate(self._output_arrays, axis=None, out=self._outputs)
        self._sleepers[:] = scene.data.tree_asleep
        self._progress[...] = time_ns, 0, False

    def _of(self, pattern: np.ndarray) -> np.ndarray:
        offset = self._slots[id(pattern)].offset if pattern.size else 0
        strides = self.bytes.strides[0], *pattern.strides
        return np.ndarray((len(self.bytes), *pattern.shape), pattern.dtype, self.bytes, offset, strides)

    def _mark(self, mask: np.ndarray, rows: np.ndarray) -> int:
        """Of a column of 8-byte items. Returns where it is in a row."""
        offset = address(rows) - address(self.bytes)
        mask[offset : offset + 8] = True
        return offset

    def _point(self, rows: np.ndarray, addresses: np.ndarray) -> None:
        rows[...] = addresses
        self._mark(self._is_address, rows)

    def _point_to_own_arrays(self, part: Part) -> None:
        records = self.records[part]
        for field, pattern in part.buffers.items():
            self._point(records[field]["first"], row_addresses(self._of(pattern)))
        for field, others in part.references.items():
            addresses = np.array([row_addresses(self.records[each]) for each in others], np.int64)
            self._tables.append(addresses.reshape(-1, len(records)).T.copy())
            self._point(records[field]["first"], row_addresses(self._tables[-1]))

    def _point_to_own_sample(self, sensor: Sensor) -> None:
        records, spans = self.records[sensor._parts[0]], self._of(sensor._spans)
        self._point(records["target"], row_addresses(self.samples[sensor]))
        self._point(records["sources"]["first"], row_addresses(spans))
        for index, source in enumerate(sensor._spans[:, 0].tolist()):
            offset = self._mark(self._is_address, spans[:, index, 0])
            for pattern, start in self._slots.values():
                if 0 <= (within := source - address(pattern)) < pattern.nbytes:
                    spans[:, index, 0] = row_addresses(self.bytes) + start + within
                    break
            else:
                self.foreign_sources.append((offset, source))

    def _give_keys(self) -> None:
        for device in self._engine.devices:
            for records in (self.records[part] for part in device._parts):
                for keys, key_for in device._keys(records):
                    keys[:] = [key_for(self._engine.run.seed + copy) for copy in range(len(keys))]
                    self._mark(self._is_key, keys)

    def _without_addresses(self, slot: _Slot) -> Iterator[tuple[np.ndarray, slice]]:
        """Runs of the pattern's bytes, each with its columns in a row."""
        pattern, offset = slot
        is_kept = ~self._is_address[offset : offset + pattern.nbytes]
        edges = np.flatnonzero(np.diff(is_kept, prepend=False, append=False))
        for start, end in edges.reshape(-1, 2).tolist():
            yield pattern.reshape(-1).view(np.uint8)[start:end], slice(offset + start, offset + end)
