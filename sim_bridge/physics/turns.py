"""Copies of a world that take turns on one MjData, each through the loop that a single world has."""

from sim_bridge.common.jit import kernel
from sim_bridge.physics import sleep
from sim_bridge.physics.loop import FATAL, FINISHED, WOKEN, WORLD, run_trapped
from sim_bridge.physics.native import ADDRESS, TABLE, call, gather_spans, layout, longs, record_at
from sim_bridge.physics.stepper import WHOLE_STATE

ROWS = layout(("first", ADDRESS), ("stride", "i8"))
"""An array with a row for each copy."""
TURNS = layout(
    ("world", ADDRESS),
    *((name, ROWS) for name in ("states", "sleepers", "entries", "outputs")),
    ("output_spans", TABLE),  # what to copy out of the MjData
    ("failures", ADDRESS),  # for each copy, the number of the step that failed, from 1; else 0
)


@kernel
def take_turns(location: int, first: int, end: int, time_ns: int, steps: int) -> int:
    """Steps the copies from `first` to before `end`. Returns early, with its index, at one that has a fatal error."""
    turns = record_at(location, TURNS)
    world = record_at(turns.world, WORLD)
    physics = world.physics
    for copy in range(first, end):
        state = (world.model, world.data, turns.states.first + copy * turns.states.stride, WHOLE_STATE)
        sleepers = turns.sleepers.first + copy * turns.sleepers.stride
        call(world.mj_setState, state)
        if world.trees:
            sleep.load(world, 0)
            world.is_stale = True
            run_trapped(turns.world, 0)
            sleep.load(world, sleepers)
        world.entries, world.is_stale = turns.entries.first + copy * turns.entries.stride, True
        physics.time_ns, outcome, taken = time_ns, WOKEN, 0
        while outcome == WOKEN:
            outcome = run_trapped(turns.world, steps - taken)
            taken = ((physics.time_ns if world.saved_ns < 0 else world.saved_ns) - time_ns) // physics.step_ns
        longs(turns.failures)[copy] = 0 if outcome == FINISHED else taken + 1
        if outcome == FATAL:
            return copy
        call(world.mj_getState, state)
        sleep.store(world, sleepers)
        gather_spans(turns.output_spans, turns.outputs.first + copy * turns.outputs.stride)
    return end
