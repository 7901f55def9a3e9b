"""One robot's topics, as things that fall due in simulated time and then give their messages."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Protocol

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import warn_throttled
from sim_bridge.common.topics import Topic, role_of
from sim_bridge.engine.containment import describe
from sim_bridge.engine.instance import Instance
from sim_bridge.messages.encoding import Encoder, sample_encoder
from sim_bridge.messages.frame_tree import frame_tree
from sim_bridge.messages.robot_state import description_text, state_template
from sim_bridge.messages.transforms import RATE_HZ, TF_TYPE, RobotFrames
from sim_bridge.physics.schedule import next_due_ns
from sim_bridge.plugin import Device, Measurement, Sensor, Template
from sim_bridge.plugin.messages import StateOutlet
from sim_bridge.recording.bag_file import Channel
from sim_bridge.recording.message_types import MessageTypes

Messages = list[tuple[Channel, bytes]]
Outlet = Callable[[bytes], Messages]
"""From a message of the type that a device makes to those of its topic."""


class Sink(Protocol):
    types: MessageTypes

    def outlet(self, topic: Topic, *, latched: bool = False) -> Outlet: ...

    def write(self, messages: Messages) -> None: ...

    def write_when_made(self, make: Callable[[], Messages]) -> None: ...


@contextmanager
def _surviving(device: Device | None, topic: Topic) -> Iterator[None]:
    """A plugin's fault costs its own topic. One of ours is raised."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, SimBridgeError) and (device is None or device._package == Device._package):
            raise
        cause = str(error).rstrip(".") if isinstance(error, SimBridgeError) else describe(error)
        warn_throttled(f"recording {topic.name}", f"{topic.place}: {topic.name} is not recorded: {cause}.")


class StateStream:
    """What `Device.publish_state` describes."""

    def __init__(self, sink: Sink, topic: Topic, outlet: StateOutlet, frame: str, device: Device | None = None) -> None:
        self._sink, self._topic, self._outlet, self._device = sink, topic, outlet, device
        self._messages = sink.outlet(topic, latched=outlet.is_latched)
        self._encode: Encoder = sink.types.encoder(topic, outlet.content, frame)
        self._content = outlet.content.numbers if isinstance(outlet.content, Template) else outlet.content
        self._version: object = object()
        self.due_ns = 0

    def restart(self, time_ns: int) -> None:
        self.due_ns = next_due_ns(time_ns, self._outlet.rate_hz)

    def collect(self, time_ns: int) -> None:
        is_due = time_ns >= self.due_ns
        if is_due:
            self.restart(time_ns)
        elif not self._outlet.version:
            return
        with _surviving(self._device, self._topic):
            if self._outlet.version:
                if (version := self._outlet.version()) == self._version:
                    return
                self._version = version
            if (content := self._content()) is not None:
                self._sink.write(self._messages(self._encode(time_ns, content)))


class SensorStream:
    """Every sample, on each of a sensor's topics."""

    def __init__(self, sink: Sink, sensor: Sensor, frame: str) -> None:
        self._sink, self._sensor = sink, sensor
        self._number, self._due_ns = sensor._schedule["number"], sensor._schedule["due_ns"]
        self._collected = 0
        self._outlets = []
        for key, topic in sensor.topics.items():
            if role_of(key) in sensor._sample_outlets:
                with _surviving(sensor, topic):
                    messages = sink.outlet(topic)
                    self._outlets.append((topic, messages, sample_encoder(sensor, key, sink.types.encoder, frame)))

    @property
    def due_ns(self) -> int:
        return self._due_ns.item()

    def restart(self, time_ns: int) -> None:
        self._collected = self._number.item()

    def collect(self, time_ns: int) -> None:
        if self._number.item() == self._collected or (sample := self._sensor._newest_sample()) is None:
            return
        self._collected = sample.number
        measurement = Measurement(self._sensor, sample)
        if self._sensor.is_heavy:
            self._sink.write_when_made(partial(self._make, measurement))
        else:
            self._sink.write(self._make(measurement))

    def _make(self, measurement: Measurement) -> Messages:
        made: Messages = []
        for topic, messages, encode in self._outlets:
            with _surviving(self._sensor, topic):
                made += messages(encode(measurement))
        return made


class RobotStreams:
    """Those that the node would publish, where no robot_state_publisher runs. Call `restart` first."""

    def __init__(self, sink: Sink, instance: Instance) -> None:
        self._sink = sink
        self.topics = instance.all_topics()
        self.streams: list[StateStream | SensorStream] = []
        for role, topic in instance.topics.items():
            if role == "description":
                text = sink.types.serialize(topic.type, 0, {"data": description_text(instance)})
                sink.write(sink.outlet(topic, latched=True)(text))
            elif topic.rate_hz:
                self._add_periodic(topic, state_template(instance, role), topic.rate_hz)
        for device in instance.devices:
            self._add_device(device, instance.frame(device.frame_id))

        self.tf_name = topics.join(instance.tf_namespace, "tf")
        tf, static = (
            Topic(name, TF_TYPE, "publish", instance.name, instance.description.place)
            for name in (self.tf_name, f"{self.tf_name}_static")
        )
        self._static = sink.outlet(static, latched=True)
        self.frames = RobotFrames(instance)
        if moving := self.frames.arrange(frame_tree(instance, has_state_publisher=False)):
            self._add_periodic(tf, moving, RATE_HZ)

    def restart(self, time_ns: int) -> None:
        """Call it whenever bodies or time have jumped."""
        if fields := self.frames.jumped():
            self._sink.write(self._static(self._sink.types.serialize(TF_TYPE, time_ns, fields)))
        for stream in self.streams:
            stream.restart(time_ns)

    def _add_periodic(self, topic: Topic, template: Template, rate_hz: float) -> None:
        self.streams.append(StateStream(self._sink, topic, StateOutlet(template, rate_hz, None, False), ""))

    def _add_device(self, device: Device, frame: str) -> None:
        if isinstance(device, Sensor) and device.topics:
            self.streams.append(SensorStream(self._sink, device, frame))
        for key, topic in device.topics.items():
            if outlet := device._state_outlets.get(role_of(key)):
                with _surviving(device, topic):
                    self.streams.append(StateStream(self._sink, topic, outlet, frame, device))
