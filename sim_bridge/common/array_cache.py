"""The per-user cache of named arrays. It only ever saves time: losing it, or being unable to write it, is harmless."""

import hashlib
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from sim_bridge.common.atomic import replacing

Arrays = Mapping[str, np.ndarray]


def cache_folder() -> Path:
    """`$SIM_BRIDGE_CACHE`, else the platform's place for this user. It may not exist yet."""
    return Path(os.environ.get("SIM_BRIDGE_CACHE") or platformdirs.user_cache_dir("sim_bridge"))


def make_key(*ingredients: object) -> str:
    """A name for the entry that depends on exactly these values: bytes, or anything with a faithful `repr`."""
    digest = hashlib.sha256()
    for ingredient in ingredients:
        digest.update(
            hashlib.sha256(ingredient if isinstance(ingredient, bytes) else repr(ingredient).encode()).digest()
        )
    return digest.hexdigest()


def load(key: str) -> Arrays | None:
    """The entry, or None where it is absent or damaged."""
    try:
        with _entry_path(key).open("rb") as file, np.load(file) as entry:
            return dict(entry)
    except Exception:  # zipfile and NumPy raise a different type for each place that damage can be in
        return None


def store(key: str, arrays: Arrays) -> None:
    """Write the entry where that is possible. Other processes see all of it or none of it."""
    path = _entry_path(key)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            np.savez(file, **arrays)  # type: ignore[arg-type]


def load_or_compute(key: str, compute: Callable[[], Arrays]) -> Arrays:
    """The entry, which is computed and stored first where it is not there."""
    arrays = load(key)
    if arrays is None:
        arrays = compute()
        store(key, arrays)
    return arrays


def load_pixels(key: str) -> np.ndarray | None:
    """What `store_pixels` wrote, or None where it is absent or cut short. It has no checksum, and so loads faster."""
    try:
        return np.asarray(np.load(_entry_path(key, ".npy")))
    except Exception:  # as in `load`
        return None


def store_pixels(pixels: np.ndarray) -> str:
    """Returns the key, which equal images share. Writes where that is possible."""
    key = make_key(pixels.shape, pixels.tobytes())
    path = _entry_path(key, ".npy")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            np.save(file, pixels)
    return key


def _entry_path(key: str, suffix: str = ".npz") -> Path:
    return cache_folder() / "arrays" / f"{key}{suffix}"
