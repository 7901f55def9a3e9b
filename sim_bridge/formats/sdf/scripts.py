"""Gazebo Classic's material scripts: the stock `Gazebo/...` names, and the colour and texture of a model's own."""

import io
import os
import re
from dataclasses import dataclass
from pathlib import Path

from sim_bridge.common.files import read_bytes
from sim_bridge.description.links import Rgba, as_rgba

_STOCK = {
    "black": (0.0, 0.0, 0.0),
    "flatblack": (0.1, 0.1, 0.1),
    "darkgrey": (0.175, 0.175, 0.175),
    "grey": (0.7, 0.7, 0.7),
    "white": (1.0, 1.0, 1.0),
    "red": (1.0, 0.0, 0.0),
    "redbright": (0.87, 0.26, 0.07),
    "green": (0.0, 1.0, 0.0),
    "blue": (0.0, 0.0, 1.0),
    "skyblue": (0.13, 0.44, 0.7),
    "yellow": (1.0, 1.0, 0.0),
    "zincyellow": (0.97, 0.95, 0.21),
    "darkyellow": (0.7, 0.7, 0.0),
    "orange": (1.0, 0.51, 0.05),
    "darkorange": (0.6, 0.31, 0.03),
    "purple": (1.0, 0.0, 1.0),
    "darkmagenta": (0.6, 0.0, 0.6),
    "indigo": (0.33, 0.0, 0.5),
    "turquoise": (0.0, 1.0, 1.0),
    "gold": (0.8, 0.65, 0.12),
    "lighton": (0.0, 1.0, 0.0),
    "lightoff": (1.0, 0.0, 0.0),
    "bluelaser": (0.0, 0.0, 1.0, 0.4),
    "lightbluelaser": (0.5, 0.5, 1.0, 0.4),
    **dict.fromkeys(("pioneerbody", "pioneer2body"), (0.68, 0.0, 0.0)),
    # These are photographs that only Classic has. Each gets a plain colour of the same stuff.
    **dict.fromkeys(("wood", "woodfloor", "woodpallet"), (0.66, 0.48, 0.29)),
    **dict.fromkeys(("paintedwall", "ceilingtiled", "buildingframe"), (0.85, 0.85, 0.82)),
    **dict.fromkeys(("pedestrian", "footway", "steps", "greygradientsky"), (0.6, 0.6, 0.6)),
    **dict.fromkeys(("road", "residential", "tertiary", "secondary", "primary", "trunk"), (0.3, 0.3, 0.3)),
    **dict.fromkeys(("motorway", "runway", "lane_1", "lanes_2", "lanes_4", "lanes_6"), (0.3, 0.3, 0.3)),
    "bricks": (0.58, 0.3, 0.22),
    "grass": (0.27, 0.42, 0.16),
    "cloudysky": (0.62, 0.72, 0.86),
}
_NUMBERS = r"((?:[ \t]+(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?){3,4})"
_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)


@dataclass(frozen=True)
class Script:
    rgba: Rgba | None = None
    texture: str = ""
    """A file's name."""


def stock_colour(name: str) -> Rgba | None:
    """For a name such as Gazebo/Red or Gazebo/BlueTransparent."""
    plain = name.removeprefix("Gazebo/").lower().replace("gray", "grey")
    base, kind = [*re.split("(transparent|glow)", plain), ""][:2]
    if base not in _STOCK:
        return None
    return as_rgba((*_STOCK[base][:3], 0.5) if kind == "transparent" else _STOCK[base])


def read_scripts(path: Path) -> dict[str, Script]:
    """The materials of a `.material` file, or of all those in a folder."""
    found: dict[str, Script] = {}
    for file in filter(os.path.isfile, sorted(path.glob("*.material")) if path.is_dir() else [path]):
        text = _COMMENT.sub("", io.TextIOWrapper(io.BytesIO(read_bytes(file)), "utf-8-sig", "replace").read())
        for block in re.split(r"(?m)^[ \t]*material[ \t]+", text)[1:]:
            name, _, base = (each.strip().strip('"') for each in re.split(r"[{\n]", block)[0].partition(":"))
            inherited = found.get(base) or Script(stock_colour(base))
            colour = re.search(rf"\bdiffuse{_NUMBERS}", block) or re.search(rf"\bambient{_NUMBERS}", block)
            texture = re.search(r'\b(?:texture|set_texture_alias[ \t]+\S+)[ \t]+(?:"([^"\n]+)"|([^\s{}]+))', block)
            is_plain = colour and (not texture or colour[0].startswith("diffuse"))
            rgba = as_rgba(tuple(map(float, colour[1].split()))) if colour and is_plain else inherited.rgba
            found[name] = Script(rgba, (texture[1] or texture[2]) if texture else inherited.texture)
    return found
