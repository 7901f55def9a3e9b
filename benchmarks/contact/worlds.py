"""SDFormat text for small worlds that sim_bridge and Gazebo both read."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

G = 9.8


class Solid(NamedTuple):
    """SDFormat's geometry, and the moments of inertia of 1 kg of it."""

    geometry: str
    moments: Sequence[float] = (1, 1, 1)


def words(*numbers: float) -> str:
    return " ".join(repr(float(each)) for each in numbers)


def box(*size: float) -> Solid:
    squares = np.square(size)
    return Solid(f"<box><size>{words(*size)}</size></box>", (squares.sum() - squares) / 12)


def ball(radius: float) -> Solid:
    return Solid(f"<sphere><radius>{radius}</radius></sphere>", [0.4 * radius**2] * 3)


def cylinder(radius: float, length: float) -> Solid:
    across = radius**2 / 4 + length**2 / 12
    geometry = f"<cylinder><radius>{radius}</radius><length>{length}</length></cylinder>"
    return Solid(geometry, (across, across, radius**2 / 2))


def mesh(file: Path) -> Solid:
    return Solid(f"<mesh><uri>{file}</uri></mesh>")


def pose(*numbers: float) -> str:
    """Those that are left out are 0."""
    return f"<pose>{words(*[*numbers, *[0] * 6][:6])}</pose>"


def link(name: str, solid: Solid, mass: float, at: Sequence[float] = (), *, mu: float = 1, bounce: float = 0) -> str:
    moments = "".join(
        f"<i{axis * 2}>{mass * each}</i{axis * 2}>" for axis, each in zip("xyz", solid.moments, strict=True)
    )
    rebound = f"<bounce><restitution_coefficient>{bounce}</restitution_coefficient><threshold>0</threshold></bounce>"
    surface = f"<friction><ode><mu>{mu}</mu><mu2>{mu}</mu2></ode></friction>{rebound if bounce else ''}"
    return f"""<link name="{name}">{pose(*at)}<inertial><mass>{mass}</mass><inertia>{moments}</inertia></inertial>
        <collision name="shape"><geometry>{solid.geometry}</geometry><surface>{surface}</surface></collision></link>"""


def joint(kind: str, parent: str, child: str, axis: str, *, spring: tuple[float, float] = (0, 0), at: str = "") -> str:
    """Named after its child. `spring` is a stiffness and the position at which it is slack."""
    dynamics = f"<spring_stiffness>{spring[0]}</spring_stiffness><spring_reference>{spring[1]}</spring_reference>"
    return f"""<joint name="{child}_joint" type="{kind}">{at}<parent>{parent}</parent><child>{child}</child>
        <axis><xyz>{axis}</xyz><dynamics>{dynamics}</dynamics></axis></joint>"""


def model(name: str, *inside: str) -> str:
    return f'<model name="{name}">{"".join(inside)}</model>'


def thing(name: str, solid: Solid, mass: float, at: Sequence[float], **surface: float) -> str:
    """Its link has the same name."""
    return model(name, link(name, solid, mass, at, **surface))


def scenery(solid: Solid, at: Sequence[float] = (), **surface: float) -> str:
    return model("scenery", "<static>true</static>", link("scenery", solid, 1, at, **surface))


def floor(**surface: float) -> str:
    return scenery(box(20, 20, 1), (0, 0, -0.5), **surface)


def write(file: Path, models: str, step_s: float, gravity: Sequence[float] = (0, 0, -G)) -> Path:
    file.write_text(
        f"""<sdf version="1.10"><world name="problem"><gravity>{words(*gravity)}</gravity>
        <physics name="fast" type="ignored">
        <max_step_size>{step_s}</max_step_size><real_time_factor>0</real_time_factor></physics>
        <plugin filename="gz-sim-physics-system" name="gz::sim::systems::Physics"/>{models}</world></sdf>"""
    )
    return file
