"""The problems. Each one's error is a share of the size that its name gives."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh

from benchmarks.contact.worlds import G, ball, box, cylinder, floor, joint, link, mesh, model, pose, scenery, thing

_HEADING = np.array([math.cos(0.5), math.sin(0.5), 0.0])
"""Off the world's axes, along which some engines' friction is special."""


class Problem(NamedTuple):
    """`error` takes the positions (steps, links, 3) of the `watched` links, each given as `model/link`.

    `kick` is an impulse on the first of them, in the first step.
    """

    name: str
    models: str
    seconds: float
    watched: tuple[str, ...]
    error: Callable[[np.ndarray], float]
    gravity: tuple[float, ...] = (0, 0, -G)
    kick: tuple[float, ...] = (0, 0, 0)


def problems(folder: Path) -> list[Problem]:
    """`folder` gets the mesh that one of them needs."""
    return [_sliding(), _sticking(), _rolling(), _stopping(), _bounce(), _spring(), _tower(), _grasp(), _peg(folder)]


def _slope(degrees: float) -> tuple[float, ...]:
    """Gravity, on a floor that falls along the heading."""
    angle = math.radians(degrees)
    return tuple(G * (math.sin(angle) * _HEADING - (0, 0, math.cos(angle))))


def _speed_error(acceleration: float) -> Callable[[np.ndarray], float]:
    """After 2 s. Positions would show each engine's lead of half a step, which is no matter of contact."""

    def error(track: np.ndarray) -> float:
        velocity = (track[-1, 0] - track[-2, 0]) * len(track) / 2
        return math.dist(velocity[:2], 2 * acceleration * _HEADING[:2]) / (2 * acceleration)

    return error


def _crate(mu: float) -> str:
    return floor() + thing("it", box(0.2, 0.2, 0.05), 1, (0, 0, 0.025), mu=mu)


def _sliding() -> Problem:
    error = _speed_error(G * (math.sin(math.pi / 6) - 0.3 * math.cos(math.pi / 6)))
    name = "A box slides down 30° with a friction of 0.3: its speed after 2 s"
    return Problem(name, _crate(0.3), 2, ("it/it",), error, _slope(30))


def _sticking() -> Problem:
    name = "It sticks on 25° with 0.5: its creep in 10 s, over its length"
    return Problem(name, _crate(0.5), 10, ("it/it",), lambda track: math.hypot(*track[-1, 0, :2]) / 0.2, _slope(25))


def _rolling() -> Problem:
    models = floor() + thing("it", ball(0.05), 1, (0, 0, 0.05))
    error = _speed_error(5 / 7 * G * math.sin(math.pi / 9))
    return Problem("A ball rolls down 20°: its speed after 2 s", models, 2, ("it/it",), error, _slope(20))


def _stopping() -> Problem:
    name = "A box at 3 m/s with a friction of 1: its stopping distance"
    metres = 3**2 / (2 * G)

    def error(track: np.ndarray) -> float:
        return math.dist(track[-1, 0, :2], metres * _HEADING[:2]) / metres

    return Problem(name, _crate(1), 1, ("it/it",), error, kick=tuple(3 * _HEADING))


def _bounce() -> Problem:
    def error(track: np.ndarray) -> float:
        return float(abs((track[len(track) // 2 :, 0, 2].max() - 0.05) / 0.8**2 - 1))

    models = floor(bounce=1) + thing("it", ball(0.05), 1, (0, 0, 1.05), bounce=0.8)
    return Problem("A ball with a restitution of 0.8 falls 1 m: its rebound", models, 1.1, ("it/it",), error)


def _spring() -> Problem:
    def error(track: np.ndarray) -> float:
        return float(abs(np.ptp(track[-len(track) // 10 :, 0, 0]) / 0.2 - 1))

    rail = joint("prismatic", "world", "it", "1 0 0", spring=(1000, 0.1))
    models = model("it", link("it", ball(0.05), 1), rail)
    return Problem("1 kg on a spring of 1000 N/m: its swing after 5 s", models, 5, ("it/it",), error)


def _tower() -> Problem:
    places = [(0.01 * (-1) ** n, 0.005 * (n % 3), 0.05 + 0.1 * n, 0, 0, 0.3 * n) for n in range(10)]
    boxes = "".join(thing(f"box{n}", box(0.1, 0.1, 0.1), 1, at) for n, at in enumerate(places))

    def error(track: np.ndarray) -> float:
        return math.dist(track[-1, 0], places[-1][:3]) / 0.1

    name = "A staggered tower of ten boxes: how far the top moves in 10 s, over its size"
    return Problem(name, floor() + boxes, 10, ("box9/box9",), error)


def _grasp() -> Problem:
    """A pendulum of 0.3 m swings from the level, which loads the grasp with three times the cube's weight."""
    parts = [link("hand", ball(0.01), 1, (0.3, 0, 1.06))]
    parts.append(joint("revolute", "world", "hand", "0 1 0", at=pose(-0.3, 0, -0.06)))
    for name, side in (("left", 1), ("right", -1)):
        parts.append(link(name, box(0.03, 0.01, 0.03), 0.05, (0.3, side * 0.025, 1)))
        parts.append(joint("prismatic", "hand", name, f"0 {-side} 0", spring=(200, 0.05)))

    def error(track: np.ndarray) -> float:
        return math.dist(track[-1, 0], track[-1, 1:].mean(axis=0)) / 0.04

    models = model("arm", *parts) + thing("it", box(0.04, 0.04, 0.04), 0.1, (0.3, 0, 1))
    name = "A cube of 100 g swings in a grip of 10 N: its slip in 20 s, over its size"
    return Problem(name, models, 20, ("it/it", "arm/left", "arm/right"), error)


def socket(folder: Path, bore: float) -> Path:
    """A mesh 40 mm high, centred, with a round hole through it."""
    file = folder / f"socket{bore}.stl"
    trimesh.creation.annulus(bore / 2, 0.04, 0.04, sections=48).export(file)
    return file


def _peg(folder: Path) -> Problem:
    bed = model("bed", "<static>true</static>", link("bed", box(1, 1, 0.1), 1, (0, 0, -0.05)))
    models = bed + scenery(mesh(socket(folder, 0.021)), (0, 0, 0.02))
    models += thing("it", cylinder(0.01, 0.06), 0.1, (0.0002, -0.0001, 0.075, 0.004, -0.003, 0), mu=0.3)
    name = "A tilted peg of 20 mm drops into a hole of 21 mm: the depth that it reaches"
    return Problem(name, models, 2, ("it/it",), lambda track: abs(track[-1, 0, 2] - 0.03) / 0.04)
