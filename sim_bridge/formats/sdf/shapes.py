"""SDFormat's `<geometry>`."""

from dataclasses import dataclass
from typing import Annotated, Any

import mujoco
import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.common.validation import (
    NonNegative,
    NonNegativePerAxis,
    PerAxis,
    Positive,
    Raw,
    Settings,
    Vector,
    counted,
)
from sim_bridge.description.geometry import (
    Box,
    Capsule,
    Cone,
    Cylinder,
    Ellipsoid,
    Extrusion,
    Geometry,
    Mesh,
    Plane,
    Sphere,
    Terrain,
)
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.values import Pair, given, unit

PRIMITIVES: dict[str, tuple[type[Box | Sphere | Cylinder | Ellipsoid], dict[str, Any]]] = {
    "box": (Box, {"size": (1, 1, 1)}),
    "sphere": (Sphere, {"radius": 1}),
    "cylinder": (Cylinder, {"radius": 1, "length": 1}),
    "capsule": (Capsule, {"radius": 0.5, "length": 1}),
    "cone": (Cone, {"radius": 1, "length": 1}),
    "ellipsoid": (Ellipsoid, {"radii": (1, 1, 1)}),
}
"""With SDFormat's defaults."""


@dataclass(frozen=True)
class Form:
    """A geometry G, the URI of its file, and X_SG where it is not at the frame of its visual or collision S."""

    geometry: Geometry
    uri: str = ""
    X_SG: Pose | None = None


class _Plane(Settings):
    normal: Vector = (0, 0, 1)
    size: Annotated[tuple[NonNegative, ...], counted(2, 3)] = (1, 1)


class _Mesh(Settings):
    scale: PerAxis = (1, 1, 1)
    center: bool = False


class _Heightmap(Settings):
    size: NonNegativePerAxis = (1, 1, 1)
    pos: Vector = (0, 0, 0)


class _Polyline(Settings):
    point: Pair = (0, 0)
    height: Positive = 1


def read_form(element: Element) -> Form | None:
    """From a child of `<geometry>`. None for one that has no shape here."""
    if element.tag in PRIMITIVES:
        model, defaults = PRIMITIVES[element.tag]
        return Form(element.leaves(model, **defaults))
    reader = {"plane": _plane, "mesh": _mesh, "heightmap": _heightmap, "polyline": _polyline}.get(element.tag)
    return reader(element) if reader else None


def _plane(element: Element) -> Form:
    plane, wxyz = element.leaves(_Plane), np.empty(4)
    mujoco.mju_quatZ2Vec(wxyz, unit(plane.normal, element))
    return Form(Plane(size=(plane.size[0], plane.size[1])), X_SG=Pose.from_wxyz((0, 0, 0), wxyz))


def _uri(element: Element) -> str:
    if not (uri := given(element, "uri", "filename")):
        raise element.place.error(f"<{element.tag}> needs a <uri> that names its file.")
    return uri


def _mesh(element: Element) -> Form:
    values = element.pick(_Mesh, scale="scale", center="submesh/center")
    part = given(element, "submesh/name") or None
    mesh = Mesh(
        filename=_uri(element),
        scale=values.scale,
        part=part,
        is_centred=values.center and part is not None,
        decompose=element.get("optimization").strip() == "convex_decomposition",
    )
    return Form(mesh, mesh.filename)


def _heightmap(element: Element) -> Form:
    values = element.leaves(_Heightmap)
    return Form(Terrain(values.size), _uri(element), Pose(np.array(values.pos, dtype=float)))


def _polyline(first: Element) -> Form:
    """All the polylines of a geometry make one shape, as high as the first."""
    outlines = []
    for element in first.parent.all("polyline"):
        points = [Raw.at(each.place, {"point": each.text}).check(_Polyline).point for each in element.all("point")]
        corners = [point for point, before in zip(points, points[-1:] + points, strict=False) if point != before]
        if len(corners) < 3:
            raise element.place.error(f"a <polyline> needs 3 different points or more, and has {len(corners)}.")
        outlines.append(tuple(corners))
    return Form(Extrusion(tuple(outlines), first.pick(_Polyline, height="height").height))
