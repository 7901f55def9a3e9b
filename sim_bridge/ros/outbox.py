"""Publishes serialized messages without the GIL, which rclpy would hold throughout."""

import ctypes
import threading
from queue import SimpleQueue
from typing import Any

import numpy as np
from rclpy.publisher import Publisher
from rclpy.serialization import serialize_message

from sim_bridge.common.jit import kernel
from sim_bridge.physics.native import address, call, longs

_PUBLISH = ctypes.cast(ctypes.CDLL("librcl.so").rcl_publish_serialized_message, ctypes.c_void_p).value or 0
_SERIALIZED_WORDS = 8
"""rcutils_uint8_array_t: a buffer, its length and capacity, and an allocator that publishing does not use."""


@kernel
def _publish_each(function: int, rows: np.ndarray, start: int, serialized: int) -> int:
    """`rows` has a publisher and a length for each message. They lie end to end from `start`. Returns rcl's code."""
    words, code = longs(serialized), 0
    for row in range(0, len(rows), 2):
        words[0] = start
        words[1] = words[2] = rows[row + 1]
        code = max(code, call(function, (rows[row], serialized, 0)))
        start += rows[row + 1]
    return code


def _publish(rows: list[int], content: bytes) -> int:
    serialized = np.zeros(_SERIALIZED_WORDS, np.int64)
    start = address(np.frombuffer(content, np.uint8))
    return _publish_each(_PUBLISH, np.array(rows, np.int64), start, address(serialized))


def _check(code: int) -> None:
    if code:
        raise RuntimeError(f"Publishing failed with rcl's code {code}.")


def publish_now(publisher: Any, message: Any) -> None:
    """For a worker thread. rclpy would copy a serialized message once more."""
    if isinstance(message, bytes):
        with publisher.handle:
            _check(_publish([publisher.handle.pointer, len(message)], message))
    else:
        publisher.publish(message)


class Outbox:
    """While it `is_gathering`, the stepping thread's messages wait for `send`, and go out from another thread.

    Waking a subscriber costs more than a step, and a burst wakes it once. Call `flush` before a publisher is destroyed.
    """

    def __init__(self) -> None:
        self.is_gathering = False
        self._rows: list[int] = []
        self._messages: list[bytes] = []
        self._bursts: SimpleQueue[tuple[list[int], bytes] | None] = SimpleQueue()
        self._codes: SimpleQueue[int] = SimpleQueue()
        self._is_under_way = False
        _publish([], b"")  # loads the kernel before time runs
        threading.Thread(target=self._serve, name="outbox", daemon=True).start()

    def post(self, publisher: Any, message: Any) -> None:
        """Each publisher's messages keep their order."""
        if not self.is_gathering:
            self.flush()
        if self.is_gathering and isinstance(publisher, Publisher):
            self._messages.append(message if isinstance(message, bytes) else serialize_message(message))
            self._rows += publisher.handle.pointer, len(self._messages[-1])
        else:
            publisher.publish(message)

    def send(self) -> None:
        """Waits for the burst before, so that time cannot run away from its messages."""
        if self._messages:
            self._wait()
            self._bursts.put((self._rows, b"".join(self._messages)))
            self._rows, self._messages = [], []
            self._is_under_way = True

    def flush(self) -> None:
        """Waits until all that was posted is published."""
        self.send()
        self._wait()

    def close(self) -> None:
        self.flush()
        self._bursts.put(None)

    def _wait(self) -> None:
        if self._is_under_way:
            self._is_under_way = False
            _check(self._codes.get())

    def _serve(self) -> None:
        while burst := self._bursts.get():
            self._codes.put(_publish(*burst))
