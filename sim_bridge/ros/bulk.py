"""Publishes megabytes without holding the GIL. rclpy would hold it throughout, and copy them once more."""

import ctypes
from typing import Any

import rclpy  # noqa: F401  It loads the library.

_RCL = ctypes.CDLL("librcl.so")
_RCL.rcl_publish_serialized_message.argtypes = [ctypes.c_void_p] * 3


class _Serialized(ctypes.Structure):
    """rcutils_uint8_array_t. Publishing only reads it, so it needs no allocator."""

    _fields_ = (
        ("buffer", ctypes.c_char_p),
        ("buffer_length", ctypes.c_size_t),
        ("buffer_capacity", ctypes.c_size_t),
        ("allocator", ctypes.c_void_p * 5),
    )


def publish(publisher: Any, message: Any) -> None:
    """A message, or a serialized one."""
    if not isinstance(message, bytes):
        publisher.publish(message)
        return
    serialized = _Serialized(message, len(message), len(message))
    with publisher.handle:
        if code := _RCL.rcl_publish_serialized_message(publisher.handle.pointer, ctypes.byref(serialized), None):
            raise RuntimeError(f"Publishing on {publisher.topic_name} failed with rcl's code {code}.")
