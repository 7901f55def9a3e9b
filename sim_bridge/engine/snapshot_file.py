"""The snapshot format: a NumPy `.npz` archive of named arrays, one of which is a JSON header.

Another is the JSON of a `Layout`, which the first release's snapshots lack.
"""

import json
import zipfile
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field
from pydantic_core import PydanticSerializationError

from sim_bridge.common.atomic import clear_abandoned, replacing
from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place
from sim_bridge.common.limits import MAX_SNAPSHOT_BYTES
from sim_bridge.common.settings import RobotSettings, Seed, Water
from sim_bridge.common.validation import Number, Raw, Settings, Vector, counted
from sim_bridge.engine.alterations import Alteration
from sim_bridge.engine.state_layout import Layout
from sim_bridge.model.fingerprint import Traits

VERSION = 1
_FORMAT = "sim_bridge snapshot"


class SavedRobot(Settings):
    """Enough to spawn a robot again. Its meshes stay where they are, and `folder` is where to look for them from."""

    name: Annotated[str, Field(min_length=1)]
    namespace: str
    urdf: str
    """The description's text, in whichever format."""
    folder: Path
    settings: RobotSettings
    is_resident: bool = False
    start_position: Vector
    start_rotation: Annotated[tuple[Number, ...], counted(9)]


class Header(Settings):
    """`world` tells one scene from another, and `world_file` is for messages."""

    format: Literal["sim_bridge snapshot"] = "sim_bridge snapshot"
    version: Literal[1] = 1
    time_ns: Annotated[int, Field(ge=0, lt=2**61)]
    step_ns: Annotated[int, Field(gt=0)]
    gravity: Vector
    water: Water | None = None
    wind: Vector | None = None
    seed: Seed
    world: str
    world_file: str
    world_traits: Traits | None = None
    """Where there are any, they count in place of `world`."""
    robots: tuple[SavedRobot, ...]
    alterations: dict[str, Alteration] = {}
    world_settings: dict[str, Any] = {}
    """Those of the run that load its world again from any folder."""
    has_every_device: bool = False
    """False from a release to which conveyors, actors and some static sensors were no robots."""


def write(path: Path, header: Header, layout: Layout, arrays: dict[str, np.ndarray]) -> None:
    """The file is replaced whole or not at all."""
    parts = {"header": header, "layout": layout}
    try:
        texts = {name: np.frombuffer(part.model_dump_json().encode(), np.uint8) for name, part in parts.items()}
    except PydanticSerializationError:
        paths = [header.world_file, *(str(each.folder) for each in header.robots)]
        suspects = ", ".join(ascii(each) for each in paths if not each.isprintable()) or "a setting"
        raise SimBridgeError(f"{path}: cannot be written: a name in {suspects} is not UTF-8. Rename it.") from None
    try:
        clear_abandoned(path.parent)
        with replacing(path) as file:
            np.savez_compressed(file, **texts, **arrays)  # type: ignore[arg-type]
    except (OSError, ValueError) as error:
        raise SimBridgeError(f"{path}: cannot be written: {getattr(error, 'strerror', error)}.") from None


def read(path: Path) -> tuple[Header, Layout | None, dict[str, np.ndarray]]:
    """The checked header and layout, and the other arrays unchecked."""
    place = Place(str(path))
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_SNAPSHOT_BYTES:
                raise place.error(f"it unpacks to more than the limit of {MAX_SNAPSHOT_BYTES // 2**20} MiB.")
        with np.load(path) as members:
            arrays = {name: np.asarray(members[name]) for name in members}
        values = json.loads(arrays.pop("header").tobytes())
        layout = json.loads(arrays.pop("layout").tobytes()) if "layout" in arrays else None
        kind, version = values["format"], values["version"]
    except SimBridgeError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise place.error(f"cannot be read: {error.strerror}.") from None
    except Exception as error:  # zipfile, NumPy and json raise a different type for each place that damage can be in
        raise place.error(f"this is not a snapshot, or it is damaged: {error}.") from None
    if kind == _FORMAT and version != VERSION:
        raise place.error(
            f"this snapshot has version {version}, and this sim_bridge reads {VERSION}. Upgrade sim_bridge."
        )
    return Raw.at(place, values).check(Header), None if layout is None else Raw.at(place, layout).check(Layout), arrays
