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


def with_data(message: Any, data: np.ndarray) -> bytes:
    """An Image or a PointCloud2, serialized with that contiguous array as its `data`, which is copied only once."""
    message.data = _TELLTALE_BYTES
    before, _, after = serialize_message(message).rpartition(_TELLTALE_BYTES)
    return b"".join([before[:-4], struct.pack("<I", data.nbytes), data.reshape(-1).view(np.uint8).data, after])
