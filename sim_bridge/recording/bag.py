"""A bag of every topic. Steps stop wherever a message is due, and wait for the file, so none is lost."""

import functools
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.topics import Topic
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.messages.conversions import PUBLISHED
from sim_bridge.messages.stencil import CdrStencil
from sim_bridge.messages.transforms import TF_TYPE, Localiser
from sim_bridge.recording.bag_file import BagFile, Channel
from sim_bridge.recording.message_types import MessageTypes, full_name
from sim_bridge.recording.recorder import Recorder
from sim_bridge.recording.streams import Messages, Outlet, RobotStreams, SensorStream, StateStream

_CLOCK_TYPE = "rosgraph_msgs/Clock"
_BATCH = 256
"""Entries that go to the writing thread together."""

_Entry = tuple[int, int, Messages | Future[Messages]]
"""The simulated time, the bag's own, and the messages of that moment."""


class BagRecorder(Recorder):
    """The bag's own times are simulated ones, but go on where a reset takes those back."""

    def __init__(self, engine: Engine, path: Path, rename: Callable[[str], str]) -> None:
        self.types = MessageTypes()
        super().__init__(engine, path)
        try:
            self._bag = BagFile(self._file)
        except OSError as error:
            raise SimBridgeError(f"{path}: cannot be written: {error.strerror}.") from None
        self._rename = rename
        self._channels: dict[tuple[str, str], Channel] = {}
        self._entries: list[_Entry] = []
        self._robots: dict[Instance, RobotStreams] = {}
        self._streams: list[StateStream | SensorStream] = []
        self._localisers: list[tuple[str, Localiser]] = []
        self._changes = -1
        self._time_ns = engine.time_ns
        self._offset_ns = 0
        self._clock = self.channel("/clock", _CLOCK_TYPE)
        self._clock_stencil = CdrStencil(
            0, lambda time_ns, _: self.types.serialize(_CLOCK_TYPE, 0, {"clock": divmod(time_ns, 10**9)})
        )
        self._clock_stride_ns = engine.step_ns * max(-(-round(engine.run.clock_period * 1e9) // engine.step_ns), 1)
        self._start()
        self._tick(self._time_ns)
        self._collect()

    def channel(self, name: str, kind: str, *, latched: bool = False) -> Channel:
        """Raises SimBridgeError for a type that cannot be found."""
        key = self._rename(name), full_name(kind)
        if key not in self._channels:
            self._channels[key] = Channel(*key, self.types.definition(kind), latched or name.endswith("/tf_static"))
        return self._channels[key]

    def outlet(self, topic: Topic, *, latched: bool = False) -> Outlet:
        channel = self.channel(topic.name, topic.type, latched=latched or topic.qos.is_latched)
        if topic.own_type == topic.type:
            return lambda serialized: [(channel, serialized)]
        convert, types = PUBLISHED[topic.type], self.types
        return lambda serialized: [
            (channel, types.serialize(topic.type, 0, fields))
            for fields in convert(types.deserialize(topic.own_type, serialized))
        ]

    def write(self, messages: Messages) -> None:
        """At the present time."""
        self._entries.append((self._time_ns, self._time_ns + self._offset_ns, messages))
        for name, localiser in self._localisers:
            for channel, serialized in messages:
                if channel.topic == name:
                    localiser.hear(serialized, functools.partial(self.types.deserialize, TF_TYPE))

    def write_when_made(self, make: Callable[[], Messages]) -> None:
        self._entries.append((self._time_ns, self._time_ns + self._offset_ns, self._workers.submit(make)))
        self._hand_over_the_rest()

    def before_steps(self, steps: int) -> int:
        self._collect()
        if not self._streams:
            return steps
        due_ns = min(stream.due_ns for stream in self._streams)
        return max(min(steps, -((self._time_ns - due_ns) // self._engine.step_ns)), 1)

    def after_steps(self) -> None:
        for time_ns in range(self._ticked_ns + self._clock_stride_ns, self._engine.time_ns + 1, self._clock_stride_ns):
            self._tick(time_ns)
        self._time_ns = self._engine.time_ns
        self._collect()
        super().after_steps()

    def _tick(self, time_ns: int) -> None:
        self._entries.append((time_ns, time_ns + self._offset_ns, [(self._clock, self._clock_stencil.fill(time_ns))]))
        self._ticked_ns = time_ns

    def _collect(self) -> None:
        if self._changes != self._engine.changes:
            self._follow_changes()
        for stream in self._streams:
            stream.collect(self._time_ns)
        if len(self._entries) >= _BATCH:
            self._hand_over_the_rest()

    def _follow_changes(self) -> None:
        engine = self._engine
        engine.refresh()
        if engine.time_ns != self._time_ns:
            self._offset_ns += max(self._time_ns - engine.time_ns, 0)
            self._time_ns = engine.time_ns
            self._tick(self._time_ns)
        known, self._robots = self._robots, {}
        for instance in engine.instances.values():
            is_same = instance in known and known[instance].topics == instance.all_topics()
            self._robots[instance] = known[instance] if is_same else RobotStreams(self, instance)
            self._robots[instance].restart(self._time_ns)
        robots = self._robots.values()
        self._streams = [stream for robot in robots for stream in robot.streams]
        self._localisers = [(self._rename(x.tf_name), x.frames.localiser) for x in robots if x.frames.localiser]
        self._changes = engine.changes

    def _hand_over_the_rest(self) -> None:
        entries, self._entries = self._entries, []
        self._jobs.put(functools.partial(self._store, entries))

    def _store(self, entries: list[_Entry]) -> None:
        for time_ns, bag_ns, messages in entries:
            for channel, serialized in messages.result() if isinstance(messages, Future) else messages:
                self._bag.add(channel, bag_ns, serialized)
            self._written_ns = time_ns

    def _finish(self) -> None:
        self._bag.finish()
