"""The objects through which Python commands and reads a robot. They stay valid for as long as it is in the world."""

from collections.abc import Callable, Collection
from typing import Any, Generic, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.api.motion import Odometry, find_bases, find_controller, odometry_from
from sim_bridge.api.turns import taking_turns
from sim_bridge.common.errors import ArgumentError, SimBridgeError, UnknownEntityError, is_among, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.limits import MAX_COMMAND
from sim_bridge.common.settings import Placement, Twist
from sim_bridge.common.validation import Raw
from sim_bridge.devices import gripper, thruster
from sim_bridge.devices.bases import Track
from sim_bridge.devices.camera import ImageReading, SegmentationReading
from sim_bridge.devices.contact import ContactReading
from sim_bridge.devices.force_torque import WrenchReading
from sim_bridge.devices.imu import ImuReading
from sim_bridge.devices.instruments import (
    AirSpeedReading,
    AltimeterReading,
    GpsReading,
    MagnetometerReading,
    PressureReading,
    RangeReading,
    VelocityLogReading,
)
from sim_bridge.devices.lidar import CloudReading, ScanReading
from sim_bridge.engine import alterations
from sim_bridge.engine.core import Engine
from sim_bridge.engine.entity import Entity
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.servos import Servo
from sim_bridge.model.gains import Gains
from sim_bridge.plugin import Sensor as SensorDevice
from sim_bridge.plugin.device import Device

_Kind = TypeVar("_Kind", bound=Device)
_Reading = TypeVar("_Reading")
Reading = (
    AirSpeedReading
    | AltimeterReading
    | CloudReading
    | ContactReading
    | GpsReading
    | ImageReading
    | ImuReading
    | MagnetometerReading
    | PressureReading
    | RangeReading
    | ScanReading
    | SegmentationReading
    | VelocityLogReading
    | WrenchReading
)
"""A reading of any built-in sensor."""
_YIELDING = (
    *("air_speed", "altimeter", "dvl", "gps", "magnetometer", "pressure", "range"),
    *("segmentation_camera", "box_camera_image"),
    *("detachable_joint", "propeller", "vacuum_gripper"),
)
"""From Gazebo's tags, these need their topic named on a link that has another such device. Programs rely on that."""


class _Handle:
    def __init__(self, engine: Engine, instance: Instance) -> None:
        self._engine, self._owner = engine, instance

    @property
    def _instance(self) -> Instance:
        if self._engine.instances.get(self._owner.name) is not self._owner:
            raise SimBridgeError(f"Robot '{self._owner.name}' has been deleted.")
        return self._owner


@taking_turns()
class Joint(_Handle):
    """A revolute, continuous or prismatic joint. Units are radians and N·m, or metres and N."""

    def __init__(self, engine: Engine, instance: Instance, name: str) -> None:
        super().__init__(engine, instance)
        self.name = name
        """As in the robot's file."""

    @property
    def position(self) -> float:
        """Radians or metres. An angle is not wrapped."""
        return float(self._instance.scene.data.qpos[self._owner.qpos_of[self.name]])

    @property
    def velocity(self) -> float:
        """In rad/s or m/s."""
        return float(self._instance.scene.data.qvel[self._owner.dof_of[self.name]])

    @property
    def effort(self) -> float:
        """What its actuator applied during the last step. 0 for a passive joint or a mimic."""
        return float(self._servo.record["effort"]) if self._servo else 0.0

    @property
    def interfaces(self) -> tuple[str, ...]:
        """The names of its command interfaces."""
        return self._servo.design.interfaces if self._servo else ()

    @property
    def gains(self) -> Gains | None:
        """None for a joint with no actuator."""
        return self._servo.gains if self._servo else None

    def command(
        self,
        *,
        position: float | None = None,
        velocity: float | None = None,
        effort: float | None = None,
        acceleration: float | None = None,
        kp: float | None = None,
        kd: float | None = None,
    ) -> None:
        """Claims exactly the interfaces given, until the next call. They add up. With none, the joint is idle."""
        given = {"position": position, "velocity": velocity, "effort": effort, "acceleration": acceleration}
        values = {key: value for key, value in (given | {"kp": kp, "kd": kd}).items() if value is not None}
        check_command(self._instance, self.name, values)
        if any(type(value) is not float and np.ndim(value) for value in values.values()):
            raise SimBridgeError(f"Each command for joint '{self.name}' should be one finite number, not several.")
        if self._servo:
            self._servo.command(values)

    def set_target(
        self, *, position: float | None = None, velocity: float | None = None, effort: float | None = None
    ) -> None:
        """Gives one value to the joint's Gazebo plugin, as its topic does. `command` takes the joint from it."""
        targets = {"position": position, "velocity": velocity, "effort": effort}
        device, target = find_controller(self._instance, self.name, targets)
        device.command(**target)

    @property
    def _servo(self) -> Servo | None:
        return self._instance.servos.get(self.name)


