"""Judges when the things of a crowd rest.

MuJoCo asks that every thing of a heap be still at once, and one of hundreds always trembles. Here its tolerance only
limits that tremor. Speeds are judged by their means over time: each step sets a thing's count back by the whole number
of times that it exceeds a limit, and MuJoCo then advances it by one.
"""

import mujoco
import numpy as np

from sim_bridge.common.jit import inline
from sim_bridge.physics.contacts import struct
from sim_bridge.physics.native import ADDRESS, Record, address, doubles, ints, record_at
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.sleep import WIDE_AWAKE, has_crowd

_HEAP_M_S, _ONE_OF_A_HEAP_M_S = 3e-4, 3e-3
"""The first is for the mean over a heap. A lone thing is a heap of one."""
_RESTING_S = 0.2
"""Long enough for a tower to start toppling, or a ball to start rolling."""
_ISLANDS = ("nisland", "tree_island", "island_ntree", "island_itreeadr", "map_itree2tree")
_DATA = struct("mjData")[["tree_asleep", *_ISLANDS]]


@inline
def _touch(physics: Record, crowd: Record) -> None:
    data = record_at(physics.data, _DATA)
    for island in range(data.nisland):
        trees = ints(data.map_itree2tree + 4 * ints(data.island_itreeadr)[island])
        size, total = ints(data.island_ntree)[island], 0.0
        for index in range(size):
            total += _speed(physics, crowd, trees[index])
        for index in range(size):
            own = _speed(physics, crowd, trees[index]) / _ONE_OF_A_HEAP_M_S
            _set_back(data, crowd, trees[index], max(total / size / _HEAP_M_S, own))
    for tree in range(crowd.trees):
        if ints(data.tree_asleep)[tree] < 0 and (data.nisland == 0 or ints(data.tree_island)[tree] < 0):
            _set_back(data, crowd, tree, _speed(physics, crowd, tree) / _HEAP_M_S)


@inline
def _set_back(data: Record, crowd: Record, tree: int, excess: float) -> None:
    """Counts run below WIDE_AWAKE and then skip to -1, so that this value always means that MuJoCo has just set it."""
    count, last = ints(data.tree_asleep)[tree], WIDE_AWAKE - 1
    if count == WIDE_AWAKE or not excess < crowd.steps:
        count = last - crowd.steps
    else:
        count = max(min(count, last) - int(excess), last - crowd.steps)
    ints(data.tree_asleep)[tree] = -1 if count == last else count


@inline
def _speed(physics: Record, crowd: Record, tree: int) -> float:
    """As MuJoCo measures it: the largest of its dofs', with turns scaled by its size."""
    speed, first = 0.0, ints(crowd.tree_dofadr)[tree]
    for dof in range(first, first + ints(crowd.tree_dofnum)[tree]):
        speed = max(speed, abs(doubles(physics.qvel)[dof]) * doubles(crowd.dof_length)[dof])
    return speed


_ARRAYS = ("tree_dofadr", "tree_dofnum", "dof_length")
_KERNEL = StepKernel(
    constants=[("trees", np.int64), ("steps", np.int64), *((each, ADDRESS) for each in _ARRAYS)], touch=_touch
)


def rest_parts(model: mujoco.MjModel) -> list[Part]:
    """One part for a model with a crowd."""
    if not has_crowd(model):
        return []
    part = Part(_KERNEL)
    part.record["trees"], part.record["steps"] = model.ntree, round(_RESTING_S / model.opt.timestep)
    for name in _ARRAYS:
        part.record[name] = address(getattr(model, name))
    return [part]
