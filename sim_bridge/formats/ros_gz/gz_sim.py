"""The command line of `gz sim`, and the way in which it finds a world."""

import argparse
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn

from lxml import etree

from sim_bridge.common.errors import MissingAssetError, SimBridgeError
from sim_bridge.common.fuel_cache import FuelUri
from sim_bridge.common.packages import resource_paths, search_paths

VERSION = "8.0.0"
"""The Gazebo Sim, Harmonic, whose command line this is."""

_ENGINES = ("", "-gui", "-server")
_RENDERING = tuple(f"--render-engine{side}{api}" for side in _ENGINES for api in ("", "-api-backend"))
_NO_BEARING = ("--gui-config", "--physics-engine", "--force-version", *_RENDERING)
_RECORDING_SWITCHES = ("--record", "--record-resources", "--log-overwrite", "--log-compress")
_RECORDING = ("--record-path", "--record-topic", "--record-period")
_DISTRIBUTING = ("--network-role", "--network-secondaries")
_INSTALLED_WORLDS = ("share/gz/gz-sim*/worlds", "opt/gz_sim_vendor/share/gz/gz-sim*/worlds")
_STOCK_NAMES = ("empty.sdf", "default.sdf")
_STOCK_WORLD = """<sdf version="1.9"><world name="{name}">
  <physics><max_step_size>0.001</max_step_size></physics>
  <include><uri>https://fuel.gazebosim.org/1.0/OpenRobotics/models/Sun</uri></include>
  <model name="ground_plane"><static>true</static><link name="link">
    <collision name="collision">{plane}</collision>
    <visual name="visual">{plane}<material><diffuse>0.8 0.8 0.8 1</diffuse></material></visual>
  </link></model>
</world></sdf>
"""
_PLANE = "<geometry><plane><size>100 100</size></plane></geometry>"


@dataclass(frozen=True)
class GzSim:
    """`options` are those of `sim_bridge run`. The rest needs the world's timestep, or has no setting."""

    options: list[str]
    has_server: bool
    has_window: bool
    iterations: int
    """Steps after which it ends. 0 for never."""
    steps_per_second: float | None
    start_s: float
    warnings: list[str]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise SimBridgeError(f"gz sim: {message}. --help lists the options.")


def _at_least_zero(text: str) -> float:
    if not 0 <= (value := float(text)) < 1e9:
        raise argparse.ArgumentTypeError(f"{text} is not from 0 to 1e9")
    return value


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gz sim", description="sim_bridge, standing in for Gazebo. With neither -s nor -g, both.")
    add = parser.add_argument
    add("world", nargs="*", help="a file, a name on GZ_SIM_RESOURCE_PATH, or a Fuel URI. By default an empty world")
    add("-r", action="store_true", help="run at once. Without it, the simulation starts paused")
    add("-s", action="store_true", help="the server alone")
    add("-g", action="store_true", help="the viewer alone, of a server that runs or will")
    add("-z", type=_at_least_zero, metavar="HZ", help="steps per wall second")
    add("--iterations", type=int, default=0, help="end after this many steps")
    add("--initial-sim-time", type=_at_least_zero, default=0.0, metavar="SECONDS", help="where the clock starts")
    add("--seed", type=int, help="keys all sensor noise")
    add("--version", action="version", version=f"sim_bridge, standing in for Gazebo Sim, version {VERSION}")
    add("--versions", action="version", version=VERSION, help=argparse.SUPPRESS)
    add("-v", "--verbose", nargs="?", help=argparse.SUPPRESS)
    for flag in ("--headless-rendering", "--levels", *_RECORDING_SWITCHES):
        add(flag, action="store_true", help=argparse.SUPPRESS)
    for flag in (*_NO_BEARING, *_RECORDING, *_DISTRIBUTING, "--playback"):
        add(flag, nargs="?", const="", help=argparse.SUPPRESS)
    return parser


def read_gz_sim(words: Sequence[str]) -> GzSim:
    """`words` follow `gz sim`. As there, the last bare one is the world, and -s overrides -g."""
    given = _parser().parse_intermixed_args([word for word in words if word])

    def used(*flags: str) -> list[str]:
        return [flag for flag in flags if vars(given)[flag[2:].replace("-", "_")] not in (None, False)]

    for flag in used("--playback", *_DISTRIBUTING):
        raise SimBridgeError(f"gz sim: {flag} is not simulated: sim_bridge neither replays logs nor spans machines.")
    if given.iterations < 0:
        raise SimBridgeError(f"gz sim: --iterations is {given.iterations}: it should be 0 or more.")
    warnings = [
        f"{flag} is ignored: record with `ros2 bag`, or save snapshots."
        for flag in used(*_RECORDING_SWITCHES, *_RECORDING)
    ]
    warnings += [f"{flag} is ignored: the whole world is simulated." for flag in used("--levels")]
    world = given.world[-1] if given.world else "default.sdf"
    if given.verbose and not given.verbose.isdigit() and not given.world:
        warnings.append(f"'{given.verbose}' counts as the level of -v, as in Gazebo, and not as the world.")
    options = ["--as-gazebo", f"--world={world}", "--no-paused" if given.r else "--paused"]
    options += [f"--seed={given.seed}"] if given.seed is not None else []
    return GzSim(
        options=options,
        has_server=given.s or not given.g,
        has_window=not given.s,
        iterations=given.iterations,
        steps_per_second=given.z or None,
        start_s=given.initial_sim_time,
        warnings=warnings,
    )


def find_world(name: str, more_folders: Sequence[Path], scratch: Path) -> str:
    """A path or a URI. Gazebo's two empty worlds need no Gazebo: they are written into `scratch`."""
    if "://" in name or FuelUri.parse(name):
        return name
    folders = [Path.cwd(), *resource_paths(), *more_folders]
    if name in _STOCK_NAMES:
        if not (stock := scratch / name).exists():
            stock.write_text(_STOCK_WORLD.format(name=stock.stem, plane=_PLANE))
        folders.append(scratch)
    for prefix in (*search_paths("AMENT_PREFIX_PATH"), Path("/usr")):
        folders += [folder for pattern in _INSTALLED_WORLDS for folder in sorted(prefix.glob(pattern))]
    for folder in folders:
        if os.path.exists(path := folder / os.path.expanduser(name)):
            return str(path)
    where = "" if os.path.isabs(name) else f" Looked in {', '.join(map(str, folders))}."
    raise MissingAssetError(f"The world {name} was not found.{where}")


def exported_paths() -> Iterator[str]:
    """The folders of models and media that installed packages export to Gazebo in their package.xml."""
    for prefix in search_paths("AMENT_PREFIX_PATH"):
        for manifest in sorted(prefix.glob("share/*/package.xml")):
            try:
                package = etree.parse(manifest, etree.XMLParser(resolve_entities=False))
            except (OSError, etree.XMLSyntaxError):
                continue
            for path in package.xpath("export/gazebo_ros/@gazebo_model_path | export/gazebo_ros/@gazebo_media_path"):
                yield path.replace("${prefix}", str(manifest.parent))