def check_command(instance: Instance, joint: str, values: dict[str, Any]) -> None:
    """Raises SimBridgeError unless the joint has these interfaces and the numbers, or arrays of them, are usable."""
    servo = instance.servos.get(joint)
    for interface, value in values.items():
        if servo is None or interface not in servo.design.interfaces:
            has = ", ".join(servo.design.interfaces) if servo else "none"
            raise SimBridgeError(
                f"Joint '{joint}' of '{instance.name}' has no {interface} command interface; it has {has}. "
                "The setting 'actuate' adds one."
            )
        if not Servo.is_usable(value):
            raise ArgumentError(
                f"The {interface} command for joint '{joint}' is {value!r}: it should be a finite number, "
                f"from {-MAX_COMMAND:g} to {MAX_COMMAND:g}."
            )


@taking_turns()
class Link:
    """A link's own frame, or that of one of the world's bodies or static models, seen from the world."""

    def __init__(
        self, engine: Engine, name: str, find: Callable[[], tuple[int, Pose | None]], model: "Robot | None" = None
    ) -> None:
        """`find` gives its body B in the present scene, and X_BL unless the two frames are one.

        `model` is the one whose own frame it is, if any.
        """
        self._model = model
        self._engine = engine
        self.name = name
        """As in the robot's or the world's file."""
        self._find = find

    @property
    def position(self) -> Array:
        """Of the frame's origin: (3,) metres in the world's frame."""
        return self._pose().position

    @property
    def rotation(self) -> Array:
        """3x3. Its columns are the link's axes."""
        return self._pose().rotation

    @property
    def linear_velocity(self) -> Array:
        """Of the frame's origin: (3,) m/s along the world's axes."""
        return self._twist()[3:]

    @property
    def angular_velocity(self) -> Array:
        """(3,) rad/s about the world's axes."""
        return self._twist()[:3]

    @property
    def mass(self) -> float:
        """Kilograms, of this link alone."""
        return float(self._engine.scene.model.body_mass[self._find()[0]])

    @property
    def friction(self) -> float:
        """The highest coefficient among its collision shapes."""
        return alterations.friction_of(self._engine.scene.model, self._find()[0])

    def set_mass(self, mass: float) -> None:
        """In kilograms. It lasts through resets, and goes into snapshots.

        The inertia scales along, and servos keep their gains.
        """
        self._alter(self._checked("mass", mass))

    def set_friction(self, friction: float) -> None:
        """The coefficient of all its collision shapes. It lasts through resets, and goes into snapshots.

        Friction that differs by direction cannot be set.
        """
        self._alter(self._checked("friction", friction))

    def _checked(self, name: str, value: float) -> alterations.Alteration:
        change = Raw.at(Place(f"set_{name}"), {name: "None" if value is None else value}).check(alterations.Alteration)
        alterations.check(self._engine.scene.model, self._find()[0], change)
        return change

    def _alter(self, change: alterations.Alteration) -> None:
        self._engine.alterations.add(self._engine.scene, self._find()[0], change)

    def _pose(self) -> Pose:
        self._engine.refresh()
        body, X_BL = self._find()
        X_WB = Pose.of_body(self._engine.scene.data, body)
        return X_WB @ X_BL if X_BL else X_WB

    def _twist(self) -> Array:
        self._engine.refresh()
        body, X_BL = self._find()
        return self._engine.scene.twist(body, local=False, at=X_BL.position if X_BL else None)


def body_handle(engine: Engine, name: str) -> Link:
    """Any body of the world's own, or else a model's frame."""
    bodies = {engine.scene.model.body(body).name: body for body in range(engine.world.facts.bodies)}
    if is_among(name, bodies):
        return Link(engine, name, lambda: (bodies[name], None))
    if name not in engine.instances:
        raise UnknownEntityError(f"The world has no body '{name}'. {suggest(str(name), [*bodies, *engine.instances])}")
    model = Robot(engine, engine.instances[name])
    return Link(engine, name, lambda: (model._instance.frame_body, model._owner.X_BM), model)


