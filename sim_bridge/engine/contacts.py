"""What touches what, and how hard.

Between steps MuJoCo has found the contacts, and not yet solved them. Their forces come from rehearsing the next step on
a copy of the state, so that a world in which nobody asks pays nothing.
"""

import ctypes
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, NamedTuple, cast
from weakref import WeakKeyDictionary

import mujoco
import numpy as np

from sim_bridge.common.errors import PhysicsError
from sim_bridge.common.frames import Array
from sim_bridge.physics import loop
from sim_bridge.physics.parts import QUIET, Part, StepKernel
from sim_bridge.physics.stepper import WHOLE_STATE, Stepper
from sim_bridge.plugin import Scene

_TOUCHING_M = 1e-6
"""Shapes that are further apart count only while they push each other, as a tyre's cushion does."""


@dataclass(frozen=True, eq=False)
class Contact:
    """One point at which two bodies touch, in the world's frame."""

    bodies: tuple[str, str]
    """Their names in `sim.model`: as in the world's file, or `<robot>/<link>`. The ground's is `world`."""
    position: Array
    """In metres."""
    normal: Array
    """The unit vector along which the second body pushes the first."""
    force: Array
    """The newtons that the second applies to the first, friction included, over the step that starts now."""


class _Solved(NamedTuple):
    """A row for each contact. Normals and forces act on the second of its geoms."""

    geoms: np.ndarray
    positions: Array
    normals: Array
    forces: Array


def list_contacts(scene: Scene, first: Collection[int] | None, second: Collection[int] | None) -> list[Contact]:
    """Those between two sets of bodies, where None is any, each with a body of the first set first."""
    if scene not in _REHEARSALS:
        _REHEARSALS[scene] = _Rehearsal(scene.model, scene.stepper.record["physics"]["step_ns"].item())
    found = []
    for geoms, position, normal, force in zip(*_REHEARSALS[scene].solve(scene), strict=True):
        pushing, pushed = map(scene.owner_of, geoms)
        for one, other, sign in ((pushed, pushing, 1.0), (pushing, pushed, -1.0)):
            if (first is None or one in first) and (second is None or other in second):
                names = scene.model.body(one).name, scene.model.body(other).name
                found.append(Contact(names, position, sign * normal + 0.0, sign * force + 0.0))
                break
    return found


class _UntilSolved:
    """A part, in the phases that cannot take a sample or drop a load."""

    def __init__(self, part: Part) -> None:
        self._part = part

    def acts_in(self, phase: str) -> bool:
        return phase not in ("react", "sense") and self._part.acts_in(phase)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._part, name)


class _Witness(Part):
    """Reads the contacts in the one phase in which they have forces."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData) -> None:
        super().__init__(StepKernel(constants=[("unused", "i8")]))
        seen: list[_Solved] = []

        def look(_physics: int, _record: int) -> int:
            seen[:] = [_solved(model, data)]
            return QUIET

        self.seen = seen
        self._callback = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_int64, ctypes.c_int64)(look)

    def acts_in(self, phase: str) -> bool:
        return phase == "react"

    def functions(self) -> dict[str, int]:
        return {"react": ctypes.cast(self._callback, ctypes.c_void_p).value or 0}


def _solved(model: mujoco.MjModel, data: mujoco.MjData) -> _Solved:
    contacts, wrenches_C = data.contact, np.zeros((data.ncon, 6))
    for index, wrench in enumerate(wrenches_C):
        mujoco.mj_contactForce(model, data, index, wrench)
    frames = contacts.frame.reshape(-1, 3, 3)
    forces = np.einsum("ni,nij->nj", wrenches_C[:, :3], frames)
    counts = (contacts.geom >= 0).all(axis=1) & ((contacts.dist <= _TOUCHING_M) | (wrenches_C[:, 0] > 0))
    return _Solved(contacts.geom[counts], contacts.pos[counts], frames[counts, 0], forces[counts])


class _Rehearsal:
    """It shares a scene's model and records, and leaves them as they were. All in it is awake."""

    def __init__(self, model: mujoco.MjModel, step_ns: int) -> None:
        self._stepper = Stepper(model, mujoco.MjData(model), step_ns)
        self._witness = _Witness(model, self._stepper.data)
        self._state = np.empty(mujoco.mj_stateSize(model, WHOLE_STATE))
        self._listed: object = None

    def solve(self, scene: Scene) -> _Solved:
        stepper, model = self._stepper, scene.model
        parts = [part for part in scene.stepper.parts if part.is_self_contained]
        if self._listed is not scene.stepper.parts:
            self._listed = scene.stepper.parts
            rehearsed = [cast(Part, _UntilSolved(part)) for part in parts]
            stepper.list_parts([*rehearsed, self._witness], scene.stepper.limp_dofs.tolist())
        mujoco.mj_getState(model, scene.data, self._state, WHOLE_STATE)
        if stepper.record["trees"]:
            mujoco.mj_resetData(model, stepper.data)
        mujoco.mj_setState(model, stepper.data, self._state, WHOLE_STATE)
        stepper.clock[...] = scene.time_ns
        stepper.invalidate()
        arrays = [array for part in parts for array in (part.record, part.is_off, *part.buffers.values())]
        before, flags = [array.copy() for array in arrays], model.opt.enableflags
        self._witness.seen.clear()
        try:
            if stepper.advance(1) in (loop.DIVERGED, loop.FATAL, loop.SPOILT):
                stepper.undo()
        finally:
            model.opt.enableflags = flags
            for array, saved in zip(arrays, before, strict=True):
                array[...] = saved
        if not self._witness.seen:
            raise PhysicsError(f"The contacts at {scene.time_ns / 1e9:.3f} s have no forces: the next step fails.")
        return self._witness.seen[0]


_REHEARSALS: WeakKeyDictionary[Scene, _Rehearsal] = WeakKeyDictionary()
