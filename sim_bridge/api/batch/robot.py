"""One robot or loose object in every copy of a batch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.api.batch.handles import BatchConveyor, BatchGripper, BatchJoint, BatchLink, BatchThruster
from sim_bridge.api.batch.selection import one_each, select
from sim_bridge.api.batch.sensors import BatchImu, BatchSensor
from sim_bridge.api.handles import Robot, find_device, find_plugin, require
from sim_bridge.api.motion import Odometry, find_bases, odometry_from
from sim_bridge.common.errors import ArgumentError, is_among
from sim_bridge.common.files import Place
from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import JointSettings, Placement, Twist
from sim_bridge.common.validation import Raw, S
from sim_bridge.devices.bases import Track
from sim_bridge.devices.gripper import Holder
from sim_bridge.devices.imu import Imu
from sim_bridge.devices.thruster import ThrustSource
from sim_bridge.engine.copies import Copies
from sim_bridge.engine.instance import Instance
from sim_bridge.plugin import Sensor

_ZERO = (0, 0, 0)


class BatchRobot:
    """As a `Robot`. Values have one row for each copy, and arguments one for all, or one for each selected copy.

    `envs_idx` selects copies: an index or a sequence of them, or None for all.
    """

    def __init__(self, copies: Copies, instance: Instance) -> None:
        self._copies = copies
        self._instance = instance
        self._one = Robot(copies.engine, instance)

    @property
    def name(self) -> str:
        """The same in every copy."""
        return self._one.name

    @property
    def joints(self) -> list[str]:
        """The names of the revolute, continuous and prismatic joints, mimics too."""
        return self._one.joints

    @property
    def links(self) -> list[str]:
        """The links' names, the root's first."""
        return self._one.links

    def joint(self, name: str) -> BatchJoint:
        """One of `joints`."""
        return BatchJoint(self._copies, self._instance, require(self._instance, "moving joint", name, self.joints))

    def link(self, name: str | None = None) -> BatchLink:
        """One of `links`. By default the root."""
        return BatchLink(self._copies, self._one.link(name))

    def drive(
        self,
        *,
        linear: ArrayLike = 0.0,
        angular: ArrayLike = 0.0,
        lateral: ArrayLike = 0.0,
        envs_idx: ArrayLike | None = None,
    ) -> None:
        """As `Robot.drive`, in the selected copies."""
        chosen = select(self._copies, envs_idx)
        twist = {"linear": linear, "angular": angular, "lateral": lateral}
        for base, values in [(each, each._checked(twist, chosen.shape)) for each in find_bases(self._instance)]:
            base._write(values, self._copies.records.__getitem__, chosen)

    @property
    def odometry(self) -> Odometry:
        """Its drive plugin's estimate, with a row for each copy."""
        records = self._copies.records[find_bases(self._instance)[0]._parts[0]]
        return odometry_from(records["odometry"], self._copies.time_ns)

    def sensor(self, link: str, topic: str | None = None) -> BatchSensor[Any]:
        """An IMU gives an `ImuReading`, and any other `BatchReadings`. Of several on a link, the IMU needs no topic."""
        imus = [each for each in self._instance.devices if isinstance(each, Imu) and is_among(link, {each.tag.link})]
        is_plain = topic is None and len(imus) == 1
        sensor = imus[0] if is_plain else find_device(self._instance, Sensor, "sensor", link, topic)
        return BatchImu(self._copies, sensor) if isinstance(sensor, Imu) else BatchSensor(self._copies, sensor)

    def gripper(self, link: str, topic: str | None = None) -> BatchGripper:
        """The gripper or detachable joint on a link. `topic` chooses among several."""
        return BatchGripper(self._copies, find_device(self._instance, Holder, "gripper", link, topic))

    def thruster(self, link: str) -> BatchThruster:
        """The thruster on a link."""
        return BatchThruster(self._copies, find_device(self._instance, ThrustSource, "thruster", link))

    def conveyor(self, link: str) -> BatchConveyor:
        """The conveyor or track that a link is."""
        return BatchConveyor(self._copies, find_device(self._instance, Track, "conveyor", link))

    def device(self, link: str, kind: str) -> dict[str, np.ndarray]:
        """The state of a plugin's kernels, by field. The arrays are live: what you write to them acts."""
        parts = find_plugin(self._instance, link, kind)._parts
        return {name: self._copies.records[part][name] for part in parts for name in part.state_fields}

    def set_start(
        self,
        *,
        xyz: ArrayLike | None = None,
        rpy: ArrayLike | None = None,
        joints: Mapping[str, ArrayLike] | None = None,
        envs_idx: ArrayLike | None = None,
    ) -> None:
        """Changes where it starts, and resets those copies, so call it before commanding them.

        `joints` has positions by name. What is None stays.
        """
        if not isinstance(joints, Mapping | None):
            raise ArgumentError(f"set_start: joints is {joints!r}: it should map names to positions.")
        chosen, instance = select(self._copies, envs_idx), self._instance
        given = {"xyz": _ZERO if xyz is None else xyz, "rpy": _ZERO if rpy is None else rpy}
        placements = _rows_of(Placement, "set_start", len(chosen), given)
        overrides = {name: self._starting_at(name, each, len(chosen)) for name, each in (joints or {}).items()}
        X_MR = instance.description.X_MR
        for row, _ in enumerate(self._copies.visit(chosen, sets_up=True)):
            if xyz is not None or rpy is not None:
                old, new = instance.start @ X_MR.inverse(), Pose.from_rpy(placements[row].xyz, placements[row].rpy)
                X_WM = Pose((old if xyz is None else new).position, (old if rpy is None else new).rotation)
                instance.start = X_WM @ X_MR
            instance.overrides |= {name: each[row] for name, each in overrides.items()}
        self._copies.reset(chosen)

    def set_pose(self, xyz: ArrayLike, rpy: ArrayLike = _ZERO, *, envs_idx: ArrayLike | None = None) -> None:
        """Puts it there now, at rest. `reset` still returns it to its start."""
        chosen = select(self._copies, envs_idx)
        placements = _rows_of(Placement, "set_pose", len(chosen), {"xyz": xyz, "rpy": rpy})
        for row, _ in enumerate(self._copies.visit(chosen)):
            self._one.set_pose(placements[row].xyz, placements[row].rpy)

    def set_twist(self, linear: ArrayLike, angular: ArrayLike = _ZERO, *, envs_idx: ArrayLike | None = None) -> None:
        """As `Robot.set_twist`, in the selected copies."""
        chosen = select(self._copies, envs_idx)
        twists = _rows_of(Twist, "set_twist", len(chosen), {"linear": linear, "angular": angular})
        for row, _ in enumerate(self._copies.visit(chosen)):
            self._one.set_twist(twists[row].linear, twists[row].angular)

    def _starting_at(self, joint: str, positions: ArrayLike, count: int) -> list[JointSettings]:
        instance, place = self._instance, Place("set_start")
        others = instance.overrides[require(instance, "moving joint", joint, self.joints)].model_dump()
        rows = one_each(positions, count, f"The start of joint '{joint}'").tolist()
        overrides = [Raw.at(place, others | {"initial": each}).check(JointSettings) for each in rows]
        for override in overrides:
            instance.description.joints[joint].check_initial(override, place)
        return overrides


def _rows_of(model: type[S], call: str, count: int, vectors: dict[str, Any]) -> list[S]:
    """All are checked before any copy changes."""
    columns = [one_each(values, count, f"{call}: {name}", width=3).tolist() for name, values in vectors.items()]
    rows = zip(*columns, strict=True)
    return [Raw.at(Place(call), dict(zip(vectors, row, strict=True))).check(model) for row in rows]
