"""One sensor in every copy of a batch."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.api.batch.selection import select
from sim_bridge.devices.imu import ImuReading
from sim_bridge.devices.lidar import CloudReading
from sim_bridge.engine.copies import Copies
from sim_bridge.plugin import Sample, Sensor

_Readings = TypeVar("_Readings")


class BatchReadings(Sequence[Any]):
    """Item i is the i-th selected copy's own reading, or None if it has had no sample since its reset.

    Each attribute of such a reading is one here too, as an array with a row for each copy, of zeros where there is no
    sample. What differs in size, as point clouds do, or is no number, is a list.
    """

    def __init__(self, readings: list[Any], like: Any) -> None:
        """`like` is any copy's reading, which gives the zeros their shapes."""
        self._readings = readings
        self._like = like

    def __repr__(self) -> str:
        return f"BatchReadings({self._readings!r})"

    def __len__(self) -> int:
        return len(self._readings)

    def __getitem__(self, index: Any) -> Any:
        return self._readings[index]

    @property
    def has_sample(self) -> np.ndarray:
        """A mask of the selected copies that have a reading."""
        return np.array([each is not None for each in self._readings], bool)

    @property
    def stamp(self) -> float:
        """All copies take their samples at the same times, unless they are triggered: then see each reading's."""
        return float(self._like.stamp)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        values = [None if each is None else getattr(each, name) for each in self._readings]
        like = getattr(self._like, name)
        if isinstance(self._like, CloudReading) or not isinstance(like, np.ndarray | np.generic | float | int | tuple):
            return values
        rows = [np.zeros_like(like) if each is None else each for each in values]
        if any(np.shape(each) != np.shape(like) for each in rows):
            return values
        return np.array(rows).reshape(len(rows), *np.shape(like))


class BatchSensor(Generic[_Readings]):
    """Any kind of sensor, with its own noise in each copy. Only the selected copies' readings are worked out."""

    def __init__(self, copies: Copies, sensor: Sensor) -> None:
        self._copies = copies
        self._sensor = sensor

    def read(self, envs_idx: ArrayLike | None = None) -> _Readings | None:
        """The newest samples, or None while no copy has one."""
        return self._read(select(self._copies, envs_idx), ideal=False)

    def read_ground_truth(self, envs_idx: ArrayLike | None = None) -> _Readings | None:
        """The same samples with no noise, bias, drift, coupling, rounding or delay."""
        return self._read(select(self._copies, envs_idx), ideal=True)

    def trigger(self, envs_idx: ArrayLike | None = None) -> None:
        """Has those copies of a `<triggered>` camera take an image at the end of the next step."""
        due_ns = self._copies.records[self._sensor._parts[0]]["schedule"]["due_ns"]
        self._sensor._trigger(due_ns, select(self._copies, envs_idx), self._copies.time_ns)

    def _read(self, chosen: np.ndarray, *, ideal: bool) -> Any:
        times_ns = self._copies.sample_times_ns(self._sensor)
        if not times_ns.any():
            return None
        readings = [self._copies.read(self._sensor, copy, ideal=ideal) for copy in chosen.tolist()]
        sampled = next(iter(chosen[times_ns[chosen] > 0]), times_ns.argmax())
        return BatchReadings(readings, self._copies.read(self._sensor, int(sampled), ideal=ideal))


class BatchImu(BatchSensor[ImuReading]):
    """Its reading is one `ImuReading` with a row for each copy. One that was reset has zeros until its next sample."""

    def _read(self, chosen: np.ndarray, *, ideal: bool) -> ImuReading | None:
        values = self._copies.records[self._sensor._parts[0]]["values"][chosen]
        taken_ns = int(self._copies.sample_times_ns(self._sensor).max())
        return self._sensor.measure(Sample(0, taken_ns, values, self._sensor.scene), ideal=ideal) if taken_ns else None
