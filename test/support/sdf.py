"""Small SDFormat files, put together from pieces of text, and what the reader makes of them."""

import itertools

from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from support.urdf import words

from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import RobotSettings
from sim_bridge.engine.catalog import CATALOG
from sim_bridge.formats import loading
from sim_bridge.formats.source import Request

_NUMBERS = itertools.count()
QUARTER = "1.5707963267948966"
"""Of a turn."""


def element(tag, /, *parts, **attributes):
    """Parts that are not text are numbers."""
    given = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{tag}{given}>{''.join(map(words, parts))}</{tag}>"


def pose(numbers, **attributes):
    return element("pose", numbers, **attributes)


def box(size=(0.1, 0.1, 0.1)):
    return element("box", element("size", size))


def collision(form, *parts, name="collision"):
    return element("collision", element("geometry", form), *parts, name=name)


def visual(form, *parts, name="visual"):
    return element("visual", element("geometry", form), *parts, name=name)


def inertial(mass=1.0, moment=0.01):
    moments = (element(name, moment) for name in ("ixx", "iyy", "izz"))
    return element("inertial", element("mass", mass), element("inertia", *moments))


def link(name, *parts):
    return element("link", *parts, name=name)


def joint(name, kind, parent, child, *parts):
    return element("joint", element("parent", parent), element("child", child), *parts, name=name, type=kind)


def axis(xyz, *parts, tag="axis", **attributes):
    return element(tag, element("xyz", xyz, **attributes), *parts)


def frame(name, *parts, **attributes):
    return element("frame", *parts, name=name, **attributes)


def model(name, *parts, **attributes):
    return element("model", *parts, name=name, **attributes)


def include(uri, *parts, **attributes):
    return element("include", element("uri", uri), *parts, **attributes)


STATIC = "<static>true</static>"
GROUND = include("model://ground_plane")


def _write(path, tag, name, parts, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [f'<sdf version="{version}"><{tag} name="{name}">', *parts, f"</{tag}></sdf>"]
    path.write_text("\n".join(lines), encoding="utf-8")
    return path


def write_world(folder, *parts, version="1.11"):
    """Each part starts on a line of its own, the first on line 2."""
    return _write(folder / f"world{next(_NUMBERS)}.sdf", "world", "default", parts, version)


def write_model(folder, name, *parts, version="1.11"):
    """The model.sdf of `folder/name`, beside its model.config. The first part is on line 2."""
    path = _write(folder / name / "model.sdf", "model", name, parts, version)
    config = f'<model><name>{name}</name><sdf version="{version}">model.sdf</sdf></model>'
    path.with_name("model.config").write_text(config, encoding="utf-8")
    return path


def read_world(path, **options):
    """Its description, and the notes of the world and of its models."""
    notes = Notes()
    world = loading.load_world(path, notes=notes, catalog=CATALOG, **options)
    return world, [*notes.all(), *(note for _, own in world.models for note in own.all())]


def read_robot(path):
    """Its description and its notes."""
    notes = Notes()
    request = Request(RobotSettings(description=str(path)), lambda _: loading.Place(str(path)))
    return loading.load(request, notes, CATALOG), notes.all()


def assert_pose(found, xyz, rpy=(0, 0, 0), atol=1e-9):
    assert_allclose(found.position, xyz, rtol=0, atol=atol)
    assert_allclose(found.rotation, Rotation.from_euler("xyz", rpy).as_matrix(), rtol=0, atol=atol)
