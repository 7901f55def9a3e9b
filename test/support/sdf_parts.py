"""Small SDFormat models and worlds, put together from pieces of text. Keywords become child elements."""

import itertools

import numpy as np
from support.urdf import tags

SKEW = (0.3, -0.2, 1.5, 0.4, -0.5, 1.1)
"""An awkward pose."""
G = 9.8
"""SDFormat's default gravity."""
_NUMBERS = itertools.count()


def element(tag, name, *inside, **values):
    return f'<{tag} name="{name}">{tags(**values)}{"".join(inside)}</{tag}>'


def shape(geometry, roles=("visual", "collision"), *, surface="", material="", **values):
    """`geometry` is text, or a dict such as `{"sphere": {"radius": 1}}`."""
    own = {"collision": {"surface": surface}, "visual": {"material": material}}
    name = f"shape{next(_NUMBERS)}"
    return "".join(
        element(role, name, geometry=geometry, **{key: each for key, each in own[role].items() if each}, **values)
        for role in roles
    )


def box(*size):
    return {"box": {"size": size}}


def ball(radius):
    return {"sphere": {"radius": radius}}


def mesh(path, **values):
    return {"mesh": {"uri": str(path), **values}}


def friction(mu, **values):
    return {"friction": {"ode": {"mu": mu, "mu2": mu, **values}}}


def link(name, *inside, mass=1.0, inertia=0.01, centre=(0, 0, 0), **values):
    moments = dict(zip(("ixx", "iyy", "izz"), np.broadcast_to(inertia, 3), strict=True))
    inertial = {"pose": (*centre, 0, 0, 0), "mass": mass, "inertia": moments}
    return element("link", name, *inside, inertial=inertial, **values)


def joint(name, kind, parent, child, *inside, **values):
    return f'<joint name="{name}" type="{kind}">{tags(parent=parent, child=child, **values)}{"".join(inside)}</joint>'


def model(name, *inside, **values):
    return element("model", name, *inside, **values)


def scenery(name, *shapes, **values):
    return model(name, element("link", "link", *shapes), static="true", **values)


def thing(name, *shapes, mass=1.0, inertia=0.01, **values):
    """A free body, whose link is `body`."""
    return model(name, link("body", *shapes, mass=mass, inertia=inertia), **values)


def ground(**options):
    return scenery("ground", shape({"plane": {"size": (100, 100)}}, **options))


def write(folder, text):
    path = folder / f"file{next(_NUMBERS)}.sdf"
    path.write_text(f'<sdf version="1.11" xmlns:gz="http://gazebosim.org/schema">{text}</sdf>', encoding="utf-8")
    return path


def write_world(folder, *inside, **values):
    """There is no floor unless a part is one."""
    return write(folder, element("world", "test", *inside, **values))
