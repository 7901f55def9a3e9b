"""A Nav2 occupancy map as a world: a floor, and walls on the cells that Nav2's map server reports as occupied."""

import re
import warnings
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from PIL import Image, UnidentifiedImageError
from pydantic import BeforeValidator, ConfigDict, Field

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place, read_bytes
from sim_bridge.common.frames import Pose
from sim_bridge.common.limits import MAX_MAP_CELLS, MAX_MAP_WALLS
from sim_bridge.common.settings import Position
from sim_bridge.common.validation import Settings
from sim_bridge.common.yaml_file import read_yaml
from sim_bridge.description.geometry import Box, Plane
from sim_bridge.description.links import Light, Link, Material, Shape
from sim_bridge.description.world import StaticModel, WorldDescription
from sim_bridge.formats.rectangles import cover

_IMAGE_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")
_OCCUPIED = 100
_WALL = Material(rgba=(0.6, 0.57, 0.48, 1.0))
_FLOOR = Material(rgba=(0.15, 0.16, 0.19, 1.0))
_SUN = Light("directional", np.array([0.0, 0.0, 10.0]), np.array([-0.48, 0.36, -0.8]), (0.6,) * 3, (0.1,) * 3)

_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
_Fraction = Annotated[float, Field(ge=0, le=1)]


class MapFile(Settings):
    """A map's YAML file. Like Nav2, it lets other keys pass."""

    model_config = ConfigDict(extra="ignore")

    image: Annotated[str, Field(min_length=1)]
    resolution: Annotated[float, Field(ge=1e-4, le=100)]
    origin: Position
    """x and y of the image's lower left corner, and its yaw."""
    negate: Annotated[bool, BeforeValidator(lambda value: value != 0 if isinstance(value, int) else value)] = False
    occupied_thresh: _Fraction
    free_thresh: _Fraction
    mode: Annotated[Literal["trinary", "scale", "raw"], _ANY_CASE] = "trinary"
    wall_height: Annotated[float, Field(ge=0.001, le=1000)] = 2.0


def is_map(path: Path) -> bool:
    """Whether it is meant as one: YAML by its name, or else by a key that every map has."""
    if path.suffix.lower() in (".yaml", ".yml"):
        return True
    return bool(re.search(rb"^occupied_thresh *:", read_bytes(path)[:4096], re.MULTILINE))


def read_map(path: Path) -> WorldDescription:
    """The world's frame is the map's. Raises SimBridgeError for a file that cannot be used."""
    raw, place = read_yaml(path), Place(str(path))
    if isinstance(raw.values, dict) and MapFile.model_fields.keys().isdisjoint(raw.values):
        raise place.error("this is not a Nav2 map, since it names no image. A file of settings goes after --config.")
    if isinstance(raw.values, list):
        raise place.error("this is a list, not a Nav2 map. A bridge file goes after --bridge-config.")
    file = raw.check(MapFile)
    try:
        occupied = occupied_cells(path.parent / file.image, file)
    except SimBridgeError as error:
        raise raw.locate(("image",)).error(str(error)) from None
    rectangles = cover(occupied, MAX_MAP_WALLS)
    if rectangles is None:
        raise place.error(
            f"its walls need more boxes than the limit of {MAX_MAP_WALLS:,}. "
            "Check negate and occupied_thresh, clean the image of speckle, or lower its resolution."
        )

    def wall(left: float, bottom: float, right: float, top: float) -> Shape:
        centre = np.array([left + right, bottom + top, file.wall_height]) / 2
        return Shape(place, Pose(centre), Box(size=(right - left, top - bottom, file.wall_height)), None, _WALL)

    walls = tuple(wall(*corners) for corners in (rectangles * file.resolution).tolist())
    height, width = np.multiply(occupied.shape, file.resolution).tolist()
    floor = Shape(place, Pose(np.array([width, height, 0]) / 2), Plane(size=(width, height)), None, _FLOOR)
    x, y, yaw = file.origin
    X_WM = Pose.from_rpy((x, y, 0), (0, 0, yaw))
    scenery = tuple(
        StaticModel(name, place, X_WM, ((Link(name, place, None, shapes, shapes, 1.0), Pose()),))
        for name, shapes in (("floor", (floor,)), ("walls", walls))
    )
    return WorldDescription(path.stem, place, scenery, lights=(_SUN,), ambient=(0.4, 0.4, 0.4))


def occupied_cells(image_file: Path, file: MapFile) -> np.ndarray:
    """Booleans by row and column, with row 0 at the bottom of the image."""
    grey, is_opaque = _read_image(image_file)
    occupied = _occupied_by_grey(file)[grey]
    return np.flipud(occupied if file.mode == "raw" else occupied & is_opaque)


def _occupied_by_grey(file: MapFile) -> np.ndarray:
    """In single precision, as the map server computes it, since that decides a grey that lies on a threshold."""
    if file.mode == "raw":
        return np.arange(256) == _OCCUPIED
    brightness = np.arange(256, dtype=np.float32) / np.float32(255)
    chance = brightness if file.negate else 1 - brightness
    free, full = np.float32(file.free_thresh), np.float32(file.occupied_thresh)
    if file.mode == "scale" and free < full:
        return np.asarray((chance - free) / (full - free) * _OCCUPIED >= _OCCUPIED - 0.5)
    return np.asarray((chance >= full) & (chance > free))


def _read_image(path: Path) -> tuple[np.ndarray, Any]:
    """Each pixel's 8-bit luma, and whether it is wholly opaque."""
    too_large = SimBridgeError(f"the image {path} has more cells than the limit of {MAX_MAP_CELLS:,}.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_IMAGE_FORMATS) as image:
            if image.width * image.height > MAX_MAP_CELLS:
                raise too_large
            if image.mode.startswith("I"):  # 16 bits, which Pillow's own conversion would clip
                deep = np.asarray(image, np.int32)
                return ((deep + 128) // 257).clip(0, 255).astype(np.uint8), deep != image.info.get("transparency", -1)
            if not image.has_transparency_data:
                return np.asarray(image.convert("L")), True
            pixels = np.asarray(image.convert("RGBA").convert("LA"))
            return pixels[..., 0], pixels[..., 1] == 255
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise SimBridgeError(f"the image {path} is not a PGM, PNG, BMP, JPEG, TIFF or GIF file.") from None
    except (OSError, ValueError, SyntaxError) as error:  # Pillow's PNG reader raises SyntaxError
        raise SimBridgeError(f"the image {path} cannot be read: {getattr(error, 'strerror', None) or error}.") from None
