"""ROS messages as plain data, so that a device needs no ROS."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge.common.frames import Array

Fields = Mapping[str, Any]
"""A ROS message as a mapping by name. A nested message is a mapping too, or the sequence of its values.

A field that is left out has its default. Each `header` has the message's stamp and the device's frame, unless given.
"""

_POINT_FIELD_TYPES = ("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8")
"""PointField numbers them from 1."""


@dataclass(frozen=True)
class Template:
    """For frequent messages that differ only in their stamps and in `count` float64 fields. It costs a tenth as much.

    `fields` is called once, and must put each of the numbers in one field as it is. `numbers` gives those of each
    message: from a `Measurement` for a sensor's sample, and from nothing for a device's state.
    """

    count: int
    fields: Callable[[Array], Fields]
    numbers: Callable[..., ArrayLike]


@dataclass(frozen=True)
class StateOutlet:
    """What `Device.publish_state` was given."""

    content: Callable[[], Fields | None] | Template
    rate_hz: float
    version: Callable[[], object] | None
    is_latched: bool


def cloud_fields(points: np.ndarray, *, is_dense: bool) -> Fields:
    """Of a PointCloud2, from a contiguous (height, width) array of records."""
    columns = [
        {"name": name, "offset": offset, "datatype": _POINT_FIELD_TYPES.index(kind.str[1:]) + 1, "count": 1}
        for name, (kind, offset, *_) in (points.dtype.fields or {}).items()
    ]
    height, width = points.shape
    steps = {"point_step": points.itemsize, "row_step": points.itemsize * width}
    return {"height": height, "width": width, "fields": columns, "is_dense": is_dense, "data": points, **steps}


def image_fields(pixels: np.ndarray, encoding: str) -> Fields:
    """Of an Image, from a contiguous array."""
    height, width = pixels.shape[:2]
    return {"height": height, "width": width, "encoding": encoding, "step": pixels[0].nbytes, "data": pixels}
