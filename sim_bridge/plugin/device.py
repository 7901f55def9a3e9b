"""The base of every sensor, actuator and force.

Members that start with an underscore are the engine's side of a device, and no part of the plugin interface.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any, ClassVar

import mujoco
import numpy as np

from sim_bridge.common import array_cache, topics
from sim_bridge.common.errors import PluginError
from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Kind
from sim_bridge.common.topics import Direction, Topic
from sim_bridge.common.validation import Settings
from sim_bridge.description.devices import DeviceTag
from sim_bridge.description.surroundings import Surroundings
from sim_bridge.formats.gazebo.plugins import GazeboPlugin
from sim_bridge.formats.gazebo.sensors import GazeboSensor
from sim_bridge.model.names import body_name, scoped
from sim_bridge.model.shapes import HIDDEN_GROUP
from sim_bridge.physics import forces, schedule
from sim_bridge.physics.native import Record
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.physics.wind import WIND
from sim_bridge.plugin.messages import Fields, StateOutlet, Template
from sim_bridge.plugin.mount import Frame, Mount, OdometryFrames, RobotContext
from sim_bridge.plugin.scene import Scene


class Device:
    """A constructor declares all that the device has: kernels, topics, and additions to the robot's spec.

    Every other method that a subclass may override does nothing by default.
    """

    kind: ClassVar[str]
    """Its tag in `<isaac>`, or there its type of sensor."""
    Settings: ClassVar[type[Settings]] = Settings
    """The model of that tag's children."""
    has_isaac_tag: ClassVar[bool] = True
    """Whether `<isaac>` declares a built-in device. For this and the next two, another package has entry points."""
    gazebo_sensors: ClassVar[tuple[str, ...]] = ()
    """The types of Gazebo sensor that declare it."""
    gazebo_plugins: ClassVar[tuple[str, ...]] = ()
    """The Gazebo plugins that declare it, as `GazeboPlugin.names` spells them."""
    saved_bodies: ClassVar[tuple[str, ...]] = ()
    """Those fields of its state that hold a MuJoCo body's id, which a snapshot translates."""
    _package: ClassVar[str] = "sim_bridge"

    scene: Scene
    """The world that it is in, from the first `bind` on."""
    body: int
    """Its link's id in `scene.model`."""

    @classmethod
    def from_gazebo_sensor(cls, sensor: GazeboSensor) -> Iterable[DeviceTag]:
        """By default, the element inside the sensor that is named for its type holds the settings."""
        return [sensor.tag(cls.kind, sensor.element.first(sensor.type), topic=sensor.topic("~/out", ""))]

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        """By default, the plugin's elements are the settings, but for `<link_name>`."""
        return [plugin.tag(cls.kind, plugin.element)]

    @classmethod
    def from_surroundings(cls, robot: RobotContext) -> Iterable[DeviceTag]:
        """Those that the world gives a robot, as its water does. Only built-in kinds are asked, of every robot."""
        return ()

    @classmethod
    def commanded_joints(cls, settings: Any) -> Mapping[str, Sequence[str]]:
        """The command interfaces that it needs, by joint. The robot gains those that it lacks."""
        return {}

    def __init__(self, mount: Mount) -> None:
        self.robot = mount.robot
        """The robot that it is on, whose `spec` the constructor may add to."""
        self.tag = mount.tag
        """What declares it, and where."""
        self.label = mount.label
        """Unique within the robot. It names what the device adds to the spec."""
        self.settings: Any = mount.settings
        """Its tag's, as a `Settings`."""
        self.link = mount.tag.link
        """The name of the link that it is on."""
        self.frame_id = mount.tag.link
        """The frame that its messages name."""
        self.topics: dict[str, Topic] = {}
        """By role."""
        self.frames: list[Frame] = []
        """The TF frames that it adds."""
        self._odometry_frames: OdometryFrames | None = None
        self._key = self._stream(mount.robot.seed)
        self._parts: list[Part] = []
        self._timers: list[tuple[Record, Callable[[], None]]] = []
        self._listeners: dict[str, Callable[[Any], None]] = {}
        self._servers: dict[str, Callable[[Any], Fields]] = {}
        self._state_outlets: dict[str, StateOutlet] = {}
        self._failure: PluginError | None = None
        self._is_failure_told = False

    def __str__(self) -> str:
        return f"the {self.tag.kind} on '{self.link}'"

    # For the constructor to call.

    @property
    def body_spec(self) -> mujoco.MjsBody:
        """Its link, in the robot's spec."""
        return self.robot.spec.body(body_name(self.link))

    def note(self, kind: Kind, text: str) -> None:
        """Tells the user, at the start and in `check`."""
        self.robot.notes.add(kind, self.tag.place, text)

    def add_site(self, X_LS: Pose, body: mujoco.MjsBody | None = None) -> None:
        """A hidden site with its label, on its link unless another body is given."""
        (body or self.body_spec).add_site(name=self.label, pos=X_LS.position, quat=X_LS.wxyz, group=HIDDEN_GROUP + 1)

    def add_kernel(
        self,
        kernel: StepKernel,
        *,
        buffers: Mapping[str, np.ndarray] | None = None,
        joints: Mapping[str, Sequence[str]] | None = None,
        tables: Mapping[str, np.ndarray] | None = None,
    ) -> Record:
        """Has the loop run it, in batches too, and returns its record.

        A constant named `body` gets its link's id, one named `key` (u8) the key of its noise, and one named `wind` of
        the type WIND the world's wind.
        `buffers` are further arrays of state, `tables` contiguous arrays of constants, and `joints` lists of
        `commanded_joints`, each by a TABLE field.
        """
        part = Part(kernel)
        for field, array in (buffers or {}).items():
            part.add_buffer(field, array)
        for field, array in (tables or {}).items():
            part.add_table(field, array)
        for field, names in (joints or {}).items():
            part.refer(field, [self.robot.servos[name] for name in names])
        return self._add_part(part)

    def allow_added_inertia(self, link: str | None = None) -> None:
        """Before its kernel may call `add_inertia` on its own link, or on that one."""
        self.robot.spec.body(body_name(self.robot.description.anchor(link or self.link)[0])).simple = False

    def add_held_wrench(self) -> Record:
        """A record whose `force` and `torque`, in the world's frame, act at the link's centre of mass in every step."""
        return self._add_part(Part(forces.HELD_WRENCH, f"wrench{len(self._parts)}."))

    def call_at(self, rate_hz: float, callback: Callable[[], None]) -> None:
        """Plain Python, between steps, at a rate in simulated time. A batch refuses a robot that needs this."""
        record = self._add_part(Part(schedule.TIMER, f"timer{len(self._timers)}."))
        record["rate_hz"] = rate_hz
        self._timers.append((record, callback))

    def topic_name(self, name: str) -> str:
        """In full. A relative one is in the robot's namespace for a Gazebo tag, and else under the link's prefix."""
        if self.tag.name is not None:
            return self.robot.gazebo_topic(name)
        chain = (self.robot.name, "Geometry", *self.robot.description.chains[self.link])
        return topics.join(*map(topics.token, chain), name)

    def listen(self, name: str, message: str, callback: Callable[[Any], None], *, also: str | None = None) -> None:
        """The callback gets each message, between steps. `also` is a further topic, which other devices may share."""
        role = f"command{len(self._listeners) or ''}"
        first = self._add_topic(role, name, message, None, "subscribe")
        self._listeners[role] = callback
        if also and self.topic_name(also) != first:
            self._add_topic(f"further_{role}", also, message, None, "subscribe")
            self._listeners[f"further_{role}"] = callback

    def serve(self, name: str, service: str, callback: Callable[[Any], Fields]) -> None:
        """A service such as `std_srvs/srv/SetBool`. The callback gets each request, and gives the response's fields."""
        role = f"service{len(self._servers) or ''}"
        self._add_topic(role, name, service, None, "serve")
        self._servers[role] = callback

    def publish_state(
        self,
        name: str,
        message: str,
        content: Callable[[], Fields | None] | Template,
        *,
        rate_hz: float,
        version: Callable[[], object] | None = None,
        latched: bool = False,
        shown_as: str | None = None,
    ) -> str:
        """Publishes the present state at a rate, or for 0 every step, and returns the topic's full name.

        With `version`, only when that gives another value. It is then also asked after commands and when Python wakes.
        A content of None is not published. `shown_as` is another type that ros_gz_bridge gives the same message.
        """
        step_hz = 1e9 / self.robot.step_ns
        rate_hz = min(rate_hz, step_hz) if rate_hz > 0 else step_hz
        role = f"state{len(self._state_outlets) or ''}"
        self._state_outlets[role] = StateOutlet(content, rate_hz, version, latched)
        full_name = self._add_topic(role, name, message, None if version else rate_hz, "publish")
        if shown_as:
            self.topics[role] = replace(self.topics[role], type=shown_as, made_as=message)
        return full_name

    # For use at any time.

    def scoped(self, suffix: str = "") -> str:
        """What the thing that it named `label + suffix` in the robot's spec is called in `scene.model`."""
        return scoped(self.robot.name, self.label + suffix)

    def noise(self, number: int, shape: tuple[int, ...]) -> np.ndarray:
        """Standard normal float32 values that depend only on the seed, the robot, the device and the number."""
        return np.random.default_rng([self._key, number]).standard_normal(shape, np.float32)

    # For a subclass to override.

    def bind(self) -> None:
        """Finds its place in a new `scene` after each spawn, delete or restore, and keeps its state.

        The scene's ids and arrays are then new.
        """

    def prepare(self) -> None:
        """Gets ready before the node starts time. Raises SimBridgeError if this machine cannot serve it."""

    def reset(self) -> None:
        """Gives its start value to what should not start as 0. Its kernels' state has just been cleared."""

    def saved_arrays(self) -> dict[str, np.ndarray]:
        """State outside its kernels. A reset clears these arrays, and a snapshot saves them and writes to them.

        Resets, snapshots and a batch's copies know only these and its kernels' `state`.
        """
        return {}

    def restored(self) -> None:
        """Called after a snapshot has written to its state."""

    def woken(self) -> None:
        """Called after a step in which a kernel, perhaps another device's, has returned True."""

    def rewound(self, elapsed_ns: int) -> None:
        """Called when the time has gone back by that much, to 0, and all else has stayed."""

    def teleported(self) -> None:
        """Called when its robot was put somewhere, and did not move there."""

    def arranged(self) -> None:
        """Called after a spawn, a delete, a reset or a restore, when every robot is in its place."""

    def held_bodies(self) -> Sequence[int]:
        """Bodies of other robots or of the world that come along when its robot is put somewhere."""
        return ()

    def release(self, body: int) -> None:
        """Called when one of `held_bodies` is put somewhere else."""

    def exerted_effort(self) -> float:
        """The force or torque that it applies, by which to blame it when the physics diverges."""
        return 0.0

    # The engine's side.

    def _stream(self, seed: int) -> int:
        return int(array_cache.make_key(seed, self.robot.name, self.label)[:16], 16)

    def _reseed(self, seed: int) -> None:
        self._key = self._stream(seed)
        for part in self._parts:
            for key, key_for in self._keys(part.record):
                key[...] = key_for(seed)

    def _keys(self, record: Record) -> Iterator[tuple[np.ndarray, Callable[[int], int]]]:
        """Views of the keys of its noise, each with what gives it for a seed. All devices share the wind's."""
        if "key" in record.dtype.names:
            yield record["key"], self._stream
        if _has_wind(record):
            yield record["wind"]["key"], lambda seed: int(array_cache.make_key(seed, "wind")[:16], 16)

    def _add_part(self, part: Part) -> Record:
        if shared := part.state().keys() & {name for each in self._parts for name in each.state()}:
            raise ValueError(f"two of its kernels have the state '{shared.pop()}'")
        self._parts.append(part)
        if _has_wind(part.record):
            _describe_wind(part.record["wind"], self.robot.surroundings)
        self._reseed(self.robot.seed)
        return part.record

    def _add_topic(self, role: str, name: str, message: str, rate_hz: float | None, direction: Direction) -> str:
        for each in filter(None, (name, self.tag.further_topics.get(name))):
            self._offer(role, Topic(self.topic_name(each), message, direction, str(self), self.tag.place, rate_hz))
        return self.topics[role].name

    def _offer(self, role: str, topic: Topic) -> None:
        while role in self.topics:
            role += "+"
        self.topics[role] = topic

    def _enter(self, scene: Scene) -> None:
        self.scene = scene
        self.body = self.robot.body_id(scene.model, self.link)
        for part in self._parts:
            if "body" in part.record.dtype.names and "body" not in part.state():
                part.record["body"] = self.body
        self.bind()

    def _restart(self) -> None:
        if self._failure:
            self._failure, self._is_failure_told = None, False
            for part in self._parts:
                part.is_off[...] = 0
            self._enter(self.scene)
        for part in self._parts:
            part.clear()
        for array in self.saved_arrays().values():
            array[...] = 0
        self._start_clocks()
        self.reset()

    def _start_clocks(self) -> None:
        for record, _ in self._timers:
            schedule.start(record, self.scene.time_ns)

    def _rewind(self, elapsed_ns: int) -> None:
        self._start_clocks()
        self.rewound(elapsed_ns)

    def _has_stopped(self) -> bool:
        return bool(self._failure) or any(part.is_off for part in self._parts)

    def _snapshot_views(self) -> dict[str, np.ndarray]:
        return {name: view for part in self._parts for name, view in part.state().items()} | self.saved_arrays()

    def _after_restore(self) -> None:
        self.restored()

    def _wake(self) -> None:
        for record, callback in self._timers:
            if record["taken_ns"] == self.scene.time_ns and not self._failure:
                callback()
        self.woken()

    def _blame(self, text: str) -> PluginError:
        return PluginError(f"{self.tag.place}: {self}, from the package {self._package}, {text}.")

    def _switch_off(self, cause: str) -> PluginError:
        """Until the next reset."""
        for part in self._parts:
            part.is_off[...] = 1
        self._failure = self._failure or self._blame(f"is switched off until a reset: {cause}")
        return self._failure


def _has_wind(record: Record) -> bool:
    return "wind" in record.dtype.names and record.dtype["wind"] == WIND


def _describe_wind(wind: Record, around: Surroundings) -> None:
    wind["velocity"] = around.wind
    if gusts := around.gusts:
        wind["is_gusty"], wind["rise_s"] = True, (gusts.rise_s, gusts.vertical_rise_s)
        wind["swings"] = [astuple(each) for each in (gusts.speed, gusts.direction_deg, gusts.vertical)]


def add_wrench_sensors(spec: mujoco.MjSpec, site: str) -> None:
    """Six sensor values, the first named `<site>/force`: what its parent applies to the site's body."""
    for name, kind in (("force", mujoco.mjtSensor.mjSENS_FORCE), ("torque", mujoco.mjtSensor.mjSENS_TORQUE)):
        spec.add_sensor(name=f"{site}/{name}", type=kind, objtype=mujoco.mjtObj.mjOBJ_SITE, objname=site)
