"""ROS 2's message types with no ROS: their definitions, and plain fields serialized as CDR.

plugin/messages.py has the rules for fields.
"""

import ast
import functools
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.topics import Topic
from sim_bridge.messages.encoding import Encoder, framed, template_encoder
from sim_bridge.plugin import Fields, Template

_SHIPPED = Path(__file__).parents[1] / "ros" / "interfaces"
_HEADER = "std_msgs/msg/Header"
_STANDARD_DEFAULTS: dict[str, Fields] = {
    "geometry_msgs/msg/Quaternion": {"w": 1.0},
    "sensor_msgs/msg/NavSatStatus": {"status": -2},
}
"""Those that are not zero. rosbags keeps no defaults."""
_WITH_DEFAULT = re.compile(r"^[ \t]*[\w/<=\[\]]+[ \t]+([a-z]\w*)[ \t]+([^=#\s][^#\n]*)", re.MULTILINE)
_DTYPES = {"byte": "uint8", "char": "uint8"}


def full_name(name: str) -> str:
    """`package/msg/Type`, for that or for `package/Type`."""
    return "/msg/".join(name.replace("/msg/", "/").split("/", 1))


class MessageTypes:
    """Jazzy's standard ones, those of a sourced workspace, and those that sim_bridge ships."""

    def __init__(self) -> None:
        self._store = get_typestore(Stores.ROS2_JAZZY)
        self._defaults: dict[str, Mapping[str, Any]] = dict(_STANDARD_DEFAULTS)

    def definition(self, name: str) -> str:
        """With those of the types in it. Raises SimBridgeError for one that cannot be found."""
        self._learn(full_name(name))
        return self._store.generate_msgdef(full_name(name), ros_version=2)[0]

    def serialize(self, name: str, time_ns: int, fields: Fields, frame: str = "") -> bytes:
        name = full_name(name)
        message = self._message(name, fields, {"stamp": divmod(time_ns, 10**9), "frame_id": frame})
        return bytes(self._store.serialize_cdr(message, name, little_endian=True))

    def deserialize(self, name: str, serialized: bytes) -> Any:
        return self._store.deserialize_cdr(serialized, full_name(name))

    def encoder(self, topic: Topic, content: object, frame: str, *, is_shared: bool = False) -> Encoder:
        """To the bytes of the type that the topic's device makes."""
        self._learn(full_name(topic.own_type))

        def serialize(time_ns: int, fields: Fields) -> bytes:
            return self.serialize(topic.own_type, time_ns, framed(topic, fields), topic.frame or frame)

        return template_encoder(content, serialize, is_shared=is_shared) if isinstance(content, Template) else serialize

    def _learn(self, name: str) -> None:
        if name in self._store.fielddefs:
            return
        prefixes = [*filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)), sys.prefix]
        files = (folder / f"{name}.msg" for folder in (*(Path(each, "share") for each in prefixes), _SHIPPED))
        if (file := next(filter(Path.is_file, files), None)) is None:
            raise SimBridgeError(f"no sourced workspace defines the type {name}")
        try:
            text = file.read_text()
            types = get_types_from_msg(text, name)
        except (OSError, ValueError, TypesysError) as error:
            raise SimBridgeError(f"{file} cannot be read: {error}") from None
        for _, description in types[name][1]:
            kind, details = description[1][0] if description[0] in (Nodetype.ARRAY, Nodetype.SEQUENCE) else description  # type: ignore[misc]
            if kind == Nodetype.NAME:
                self._learn(str(details))
        self._store.register(types)
        self._defaults[name] = {field: _literal(value.strip()) for field, value in _WITH_DEFAULT.findall(text)}

    def _message(self, name: str, fields: Any, header: Fields) -> Any:
        described = self._store.fielddefs[name][1]
        if not isinstance(fields, Mapping):
            fields = dict(zip((field for field, _ in described), fields, strict=True))
        given = {**self._defaults.get(name, {}), **fields}
        values = {}
        for field, description in described:
            value = given.pop(field, None)
            if field == "header" and description[1] == _HEADER and (value is None or isinstance(value, Mapping)):
                value = {**header, **(value or {})}
            values[field] = self._value(description, value, header)
        if given:
            raise AttributeError(f"{name} has no field '{next(iter(given))}'")
        return self._store.types[name](**values)

    def _value(self, description: Any, value: Any, header: Fields) -> Any:
        kind, details = description
        if kind == Nodetype.NAME:
            return self._message(details, {} if value is None else value, header)
        if kind == Nodetype.BASE:
            return _scalar_type(details[0])() if value is None else _scalar_type(details[0])(value)
        item, length = details[0], details[1] if kind == Nodetype.ARRAY else 0
        if item[0] == Nodetype.NAME or item[1][0] == "string":
            return [self._value(item, each, header) for each in ([None] * length if value is None else value)]
        dtype = np.dtype(_DTYPES.get(item[1][0], item[1][0]))
        if value is None:
            return np.zeros(length, dtype)
        if dtype == np.uint8 and isinstance(value, np.ndarray | bytes) and kind == Nodetype.SEQUENCE:
            return np.frombuffer(value if isinstance(value, bytes) else value.tobytes(), dtype)
        return np.ascontiguousarray(value, dtype).ravel()


@functools.cache
def _scalar_type(name: str) -> type:
    return {"string": str, "bool": bool, "float32": float, "float64": float}.get(name, int)


def _literal(text: str) -> Any:
    """A default, as a definition writes it. A string need not be quoted."""
    try:
        return ast.literal_eval(re.sub(r"^(true|false)$", lambda word: word[0].title(), text))
    except (ValueError, SyntaxError):
        return text
