"""Devices' messages, from plain fields. plugin/messages.py has the rules."""

import array
import importlib
import re
import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message
from std_msgs.msg import Bool

from sim_bridge.common.topics import Topic
from sim_bridge.plugin import Fields, Template
from sim_bridge.ros import convert
from sim_bridge.ros.stencil import Stencil, with_data

_BOOLS = [serialize_message(Bool(data=value)) for value in (False, True)]
_ITEM_TYPE = re.compile(r"\w+/\w+")

Encoder = Callable[[int, Any], Any]
"""From a stamp, and fields or a template's numbers, to a message or a serialized one."""


def message_class(name: str) -> Any:
    """For `package/Type`, or `package/srv/Type`."""
    package, *folder, kind = name.split("/")
    return getattr(importlib.import_module(".".join([package, *(folder or ["msg"])])), kind)


def topic_class(topic: Topic) -> Any:
    """Raises SimBridgeError for a type that is not installed."""
    try:
        return message_class(topic.type)
    except (ImportError, AttributeError, ValueError):
        raise topic.place.error(f"{topic.owner} needs the message type {topic.type}, which is not installed.") from None


def encoder(topic: Topic, content: object, frame: str, *, is_shared: bool = False) -> Encoder:
    """A shared one may run on several threads at once."""
    kind = message_class(topic.made_as) if topic.made_as else topic_class(topic)
    frame = topic.frame or frame

    def framed(fields: Fields) -> Fields:
        return {key: value for key, value in fields.items() if key != "header"} if topic.frame else fields

    if not isinstance(content, Template):
        if kind is Bool:
            return lambda _, fields: _BOOLS[bool(fields["data"])]
        return lambda time_ns, fields: _encode(kind, framed(fields), time_ns, frame)
    stencil = Stencil(
        content.count, lambda time_ns, numbers: filled(kind(), framed(content.fields(numbers)), time_ns, frame)
    )
    lock = threading.Lock()

    def fill_in_turn(time_ns: int, numbers: Any) -> bytes:
        with lock:
            return stencil.fill(time_ns, numbers)

    return fill_in_turn if is_shared else stencil.fill


def _encode(kind: Any, fields: Fields, time_ns: int, frame: str) -> Any:
    data = fields.get("data")
    if isinstance(data, np.ndarray) and kind.get_fields_and_field_types().get("data") == "sequence<uint8>":
        others = {name: value for name, value in fields.items() if name != "data"}
        return with_data(filled(kind(), others, time_ns, frame), np.ascontiguousarray(data))
    return filled(kind(), fields, time_ns, frame)


def filled(message: Any, fields: Any, time_ns: int, frame: str) -> Any:
    types = message.get_fields_and_field_types()
    if types.get("header") == "std_msgs/Header":
        message.header = convert.header(time_ns, frame)
    for name, value in fields.items() if isinstance(fields, Mapping) else zip(types, fields, strict=True):
        present = getattr(message, name)
        if hasattr(present, "get_fields_and_field_types"):
            filled(present, value, time_ns, frame)
        elif isinstance(present, array.array):
            setattr(message, name, array.array(present.typecode, np.asarray(value, present.typecode).tobytes()))
        elif isinstance(present, np.ndarray):
            present[:] = np.ravel(value)
        elif isinstance(present, list) and (nested := _ITEM_TYPE.search(types[name])):
            item = message_class(nested[0])
            setattr(message, name, [filled(item(), each, time_ns, frame) for each in value])
        else:
            setattr(message, name, type(present)(value))
    return message
