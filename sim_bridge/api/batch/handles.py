"""One joint, link or actuator in every copy of a batch. Values have one row for each copy."""

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.api.batch.selection import one_each, select
from sim_bridge.api.handles import Link, check_command
from sim_bridge.api.motion import find_controller
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array
from sim_bridge.common.limits import MAX_COMMAND
from sim_bridge.devices.bases import Track
from sim_bridge.devices.gripper import Holder, grip
from sim_bridge.devices.thruster import ThrustSource
from sim_bridge.engine.copies import Copies
from sim_bridge.engine.instance import Instance
from sim_bridge.physics.servo import COMMANDS


class BatchJoint:
    """A `Joint` in every copy. Units are radians and N·m, or metres and N."""

    def __init__(self, copies: Copies, instance: Instance, name: str) -> None:
        self._copies = copies
        self._instance = instance
        self.name = name
        """As in the robot's file."""
        servo = self._instance.servos.get(name)
        self._records = copies.records[servo] if servo else None

    @property
    def position(self) -> Array:
        """(copies,). An angle is not wrapped."""
        return self._copies.arrays["qpos"][:, self._instance.qpos_of[self.name]].copy()

    @property
    def velocity(self) -> Array:
        """(copies,)."""
        return self._copies.arrays["qvel"][:, self._instance.dof_of[self.name]].copy()

    @property
    def effort(self) -> Array:
        """(copies,): what its actuator applied during the last step. 0 for a passive joint or a mimic."""
        return np.zeros(self._copies.count) if self._records is None else self._records["effort"].copy()

    def command(self, *, envs_idx: ArrayLike | None = None, **interfaces: ArrayLike | None) -> None:
        """As `Joint.command`. Each interface takes one number, or one for each selected copy."""
        chosen, given = select(self._copies, envs_idx), {k: v for k, v in interfaces.items() if v is not None}
        check_command(self._instance, self.name, given)
        columns = [one_each(given.get(name, np.nan), len(chosen), name) for name in COMMANDS]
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
        """As `Joint.set_target`: one number, or one for each selected copy."""
        chosen = select(self._copies, envs_idx)
        targets = {"position": position, "velocity": velocity, "effort": effort}
        device, target = find_controller(self._instance, self.name, targets)
        device._write(device._checked(target, chosen.shape), self._copies.records.__getitem__, chosen)


class BatchLink:
    """One link or body in every copy, seen from the world."""

    def __init__(self, copies: Copies, one: Link) -> None:
        self._copies = copies
        self._one = one
        self.name = one.name
        """As in the robot's or the world's file."""
        self._arrays = copies.arrays
        self._body, self._X_BL = one._find()
        self._root = copies.engine.scene.model.body_rootid[self._body]

    @property
    def position(self) -> Array:
        """(copies, 3) metres."""
        origins = self._arrays["xpos"][:, self._body].copy()
        return origins + self._body_rotation() @ self._X_BL.position if self._X_BL else origins

    @property
    def rotation(self) -> Array:
        """(copies, 3, 3). The columns of each are the link's axes."""
        return self._body_rotation() @ self._X_BL.rotation if self._X_BL else self._body_rotation()

    @property
    def angular_velocity(self) -> Array:
        """(copies, 3) rad/s."""
        return self._arrays["cvel"][:, self._body, :3].copy()

    @property
    def linear_velocity(self) -> Array:
        """(copies, 3) m/s, of the frame's origin."""
        arm = self.position - self._arrays["subtree_com"][:, self._root]
        return self._arrays["cvel"][:, self._body, 3:] + np.cross(self.angular_velocity, arm)

    @property
    def mass(self) -> Array:
        """(copies,) kilograms, of this link alone."""
        return np.array([self._one.mass for _ in self._copies.models()])

    @property
    def friction(self) -> Array:
        """(copies,): the highest coefficient among its collision shapes."""
        return np.array([self._one.friction for _ in self._copies.models()])

    def set_mass(self, mass: ArrayLike, *, envs_idx: ArrayLike | None = None) -> None:
        """As `Link.set_mass`: one number, or one for each selected copy. It lasts through resets."""
        self._alter("mass", mass, envs_idx)

    def set_friction(self, friction: ArrayLike, *, envs_idx: ArrayLike | None = None) -> None:
        """As `Link.set_friction`: one number, or one for each selected copy. It lasts through resets."""
        self._alter("friction", friction, envs_idx)

    def _alter(self, name: str, values: ArrayLike, envs_idx: ArrayLike | None) -> None:
        chosen = select(self._copies, envs_idx)
        changes = [self._one._checked(name, each) for each in one_each(values, len(chosen), name).tolist()]
        for row, _ in enumerate(self._copies.visit(chosen, sets_up=True)):
            self._one._alter(changes[row])

    def _body_rotation(self) -> Array:
        return self._arrays["xmat"][:, self._body].reshape(-1, 3, 3).copy()


class BatchGripper:
    """One surface gripper, vacuum gripper or detachable joint in every copy."""

    def __init__(self, copies: Copies, holder: Holder) -> None:
        self._copies = copies
        self._holder = holder
        self._records = copies.records[holder._parts[0]]

    def close(self, envs_idx: ArrayLike | None = None) -> None:
        """As `Gripper.close`, in the selected copies."""
        chosen = select(self._copies, envs_idx)
        for _ in self._copies.visit(chosen[self._records["state"][chosen] != grip.HOLDING]):
            self._holder.close()

    def open(self, envs_idx: ArrayLike | None = None) -> None:
        """As `Gripper.open`, in the selected copies."""
        chosen = select(self._copies, envs_idx)
        for _ in self._copies.visit(chosen[self._records["state"][chosen] != grip.OPEN]):
            self._holder.open()

    @property
    def holding(self) -> list[str | None]:
        """For each copy, None or the held body's name: as in the MJCF world, or `<robot>/<link>`."""
        model, pairs = self._copies.engine.scene.model, self._records[["state", "body"]].tolist()
        return [model.body(body).name if state == grip.HOLDING else None for state, body in pairs]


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
        forces = one_each(newtons, len(self._forces), "force")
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
