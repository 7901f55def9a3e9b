"""Images as arrays of RGB bytes."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from sim_bridge.common import limits
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.meshes.files import read_bytes

IMAGE_ERRORS = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)
"""What Pillow and `pixels_of` raise for a bad image."""


def load_texture(path: Path) -> np.ndarray:
    """The image as uint8 (h, w, 3), top row first, without its alpha. Raises SimBridgeError for a bad file."""
    data = read_bytes(path)
    try:
        return pixels_of(Image.open(io.BytesIO(data)))
    except Image.UnidentifiedImageError as error:
        raise SimBridgeError(f"{path}: this is not an image. Use PNG or JPEG.") from error
    except IMAGE_ERRORS as error:
        raise SimBridgeError(f"{path}: the image cannot be used: {error}.") from error


def pixels_of(image: Image.Image) -> np.ndarray:
    """Decode an opened image to uint8 (h, w, 3). An oversized one is refused before it is decoded."""
    if max(image.size) > limits.MAX_IMAGE_SIDE:
        raise ValueError(
            f"it is {image.width} x {image.height} pixels, and the limit is {limits.MAX_IMAGE_SIDE} a side"
        )
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    return np.array(image.convert("RGBA"))[..., :3].copy()
