"""The few numbers of the model in which copies differ: masses, frictions, and what the welds of grippers hold."""

import mujoco
import numpy as np

from sim_bridge.engine.alterations import ALTERED_FIELDS
from sim_bridge.physics.native import address

FIELDS = (*ALTERED_FIELDS, "eq_obj2id", "eq_data")


class Differences:
    """`words` has a row for each copy, and gains a column for each 32 bits of the pattern's model that change."""

    def __init__(self, model: mujoco.MjModel, count: int) -> None:
        self._arrays = [getattr(model, name).reshape(-1).view(np.int32) for name in FIELDS]
        self._starts = np.cumsum([0, *map(len, self._arrays)])
        self._compiled = np.concatenate(self._arrays)
        self._varied = np.zeros(0, int)
        """For each column, its index among the words of all the arrays."""
        self.words = np.zeros((count, 0), np.int32)

    def load(self, copy: int) -> None:
        if self._varied.size:  # or else the model has never changed
            words = self._compiled.copy()
            words[self._varied] = self.words[copy]
            for array, start in zip(self._arrays, self._starts.tolist(), strict=False):
                array[:] = words[start : start + len(array)]

    def store(self, copy: int) -> None:
        present = np.concatenate(self._arrays)
        is_new = present != self._compiled
        is_new[self._varied] = False
        if (new := np.flatnonzero(is_new)).size:
            self._varied = np.append(self._varied, new)
            self.words = np.hstack([self.words, np.tile(self._compiled[new], (len(self.words), 1))])
        self.words[copy] = present[self._varied]

    def go_back(self, earlier: np.ndarray) -> None:
        """To a copy of `words`, which may have had fewer columns."""
        self.words[:] = self._compiled[self._varied]
        self.words[:, : earlier.shape[1]] = earlier

    def places(self, model: mujoco.MjModel) -> np.ndarray:
        """The address of each column's word in a copy of the model."""
        fields = np.searchsorted(self._starts, self._varied, side="right") - 1
        firsts = np.array([address(getattr(model, name)) for name in FIELDS], np.int64)
        return np.asarray(firsts[fields] + 4 * (self._varied - self._starts[fields]))
