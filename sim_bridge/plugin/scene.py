"""One compiled world: what devices bind to."""

import functools
import itertools

import mujoco
import numpy as np

from sim_bridge.common.errors import PhysicsError
from sim_bridge.common.frames import Array
from sim_bridge.common.settings import Quality
from sim_bridge.model.labels import labels_of, things_of
from sim_bridge.model.scenery import owners
from sim_bridge.physics import loop
from sim_bridge.physics.stepper import Stepper
from sim_bridge.render.posing import configuration_arrays
from sim_bridge.render.renderer import Renderer

_SERIALS = itertools.count(1)


class Scene:
    """One compiled world. A spawn or a delete makes a new one."""

    def __init__(self, model: mujoco.MjModel, step_ns: int, quality: Quality = "fast") -> None:
        self.serial = next(_SERIALS)
        self.model = model
        """MuJoCo's own."""
        self.data = mujoco.MjData(model)
        """Only the stepping thread may touch it."""
        self.renderer = Renderer(model, quality)
        """Scans a `View` with a `ScanPattern`, or draws it through a `Lens`. Any thread may use it."""
        self.stepper = Stepper(model, self.data, step_ns)

    @property
    def time_ns(self) -> int:
        """Simulated nanoseconds."""
        return self.stepper.clock.item()

    @property
    def configuration(self) -> list[Array]:
        """The arrays of `data` that decide where everything is. A sample of them is all that `Sight` needs."""
        return configuration_arrays(self.data)

    def invalidate(self) -> None:
        """Call it after changing the model or the constraints."""
        self.stepper.invalidate()

    def refresh(self) -> None:
        """Brings poses, velocities and contacts up to date with the state."""
        if self.stepper.advance(0) == loop.FATAL:
            raise self.undo_fatal_error()

    def undo_fatal_error(self) -> PhysicsError:
        """For the engine: returns to the last good step, and gives the error to raise."""
        self.stepper.undo()
        return PhysicsError(
            f"MuJoCo failed at {self.time_ns / 1e9:.3f} s: {self.stepper.trap.message}. "
            "The state is that of the last good step."
        )

    def owner_of(self, geom: int) -> int:
        """The body that a geom belongs to. For scenery, that is its static model's."""
        return int(self._owners[geom])

    def labelled_geoms(self) -> list[tuple[str, int]]:
        """By geom, the name of the thing that it is part of, and its label or else 0."""
        return list(zip(things_of(self.model), labels_of(self.model).tolist(), strict=True))

    @functools.cached_property
    def _owners(self) -> np.ndarray:
        return owners(self.model)

    def twist(self, body: int, *, local: bool, at: Array | None = None) -> Array:
        """The angular velocity of a body, then a linear one, in the world's axes or its own.

        That is of its origin, or of the point that is `at` in its frame.
        """
        twist = np.empty(6)
        mujoco.mj_objectVelocity(self.model, self.data, mujoco.mjtObj.mjOBJ_XBODY, body, twist, int(local))
        if at is not None:
            twist[3:] += np.cross(twist[:3], at if local else self.data.xmat[body].reshape(3, 3) @ at)
        return twist
