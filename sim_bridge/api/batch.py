"""Many independent copies of one robot, stepped on all cores."""

from collections.abc import Mapping
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from sim_bridge.api.handles import check_command, find_device, find_plugin, require
from sim_bridge.api.motion import Odometry, find_bases, find_controller, odometry_from
from sim_bridge.api.simulation import FilePath, Simulation, check_steps
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.frames import Array
from sim_bridge.common.limits import MAX_COMMAND, MAX_COPIES
from sim_bridge.common.validation import Raw, Settings
from sim_bridge.devices.bases import Track
from sim_bridge.devices.imu import Imu, ImuReading
from sim_bridge.devices.thruster import ThrustSource
from sim_bridge.engine.copies import Copies
from sim_bridge.engine.instance import Instance
from sim_bridge.physics.servo import COMMANDS
from sim_bridge.plugin import Sample


class _Size(Settings):
    copies: Annotated[int, Field(ge=1, le=MAX_COPIES)]
    threads: Annotated[int, Field(ge=1, le=4096)] | None


class Batch:
    """Each copy has a world to itself. Copy i behaves as the robot does alone, in a Simulation with the seed plus i.

    Values have one row for each copy. `envs_idx` selects copies: an index or a sequence of them, or None for all.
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
        **robot: Any,
    ) -> None:
        """`robot` takes the arguments of `Simulation.spawn`, and its `package_paths` serve the world too.

        By default there is a thread for each core.
        """
        size = Raw.at(Place("Batch"), {"copies": copies, "threads": threads}).check(_Size)
        paths = robot.get("package_paths") or ()
        around: dict[str, Any] = {"water": water, "wind": wind, "spherical_coordinates": spherical_coordinates}
        alone = Simulation(world, timestep=timestep, gravity=gravity, seed=seed, package_paths=paths, **around)
        self._instance = alone.spawn(description, **robot)._instance
        self._copies = Copies(alone._engine, size.copies, size.threads)

    def __len__(self) -> int:
        return self._copies.count

    @property
    def time(self) -> float:
        """Simulated seconds, which all copies share."""
        return self._copies.time_ns / 1e9

    @property
    def joints(self) -> list[str]:
        return list(self._instance.joints)

    def step(self, steps: int = 1) -> None:
        """Raises SimBridgeError if copies diverge. Those are reset, and the others keep the step."""
        self._copies.step(check_steps(steps))

    def reset(self, envs_idx: ArrayLike | None = None) -> None:
        """Returns copies to their start, with no command and no drift. Time goes back to 0 only with None."""
        self._copies.reset(None if envs_idx is None else _select(self._copies, envs_idx))

    def joint(self, name: str) -> "BatchJoint":
        return BatchJoint(
            self._copies, self._instance, require(self._instance, "moving joint", name, self._instance.joints)
        )

    def link(self, name: str) -> "BatchLink":
        return BatchLink(
            self._copies, self._instance, require(self._instance, "link", name, self._instance.description.links)
        )

    def drive(
        self,
        *,
        linear: ArrayLike = 0.0,
        angular: ArrayLike = 0.0,
        lateral: ArrayLike = 0.0,
        envs_idx: ArrayLike | None = None,
    ) -> None:
        """As for one robot. Each takes one number, or one for each selected copy."""
        chosen = _select(self._copies, envs_idx)
        twist = {"linear": linear, "angular": angular, "lateral": lateral}
        for base, values in [(each, each._checked(twist, chosen.shape)) for each in find_bases(self._instance)]:
            base._write(values, self._copies.records.__getitem__, chosen)

    @property
    def odometry(self) -> Odometry:
        records = self._copies.records[find_bases(self._instance)[0]._parts[0]]
        return odometry_from(records["odometry"], self._copies.time_ns)

    def sensor(self, link: str, topic: str | None = None) -> "BatchImu":
        """A batch has IMUs, and no other sensor."""
        return BatchImu(self._copies, find_device(self._instance, Imu, "IMU", link, topic))

    def thruster(self, link: str) -> "BatchThruster":
        return BatchThruster(self._copies, find_device(self._instance, ThrustSource, "thruster", link))

    def conveyor(self, link: str) -> "BatchConveyor":
        return BatchConveyor(self._copies, find_device(self._instance, Track, "conveyor", link))

    def device(self, link: str, kind: str) -> dict[str, np.ndarray]:
        """The state of a plugin's kernels, by field. The arrays are live: what you write to them acts."""
        parts = (part for part in find_plugin(self._instance, link, kind)._parts if part.in_batches)
        return {name: self._copies.records[part][name] for part in parts for name in part.state_fields}


def _select(copies: Copies, envs_idx: ArrayLike | None) -> np.ndarray:
    chosen = np.arange(copies.count) if envs_idx is None else np.atleast_1d(envs_idx)
    if chosen.size and (
        chosen.dtype.kind not in "iu" or chosen.ndim > 1 or not 0 <= chosen.min() <= chosen.max() < copies.count
    ):
        raise SimBridgeError(f"envs_idx is {envs_idx!r}: it should be whole numbers from 0 to {copies.count - 1}.")
    return chosen.astype(int)


