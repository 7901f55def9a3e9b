"""Images as arrays of RGB bytes."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from sim_bridge.common import limits
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.meshes.files import SideFiles, read_bytes

IMAGE_ERRORS = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
"""What Pillow and `pixels_of` raise for a bad image."""
HALF = 0.5
"""The alpha below which a texture has a hole, where its file gives no other."""
_NO_DATA_TAG = 42113
"""GDAL's, for the value that marks a gap."""


def load_texture(path: Path, *, has_holes: bool = False) -> np.ndarray:
    """The image, top row first, as `pixels_of` gives it. Raises SimBridgeError for a bad file."""
    with _opened(path) as image:
        return pixels_of(image, cutoff=HALF if has_holes else None)


def reduced(pixels: np.ndarray, factor: int) -> np.ndarray:
    """With the mean of each square of that many pixels a side."""
    return np.asarray(Image.fromarray(pixels).reduce(factor))


def load_heights(path: Path, height_m: float) -> np.ndarray:
    """Metres (h, w), top row first. An image's grey or red levels reach `height_m` at the brightest.

    16 bits keep their steps. A TIFF of one band is an elevation model.
    """
    with _opened(path) as image:
        red = pixels_of(image)[..., 0]
        levels = np.asarray(image if image.mode.startswith(("I", "F")) else red, dtype=np.float32)
        if min(levels.shape) < 2:
            raise ValueError("terrain needs at least 2 pixels a side")
        if image.format == "TIFF" and len(image.getbands()) == 1:
            return _elevations(levels, float(image.getexif().get(_NO_DATA_TAG, -9999)), height_m)
    return np.asarray(levels / (levels.max() or 1) * height_m)


def _elevations(levels: np.ndarray, no_data: float, height_m: float) -> np.ndarray:
    """As in Gazebo, it rises by `height_m` from its lowest level, which also fills its gaps and pads it to a square."""
    is_known = np.isfinite(levels) & (levels != no_data)
    if not is_known.any():
        raise ValueError("it holds no elevation")
    lowest = levels[is_known].min()
    rise = np.where(is_known, levels, lowest) - lowest
    rise = np.pad(rise, [(0, max(rise.shape) - side) for side in rise.shape])
    return np.asarray(lowest + rise / (rise.max() or 1) * height_m)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    data = read_bytes(path)
    try:
        yield Image.open(io.BytesIO(data))
    except Image.UnidentifiedImageError as error:
        is_elevation_model = path.suffix.lower() in (".tif", ".tiff", ".dem")
        cause = (
            "this kind of elevation model is not read. Convert it: gdal_translate -of GTiff -ot Float32 OLD NEW.tif"
            if is_elevation_model
            else "this is not an image. Use PNG or JPEG."
        )
        raise SimBridgeError(f"{path}: {cause}") from error
    except IMAGE_ERRORS as error:
        raise SimBridgeError(f"{path}: the image cannot be used: {error}.") from error


def decoded(name: str, data: bytes, side_files: SideFiles, cutoff: float | None = None) -> np.ndarray | None:
    """The pixels of a mesh's texture, or None after entering what is wrong with it in `side_files`."""
    try:
        return pixels_of(Image.open(io.BytesIO(data)), cutoff=cutoff)
    except Image.UnidentifiedImageError:
        side_files.lacking[name] = "is not an image"
    except IMAGE_ERRORS as error:
        side_files.lacking[name] = f"cannot be used ({error})"
    return None


def pixels_of(image: Image.Image, *, cutoff: float | None = None, blends: bool = False) -> np.ndarray:
    """Decode an opened image to uint8 (h, w, 3). An oversized one is refused before it is decoded.

    If it `blends`, or has holes where its alpha is below a `cutoff`, and any of it is not opaque, alpha is a fourth.
    """
    if max(image.size) > limits.MAX_IMAGE_SIDE:
        raise ValueError(
            f"it is {image.width} x {image.height} pixels, and the limit is {limits.MAX_IMAGE_SIDE} a side"
        )
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    pixels = np.array(image.convert("RGBA"))
    if cutoff is not None:
        pixels[..., 3] = 255 * (pixels[..., 3] >= 255 * cutoff)
    return pixels if (blends or cutoff is not None) and pixels[..., 3].min() < 255 else pixels[..., :3].copy()
