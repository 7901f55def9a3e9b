"""rclpy's messages, serialized once and then filled in place."""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message

from sim_bridge.common.frames import Array
from sim_bridge.messages.stencil import CdrStencil

_TELLTALE_BYTES = bytes.fromhex("d1f0e5a7c3b98d6f")


class Stencil(CdrStencil):
    """`build(time_ns, values)` makes the message."""

    def __init__(self, count: int, build: Callable[[int, Array], Any]) -> None:
        super().__init__(count, lambda time_ns, values: serialize_message(build(time_ns, values)))


class Wrapping:
    """The bytes around the `data` of a message such as an Image or a PointCloud2."""

    def __init__(self, message: Any) -> None:
        message.data = _TELLTALE_BYTES
        before, _, self._after = serialize_message(message).rpartition(_TELLTALE_BYTES)
        self._before = before[:-4]

    def around(self, data: np.ndarray, time_ns: int | None = None) -> bytes:
        """The array is copied only once. A message that starts with its stamp may be given another."""
        before = self._before
        if time_ns is not None:
            before = before[:4] + struct.pack("<iI", *divmod(time_ns, 10**9)) + before[12:]
        flat = np.ascontiguousarray(data).reshape(-1).view(np.uint8)
        return b"".join([before, struct.pack("<I", data.nbytes), flat.data, self._after])
