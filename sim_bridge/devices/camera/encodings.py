"""The forms in which a colour image goes out."""

from typing import Literal

import numpy as np

Encoding = Literal["rgb8", "bgr8", "mono8", "mono16", "bayer_rggb8", "bayer_bggr8", "bayer_gbrg8", "bayer_grbg8"]

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


def encoded(rgb: np.ndarray, encoding: Encoding) -> np.ndarray:
    """Contiguous, from uint8 (height, width, 3)."""
    if encoding == "rgb8":
        return rgb
    if encoding == "bgr8":
        return np.ascontiguousarray(rgb[..., ::-1])
    if encoding == "mono8":
        return np.asarray(np.rint(rgb @ _LUMA), np.uint8)
    if encoding == "mono16":
        return np.asarray(np.rint(rgb @ (257 * _LUMA)).clip(0, 65535), "<u2")
    mosaic = np.empty(rgb.shape[:2], np.uint8)
    for index, colour in enumerate(encoding.removeprefix("bayer_")[:4]):
        row, column = divmod(index, 2)
        mosaic[row::2, column::2] = rgb[row::2, column::2, "rgb".index(colour)]
    return mosaic
