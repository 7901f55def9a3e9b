"""What all sensors share: a schedule, a frame, a random stream, and the way from a sample to a reading."""

from abc import abstractmethod
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from sim_bridge.common import array_cache
from sim_bridge.common.frames import Array, Pose
from sim_bridge.common.validation import Number, Rate, Settings, TopicName, counted
from sim_bridge.description.devices import DeviceTag
from sim_bridge.model.shapes import HIDDEN_GROUP
from sim_bridge.physics import schedule
from sim_bridge.physics.native import address, table
from sim_bridge.plugin.device import Device, Frame, RobotContext
from sim_bridge.plugin.scene import Scene, spans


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
    time_ns: int
    values: Array
    scene: Scene


class Sensor(Device):
    """The loop takes every sample. Only those that somebody asks for become readings."""

    is_heavy: ClassVar[bool] = False
    """Whether a reading is worth a worker thread."""
    part_kind = "captures"
    _layout: ClassVar[np.dtype] = schedule.CAPTURE

    def __init__(self, context: RobotContext, tag: DeviceTag, label: str) -> None:
        super().__init__(context, tag, label)
        self.record = np.zeros((), self._layout)
        self.schedule = self.record["schedule"]
        self._number, self._taken_ns = self.schedule["number"], self.schedule["taken_ns"]
        self.frame_id = tag.link
        self.reseed(context.seed)
        self._values = np.zeros(0)
        self._scene: Scene | None = None
        self._sample: Sample | None = None
        self._readings: dict[bool, Any] = {}

    @property
    def rate_hz(self) -> float:
        return float(self.schedule["rate_hz"])

    def stream(self, seed: int) -> int:
        """The key of this sensor's noise in a run with that seed."""
        return int(array_cache.make_key(seed, self.context.name, self.label)[:16], 16)

    def reseed(self, seed: int) -> None:
        self.key = self.stream(seed)

    @abstractmethod
    def measure(self, sample: Sample, *, ideal: bool) -> Any:
        """The reading. An ideal one has no imperfection."""

    def sample(self) -> Sample | None:
        """The newest."""
        number = self._number.item()
        if number and self._scene and (self._sample is None or self._sample.number != number):
            self._sample = Sample(number, self._taken_ns.item(), self._values.copy(), self._scene)
            self._readings = {}
        return self._sample

    def read(self, *, ideal: bool) -> Any:
        sample = self.sample()
        if sample and ideal not in self._readings:
            self._readings[ideal] = self.measure(sample, ideal=ideal)
        return self._readings.get(ideal)

    def bind(self, scene: Scene) -> None:
        self.sample()
        self._scene = scene
        self._attach(scene)

    def reset(self, time_ns: int) -> None:
        schedule.start(self.schedule, time_ns)
        self.restored()

    def state(self) -> dict[str, np.ndarray]:
        timing = {name: self.schedule[name] for name in ("due_ns", "number", "taken_ns")}
        sample = self.sample()
        if sample and sample.scene is not self._scene and self.is_heavy:
            timing["number"] = np.zeros((), np.int64)  # it shows a world that the snapshot does not hold
        return timing | {"values": self._values}

    def restored(self) -> None:
        self._sample, self._readings = None, {}

    def prepare(self) -> None:
        """Raises SimBridgeError now, if this machine cannot give its readings."""

    def teleported(self) -> None:
        """Called when its robot was put somewhere, and did not move there."""

    @abstractmethod
    def _attach(self, scene: Scene) -> None:
        """Tells the loop what to sample."""

    def _capture(self, sources: list[Array]) -> None:
        """Each sample's values will be copies of these, end to end."""
        self._sources = spans(sources)
        size = sum(source.size for source in sources)
        self._values = self._values if self._values.size == size else np.zeros(size)
        self.record["sources"], self.record["target"] = table(self._sources), address(self._values)

    def _set_rate(self, default_hz: float | None = None) -> None:
        """Without a default or a tag, every step."""
        step_hz = 1e9 / self.context.step_ns
        wanted_hz = self.settings.update_rate or default_hz or step_hz
        if wanted_hz > step_hz * (1 + 1e-9):
            text = f"{self} asks for {wanted_hz:g} Hz, and gets one sample a step: {step_hz:g} Hz."
            self.context.notes.add("warning", self.tag.place, text)
        self.schedule["rate_hz"] = min(wanted_hz, step_hz)

    def _noise(self, sample: Sample, shape: tuple[int, ...]) -> np.ndarray:
        """Standard normal numbers that depend only on the seed, the robot, the sensor and the sample's number."""
        return np.random.default_rng([self.key, sample.number]).standard_normal(shape, np.float32)

    def _declared_pose(self) -> Pose:
        return Pose.from_rpy(self.settings.pose[:3], self.settings.pose[3:])

    def _mount(self, X_LS: Pose, default_frame: str | None = None) -> None:
        """Adds a site at the sensor's frame S, and a TF frame unless a link already is that frame."""
        self._body.add_site(name=self.label, pos=X_LS.position, quat=X_LS.wxyz, group=HIDDEN_GROUP + 1)
        description, link = self.context.description, self.tag.link
        self.frame_id = (self.settings.frame_id or default_frame or link).strip("/") or link
        if self.frame_id not in description.links:
            self.frames.append(Frame(self.frame_id, link, X_LS))
            return
        (anchor, X_AL), (its_anchor, X_AF) = description.anchor(link), description.anchor(self.frame_id)
        if anchor == its_anchor and X_AF.is_near(X_AL @ X_LS):
            return
        text = f"{self} names the frame '{self.frame_id}', but that link is not where the sensor is, or not turned so."
        if self.tag.gazebo_name is None and self.frame_id != link:
            raise self.tag.place.error(f"{text} Give it a <frame_id> that no link has.")
        self.context.notes.add("warning", self.tag.place, f"{text} A <frame_id> that no link has would be exact.")
