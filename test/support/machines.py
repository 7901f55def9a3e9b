"""Small actuated robots, for tests of control and of worlds."""

import numpy as np
from support.urdf import box, control, joint, link, write_robot

G = 9.81


def pendulum(folder, interfaces="position", *, start=0.0, inside="", extra="", **limit):
    """2 kg at 0.5 m from a level hinge 1 m up. At 0 it is level, where gravity pulls it positive with 9.81 N·m."""
    limit = {"lower": -3, "upper": 3, "effort": 100, "velocity": 0} | limit
    return write_robot(
        folder,
        link("world"),
        link("arm", box(), mass=2, inertia=0.01, centre=(0.5, 0, 0)),
        joint("hinge", "revolute", "world", "arm", xyz=(0, 0, 1), axis=(0, 1, 0), inside=inside, **limit),
        control({"hinge": start}, hinge=interfaces),
        extra,
        name="pendulum",
    )


def cart(folder, interfaces="position velocity effort", *, inside="", **limit):
    """4 kg on a level rail."""
    limit = {"lower": -100, "upper": 100, "effort": 200, "velocity": 0} | limit
    return write_robot(
        folder,
        link("world"),
        link("cart", box(), mass=4),
        joint("rail", "prismatic", "world", "cart", xyz=(0, 0, 1), axis=(1, 0, 0), inside=inside, **limit),
        control(rail=interfaces),
        name="cart",
    )


def cube(folder, side=0.1, mass=0.2, name="cube"):
    return write_robot(folder, link("body", box([side] * 3), mass=mass, inertia=mass * side**2 / 6), name=name)


def run_for(sim, seconds):
    sim.step(round(seconds / sim.timestep))


def trace(sim, seconds, read):
    """What `read` gives after each step."""
    values = []
    for _ in range(round(seconds / sim.timestep)):
        sim.step()
        values.append(read())
    return np.array(values)
