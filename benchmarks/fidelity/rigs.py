"""Small robots, made from text."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sim_bridge import Simulation
from sim_bridge.api.handles import Robot

R_LINK_OPTICAL = np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def words(numbers: ArrayLike) -> str:
    """As XML writes a list."""
    return " ".join(map(str, np.ravel(numbers)))


def device(opening: str, **tags: ArrayLike) -> str:
    """An `<isaac>` block, from the device's opening tag without its brackets."""
    inside = "".join(f"<{key}>{words(value)}</{key}>" for key, value in tags.items())
    return f"<isaac><{opening}>{inside}</{opening.split(maxsplit=1)[0]}></isaac>"


def mount(name: str, xyz: ArrayLike, rpy: ArrayLike) -> str:
    """An empty link, fixed to the link `base`."""
    ends = f'<parent link="base"/><child link="{name}"/><origin xyz="{words(xyz)}" rpy="{words(rpy)}"/>'
    return f'<link name="{name}"/><joint name="{name}" type="fixed">{ends}</joint>'


def spawn(sim: Simulation, *parts: str, base: str = "", **settings: Any) -> Robot:
    """A robot whose root link `base` has that content."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rig.urdf")
        path.write_text(f'<robot name="rig"><link name="base">{base}</link>{"".join(parts)}</robot>')
        return sim.spawn(path, **settings)


def inertial(mass: float, xx: float, yy: float, zz: float) -> str:
    """For `spawn`'s `base`."""
    tensor = f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/>'
    return f'<inertial><mass value="{mass}"/>{tensor}</inertial>'


def cameras(*, distortion: ArrayLike = (0, 0, 0, 0, 0)) -> str:
    """A colour and a depth camera on `base`, with the default 640 x 480 pixels and 80°, on `color` and `depth`."""
    return "".join(
        device(
            f'sensor name="base" type="{kind}"', topic=topic, camera_info_topic=f"{topic}_info", distortion=distortion
        )
        for kind, topic in (("camera", "color"), ("depth_camera", "depth"))
    )


def shoot(sim: Simulation, robot: Robot, xyz: ArrayLike, rpy: ArrayLike) -> tuple[Any, Any]:
    """The readings of `cameras` from a pose."""
    robot.set_pose(xyz, rpy)
    sim.step(round(0.04 / sim.timestep))
    return robot.sensor("base", "color").read(), robot.sensor("base", "depth").read()
