"""Bodies in water and air, and what tests measure of them."""

import numpy as np
from support.rigs import RPY, XYZ
from support.urdf import origin, tags, words

G = 9.81


def solid(name, shape, mass, moments, xyz=XYZ, rpy=RPY, centre=None):
    """A URDF link whose shape and principal axes are skewed in its frame. `centre` moves its mass off the shape's."""
    xx, yy, zz = np.broadcast_to(moments, 3).tolist()
    tensor = f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/>'
    inertial = f'<inertial>{origin(xyz if centre is None else centre, rpy)}<mass value="{mass}"/>{tensor}</inertial>'
    return f'<link name="{name}">{inertial}<collision>{origin(xyz, rpy)}<geometry>{shape}</geometry></collision></link>'


def box_moments(mass, size):
    return mass * (np.sum(np.square(size)) - np.square(size)) / 12


def plugin(name, inside="", **values):
    """One of Gazebo's systems, in a URDF."""
    return f'<gazebo><plugin name="{name}" filename="gz-sim-{name}-system">{tags(**values)}{inside}</plugin></gazebo>'


def world_plugin(name, *inside):
    return f'<plugin name="{name}" filename="gz-sim-{name}-system">{"".join(inside)}</plugin>'


def wind(velocity):
    return f"<wind><linear_velocity>{words(velocity)}</linear_velocity></wind>"


def track(sim, seconds, read, every=1):
    """The times, and what `read` gives at each."""
    times, values = [], []
    for _ in range(round(seconds / sim.timestep / every)):
        sim.step(every)
        times.append(sim.time)
        values.append(read())
    return np.array(times), np.array(values)


def period_of(times, values):
    """From its crossings of 0."""
    at = np.flatnonzero(values[:-1] * values[1:] < 0)
    crossings = times[at] + (times[at + 1] - times[at]) * values[at] / (values[at] - values[at + 1])
    assert len(crossings) >= 3
    return 2 * np.diff(crossings).mean()


def point_velocity(link, point_L):
    return link.linear_velocity + np.cross(link.angular_velocity, link.rotation @ point_L)
