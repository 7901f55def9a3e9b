"""Devices' messages, from plain fields. plugin/messages.py has the rules."""

import array
import functools
import importlib
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from std_msgs.msg import Bool

from sim_bridge.common.topics import Topic
from sim_bridge.messages.encoding import Encoder, framed, template_encoder
from sim_bridge.plugin import Fields, Template
from sim_bridge.ros import convert
from sim_bridge.ros.stencil import Wrapping

_BOOLS = [serialize_message(Bool(data=value)) for value in (False, True)]
_IMAGE_FORM = ("height", "width", "encoding", "step")
_ITEM_TYPE = re.compile(r"\w+/\w+")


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

    if isinstance(content, Template):

        def serialize(time_ns: int, fields: Fields) -> bytes:
            return serialize_message(filled(kind(), framed(topic, fields), time_ns, frame))

        return template_encoder(content, serialize, is_shared=is_shared)
    if kind is Bool:
        return lambda _, fields: _BOOLS[bool(fields["data"])]
    if kind is Image:
        return _image_encoder(topic, frame)
    return lambda time_ns, fields: _encode(kind, framed(topic, fields), time_ns, frame)


def _image_encoder(topic: Topic, frame: str) -> Encoder:
    """A camera's images differ only in their stamps and pixels."""

    @functools.lru_cache(maxsize=1)
    def wrapping(*values: object) -> Wrapping:
        return Wrapping(filled(Image(), dict(zip(_IMAGE_FORM, values, strict=True)), 0, frame))

    def encode(time_ns: int, fields: Fields) -> Any:
        if fields.keys() == {*_IMAGE_FORM, "data"} and isinstance(fields["data"], np.ndarray):
            return wrapping(*(fields[name] for name in _IMAGE_FORM)).around(fields["data"], time_ns)
        return _encode(Image, framed(topic, fields), time_ns, frame)

    return encode


def _encode(kind: Any, fields: Fields, time_ns: int, frame: str) -> Any:
    data = fields.get("data")
    if isinstance(data, np.ndarray) and kind.get_fields_and_field_types().get("data") == "sequence<uint8>":
        others = {name: value for name, value in fields.items() if name != "data"}
        return Wrapping(filled(kind(), others, time_ns, frame)).around(data)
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
