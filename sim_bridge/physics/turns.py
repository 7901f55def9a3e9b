"""Copies of a world that take turns on one MjModel and MjData, each through the loop that a single world has."""

from sim_bridge.common.jit import inline, kernel
from sim_bridge.physics import sleep
from sim_bridge.physics.loop import FATAL, FINISHED, WOKEN, WORLD, run_trapped
from sim_bridge.physics.native import ADDRESS, TABLE, Record, call, gather_spans, ints, layout, longs, record_at
from sim_bridge.physics.stepper import WHOLE_STATE

ROWS = layout(("first", ADDRESS), ("stride", "i8"))
"""An array with a row for each copy."""
PROGRESS = layout(
    ("time_ns", "i8"),
    ("failed_ns", "i8"),  # the end of the step that failed; else 0
    ("is_woken", "?"),
)
TURNS = layout(
    ("world", ADDRESS),
    *((name, ROWS) for name in ("progress", "states", "sleepers", "entries", "outputs", "model_words")),
    ("model_places", TABLE),  # the address in the model of each of a copy's `model_words`, which have 32 bits
    (
        "pointers",
        TABLE,
    ),  # pairs: where a copy has an address in the MjData, counted from its progress, and that address
    ("output_spans", TABLE),  # what to copy out of the MjData
    ("stops_when_woken", "?"),
)


@inline
def _row(rows: Record, copy: int) -> int:
    return int(rows.first + copy * rows.stride)


@inline
def _move_in(turns: Record, world: Record, copy: int) -> None:
    for index in range(turns.model_places.count):
        ints(longs(turns.model_places.first)[index])[0] = ints(_row(turns.model_words, copy))[index]
    for index in range(turns.pointers.count):
        pair = longs(turns.pointers.first + 16 * index)
        longs(_row(turns.progress, copy) + pair[0])[0] = pair[1]
    call(world.mj_setState, (world.model, world.data, _row(turns.states, copy), WHOLE_STATE))
    if world.trees:
        sleep.load(world, 0)
        world.is_stale = True
        run_trapped(turns.world, 0)
        sleep.load(world, _row(turns.sleepers, copy))
    world.entries, world.is_stale = _row(turns.entries, copy), True


@kernel
def take_turns(location: int, first: int, end: int, end_ns: int) -> int:
    """Steps the copies from `first` to before `end` until that time, or until one fails or needs Python.

    Returns early, with its index, at one that has a fatal error.
    """
    turns = record_at(location, TURNS)
    world = record_at(turns.world, WORLD)
    physics = world.physics
    for copy in range(first, end):
        progress = record_at(_row(turns.progress, copy), PROGRESS)
        if progress.failed_ns or progress.time_ns >= end_ns:
            continue
        _move_in(turns, world, copy)
        physics.time_ns, outcome = progress.time_ns, WOKEN
        while outcome == WOKEN and not progress.is_woken:
            outcome = run_trapped(turns.world, (end_ns - physics.time_ns) // physics.step_ns)
            progress.is_woken = outcome == WOKEN and turns.stops_when_woken
        progress.time_ns = physics.time_ns if world.saved_ns < 0 else world.saved_ns
        if outcome != FINISHED and outcome != WOKEN:
            progress.failed_ns = progress.time_ns + physics.step_ns
        if outcome == FATAL:
            return copy
        call(world.mj_getState, (world.model, world.data, _row(turns.states, copy), WHOLE_STATE))
        sleep.store(world, _row(turns.sleepers, copy))
        gather_spans(turns.output_spans, _row(turns.outputs, copy))
    return end
