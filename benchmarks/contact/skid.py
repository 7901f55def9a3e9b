"""Skid-steered bases that turn on the spot."""

import math
from typing import NamedTuple

import numpy as np

from benchmarks.contact.problems import Problem
from benchmarks.contact.worlds import box, cylinder, floor, joint, link, model

_SECONDS = 8.0


class Base(NamedTuple):
    """Metres and kilograms. The wheels are spread evenly over the wheelbase."""

    name: str
    track: float
    wheelbase: float
    radius: float
    mass: float
    mu: float = 1.0
    axles: int = 2


BASES = (
    Base("Wide", 0.5, 0.25, 0.08, 10),
    Base("As a Jackal", 0.376, 0.262, 0.098, 17, mu=0.5),
    Base("As a Husky", 0.571, 0.512, 0.165, 46),
    Base("Six wheels", 0.6, 0.7, 0.1, 30, axles=3),
)


def turning(base: Base, rate_rad_s: float) -> Problem:
    """Its wheels turn as fast as that rate would need if they did not skid. Its `error` is the share of it reached."""
    parts = [link("body", box(base.wheelbase, 0.7 * base.track, base.radius), base.mass, (0, 0, base.radius))]
    wheel = cylinder(base.radius, 0.5 * base.radius)
    for axle, x in enumerate(np.linspace(-base.wheelbase / 2, base.wheelbase / 2, base.axles)):
        for name, y in ((f"left{axle}", base.track / 2), (f"right{axle}", -base.track / 2)):
            parts.append(link(name, wheel, base.mass / 20, (x, y, base.radius, -math.pi / 2), mu=base.mu))
            parts.append(joint("revolute", "body", name, "0 0 1"))
            parts.append(
                f"""<plugin filename="gz-sim-joint-controller-system" name="gz::sim::systems::JointController">
                <joint_name>{name}_joint</joint_name>
                <initial_velocity>{-rate_rad_s * y / base.radius}</initial_velocity></plugin>"""
            )

    def share(track: np.ndarray) -> float:
        across = track[len(track) // 4 :, 1] - track[len(track) // 4 :, 2]
        headings = np.unwrap(np.arctan2(across[:, 1], across[:, 0]))
        return float((headings[-1] - headings[0]) / (0.75 * _SECONDS * rate_rad_s))

    models = floor(mu=base.mu) + model("base", *parts)
    return Problem(base.name, models, _SECONDS, ("base/body", "base/left0", "base/right0"), share)


def hop_m(track: np.ndarray) -> float:
    """How far any watched link rises and falls, once it is under way."""
    return float(np.ptp(track[len(track) // 4 :, :, 2], axis=0).max())
