"""What all sensors share: a schedule, a frame, and the way from a sample to a reading."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.validation import Number, Rate, Settings, TopicName, counted
from sim_bridge.physics import schedule
from sim_bridge.physics.native import Record, address, spans, table
from sim_bridge.physics.parts import Part, StepKernel
from sim_bridge.plugin.device import Device
from sim_bridge.plugin.messages import Fields, Template
from sim_bridge.plugin.mount import Frame, Mount
from sim_bridge.plugin.scene import Scene

TRUTH = "truth"
"""How the role of a topic of ideal readings starts."""


class SensorSettings(Settings):
    """Tags that every sensor takes."""

    topic: TopicName | None = None
    """Under the link's prefix, or absolute if it starts with `/`. By default the one named for the sensor's type."""
    update_rate: Rate | None = None
    """Samples per simulated second, at most one a step. By default the rate named for the sensor's type."""
    frame_id: str | None = None
    """The frame that messages name. A frame that is no link is published on `/tf_static`."""
    pose: Annotated[tuple[Number, ...], counted(6)] = (0, 0, 0, 0, 0, 0)
    """x y z roll pitch yaw of the sensor in its link's frame, in metres and radians."""


class Sample(NamedTuple):
    """The state that the loop copied when a sample was due. Any thread may turn it into a reading."""

    number: int
    """It counts the sensor's samples, and keys their noise."""
    time_ns: int
    """When it was taken, in simulated nanoseconds."""
    values: Array
    """Copies of the sensor's `sources`, end to end."""
    scene: Scene
    """The world that it was taken in."""


class Overlay(NamedTuple):
    """What a viewer draws for a reading, in the sensor's frame: (n, 3) points, and the tips of up to three arrows."""

    points: Array = np.zeros((0, 3))
    arrows: Array = np.zeros((0, 3))


class Measurement:
    """A sample, which becomes a reading only if a topic needs one."""

    def __init__(self, sensor: "Sensor", sample: Sample) -> None:
        self._sensor = sensor
        self.sample = sample
        self._readings: dict[bool, Any] = {}

    def reading(self, *, ideal: bool = False) -> Any:
        """Worked out at the first call. An ideal one has no noise."""
        if ideal not in self._readings:
            self._readings[ideal] = self._sensor.measure(self.sample, ideal=ideal)
        return self._readings[ideal]


