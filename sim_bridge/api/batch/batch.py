"""Many independent copies of one world, stepped on all cores."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from sim_bridge.api.batch.handles import BatchLink
from sim_bridge.api.batch.robot import BatchRobot
from sim_bridge.api.batch.selection import one_each, select
from sim_bridge.api.handles import Robot, bodies_of, body_handle
from sim_bridge.api.simulation import FilePath, Simulation, check_steps
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.limits import MAX_COPIES
from sim_bridge.common.validation import Raw, Settings, as_list
from sim_bridge.engine.contacts import Contact, list_contacts
from sim_bridge.engine.copies import Copies


class _Arguments(Settings):
    copies: Annotated[int, Field(ge=1, le=MAX_COPIES)]
    threads: Annotated[int, Field(ge=1, le=4096)] | None
    objects: list[dict[str, Any]]


class Batch(BatchRobot):
    """Each copy has a world to itself. Copy i gives the bits of a Simulation with the seed plus i and the same calls.

    It is the `BatchRobot` of its own robot too. `robot` and `body` reach all else. Call it from one thread at a time.
    """

    def __init__(
        self,
        description: FilePath,
        *,
        copies: int,
        world: FilePath | None = None,
        timestep: float | None = None,
        gravity: ArrayLike | None = None,
        seed: int = 0,
        threads: int | None = None,
        water: Mapping[str, Any] | None = None,
        wind: ArrayLike | None = None,
        spherical_coordinates: Mapping[str, float] | None = None,
        objects: Sequence[Mapping[str, Any]] = (),
        **robot: Any,
    ) -> None:
        """`robot` takes the arguments of `Simulation.spawn`, and its `package_paths` serve the world too.

        Each of `objects` has the arguments of `spawn` or of `spawn_shape`, and is spawned after the robot. Any `xyz`,
        `rpy`, `mass` or `friction`, the robot's pose too, may have a row for each copy. What has no `xyz` starts where
        it does in the first copy.

        By default there is a thread for each core. The other arguments are those of `Simulation`.
        """
        given = Raw.at(Place("Batch"), {"copies": copies, "threads": threads, "objects": objects}).check(_Arguments)
        paths = robot.get("package_paths") or ()
        around: dict[str, Any] = {"water": water, "wind": wind, "spherical_coordinates": spherical_coordinates}
        alone = Simulation(world, timestep=timestep, gravity=gravity, seed=seed, package_paths=paths, **around)
        wishes = [{"description": description, **robot}, *given.objects]
        spawned = [_spawn(alone, wish, given.copies) for wish in wishes]
        super().__init__(Copies(alone._engine, given.copies, given.threads), spawned[0][0]._instance)
        for one, rows in spawned:
            handle = self.robot(one.name)
            if "mass" in rows:
                handle.link().set_mass(rows["mass"])
            if "friction" in rows:
                handle.link().set_friction(rows["friction"])
            if rows.keys() & {"xyz", "rpy"}:
                settings = one._instance.settings
                handle.set_start(xyz=rows.get("xyz", settings.xyz), rpy=rows.get("rpy", settings.rpy))

    def __len__(self) -> int:
        return self._copies.count

    @property
    def time(self) -> float:
        """Simulated seconds, which all copies share."""
        return self._copies.time_ns / 1e9

    @property
    def timestep(self) -> float:
        """Seconds per step."""
        return self._copies.engine.step_ns / 1e9

    @property
    def robots(self) -> list[str]:
        """The names of the robots and loose objects, oldest first."""
        return list(self._copies.engine.instances)

    def step(self, steps: int = 1) -> None:
        """Advances every copy. Raises SimBridgeError if some diverge: those are reset, and the others keep the step."""
        self._copies.step(check_steps(steps))

    def reset(self, envs_idx: ArrayLike | None = None) -> None:
        """Returns copies to their start, with no command and no drift.

        Time goes back to 0 only with None. For some copies it is a Simulation's `reset(keep_time=True)`.
        """
        self._copies.reset(None if envs_idx is None else select(self._copies, envs_idx))

    def robot(self, name: str) -> BatchRobot:
        """One of `objects`, or a model of an SDF world that is not static."""
        return BatchRobot(self._copies, self._copies.engine.instance(name))

    def body(self, name: str) -> BatchLink:
        """Any body of an MJCF world, or the frame of a model of an SDF world."""
        return BatchLink(self._copies, body_handle(self._copies.engine, name))

    def contacts(
        self,
        first: BatchRobot | BatchLink | str | None = None,
        second: BatchRobot | BatchLink | str | None = None,
        *,
        envs_idx: ArrayLike | None = None,
    ) -> list[list[Contact]]:
        """`Simulation.contacts`, for each selected copy."""
        engine, chosen = self._copies.engine, select(self._copies, envs_idx)
        things = (each._one if isinstance(each, BatchRobot | BatchLink) else each for each in (first, second))
        bodies = [bodies_of(engine, each) for each in things]
        return [list_contacts(engine.scene, *bodies) for _ in self._copies.look_at(chosen)]


def _spawn(simulation: Simulation, wish: dict[str, Any], count: int) -> tuple[Robot, dict[str, np.ndarray]]:
    """Spawns it as the first copy has it. Also returns the values that have a row for each copy."""
    if ("shape" in wish) == ("description" in wish) or ("shape" in wish and "size" not in wish):
        raise SimBridgeError(f"Batch: each of objects needs a description, or a shape and a size. One has {[*wish]}.")
    rows = {}
    for name, width in (("xyz", 3), ("rpy", 3), ("mass", None), ("friction", None)):
        value = wish.get(name)
        if _is_listed(value) and (width is None or any(map(_is_listed, as_list(value)))):
            rows[name] = one_each(as_list(value), count, f"Batch: {name}", width=width)
    first: dict[str, Any] = {name: each[0] for name, each in rows.items()}
    if "mass" in first:
        first["mass"] = 1.0  # whose inertia scales to the very bits that each mass would be spawned with
    return (simulation.spawn_shape if "shape" in wish else simulation.spawn)(**wish | first), rows


def _is_listed(value: object) -> bool:
    return isinstance(value, list | tuple) or bool(getattr(value, "ndim", 0))