def bodies_of(engine: Engine, thing: "Robot | Link | str | None") -> set[int] | None:
    """All of a robot's or a model's, or a link's with the rollers and pads that were added to it. None for None."""
    if thing is None:
        return None
    model = engine.scene.model
    if isinstance(thing, str):
        owner, _, link = thing.partition("/")
        is_link = link and owner in engine.instances and thing not in engine.instances
        thing = Robot(engine, engine.instances[owner]).link(link) if is_link else body_handle(engine, thing)
    if not isinstance(thing, Robot | Link) or thing._engine is not engine:
        raise SimBridgeError(f"contacts: {thing!r} should be a robot, a link or a body of this world, or its name.")
    if isinstance(thing, Link) and thing._model is None:
        body = thing._find()[0]
        owners = (each for each in engine.instances.values() if model.body_rootid[body] in each.roots)
        if (instance := next(owners, None)) is None:
            return {body}
        links, found = set(map(instance.body_id, instance.description.links)), {body}
        for other in range(body + 1, model.nbody):
            found |= {other} if other not in links and model.body_parentid[other] in found else set()
        return found
    robot = thing._model if isinstance(thing, Link) else thing
    assert robot is not None
    return set(np.flatnonzero(np.isin(model.body_rootid, robot._instance.roots)).tolist())


class _DeviceHandle(_Handle):
    def __init__(self, engine: Engine, instance: Instance, device: Any) -> None:
        super().__init__(engine, instance)
        self._target = device

    @property
    def _device(self) -> Any:
        return self._instance and self._target


@taking_turns()
class Sensor(_DeviceHandle, Generic[_Reading]):
    """Any kind of sensor. Later steps never change a reading."""

    def __init__(self, engine: Engine, instance: Instance, device: SensorDevice, reading: type[_Reading]) -> None:
        super().__init__(engine, instance, device)
        self._type = reading

    def read(self) -> _Reading | None:
        """The newest complete sample, the same one until the next is due, and None before the first."""
        return self._checked(self._device.read(ideal=False))

    def read_ground_truth(self) -> _Reading | None:
        """The same sample with no noise, bias, drift, coupling, rounding or delay."""
        return self._checked(self._device.read(ideal=True))

    def trigger(self) -> None:
        """Has a `<triggered>` camera take an image at the end of the next step."""
        self._device.trigger()

    def _checked(self, reading: object) -> _Reading | None:
        if reading is None or isinstance(reading, self._type):
            return reading
        raise SimBridgeError(f"A reading of {self._target} is a {type(reading).__name__}, not a {self._type.__name__}.")


@taking_turns()
class Gripper(_DeviceHandle):
    """A surface gripper, or Gazebo's vacuum gripper or detachable joint."""

    def close(self) -> None:
        """Takes the nearest free body within reach, or a detachable joint's child, at once."""
        self._device.close()

    def open(self) -> None:
        """Lets go of what it holds, and stops looking for a load."""
        self._device.open()

    @property
    def holding(self) -> str | None:
        """The held body's name in `sim.model`: as in the MJCF world, or `<robot>/<link>`."""
        return self._device.holding


@taking_turns()
class Thruster(_DeviceHandle):
    """One of ours, which pushes along its link's +Z, or Gazebo's, which pushes along its joint's axis."""

    @property
    def thrust(self) -> float:
        """The newtons that it applied in the last step, after its limits and its lag."""
        return float(self._device.record["thrust"])

    @property
    def force(self) -> float:
        """The command, in newtons. A value that is not finite is ignored, with a warning."""
        return float(self._device.record["force"])

    @force.setter
    def force(self, newtons: float) -> None:
        self._device.set_force(newtons)


@taking_turns()
class Conveyor(_DeviceHandle):
    """A link whose surface Gazebo's TrackController moves."""

    @property
    def speed(self) -> float:
        """The command, in m/s."""
        return float(self._device.record["speed"])

    @speed.setter
    def speed(self, speed: float) -> None:
        self._device.command(speed=speed)