class Sensor(Device, ABC):
    """The loop takes every sample. Only those that somebody asks for become readings.

    A sample is a copy of the arrays that `sources` names. Or a sensor has a kernel of its own, with a constant
    `schedule` of the type SCHEDULE, which writes the state `values` whenever `take_if_due` says so.
    """

    Settings: ClassVar[type[Settings]] = SensorSettings
    is_heavy: ClassVar[bool] = False
    """Whether it looks at the whole world, so that a reading is worth a worker thread."""
    gives_depth: ClassVar[bool] = False
    """Whether its images are of depth."""
    state_interfaces: ClassVar[tuple[str, ...]] = ()
    """The ros2_control interfaces that `interface_values` serves."""
    senses_a_joint: ClassVar[bool] = False
    """Whether one that ros2_control gives no link is at the end of the longest chain, and not on the root."""

    def __init__(
        self,
        mount: Mount,
        *,
        default_hz: float | None = None,
        kernel: StepKernel | None = None,
        buffers: Mapping[str, np.ndarray] | None = None,
        is_triggered: bool = False,
    ) -> None:
        """With no default and no `<update_rate>`, it samples every step. One with no kernel may wait for `trigger`."""
        super().__init__(mount)
        self.record: Record = (
            self.add_kernel(kernel, buffers=buffers) if kernel else self._add_part(Part(schedule.CAPTURE))
        )
        self._has_kernel = kernel is not None
        self._schedule = self.record["schedule"]
        self._number, self._taken_ns = self._schedule["number"], self._schedule["taken_ns"]
        self._values = self.record["values"] if kernel else np.zeros(0)
        self._lead_ns = 0
        self._sample_outlets: dict[str, Callable[[Any], Fields] | Template] = {}
        self._sample: Sample | None = None
        self._readings: dict[bool, Any] = {}
        step_hz = 1e9 / self.robot.step_ns
        self._is_triggered = is_triggered
        if is_triggered:
            self.record["is_triggered"] = True
            self.rate_hz = self._schedule["rate_hz"] = step_hz
            return
        if default_hz and self.tag.name is not None and not self.settings.update_rate:
            self.note("warning", f"{self} has no <update_rate>, so as in Gazebo it samples every step, which is slow.")
            default_hz = None
        wanted_hz = self.settings.update_rate or default_hz or step_hz
        if wanted_hz > step_hz * (1 + 1e-9):
            self.note("warning", f"{self} asks for {wanted_hz:g} Hz, and gets one sample a step: {step_hz:g} Hz.")
        self.rate_hz = self._schedule["rate_hz"] = float(min(wanted_hz, step_hz))

    @property
    def declared_pose(self) -> Pose:
        """X_LS, as its `<pose>` says."""
        return Pose.from_rpy(self.settings.pose[:3], self.settings.pose[3:])

    def place(self, X_LS: Pose, default_frame: str | None = None, *, X_SF: Pose | None = None) -> Pose:
        """Adds a site at the sensor's frame S, and a TF frame F unless a link already is that frame.

        F is meant to be at X_SF, by default at S. Returns where TF really has it.
        """
        self.add_site(X_LS)
        description, link, X_SF = self.robot.description, self.link, X_SF or Pose()
        if self.tag.is_added and not (X_LS @ X_SF if default_frame is None else self.declared_pose).is_near(Pose()):
            default_frame = (default_frame or link).replace(link, f"{link}_{self.kind}", 1)
        name = (self.settings.frame_id or default_frame or link).strip("/") or link
        self.frame_id = name if self.tag.name is None else self.robot.gazebo_frame(name)
        if self.frame_id not in description.links:
            self.frames.append(Frame(self.frame_id, link, X_LS @ X_SF))
            return X_SF
        (anchor, X_AL), (its_anchor, X_AF) = description.anchor(link), description.anchor(name)
        X_AS = X_AL @ X_LS
        if anchor == its_anchor and X_AF.is_near(X_AS @ X_SF):
            return X_SF
        is_leaf = name != its_anchor and all(joint.parent != name for joint in description.joints.values())
        if anchor == its_anchor and is_leaf and description.has_gazebo_names:
            parent = description.above[name].parent
            self.frames.append(Frame(name, parent, description.anchor(parent)[1].inverse() @ X_AS @ X_SF))
            return X_SF
        text = f"{self} names the frame '{name}', but that link is not where the sensor is, or not turned so."
        if self.tag.name is None and name != link:
            raise self.tag.place.error(f"{text} Give it a <frame_id> that no link has.")
        self.note("warning", f"{text} A <frame_id> that no link has would be exact.")
        return X_AS.inverse() @ X_AF if anchor == its_anchor else X_SF

    def publish(self, name: str, message: str, content: Callable[[Any], Fields] | Template, *, role: str = "") -> str:
        """Publishes every sample, and returns the topic's full name. `content` gives a reading's fields."""
        role = role or (f"main{len(self._sample_outlets) or ''}")
        self._sample_outlets[role] = content
        return self._add_topic(role, name, message, None if self._is_triggered else self.rate_hz, "publish")

    def publish_with_truth(self, name: str, message: str, content: Callable[[Any], Fields]) -> str:
        """As `publish`, and the ideal readings on `<name>/ground_truth`."""
        full_name = self.publish(name, message, content)
        self.publish(f"{full_name}/ground_truth", message, content, role=f"{TRUTH}{len(self._sample_outlets)}")
        return full_name

    def keep_trail(self, duration_ns: float) -> Array:
        """A ring that holds its site's position and rotation, as 12 numbers, for each step of that long.

        A step's row is its number modulo the ring's length. The first sample waits for the ring to fill.
        """
        trail = np.zeros((math.ceil(duration_ns / self.robot.step_ns) + 3, schedule.TRAIL_ROW))
        self._parts[0].add_buffer("trail", trail)
        self._lead_ns = max(int(duration_ns) - 1, 0)
        return trail

    def trigger(self) -> None:
        """Has the next step end with a sample."""
        self._trigger(self._schedule["due_ns"], ..., self.scene.time_ns)

    def _trigger(self, due_ns: np.ndarray, chosen: Any, time_ns: int) -> None:
        if not self._is_triggered:
            raise SimBridgeError(f"Cannot trigger {self}: it samples at a rate. A camera takes <triggered>.")
        due_ns[chosen] = time_ns + 1

    def sources(self) -> list[Array]:
        """Arrays of doubles, such as views of `scene.data`. A sample's values are copies of them, end to end."""
        return []

    @abstractmethod
    def measure(self, sample: Sample, *, ideal: bool) -> Any:
        """The reading, from the sample alone: it may run later, or on another thread. An ideal one has no noise."""

    def interface_values(self) -> tuple[Array, float]:
        """The array in which the loop keeps the values of `state_interfaces`, and what to multiply them by."""
        return self._values, 1.0

    def overlay(self) -> Overlay | None:
        """What to draw for the newest reading, of a sensor that has called `place`."""
        return None

    def read(self, *, ideal: bool) -> Any:
        """The newest sample's reading, or None before the first."""
        if self._failure:
            raise self._failure
        sample = self._newest_sample()
        if sample and ideal not in self._readings:
            self._readings[ideal] = self.measure(sample, ideal=ideal)
        return self._readings.get(ideal)

    def _newest_sample(self) -> Sample | None:
        number = self._number.item()
        if number and (self._sample is None or self._sample.number != number):
            self._sample = Sample(number, self._taken_ns.item(), self._values.copy(), self.scene)
            self._readings = {}
        return self._sample

    def _enter(self, scene: Scene) -> None:
        self._newest_sample()
        super()._enter(scene)
        if self._has_kernel:
            return
        self._sources = self.sources()
        self._spans = spans(self._sources)
        size = sum(source.size for source in self._sources)
        self._values = self._values if self._values.size == size else np.zeros(size)
        self.record["sources"], self.record["target"] = table(self._spans), address(self._values)
        if self.record["trail"]["count"]:
            self.record["site"] = scene.model.site(self.scoped()).id

    def _start_clocks(self) -> None:
        super()._start_clocks()
        schedule.start(self._schedule, self.scene.time_ns + self._lead_ns)
        if self._is_triggered:
            self._schedule["due_ns"] = schedule.NEVER_NS
        self._sample, self._readings = None, {}

    def _rewind(self, elapsed_ns: int) -> None:
        self._restart()
        self.rewound(elapsed_ns)

    def _snapshot_views(self) -> dict[str, np.ndarray]:
        timing = {name: self._schedule[name] for name in ("due_ns", "number", "taken_ns")}
        sample = self._newest_sample()
        if sample and sample.scene is not self.scene and self.is_heavy:
            timing["number"] = np.zeros((), np.int64)  # it shows a world that the snapshot does not hold
        return super()._snapshot_views() | timing | {"values": self._values}

    def _after_restore(self) -> None:
        self._sample, self._readings = None, {}
        super()._after_restore()
