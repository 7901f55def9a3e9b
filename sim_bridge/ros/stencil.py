"""Serialized messages that are filled in place, which costs a tenth of building and serializing them.

rclpy serializes a message once, with telltale values in it, and their places are looked up. So nothing here depends on
a message's layout.
"""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from rclpy.serialization import serialize_message

from sim_bridge.common.frames import Array

_STAMP = struct.Struct("<iI")
_TELLTALE_TIME = (0x7A5BC3D1, 0x3B1E2F4D)
_TELLTALE_BYTES = bytes.fromhex("d1f0e5a7c3b98d6f")
_PREAMBLE = 4
"""Bytes before the point from which CDR aligns its numbers."""


class Stencil:
    """For messages that differ only in their stamps and in `count` float64 fields. One thread at a time may use it.

    `build(time_ns, values)` makes the message, and puts each value in one field as it is.
    """

    def __init__(self, count: int, build: Callable[[int, Array], Any]) -> None:
        telltales = 1.2345678912345e123 * np.arange(1, count + 1, dtype=np.float64)
        self._buffer = bytearray(serialize_message(build(_TELLTALE_TIME[0] * 10**9 + _TELLTALE_TIME[1], telltales)))
        size = len(self._buffer) - _PREAMBLE
        self._doubles = np.frombuffer(self._buffer, "<f8", size // 8, _PREAMBLE)
        found = np.flatnonzero(np.isin(self._doubles, telltales))
        self._slots = found[np.argsort(self._doubles[found])]
        words = np.frombuffer(self._buffer, "<i4", size // 4, _PREAMBLE)
        is_stamp = (words[:-1] == _TELLTALE_TIME[0]) & (words[1:] == _TELLTALE_TIME[1])
        self._stamps = (_PREAMBLE + 4 * np.flatnonzero(is_stamp)).tolist()
        assert len(self._slots) == count

    def fill(self, time_ns: int, values: ArrayLike = ()) -> bytes:
        self._doubles[self._slots] = values
        for offset in self._stamps:
            _STAMP.pack_into(self._buffer, offset, *divmod(time_ns, 10**9))
        return bytes(self._buffer)


def with_data(message: Any, data: np.ndarray) -> bytes:
    """An Image or a PointCloud2, serialized with that contiguous array as its `data`, which is copied only once."""
    message.data = _TELLTALE_BYTES
    before, _, after = serialize_message(message).rpartition(_TELLTALE_BYTES)
    return b"".join([before[:-4], struct.pack("<I", data.nbytes), data.reshape(-1).view(np.uint8).data, after])
