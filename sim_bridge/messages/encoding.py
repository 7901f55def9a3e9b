"""From what a device gives to a message, whichever library makes the message."""

import threading
from collections.abc import Callable
from typing import Any

from sim_bridge.common.topics import Topic, role_of
from sim_bridge.messages.stencil import CdrStencil
from sim_bridge.plugin import Fields, Measurement, Sensor, Template
from sim_bridge.plugin.sensor import TRUTH

Encoder = Callable[[int, Any], Any]
"""From a stamp, and fields or a template's numbers, to a message or a serialized one."""


def framed(topic: Topic, fields: Fields) -> Fields:
    """A topic's own frame takes the place of the header that its device gives."""
    return {key: value for key, value in fields.items() if key != "header"} if topic.frame else fields


def template_encoder(template: Template, serialize: Callable[[int, Fields], bytes], *, is_shared: bool) -> Encoder:
    """A shared one may run on several threads at once."""
    stencil = CdrStencil(template.count, lambda time_ns, numbers: serialize(time_ns, template.fields(numbers)))
    lock = threading.Lock()

    def fill_in_turn(time_ns: int, numbers: Any) -> bytes:
        with lock:
            return stencil.fill(time_ns, numbers)

    return fill_in_turn if is_shared else stencil.fill


def sample_encoder(sensor: Sensor, key: str, encoder: Callable[..., Encoder], frame: str) -> Callable[..., Any]:
    """From a `Measurement` to its message on one of a sensor's topics."""
    content = sensor._sample_outlets[role_of(key)]
    encode = encoder(sensor.topics[key], content, frame, is_shared=sensor.is_heavy)
    if isinstance(content, Template):
        return lambda measurement: encode(measurement.sample.time_ns, content.numbers(measurement))

    def encode_reading(measurement: Measurement) -> Any:
        reading, time_ns = measurement.reading(ideal=key.startswith(TRUTH)), measurement.sample.time_ns
        stamp = getattr(reading, "stamp", time_ns / 1e9)
        return encode(time_ns if stamp == time_ns / 1e9 else round(stamp * 1e9), content(reading))

    return encode_reading
