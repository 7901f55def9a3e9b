"""An MCAP file as rosbag2 writes it, which can always be given its index.

Before a message is taken, the disk has granted room for it and for all that closing the file will write.
"""

import io
import os
from typing import NamedTuple

from mcap.writer import Writer

_CHUNK_BYTES = 2**20
_GRANT_BYTES = 2**20
_RECORD_BYTES = 64
"""Above a message's framing and its entry in a chunk's index."""
_CHUNK_INDEX_BYTES = 256
_INDEX_BYTES_A_CHANNEL = 32
_ENDING_BYTES = 1024
_WORST_COMPRESSION = 1.01
_QOS = (
    "- {{history: 1, depth: 100, reliability: 1, durability: {durability}, deadline: &none {{sec: 0, nsec: 0}}, "
    "lifespan: *none, liveliness: 1, liveliness_lease_duration: *none, avoid_ros_namespace_conventions: false}}"
)
"""Reliable, in the form that every release of rosbag2 reads."""
_LATCHED, _VOLATILE = 1, 2


class Channel(NamedTuple):
    """A topic, its type as `package/msg/Type`, and the text that defines that."""

    topic: str
    type: str
    definition: str
    is_latched: bool


class BagFile:
    """Raises OSError where the disk is full. `finish` works after that too."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = io.BufferedWriter(file)
        self._writer = Writer(self._file, chunk_size=_CHUNK_BYTES)
        self._schemas: dict[str, int] = {}
        self._channels: dict[Channel, int] = {}
        self._granted = 0
        self._position = 0
        self._unwritten = 0
        self._ending = _ENDING_BYTES
        self._make_room(0)
        self._writer.start(profile="ros2", library="sim_bridge")
        self._position = self._file.tell()

    def add(self, channel: Channel, time_ns: int, data: bytes) -> None:
        number = self._channels.get(channel) or self._register(channel)
        self._make_room(len(data) + _RECORD_BYTES)
        self._writer.add_message(number, time_ns, data, time_ns)
        if self._unwritten > _CHUNK_BYTES and (position := self._file.tell()) != self._position:
            self._position = position
            self._unwritten = len(data) + _RECORD_BYTES  # the chunk may have ended at its channel
            self._ending += _CHUNK_INDEX_BYTES + _INDEX_BYTES_A_CHANNEL * len(self._channels)

    def finish(self) -> None:
        self._writer.finish()
        self._file.truncate()
        self._file.close()

    def _register(self, channel: Channel) -> int:
        qos = _QOS.format(durability=_LATCHED if channel.is_latched else _VOLATILE)
        definition = channel.definition.encode()
        size = len(definition) + len(qos) + len(channel.topic) + len(channel.type) + 4 * _RECORD_BYTES
        self._make_room(2 * size)
        self._ending += size
        if channel.type not in self._schemas:
            self._schemas[channel.type] = self._writer.register_schema(channel.type, "ros2msg", definition)
        schema, metadata = self._schemas[channel.type], {"offered_qos_profiles": qos}
        self._channels[channel] = self._writer.register_channel(channel.topic, "cdr", schema, metadata)
        return self._channels[channel]

    def _make_room(self, size: int) -> None:
        last_index = 2 * (_CHUNK_INDEX_BYTES + _INDEX_BYTES_A_CHANNEL * len(self._channels))
        needed = self._position + int((self._unwritten + size) * _WORST_COMPRESSION) + self._ending + last_index
        if needed > self._granted:
            try:
                self._grant(needed + _GRANT_BYTES)
            except OSError:
                self._grant(needed)
        self._unwritten += size

    def _grant(self, size: int) -> None:
        os.posix_fallocate(self._file.fileno(), self._granted, size - self._granted)
        self._granted = size
