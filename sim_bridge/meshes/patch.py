"""What every format's reader yields: loose triangles, with their place and their material."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim_bridge.common import limits
from sim_bridge.meshes.part import Rgba


@dataclass(frozen=True)
class Material:
    """A diffuse colour and texture; the file may give neither."""

    rgba: Rgba | None = None
    texture: np.ndarray | None = None


@dataclass(frozen=True)
class Patch:
    """Triangles in their node's frame. Arrays hold a value for each corner of each triangle."""

    positions: np.ndarray
    """(m, 3, 3)."""
    normals: np.ndarray | None
    """(m, 3, 3)."""
    uv: np.ndarray | None
    """(m, 3, 2), with (0, 0) at the image's bottom left."""
    material: Material
    transform: np.ndarray
    """4x4, from the node's frame to the mesh's, in metres."""
    name: str = ""
    """Of its node or object."""


def opaque(colour: Sequence[float] | np.ndarray) -> Rgba:
    """A grey level, RGB or RGBA from 0 to 1, as RGBA with alpha 1. Exporters disagree on what that alpha means."""
    red, green, blue = np.resize(np.nan_to_num(np.asarray(colour, dtype=float)), 3).clip(0, 1).tolist()
    return red, green, blue, 1.0


def with_opacity(material: Material, opacity: float) -> Material:
    """One that could not be seen at all stays opaque: some exporters write the number the other way round."""
    if not 0 < opacity < 1:
        return material
    red, green, blue, _ = material.rgba or (1.0, 1.0, 1.0, 1.0)
    return Material((red, green, blue, float(opacity)), material.texture)


def check_triangle_count(count: int) -> None:
    """Raise ValueError where a file has too many triangles."""
    if count > limits.MAX_TRIANGLES:
        raise ValueError(f"it has more than the limit of {limits.MAX_TRIANGLES:,} triangles; simplify it")