@taking_turns(but=("name",))
class Robot(_Handle):
    """A robot or a loose object. It and its handles stay valid for as long as it is in the world.

    Asking for a joint, a link or a device that it lacks raises SimBridgeError, which lists those that it has.
    """

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Robot) and other._owner is self._owner

    def __hash__(self) -> int:
        return id(self._owner)

    @property
    def name(self) -> str:
        """Unique in its world."""
        return self._owner.name

    @property
    def joints(self) -> list[str]:
        """The names of the revolute, continuous and prismatic joints, mimics too."""
        return list(self._instance.joints)

    @property
    def links(self) -> list[str]:
        """The links' names, the root's first."""
        return list(self._instance.description.links)

    @property
    def mass(self) -> float:
        """Kilograms, after repairs."""
        return self._instance.blueprint.mass + self._engine.alterations.added_mass(
            self._engine.scene, self._owner.roots
        )

    def joint(self, name: str) -> Joint:
        """One of `joints`."""
        return Joint(self._engine, self._instance, require(self._instance, "moving joint", name, self._owner.qpos_of))

    def link(self, name: str | None = None) -> Link:
        """One of `links`. By default the root, which is all that a shape has."""
        name = self._instance.description.root if name is None else name
        require(self._instance, "link", name, self._owner.description.links)
        return Link(self._engine, name, lambda: (self._instance.body_id(name), None))

    @overload
    def sensor(self, link: str, topic: str | None = None) -> Sensor[Reading]: ...

    @overload
    def sensor(self, link: str, topic: str | None = None, *, reading: type[_Reading]) -> Sensor[_Reading]: ...

    def sensor(self, link: str, topic: str | None = None, *, reading: type | None = None) -> Sensor[Any]:
        """The sensor on a link. `topic` chooses among several: as its tag writes it, or in full.

        With `reading`, such as `ScanReading`, `read` has that type for a type checker, and raises SimBridgeError if the
        sensor gives another.
        """
        return Sensor(
            self._engine,
            self._owner,
            find_device(self._instance, SensorDevice, "sensor", link, topic),
            reading or object,
        )

    def drive(self, *, linear: float = 0.0, angular: float = 0.0, lateral: float = 0.0) -> None:
        """Commands its drive plugin as a Twist does: m/s forward, rad/s and m/s to the left. The last one holds.

        Raises SimBridgeError with no such plugin, or for `lateral` on a base that cannot move sideways.
        """
        twist = {"linear": linear, "angular": angular, "lateral": lateral}
        for base, values in [(each, each._checked(twist, ())) for each in find_bases(self._instance)]:
            base.command(**values)

    @property
    def odometry(self) -> Odometry:
        """Its drive plugin's estimate, at the present time."""
        return odometry_from(find_bases(self._instance)[0].record["odometry"], self._engine.time_ns)

    def gripper(self, link: str, topic: str | None = None) -> Gripper:
        """The gripper or detachable joint on a link. `topic` chooses among several, as for `sensor`."""
        return Gripper(self._engine, self._owner, find_device(self._instance, gripper.Holder, "gripper", link, topic))

    def conveyor(self, link: str) -> Conveyor:
        """The conveyor or track that a link is."""
        return Conveyor(self._engine, self._owner, find_device(self._instance, Track, "conveyor", link))

    def thruster(self, link: str) -> Thruster:
        """The thruster on a link."""
        return Thruster(self._engine, self._owner, find_device(self._instance, thruster.ThrustSource, "thruster", link))

    def device(self, link: str, kind: str) -> Any:
        """A plugin's own object, by the name of its tag."""
        return find_plugin(self._instance, link, kind)

    def set_pose(self, xyz: ArrayLike, rpy: ArrayLike = (0, 0, 0)) -> None:
        """Puts a URDF's root link or an SDF model's frame there, at rest, with what the robot holds.

        `xyz` is metres in the world's frame, and `rpy` radians about its fixed x, y and z axes. `reset` still returns
        the robot to its start.
        """
        pose = Raw.at(Place("set_pose"), {"xyz": xyz, "rpy": rpy}).check(Placement)
        self._engine.teleport(Entity.of_instance(self._instance), Pose.from_rpy(pose.xyz, pose.rpy))

    def set_twist(self, linear: ArrayLike, angular: ArrayLike = (0, 0, 0)) -> None:
        """Sets the velocities of the frame that `set_pose` places: m/s and rad/s, in the world's axes."""
        twist = Raw.at(Place("set_twist"), {"linear": linear, "angular": angular}).check(Twist)
        self._engine.set_twist(Entity.of_instance(self._instance), twist)


def require(instance: Instance, what: str, name: str, choices: Collection[str]) -> str:
    """The name, if it is one of the choices."""
    if not is_among(name, choices):
        raise SimBridgeError(f"Robot '{instance.name}' has no {what} '{name}'. {suggest(str(name), choices)}")
    return name


def find_plugin(instance: Instance, link: str, kind: str) -> Device:
    """The one device of another package's kind on a link."""
    kinds = {each.tag.kind: type(each) for each in instance.devices if each._package != Device._package}
    return find_device(instance, kinds[require(instance, "plugin", kind, kinds)], kind, link)


def find_device(instance: Instance, kind: type[_Kind], what: str, link: str, topic: str | None = None) -> _Kind:
    """The one device of a kind on a link."""
    devices = [each for each in instance.devices if isinstance(each, kind)]
    require(instance, f"{what} on", link, {each.tag.link for each in devices})
    found = [each for each in devices if each.tag.link == link]
    preferred = [each for each in found if each.tag.name is None or each.kind not in _YIELDING] or found
    if topic is None and len(preferred) == 1:
        return preferred[0]
    names = {each: next(iter(each.topics.values())).name for each in found if each.topics}
    matches = [each for each in names if topic in (names[each], getattr(each.settings, "topic", None))]
    matches = matches or [each for each in names if names[each].endswith(f"/{topic}")]
    if topic is None or len(matches) != 1:
        raise SimBridgeError(
            f"Name the topic of the {what} on '{link}' that you mean: one of {', '.join(names.values())}."
        )
    return matches[0]