def _one_each(values: ArrayLike, count: int, what: str) -> Array:
    if np.shape(values) not in ((), (count,)):
        raise SimBridgeError(f"{what} has the shape {np.shape(values)}: it should be one number, or {count}.")
    return np.broadcast_to(np.asarray(values, float), count)


class BatchJoint:
    """One joint in every copy."""

    def __init__(self, copies: Copies, instance: Instance, name: str) -> None:
        self._copies, self._instance, self.name = copies, instance, name
        servo = self._instance.servos.get(name)
        self._records = copies.records[servo] if servo else None

    @property
    def position(self) -> Array:
        return self._copies.arrays["qpos"][:, self._instance.qpos_of[self.name]].copy()

    @property
    def velocity(self) -> Array:
        return self._copies.arrays["qvel"][:, self._instance.dof_of[self.name]].copy()

    @property
    def effort(self) -> Array:
        return np.zeros(self._copies.count) if self._records is None else self._records["effort"].copy()

    def command(self, *, envs_idx: ArrayLike | None = None, **interfaces: ArrayLike | None) -> None:
        """As for one robot. Each interface takes one number, or one for each selected copy."""
        chosen, given = _select(self._copies, envs_idx), {k: v for k, v in interfaces.items() if v is not None}
        check_command(self._instance, self.name, given)
        columns = [_one_each(given.get(name, np.nan), len(chosen), name) for name in COMMANDS]
        if self._records is not None:
            self._records["command"][chosen] = np.column_stack(columns)
            self._records["is_lent"][chosen] = False

    def set_target(
        self,
        *,
        position: ArrayLike | None = None,
        velocity: ArrayLike | None = None,
        effort: ArrayLike | None = None,
        envs_idx: ArrayLike | None = None,
    ) -> None:
        """As for one robot: one number, or one for each selected copy."""
        chosen = _select(self._copies, envs_idx)
        targets = {"position": position, "velocity": velocity, "effort": effort}
        device, target = find_controller(self._instance, self.name, targets)
        device._write(device._checked(target, chosen.shape), self._copies.records.__getitem__, chosen)


class BatchLink:
    """One link in every copy, seen from the world."""

    def __init__(self, copies: Copies, instance: Instance, name: str) -> None:
        self._arrays = copies.arrays
        self._body = instance.body_id(name)
        self._root = instance.scene.model.body_rootid[self._body]

    @property
    def position(self) -> Array:
        return self._arrays["xpos"][:, self._body].copy()

    @property
    def rotation(self) -> Array:
        return self._arrays["xmat"][:, self._body].reshape(-1, 3, 3).copy()

    @property
    def angular_velocity(self) -> Array:
        return self._arrays["cvel"][:, self._body, :3].copy()

    @property
    def linear_velocity(self) -> Array:
        arm = self.position - self._arrays["subtree_com"][:, self._root]
        return self._arrays["cvel"][:, self._body, 3:] + np.cross(self.angular_velocity, arm)


class BatchImu:
    """One IMU in every copy, each with its own noise. Reads give None before the first sample."""

    def __init__(self, copies: Copies, imu: Imu) -> None:
        self._copies, self._imu = copies, imu
        self._records = copies.records[imu._parts[0]]

    def read(self, envs_idx: ArrayLike | None = None) -> ImuReading | None:
        """A copy that was reset reads zeros until its next sample."""
        return self._reading(envs_idx, ideal=False)

    def read_ground_truth(self, envs_idx: ArrayLike | None = None) -> ImuReading | None:
        return self._reading(envs_idx, ideal=True)

    def _reading(self, envs_idx: ArrayLike | None, *, ideal: bool) -> ImuReading | None:
        values = self._records["values"][_select(self._copies, envs_idx)]
        taken_ns = int(self._records["schedule"]["taken_ns"].max())
        return self._imu.measure(Sample(0, taken_ns, values, self._imu.scene), ideal=ideal) if taken_ns else None


class BatchThruster:
    """One thruster in every copy."""

    def __init__(self, copies: Copies, thruster: ThrustSource) -> None:
        self._records = copies.records[thruster._parts[0]]
        self._forces = self._records["force"]

    @property
    def thrust(self) -> Array:
        """The newtons that it applied in the last step."""
        return self._records["thrust"].copy()

    @property
    def force(self) -> Array:
        """Newtons. Set it to one number, or one for each copy."""
        return self._forces.copy()

    @force.setter
    def force(self, newtons: ArrayLike) -> None:
        forces = _one_each(newtons, len(self._forces), "force")
        if not np.all(np.abs(forces) <= MAX_COMMAND):
            raise SimBridgeError("A thruster's force should be a finite number in every copy.")
        self._forces[:] = forces


class BatchConveyor:
    """One conveyor in every copy."""

    def __init__(self, copies: Copies, track: Track) -> None:
        self._copies, self._track = copies, track

    @property
    def speed(self) -> Array:
        """In m/s. Set it to one number, or one for each copy."""
        return self._copies.records[self._track._parts[0]]["speed"].copy()

    @speed.setter
    def speed(self, speed: ArrayLike) -> None:
        values = self._track._checked({"speed": speed}, (self._copies.count,))
        self._track._write(values, self._copies.records.__getitem__, ...)
